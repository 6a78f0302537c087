"""The figures of the studies beyond the baselines."""
