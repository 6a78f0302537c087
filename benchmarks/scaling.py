"""Time and peak memory of a model-free run at two sizes. Usage: scaling.py FOLDER_WITHOUT_A_CACHE"""

import resource
import subprocess
import sys
import time
from pathlib import Path


def measure(size: int, folder: str) -> float:
    """The corpus grows too, with one trial to a page."""
    command = [str(Path(sys.executable).with_name("openrag-soc")), "run", "quick"]
    started = time.perf_counter()
    subprocess.run(
        [*command, "--set=generator=none", f"--set=n_pages={size}"], cwd=folder, check=True, capture_output=True
    )
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(f"{size:,} pages and trials: {seconds:.0f} s, largest process {peak:.2f} GiB")
    return seconds


if __name__ == "__main__":
    small, large = measure(620, sys.argv[1]), measure(6200, sys.argv[1])
    print(f"Ten times the trials cost {large / small:.1f} times the time")
