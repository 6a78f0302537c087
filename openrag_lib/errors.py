"""The one error that is the user's to fix."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A parameter, file or document that cannot be used. The message is one line and says why."""


def unknown(what: str, given: object, choices: Iterable[str]) -> InputError:
    choices = list(choices)
    close = get_close_matches(str(given).lower(), choices, n=1)
    hint = f'Did you mean "{close[0]}"? ' if close else ""
    return InputError(f'{what} "{given}" is unknown. {hint}Choose from {", ".join(choices)}.')


def one_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def without_keys(text: str) -> str:
    """An error's text goes into a run that may be shared."""
    text = re.sub(r"(?<=://)[^/\s@]*@|(?<=\w)\?\w+=\S*", "…", text)
    for variable, value in os.environ.items():
        if len(value) >= 8 and re.search("KEY|TOKEN|SECRET|PASSW", variable, re.I):
            text = text.replace(value, "…")
    return text


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {without_keys(one_line(error)[:2000])[:200]}"


@contextmanager
def blaming_the_page(name: str = "") -> Iterator[None]:
    """Pages are hostile, so whatever one raises makes that page unusable, and the work on the others goes on."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"reading {name or 'it'} failed with {described(error)}") from error
