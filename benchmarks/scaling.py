"""Time and peak memory of a model-free run at two sizes, each from an empty cache. Usage: scaling.py"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(size: int) -> float:
    settings = {"generator": "none", "n_pages": size, "n_trials": size}
    command = [str(Path(sys.executable).with_name("openrag-soc")), "run", "quick"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(f"{size:,} pages and trials: {seconds:.0f} s, largest process {peak:.2f} GiB")
    return seconds


if __name__ == "__main__":
    small, large = measure(620), measure(6200)
    print(f"Ten times the trials cost {large / small:.1f} times the time")
