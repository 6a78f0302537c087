"""What each study beyond the baselines shows: its `findings` as headed sentences, and its `sections`."""
