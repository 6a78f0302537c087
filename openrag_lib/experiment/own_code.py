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


def _file_digest(file: str | None) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if file and Path(file).is_file() else ""


@cache
def _resolved(name: str, working_folder: str, version: str) -> tuple[Callable[..., Any], str]:
    """The function, and a digest of its file and of the user's other modules that importing it brings in."""
    module, before = name.rpartition(":")[0], set(sys.modules)
    try:
        function = resolve(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be loaded: {type(error).__name__}: {one_line(error)}") from error
    files = {
        new: getattr(sys.modules[new], "__file__", None) or ""
        for new in sorted({*sys.modules.keys() - before, module} & sys.modules.keys())
    }
    installed = sys.prefix, sys.base_prefix, str(Path(__file__).parents[1])
    own = [
        file
        for new, file in files.items()
        if new == module or not (file.startswith(installed) or "site-packages" in file)
    ]
    return function, hashlib.sha256("".join([version, *map(_file_digest, own)]).encode()).hexdigest()


def _load(name: str) -> tuple[Callable[..., Any], str]:
    return _resolved(name, os.getcwd(), _file_digest(name.rpartition(":")[0]))


def source_version(name: str) -> str:
    return _load(name)[1] if names_function(name) else _file_digest(name)


class OwnFunction:
    """What it raises, or a result of the wrong type, is an InputError: that page or answer fails, and is counted."""

    def __init__(self, name: str, returns: type | tuple[type, ...] = str) -> None:
        self.name, self._returns, self._function = name, returns, _load(name)[0]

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
