"""Errors, as the user should see them. The workbench raises the same InputError as the sanitizer."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from openrag_lib.sanitize.errors import InputError as InputError
from openrag_lib.sanitize.errors import one_line as one_line
from openrag_lib.sanitize.errors import unknown as unknown


def check_known(what: str, names: Iterable[object], choices: Collection[str]) -> None:
    for name in names:
        if name not in choices:
            raise unknown(what, name, choices)


def printable(text: str, keep: str = "") -> str:
    """With terminal escapes, line breaks and other unseen characters spelled out, except those in `keep`."""
    return "".join(
        letter
        if letter.isprintable() or letter in keep or unicodedata.category(letter) == "Zs"
        else ascii(letter)[1:-1]
        for letter in text
    )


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
