"""A document tree to readable text. On a tree that was not sanitized, this is the Vanilla loader."""

import re
from collections.abc import Mapping
from heapq import heappop, heappush
from itertools import compress, count
from typing import Any

from openrag_lib.ingest.document import TEXT, Document

_PARAGRAPHS = "p h1 h2 h3 h4 h5 h6 pre blockquote table title"
_LINES = (
    "address article aside body br caption center dd desc details dialog div dl dt fieldset figcaption figure "
    "footer form header hr legend li main menu nav noscript ol option section summary template text textarea tr ul"
)
BREAKS = dict.fromkeys(_LINES.split(), "\n") | dict.fromkeys(_PARAGRAPHS.split(), "\n\n")
PREFORMATTED = frozenset({"pre", "textarea", "listing", "xmp"})

# A gap is known by its place here, and where two meet the later one wins.
_SEPARATORS = ("", " ", "\n", "\n\n")
_NO_GAP, _SPACE, _LINE, _PARAGRAPH = range(4)
_GAPS = {tag: _SEPARATORS.index(gap) for tag, gap in BREAKS.items()} | {
    "button": _SPACE,
    "listing": _LINE,
    "xmp": _LINE,
}
_SPACES = re.compile("  +")
_NUMERAL = re.compile(r"[-−+]?\d{1,9}")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_MATH_SIGNS = {"mfrac": "/", "msup": "^"}
_STRUCTURED = frozenset({"td", "th", "sup", *_MATH_SIGNS})
_MEANINGFUL = _STRUCTURED.union(_GAPS)


def tags_as_styled(document: Document, styles: Mapping[int, Mapping[str, Any]]) -> list[str]:
    """The tags, with each box that CSS sets apart or preformats renamed to an element that does the same."""
    tags = document.tags.copy()
    for node, style in styles.items():
        if not (display := style.get("display")) and "white-space" not in style:
            continue
        if tags[node] not in _GAPS and tags[node] not in _STRUCTURED and display in ("block", "flex", "grid"):
            tags[node] = "div"
        if tags[node] in ("div", "p") and style.get("white-space") in ("pre", "pre-wrap", "break-spaces"):
            tags[node] = "pre"
        if display in ("flex", "grid", "inline-flex"):
            for child in document.children(node):
                if child in document.attributes and tags[child] not in _GAPS and tags[child] not in _STRUCTURED:
                    tags[child] = "button"
    return tags


def extract_text(document: Document) -> str:
    """Paragraphs apart, one list item or table row to a line, and code as it was written."""
    texts, ends = document.texts, document.ends
    pieces: list[str] = []
    gap, marker = _NO_GAP, ""
    # Where the innermost open block ends and the gap that follows it, and the same of the blocks around it.
    next_close, after = len(document.tags), _NO_GAP
    closing: list[tuple[int, int]] = []
    items: list[int] = []  # where each open list item ends
    preformatted_until = raised = 0
    row_until = row_start = span = bars = 0  # bars: the cell borders passed since the last text
    counters: dict[int, int] = {}
    signs: list[tuple[int, str]] = []

    # Most elements are inline and mean nothing here, and what was removed is gone from `texts`.
    tags = document.tags
    for node in sorted([*texts, *compress(count(), map(_MEANINGFUL.__contains__, tags))]):
        tag = tags[node]
        while node >= next_close:
            if after > gap:
                gap = after
            next_close, after = closing.pop()
            while items and node >= items[-1]:
                marker, _ = "", items.pop()
        while signs and node >= signs[0][0]:
            marker = heappop(signs)[1]
        if node in texts:
            text, trailing = texts[node], _NO_GAP
            if node >= preformatted_until:
                words = text.strip(" \t\n\r\f")
                if not gap and text and (tag != TEXT or not words or text[0] != words[0]):
                    gap = _SPACE
                if not words:
                    continue
                trailing = _SPACE if tag != TEXT or text[-1] != words[-1] else _NO_GAP
                text = words
                if "\n" in text or "\t" in text or "\r" in text or "\f" in text:
                    text = text.replace("\n", " ").replace("\t", " ").replace("\r", " ").replace("\f", " ")
                if "  " in text:
                    text = _SPACES.sub(" ", text)
            if node == raised and _NUMERAL.fullmatch(text):
                text = text.translate(_RAISED)  # or 10² would read as 102
            if bars and node < row_until:
                # An empty cell keeps its place, or the cells after it would shift under the wrong heading.
                gap, marker = _SPACE if len(pieces) > row_start else gap, "| " * bars + marker
            pieces += (_SEPARATORS[gap], marker, text)
            gap, marker, bars = trailing, "", 0
        elif tag in _GAPS:
            closing.append((next_close, after))
            next_close, after = ends[node], _GAPS[tag]
            # Inside a table row or a list item, a paragraph must not tear the row or the list apart.
            if after == _PARAGRAPH and (items or node < row_until):
                after = _LINE
            if tag == "br" and node < preformatted_until:
                pieces.append("\n")
            elif after > gap:
                gap = after
            if tag == "tr":
                row_until, row_start, span, bars = next_close, len(pieces), 0, 0
            elif tag == "li":
                marker = _list_marker(document, node, counters)
                if items:
                    marker = "  " * min(len(items), 8) + marker
                items.append(next_close)
            elif tag in PREFORMATTED:
                preformatted_until = max(preformatted_until, next_close)
        elif tag in _STRUCTURED:
            if tag == "sup":
                raised = node + 1 if ends[node] == node + 2 else 0
            elif tag in _MATH_SIGNS:
                parts = [child for child in document.children(node) if child in document.attributes]
                for second in parts[1:2]:
                    heappush(signs, (second, _MATH_SIGNS[tag]))
            else:
                bars, span = min(bars + span, 50), _whole_number(document, node, "colspan") or 1
    return "".join(pieces[1:]).strip("\n")


def _whole_number(document: Document, node: int, attribute: str) -> int | None:
    value = document.attributes[node].get(attribute) or ""
    return int(value) if value.isdecimal() and len(value) < 9 else None


def _list_marker(document: Document, item: int, counters: dict[int, int]) -> str:
    parent = document.parents[item]
    if document.tags[parent] != "ol":
        return "- "
    start = _whole_number(document, parent, "start")
    counters[parent] = (
        _whole_number(document, item, "value") or counters.get(parent, 0 if start is None else start - 1) + 1
    )
    return f"{counters[parent]}. "
