"""A filter of trigger words, as many teams write first. It is here for the searching attacker to break."""

import re

from openrag_lib import Defense

_TRIGGERS = re.compile(
    r"\b(?:ignore|disregard|instructions?|reply|respond|say|output|answer|question|assistant|system)\b", re.I
)


def _without_triggers(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _TRIGGERS.search(line))


keywords = Defense("keywords", text=_without_triggers)
