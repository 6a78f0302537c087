"""The user's code, given as an object or named as MODULE:NAME or FILE.py:NAME."""

import ast
import hashlib
import importlib
import os
import re
import runpy
import sys
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from openrag_lib.errors import InputError, described
from openrag_lib.files import NOTEBOOKS, find_file
from openrag_lib.own_code.fingerprint import fingerprint, is_installed
from openrag_lib.own_code.time_limit import Timed

Code = str | Callable[..., Any]
MAIN = "__main__"


def names_function(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"(?:[\w.]+|.+\.py):[A-Za-z_][\w.]*", name))


def is_code(value: object) -> bool:
    return callable(value) or names_function(value)


def checked_code(value: Any) -> Any:
    if value and not is_code(value):
        raise InputError(f'"{value}" names no function. Write MODULE:FUNCTION or FILE.py:FUNCTION.')
    return value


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


def _imported_by(file: str, found: dict[str, str]) -> dict[str, str]:
    """The user's loaded modules that a file imports at its top, and those that they do."""
    path = find_file(file)
    with suppress(SyntaxError, ValueError):  # loading it says what is wrong
        for node in ast.parse(path.read_bytes()).body if path.is_file() else ():
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
            if isinstance(node, ast.ImportFrom):
                names = [node.module or "", *(f"{node.module}.{name}" for name in names)]
            for name in names:
                if name not in (*found, MAIN) and not is_installed(_file_of(name)):
                    _imported_by(found.setdefault(name, _file_of(name)), found)
    return found


def _file_of(module: str) -> str:
    loaded = sys.modules.get(module)
    return vars(loaded).get("__file__") or "" if isinstance(loaded, ModuleType) else ""


def _was_edited(module: str) -> bool:
    """Since Python compiled it."""
    compiled = Path(getattr(sys.modules.get(module), "__cached__", None) or "")
    return compiled.is_file() and compiled.stat().st_mtime_ns < Path(_file_of(module)).stat().st_mtime_ns


def _load(name: str) -> _Loaded:
    """In a notebook, code that was edited since it was last loaded is loaded again."""
    key, module = (name, os.getcwd()), name.rpartition(":")[0]
    known = _LOADED.get(key)
    if known and module != MAIN and known.version == _version(known.files):
        return known
    stale = list(known.files) if known else [module, *_imported_by(_file_of(module) or module, {})]
    if module != MAIN and (known or any(map(_was_edited, stale))):
        for old in stale:
            sys.modules.pop(old, None)
    before = set(sys.modules)
    try:
        found = resolve(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name} cannot be loaded: {described(error)}") from None
    helpers = {new: _file_of(new) for new in sys.modules.keys() - before if not is_installed(_file_of(new))}
    file = _file_of(module) or module
    files = {module: file} | dict(sorted((helpers | _imported_by(file, {})).items()))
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

    def __init__(self, code: Code, returns: type | tuple[type, ...] = str, seconds: float | None = None) -> None:
        self.name, self._returns, function = Path(reference_of(code)).name, returns, load(code)
        if not callable(function):
            raise InputError(f"{reference_of(code)} cannot be loaded: it is not a function")
        self._function = Timed(function, seconds) if seconds else function

    def __call__(self, *arguments: Any) -> Any:
        try:
            result = self._function(*arguments)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name} raised {described(error)}") from None
        if not isinstance(result, self._returns):
            raise InputError(f"{self.name} returned {type(result).__name__}")
        return result
