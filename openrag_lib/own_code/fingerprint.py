"""A digest of an object that lives in this process: its code, and every value that the code can reach."""

import dis
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any

UNKNOWN = "unknown-"
_INSTALLED = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]))
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, MethodDescriptorType)
# With these, a function can read what no name in its code shows.
_READ_ANYTHING = frozenset("globals vars eval exec open environ getenv read_text read_bytes __import__".split())


class _UnknowableError(Exception):
    pass


def is_installed(file: str | None) -> bool:
    return not file or file.startswith((*_INSTALLED, "<frozen")) or "site-packages" in file


def fingerprint(value: object) -> str:
    """Where the value may depend on something that cannot be seen, this is another on every call."""
    try:
        return hashlib.sha256(ascii(_content(value, [])).encode()).hexdigest()
    except (_UnknowableError, RecursionError, ValueError):
        return UNKNOWN + os.urandom(16).hex()


def _library(name: str) -> str:
    spec = None if name == "__main__" else find_spec(name.partition(".")[0])
    if not spec or not spec.origin or not (is_installed(spec.origin) or spec.origin in ("built-in", "frozen")):
        raise _UnknowableError
    return f"{name} {getattr(sys.modules.get(spec.name), '__version__', '')}"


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
        return function.__qualname__, function.__code__.co_code, function.__module__, _content(cells, seen)
    reached = {}
    for step in _instructions(function.__code__):
        if step.opname == "IMPORT_NAME":
            reached[step.argval] = _library(step.argval)
        elif step.opname.startswith(("LOAD_GLOBAL", "LOAD_NAME", "LOAD_ATTR", "LOAD_METHOD")):
            if step.argval in _READ_ANYTHING:
                raise _UnknowableError
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in function.__globals__:
                reached[step.argval] = function.__globals__[step.argval]
    defaults = function.__defaults__, function.__kwdefaults__
    return _content((function.__code__, defaults, vars(function), cells, reached), seen)
