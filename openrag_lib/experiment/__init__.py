"""Parameters, the pipeline, the cache and the run folder."""
