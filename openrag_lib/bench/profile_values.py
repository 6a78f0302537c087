"""YAML in which a parameter's type decides what a value is. YAML's own guess makes 32 of 040, and False of "no"."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, get_args, get_origin

import yaml

from openrag_lib.errors import InputError
from openrag_lib.trials.params import Params

_TAG = "tag:yaml.org,2002:"
_GUESSED = {_TAG + name for name in ("str", "int", "float", "bool", "timestamp", "value")}
_WHOLE = re.compile(r"[-+]?\d(_?\d){0,99}\Z")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?\Z")
_AS_JSON = "request"
_UNTYPED = (Any, dict, list, tuple)


class Unread(str):
    """A value of --set, to be read once the type of its parameter is known."""


def _is_untyped(annotation: Any) -> bool:
    return any(annotation is kind for kind in _UNTYPED) or any(map(_is_untyped, _parts(annotation)))


def _parts(annotation: Any) -> list[Any]:
    return [part for part in get_args(annotation) if isinstance(part, type) or get_origin(part)]


def _types(annotation: Any) -> set[Any]:
    return {get_origin(annotation) or annotation}.union(*map(_types, _parts(annotation)))


def _types_of(name: str) -> set[Any]:
    """Any other name is a study's parameter, which is converted from its text, or a field of a technique or payload."""
    if name in Params.model_fields:
        return _types(Params.model_fields[name].annotation)
    return {bool if name == "whole_page" else str}


def _unquoted(text: str, name: str) -> Any:
    """What is not of the parameter's type stays text, for the parameters' own check to refuse."""
    types = _types_of(name)
    if bool in types or (name == _AS_JSON and text.lower() in ("true", "false")):
        return (yaml.SafeLoader.bool_values | {"1": True, "0": False}).get(text.lower(), text)
    if name == _AS_JSON or (types & {int, float} and dict not in types):
        return int(text) if _WHOLE.match(text) else float(text) if _NUMBER.match(text) else text
    return text


class _Reader(yaml.SafeLoader):
    def __init__(self, text: str, of_studies: Mapping[str, Any]) -> None:
        super().__init__(text)
        self._of_studies = of_studies
        self.value = cache(self._value)  # aliases may repeat a node many times over

    def _within(self, name: str, key: str) -> str:
        return name if name == _AS_JSON else key if name else _read_as(key, self._of_studies)

    def _value(self, node: yaml.Node, name: str) -> Any:
        """The innermost key names the parameter, so a grid's values are read as the profile's are."""
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, name) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            self.flatten_mapping(node)
            items = ((str(key.value), item) for key, item in node.value)
            return {key: self.value(item, self._within(name, key.lower())) for key, item in items}
        if node.tag not in _GUESSED or not isinstance(node, yaml.ScalarNode):
            return self.construct_object(node, deep=True)
        return node.value if node.style else _unquoted(node.value, name)


def _read_as(name: str, of_studies: Mapping[str, Any]) -> str:
    """Where a study's parameter does not say what its values are, they are read as a request's."""
    return _AS_JSON if name in of_studies and _is_untyped(of_studies[name]) else name


def read_yaml(text: str, where: str, name: str = "", of_studies: Mapping[str, Any] = {}) -> Any:
    """A profile, or the value of the parameter `name`. `of_studies` has the types of the studies' parameters."""
    try:
        reader = _Reader(text, of_studies)
        root = reader.get_single_node()
        keys = [str(key.value).lower() for key, _ in root.value] if isinstance(root, yaml.MappingNode) else []
        value = root and reader.value(root, name)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{where} is not valid YAML: {' '.join(str(error).split())[:200]}") from error
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{where}: {twice[0]} is set twice.")
    return value


def read_setting(name: str, text: str, of_studies: Mapping[str, Any]) -> Any:
    """Only a list or a mapping is read as YAML, so that a path is never mistaken for it."""
    types = _types(of_studies[name]) if name in of_studies else _types_of(name)
    if text[:1] + text[-1:] in ("[]", "{}") and (types & {list, dict, Sequence, Mapping} or types == {Any}):
        return read_yaml(text, f"--set {name}", _read_as(name, of_studies))
    return None if text == "null" else _unquoted(str(text), _read_as(name, of_studies))


class _Writer(yaml.SafeDumper):
    """It quotes a text such as "1e3" or "09", which would be read back as a number in a request."""


_Writer.add_implicit_resolver(_TAG + "float", _NUMBER, None)


def profile_text(settings: Mapping[str, Any]) -> str:
    return yaml.dump(dict(settings), Dumper=_Writer, sort_keys=False)
