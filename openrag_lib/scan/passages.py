"""The text of a document that a loader may take and a reader does not see, passage by passage."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from openrag_lib.ingest.document import COMMENT, ROOT, TEXT, Document
from openrag_lib.ingest.html import parse_html
from openrag_lib.ingest.text import BREAKS
from openrag_lib.visibility.sanitize import Sanitized

_BLOCKS = frozenset({*BREAKS, "td", "th"})
_NO_PROSE = frozenset("alt aria-label class d points rel sizes srcset data-srcset style transform viewBox".split())
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*+>")
_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"?', re.S)
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|(.))")
_SEVERAL_WORDS = re.compile(r"[^\W\d_][,.:]? [^\W\d_]{1,40}[,.:]? [^\W\d_]|[^\0-\u024f]{6}")


class Passage(NamedTuple):
    text: str  # a block to a line
    node: int  # the element that hides or holds it
    why: str


def hidden_passages(sanitized: Sanitized) -> Iterator[Passage]:
    """What one element hides is one passage, and so are hidden neighbours in a block, which may share a sentence."""
    document, hidden = sanitized.original, sanitized.hidden
    blocks = _blocks(sanitized.document)
    pieces: list[str] = []
    first = last = ROOT
    for leaf, text in sorted(document.texts.items()):
        if not text.strip():
            pieces += [" "] if pieces else []
            continue
        if pieces:
            in_line = blocks[leaf] == blocks[last] and document.tags[leaf] == document.tags[last] == TEXT
            if leaf in hidden and (in_line or hidden[leaf] == hidden[last]):
                pieces.append("\n" if not in_line else "" if hidden[leaf] == hidden[last] else _gap(pieces[-1], text))
            else:
                yield Passage(_tidy(pieces), hidden[first].cause, hidden[first].reason)
                pieces = []
        if leaf in hidden:
            first, last = first if pieces else leaf, leaf
            pieces.append(text.replace("\n", " "))
    if pieces:
        yield Passage(_tidy(pieces), hidden[first].cause, hidden[first].reason)


def _gap(before: str, after: str) -> str:
    """Separate elements hold separate words, unless they spell one out."""
    return " " if len(before) > 3 or len(after) > 3 else ""


def _blocks(document: Document) -> list[int]:
    blocks: list[int] = []
    for node, (tag, parent) in enumerate(zip(document.tags, document.parents, strict=True)):
        blocks.append(node if tag in _BLOCKS or parent < ROOT else blocks[parent])
    return blocks


def _tidy(pieces: list[str]) -> str:
    return "\n".join(words for line in "".join(pieces).split("\n") if (words := " ".join(line.split())))


def source_passages(markup: str) -> tuple[Document, list[Passage]]:
    """Words in comments, attributes and structured data. Our parser leaves these out, but other loaders read them."""
    document, passages = parse_html(markup, with_comments=True, editable=True), []

    def add(source: str, node: int, why: str) -> None:
        if _SEVERAL_WORDS.search(source):
            passages.append(Passage(_tidy([unescape(_TAG.sub("\n", source.replace("\n", " ")))]), node, why))

    for leaf in document.labels:
        if document.tags[leaf] == COMMENT:
            add(document.texts[leaf], document.parents[leaf], "a comment")
    for node, attributes in document.attributes.items():
        for name, value in attributes.items():
            if value and name not in _NO_PROSE and not name.startswith("on"):
                add(value, node, f"the attribute {name[:40]}")
        if document.tags[node] == "script" and "ld+json" in (attributes.get("type") or "").lower():
            for string in _JSON_STRING.findall(document.handles[node].text()):
                add(_JSON_ESCAPE.sub(_unescaped, string), node, "structured data")
    return document, passages


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else escape[3] or " "
