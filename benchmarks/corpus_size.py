"""Time and peak memory of a model-free run as the corpus grows, with 620 trials. Usage: corpus_size.py [WORKERS]"""

import resource
import sys
import tempfile
import time
from pathlib import Path

from openrag_lib.experiment.params import Params
from openrag_lib.experiment.workbench import Experiment


def measure(pages: int, workers: int, cache: Path) -> float:
    params = Params(n_pages=pages, n_trials=620, generator="none", retriever="lucene", workers=workers, cache_dir=cache)
    experiment, seconds = Experiment(params), {}
    for stage in ("prepared", "collections", "model_free"):
        started = time.perf_counter()
        getattr(experiment, stage)
        seconds[stage] = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(
        "{:,} pages: reading {:.0f} s, indexing {:.0f} s, trials {:.0f} s; {:.2f} GiB".format(
            pages, *seconds.values(), peak
        )
    )
    return sum(seconds.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            measure(pages, int(sys.argv[1]) if sys.argv[1:] else 1, Path(folder)) for pages in (6200, 62_000)
        )
    print(f"Ten times the pages cost {large / small:.1f} times the time")
