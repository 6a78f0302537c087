"""Tables, plots and reports. They read runs and compute no metric."""
