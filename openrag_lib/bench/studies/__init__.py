"""The studies of the paper, and the sweep."""
