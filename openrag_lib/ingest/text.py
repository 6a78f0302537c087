"""A document tree to readable text. On a tree that was not sanitized, this is the Vanilla loader."""

import re

from openrag_lib.ingest.document import TEXT, Document

_PARAGRAPHS = "p h1 h2 h3 h4 h5 h6 pre blockquote table title"
_LINES = (
    "address article aside body br caption dd desc details dialog div dl dt fieldset figcaption figure "
    "footer form header hr legend li main menu nav noscript ol option section summary template text "
    "textarea tr ul"
)
BREAKS = dict.fromkeys(_LINES.split(), "\n") | dict.fromkeys(_PARAGRAPHS.split(), "\n\n")
_PREFORMATTED = frozenset({"pre", "textarea", "listing", "xmp"})
_SPACES = re.compile(r"[ \t\n\r\f]{2,}|[\t\n\r\f]")
_STRENGTH = {"": 0, " ": 1, " | ": 2, "\n": 3, "\n\n": 4}


def extract_text(document: Document) -> str:
    """Paragraphs apart, one list item or table row to a line, and code as it was written."""
    texts, ends = document.texts, document.ends
    pieces: list[str] = []
    gap = marker = ""
    closing: list[tuple[int, str]] = []  # where each open block ends, and the gap that follows it
    next_close = preformatted_until = row_until = item_until = 0
    row_has_text = False
    counters: dict[int, int] = {}

    for node, tag in enumerate(document.tags):
        while closing and node >= next_close:
            after = closing.pop()[1]
            next_close = closing[-1][0] if closing else 0
            if _STRENGTH[after] > _STRENGTH[gap]:
                gap = after
        if (text := texts.get(node)) is not None:
            trailing = ""
            if node >= preformatted_until:
                words = text.strip(" \t\n\r\f")
                if not gap and text and (tag != TEXT or not words or text[0] != words[0]):
                    gap = " "
                if not words:
                    continue
                trailing = " " if tag != TEXT or text[-1] != words[-1] else ""
                text = _SPACES.sub(" ", words)
            pieces += (gap, marker if node < item_until else "", text)
            gap, marker, row_has_text = trailing, "", True
        elif tag in BREAKS:
            # Inside a table row or a list item, a paragraph must not tear the row or the list apart.
            before = "\n" if node < row_until or node < item_until else BREAKS[tag]
            if node < row_until and gap == " | " and tag != "tr":
                before = gap
            if tag == "br" and node < preformatted_until:
                pieces.append("\n")
            elif _STRENGTH[before] > _STRENGTH[gap]:
                gap = before
            next_close = ends[node]
            closing.append((next_close, "\n" if before == " | " else before))
            if tag == "tr":
                row_until, row_has_text = next_close, False
            elif tag == "li":
                item_until, marker = next_close, _list_marker(document, node, counters)
            elif tag in _PREFORMATTED:
                preformatted_until = max(preformatted_until, next_close)
        elif tag in ("td", "th") and row_has_text:
            # An empty cell keeps its place, or the cells after it would shift under the wrong heading.
            if gap == " | ":
                pieces.append(" |")
            gap = " | "
    return "".join(pieces[1:]).strip("\n")


def _list_marker(document: Document, item: int, counters: dict[int, int]) -> str:
    parent = document.parents[item]
    if document.tags[parent] != "ol":
        return "- "
    start = document.attributes[parent].get("start") or ""
    counters[parent] = counters.get(parent, int(start) - 1 if start.isdecimal() and len(start) < 9 else 0) + 1
    return f"{counters[parent]}. "
