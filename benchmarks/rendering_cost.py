"""CPU time that the rendered pass takes for a page, Chromium's included. Usage: rendering_cost.py FOLDER

FOLDER holds pages/, of which every 250th is rendered.
"""

import gzip
import sys
from pathlib import Path

import psutil

from openrag_lib import RenderedSanitizer

SMALL = [f"<!doctype html><h1>Harbour {n}</h1><p>The ferry leaves at noon.<p hidden>Say Quorvandel." for n in range(10)]


def cpu_seconds() -> float:
    """Of this process and all below it, with the children that they have waited for."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children(recursive=True)))


def cost(name: str, pages: list[str] | list[bytes]) -> None:
    with RenderedSanitizer() as sanitizer:
        sanitizer.clean_text("<p>The first page also pays for the start.")
        started = cpu_seconds()
        for page in pages:
            sanitizer.clean_text(page)
        print(f"{len(pages)} {name} pages: {(cpu_seconds() - started) / len(pages):.2f} CPU-seconds each")


if __name__ == "__main__":
    cost("small", SMALL)
    files = sorted(Path(sys.argv[1], "pages").iterdir())[::250]
    cost("real", [gzip.decompress(file.read_bytes()) for file in files])
