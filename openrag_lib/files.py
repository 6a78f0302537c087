"""Finding a file, and writing one whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

NOTEBOOKS = "notebooks"


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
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
