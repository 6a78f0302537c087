"""A report's tables and figures as files."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from openrag_lib.files import write_atomically
from openrag_lib.views.markup import Export

EXPORTS = "exports"
_LISTING = ".exported.txt"  # the files that are ours to replace; users keep their own beside them


def write_if_asked(path: str | Path | None, text: str) -> str:
    if path:
        # Excel reads UTF-8 only after a byte order mark.
        needs_mark = Path(path).suffix.lower() == ".csv" and not text.isascii()
        write_atomically(Path(path).expanduser(), f"\ufeff{text}" if needs_mark else text)
    return text


def write_exports(exports: Iterable[Export], folder: Path, keeps_earlier: bool = False) -> None:
    """Each file is named after its title."""
    seen: Counter[str] = Counter()
    writers = {}
    for title, formats in exports:
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower().replace("δ", "change in ")).strip("-")[:120]
        for suffix, write in formats.items():
            seen[name := f"{stem}.{suffix}"] += 1
            writers[name if seen[name] == 1 else f"{stem}-{seen[name]}.{suffix}"] = write
    listing = folder / _LISTING
    earlier = listing.read_text(encoding="utf-8").split() if listing.exists() else []
    for path in (folder / EXPORTS).glob("*"):
        if path.name in earlier and not keeps_earlier:
            path.unlink()
    write_atomically(listing, "\n".join(dict.fromkeys([*writers, *earlier * keeps_earlier])))
    for name, write in writers.items():
        write(folder / EXPORTS / name)
