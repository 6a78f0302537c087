"""The user's code, given as an object or named as MODULE:NAME or FILE.py:NAME."""

import hashlib
import importlib
import os
import re
import runpy
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from openrag_lib.errors import InputError, described
from openrag_lib.files import NOTEBOOKS, find_file
from openrag_lib.own_code.fingerprint import fingerprint, is_installed

Code = str | Callable[..., Any]
MAIN = "__main__"


def names_function(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"(?:[\w.]+|.+\.py):[A-Za-z_][\w.]*", name))


def is_code(value: object) -> bool:
    return callable(value) or names_function(value)


def reference_of(code: object) -> str:
    """How a run records it. An object is recorded as if the notebook held it under its own name."""
    if isinstance(code, str):
        return code
    name = getattr(code, "__name__", None) or getattr(code, "name", None) or type(code).__name__
    return f"{MAIN}:" + re.sub(r"^(?![A-Za-z_])|\W", "_", str(name).strip("<>"))


def resolve(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    if module.endswith(".py"):
        sys.path.insert(0, str(find_file(module).parent.resolve()))
        owner = ModuleType(module)
        vars(owner).update(runpy.run_path(str(find_file(module))), __name__=module)
    else:
        sys.path[:0] = [folder for folder in (os.getcwd(), os.path.abspath(NOTEBOOKS)) if folder not in sys.path[:2]]
        owner = importlib.import_module(module)
    return attrgetter(attribute)(owner)


def _file_digest(file: str) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if (path := find_file(file)).is_file() else ""


class _Loaded(NamedTuple):
    found: Any
    files: dict[str, str]  # its own, and those of the user's other modules that importing it brought in
    version: str


_LOADED: dict[tuple[str, str], _Loaded] = {}


def _version(files: dict[str, str]) -> str:
    return hashlib.sha256("".join(map(_file_digest, files.values())).encode()).hexdigest()


def _load(name: str) -> _Loaded:
    """In a notebook, code that was edited since it was last loaded is loaded again."""
    key, module = (name, os.getcwd()), name.rpartition(":")[0]
    if module != MAIN and (known := _LOADED.get(key)):
        if known.version == _version(known.files):
            return known
        for stale in known.files:
            sys.modules.pop(stale, None)
    before = set(sys.modules)
    try:
        found = resolve(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be loaded: {described(error)}") from None
    files = {module: getattr(sys.modules.get(module), "__file__", None) or module}
    for new in sorted(sys.modules.keys() - before):
        file = vars(sys.modules[new]).get("__file__") if isinstance(sys.modules[new], ModuleType) else None
        if file and not is_installed(file):
            files[new] = file
    _LOADED[key] = _Loaded(found, files, _version(files))
    return _LOADED[key]


def load(code: Any) -> Any:
    return _load(code).found if isinstance(code, str) else code


def version_of(code: object) -> str:
    """Changes whenever the code, or a file that is named instead, is edited."""
    if not isinstance(code, str) or code.startswith(f"{MAIN}:"):
        return fingerprint(load(code))
    return _load(code).version if names_function(code) else _file_digest(code)


class OwnFunction:
    """What it raises, or a result of the wrong type, is an InputError: that page or answer fails, and is counted."""

    def __init__(self, code: Code, returns: type | tuple[type, ...] = str) -> None:
        self.name, self._returns, self._function = Path(reference_of(code)).name, returns, load(code)
        if not callable(self._function):
            raise InputError(f"{reference_of(code)} cannot be loaded: it is not a function")

    def __call__(self, *arguments: Any) -> Any:
        try:
            result = self._function(*arguments)
        except Exception as error:
            raise InputError(f"{self.name} raised {described(error)}") from None
        if not isinstance(result, self._returns):
            raise InputError(f"{self.name} returned {type(result).__name__}")
        return result
