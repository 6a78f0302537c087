"""Sanitization: a document tree without the text that a reader does not see."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from openrag_lib.ingest.collector import collector_paused
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.layout import as_laid_out
from openrag_lib.visibility.policy import Policy, apply_policy, rules_of
from openrag_lib.visibility.static import Hidden


class Removal(NamedTuple):
    text: str
    where: str
    why: str


class Sanitized(NamedTuple):
    document: Document
    original: Document
    hidden: dict[int, Hidden]

    def removals(self) -> list[Removal]:
        """One entry for each element that hid text."""
        found = []
        for why, leaves in groupby(sorted(self.hidden), key=self.hidden.__getitem__):
            if text := " ".join(" ".join(self.original.texts[leaf] for leaf in leaves).split()):
                found.append(Removal(text, self.original.locate(why.cause), why.reason))
        return found


@collector_paused()
def sanitize(document: Document, policy: Policy = "default", stylesheets: Mapping[str, str] | None = None) -> Sanitized:
    visibility = apply_policy(document, rules_of(policy), dict(stylesheets or {}))
    hidden = visibility.hidden
    texts = document.texts.copy()
    for leaf in hidden:
        texts.pop(leaf, None)
    boxless = {why.cause for why in set(hidden.values()) if why.reason == "display: none"}
    return Sanitized(
        as_laid_out(document, texts, visibility.styled, visibility.styles.alone, boxless), document, hidden
    )
