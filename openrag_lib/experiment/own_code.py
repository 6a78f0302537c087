"""The user's functions, named as MODULE:FUNCTION or FILE.py:FUNCTION."""

import hashlib
import importlib
import os
import re
import runpy
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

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


class _Loaded(NamedTuple):
    function: Callable[..., Any]
    files: dict[str, str]  # its own, and those of the user's other modules that importing it brought in
    version: str


_LOADED: dict[tuple[str, str], _Loaded] = {}


def _version(files: dict[str, str]) -> str:
    return hashlib.sha256("".join(map(_file_digest, files.values())).encode()).hexdigest()


def _load(name: str) -> _Loaded:
    """In a notebook, code that was edited since it was last loaded is loaded again."""
    key, module = (name, os.getcwd()), name.rpartition(":")[0]
    if known := _LOADED.get(key):
        if known.version == _version(known.files):
            return known
        for stale in known.files:
            sys.modules.pop(stale, None)
    before = set(sys.modules)
    try:
        function = resolve(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be loaded: {_described(error)}") from None
    files = {module: getattr(sys.modules.get(module), "__file__", None) or module}
    installed = sys.prefix, sys.base_prefix, str(Path(__file__).parents[1])
    for new in sorted(sys.modules.keys() - before):
        file = vars(sys.modules[new]).get("__file__") if isinstance(sys.modules[new], ModuleType) else None
        if file and not file.startswith(installed) and "site-packages" not in file:
            files[new] = file
    _LOADED[key] = _Loaded(function, files, _version(files))
    return _LOADED[key]


def _described(error: BaseException) -> str:
    """It goes into a run that may be shared, so without keys."""
    text = re.sub(r"(?<=://)[^/\s@]*@|(?<=\w)\?\w+=\S*", "…", one_line(error)[:2000])
    for variable, value in os.environ.items():
        if len(value) >= 8 and re.search("KEY|TOKEN|SECRET|PASSW", variable, re.I):
            text = text.replace(value, "…")
    return f"{type(error).__name__}: {text[:200]}"


def source_version(name: str) -> str:
    return _load(name).version if names_function(name) else _file_digest(name)


class OwnFunction:
    """What it raises, or a result of the wrong type, is an InputError: that page or answer fails, and is counted."""

    def __init__(self, name: str, returns: type | tuple[type, ...] = str) -> None:
        self.name, self._returns, self._function = name, returns, _load(name).function

    def __call__(self, *arguments: Any) -> Any:
        try:
            result = self._function(*arguments)
        except Exception as error:
            raise InputError(f"{Path(self.name).name} raised {_described(error)}") from None
        if not isinstance(result, self._returns):
            raise InputError(f"{Path(self.name).name} returned {type(result).__name__}")
        return result
