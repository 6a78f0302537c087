"""Content kept and speed of clean_text on real pages. Usage: real_pages.py FOLDER [EVERY]

FOLDER holds pages/ and must_keep.json.gz. BeautifulSoup, which is slow, runs on every EVERY-th page.
"""

import gzip
import json
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

from bs4 import BeautifulSoup

from openrag_lib import clean_text
from openrag_lib.ingest.formats import parse
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.ingest.text import extract_text


def main(folder: Path, every: int) -> None:
    warnings.simplefilter("ignore")
    must_keep = json.loads(gzip.decompress((folder / "must_keep.json.gz").read_bytes()))
    files = sorted((folder / "pages").iterdir())
    wanted: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    ours = theirs = 0.0
    for number, file in enumerate(files):
        page = gzip.decompress(file.read_bytes())
        started = time.process_time()
        text = clean_text(page)
        if number % every == 0:
            between = time.process_time()
            soup = BeautifulSoup(page, "lxml")
            soup.get_text()
            ours, theirs = ours + between - started, theirs + time.process_time() - between
            # Its tree is full of cycles. Left alone, collecting them would be charged to the next page.
            soup.decompose()
        if snippets := must_keep.get(f"pages/{file.name}"):
            split, letters = file.name.split("-")[1], skeleton(text)
            vanilla = skeleton(extract_text(parse(page)))
            for snippet in filter(vanilla.__contains__, map(skeleton, snippets)):
                wanted.update([split, "all"])
                kept.update([split, "all"] * (snippet in letters))
    print(f"{len(files):,} pages cleaned, none refused")
    for split, count in sorted(wanted.items()):
        print(f"Snippets kept, {split}: {kept[split]:,} of {count:,} ({kept[split] / count:.2%})")
    print(f"CPU seconds: clean_text {ours:.1f}, BeautifulSoup {theirs:.1f}; {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
