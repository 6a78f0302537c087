"""The studies beyond the baselines. Each takes an experiment and adds itself to the run folder."""
