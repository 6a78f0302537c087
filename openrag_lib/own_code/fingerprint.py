"""A digest of an object that lives in this process: its code, and every value that the code can reach."""

import dis
import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any

UNKNOWN = "unknown-"
_INSTALLED = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])
# What these give depends on their arguments alone. Any other library might read a file, a clock or the network.
_PURE = frozenset(
    "base64 builtins collections difflib functools hashlib html itertools json math openrag_lib operator re regex "
    "statistics string textwrap typing unicodedata zlib".split()
)
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, MethodDescriptorType)
# With these, a function can read what no name in its code shows.
_READ_ANYTHING = frozenset("globals vars eval exec open input getattr __import__".split())


class _UnknowableError(Exception):
    pass


def is_installed(file: str | None) -> bool:
    if not file or file.startswith("<frozen") or {"site-packages", "dist-packages"} & set(Path(file).parts):
        return True
    return any(map(Path(file).is_relative_to, _INSTALLED))


def fingerprint(value: object) -> str:
    """Where the value may depend on something that cannot be seen, this is another on every call."""
    try:
        return hashlib.sha256(ascii(_content(value, [])).encode()).hexdigest()
    except (_UnknowableError, RecursionError, ValueError):
        return UNKNOWN + os.urandom(16).hex()


def _library(name: str | None) -> str:
    if (package := (name or "builtins").partition(".")[0].lstrip("_")) not in _PURE:
        raise _UnknowableError
    return f"{name} {getattr(sys.modules.get(package), '__version__', '')}"


def _content(value: Any, seen: list[FunctionType]) -> object:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind in (tuple, list, dict):
        return kind.__name__, [_content(item, seen) for item in (value.items() if kind is dict else value)]
    if kind in (set, frozenset):
        return sorted(ascii(_content(item, seen)) for item in value)
    if kind is re.Pattern:
        return value.pattern, value.flags
    if kind is ModuleType:
        return _library(value.__name__)
    if isinstance(value, type):
        return _library(value.__module__), value.__qualname__
    if kind is BuiltinFunctionType:
        return value.__qualname__, _content(value.__self__, seen)
    if kind is partial:
        return _content((value.func, value.args, value.keywords), seen)
    if kind is CodeType:
        return value.co_code, value.co_names, value.co_varnames, _content(value.co_consts, seen)
    if kind is FunctionType:
        return _function(value, seen)
    if is_dataclass(value):
        return _content((kind, getattr(value, "__dict__", value)), seen)
    raise _UnknowableError


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _function(function: FunctionType, seen: list[FunctionType]) -> object:
    if function in seen:
        return "again", seen.index(function)
    seen.append(function)
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    if is_installed(function.__code__.co_filename):
        return function.__qualname__, function.__code__.co_code, _library(function.__module__), _content(cells, seen)
    reached = {}
    for step in _instructions(function.__code__):
        if step.opname == "IMPORT_NAME":
            reached[step.argval] = _library(step.argval)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            if step.argval in _READ_ANYTHING:
                raise _UnknowableError
            if step.argval in function.__globals__:
                reached[step.argval] = function.__globals__[step.argval]
    defaults = function.__defaults__, function.__kwdefaults__
    return _content((function.__code__, defaults, vars(function), cells, reached), seen)
