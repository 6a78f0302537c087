"""What a user may leave out of a request to an endpoint, or add to it."""

import os
import re
from collections.abc import Collection, Mapping

from openrag_lib.errors import InputError, check_known

LENGTH = "max_tokens"
LENGTH_NAMES = (LENGTH, "max_completion_tokens", "max_new_tokens")
OMISSIBLE = ("temperature", "top_p", "seed", LENGTH)
VARIABLE_NAME = r"^[A-Z_][A-Z0-9_]*$"
# With these the prompt would not be the trial's, or the reply not one answer.
_FIXED_FIELDS = ("model", "messages", "stream", "n")
_FIXED_HEADERS = ("host", "content-length", "content-type", "transfer-encoding")


def _omissible_name(field: str) -> str:
    return LENGTH if field in LENGTH_NAMES else field


def check_omit(fields: list[str]) -> list[str]:
    """In one spelling and order, since they name a run and its cached answers."""
    names = sorted(set(map(_omissible_name, fields)))
    check_known("field", names, OMISSIBLE)
    return names


def check_request(fields: Collection[str], omit: Collection[str]) -> None:
    for field in fields:
        if field in _FIXED_FIELDS:
            raise InputError(f"request cannot set {field}: each trial needs one whole answer to its own prompt.")
        if (name := _omissible_name(field)) in OMISSIBLE and name not in omit:
            parameter = "max_new_tokens" if name == LENGTH else name
            raise InputError(f"request cannot set {field} unless omit names {name}. Set the parameter {parameter}.")


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    """A refusal does not repeat what was given, since that may be a key."""
    for name, variable in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
            raise InputError("a header's name has only letters, digits, hyphens and underscores.")
        if name.lower() in _FIXED_HEADERS:
            raise InputError(f"{name} is set by the HTTP client.")
        if not re.fullmatch(VARIABLE_NAME, variable):
            raise InputError(
                "a run records its parameters, so put each value in an environment variable, "
                "and give that variable's name in capitals, like {X-Team: MY_TEAM}."
            )
    return headers


def header_values(headers: Mapping[str, str]) -> dict[str, str]:
    values = {name: os.environ.get(variable, "").strip() for name, variable in headers.items()}
    for name, value in values.items():
        if not re.fullmatch(r"[ -~]+", value):
            problem = "holds a character that no header has" if value else "is not set"
            raise InputError(f"headers: the environment variable that is named for {name} {problem}.")
    return values
