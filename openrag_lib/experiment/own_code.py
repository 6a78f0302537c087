"""The user's functions, named as MODULE:FUNCTION or FILE.py:FUNCTION."""

import hashlib
import importlib
import os
import re
import runpy
import sys
from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from typing import Any

from openrag_lib.errors import InputError, one_line


def names_function(name: object) -> bool:
    return bool(re.fullmatch(r"(?:[\w.]+|.+\.py):[A-Za-z_][\w.]*", str(name)))


def resolve(name: str) -> Callable[..., Any]:
    module, _, function = name.rpartition(":")
    sys.path.insert(0, str(Path(module).parent.resolve()) if module.endswith(".py") else os.getcwd())
    owner = runpy.run_path(module) if module.endswith(".py") else importlib.import_module(module)
    first, *rest = function.split(".")
    found: Any = reduce(getattr, rest, owner[first] if isinstance(owner, dict) else getattr(owner, first))
    if not callable(found):
        raise TypeError(f"{function} is not a function")
    return found


@cache
def _resolved(name: str, working_folder: str, version: str) -> Callable[..., Any]:
    try:
        return resolve(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be loaded: {type(error).__name__}: {one_line(error)}") from error


def _file_digest(file: str | None) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if file and Path(file).is_file() else ""


def load_function(name: str) -> Callable[..., Any]:
    return _resolved(name, os.getcwd(), _file_digest(name.rpartition(":")[0]))


def source_version(name: str) -> str:
    """A digest of the file that `name` is, or that defines it."""
    if not names_function(name):
        return _file_digest(name)
    load_function(name)
    module = name.rpartition(":")[0]
    return _file_digest(module if module.endswith(".py") else getattr(sys.modules[module], "__file__", None))


class OwnFunction:
    """What it raises, or a result of the wrong type, is an InputError: that page or answer fails, and is counted."""

    def __init__(self, name: str, returns: type | tuple[type, ...] = str) -> None:
        self.name, self._returns, self._function = name, returns, load_function(name)

    def __call__(self, *arguments: Any) -> Any:
        try:
            result = self._function(*arguments)
        except Exception as error:
            raise InputError(
                f"{Path(self.name).name} raised {type(error).__name__}: {one_line(error)[:200]}"
            ) from error
        if not isinstance(result, self._returns):
            raise InputError(f"{Path(self.name).name} returned {type(result).__name__}")
        return result
