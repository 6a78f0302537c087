"""Finding a file, and writing one whole or not at all."""

import os
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

NOTEBOOKS = "notebooks"
_PARTIAL = re.compile(r"\..+\.\d+\.partial")
_MANY_FILES = 1000
_crowded: set[Path] = set()  # such as a crawl's folders, which are too long to list for every file


def _lock(file: BinaryIO, wait: bool) -> None:
    """The lock ends with its process, however that ends. Windows needs none, since it deletes no open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_abandoned(folder: Path) -> None:
    """What writers that were killed have left."""
    names = [] if folder in _crowded else os.listdir(folder)
    if len(names) > _MANY_FILES:
        _crowded.add(folder)
    for name in filter(_PARTIAL.fullmatch, names):
        with suppress(OSError):  # it is being written, or is gone
            if sys.platform == "win32":
                (folder / name).unlink()
            else:
                with (folder / name).open("r+b") as file:
                    _lock(file, wait=False)
                    (folder / name).unlink()


def _new_partial(path: Path) -> BinaryIO:
    while True:
        file = path.with_name(f".{path.name}.{secrets.randbits(32)}.partial").open("xb")
        with suppress(OSError):  # a file system without locks, on which nothing counts as abandoned
            _lock(file, wait=True)
        if os.path.exists(file.name):  # or another writer removed it before it was locked
            return file
        file.close()


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent.absolute())
    file = _new_partial(path)
    partial = Path(file.name)
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "win32":
                file.close()  # it renames no open file either
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes | str) -> None:
    with open_atomically(path) as file:
        file.write(data.encode(errors="replace") if isinstance(data, str) else data)


def find_file(name: str | Path) -> Path:
    """A notebook works one folder up from where it lies, and must still find what lies beside it."""
    path = Path(name).expanduser()
    beside = Path(NOTEBOOKS, path)
    return beside if beside.exists() and not path.exists() else path
