"""Parameters, trials through the pipeline, the studies, and the run folder."""
