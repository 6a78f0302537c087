"""A document tree to readable text. On a tree that was not sanitized, this is the Vanilla loader."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, compress, count
from operator import attrgetter

from openrag_lib.sanitize.ingest.document import ROOT, TEXT, Document
from openrag_lib.sanitize.ingest.notation import NOTATION, with_notation
from openrag_lib.sanitize.ingest.tables import Tables

_PARAGRAPHS = "p h1 h2 h3 h4 h5 h6 pre blockquote table title"
_LINES = (
    "address article aside body br caption center dd desc details dialog div dl dt fieldset figcaption figure "
    "footer form header hr legend li main menu nav noscript ol option section summary template text textarea tr ul"
)
BREAKS = dict.fromkeys(_LINES.split(), "\n") | dict.fromkeys(_PARAGRAPHS.split(), "\n\n")
SET_APART = "button"  # an element that stands between spaces
PREFORMATTED = frozenset({"pre", "textarea", "listing", "xmp"})

# A gap is known by its place here, and where two meet the later one wins.
_SEPARATORS = ("", " ", "\n", "\n\n")
_NO_GAP, _SPACE, _LINE, _PARAGRAPH = range(4)
GAPS = {
    **{tag: _SEPARATORS.index(gap) for tag, gap in BREAKS.items()},
    **dict.fromkeys((SET_APART, "td", "th"), _SPACE),
    **dict.fromkeys(("listing", "xmp", "hgroup", "search"), _LINE),
}
_SPACES = re.compile("  +")
_MEANINGFUL = NOTATION.union(GAPS)


def extract_text(document: Document) -> str:
    """Paragraphs apart, one list item or table row to a line, and code as it was written."""
    return _Reader(document).text_of(ROOT) if document.tags else ""


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document, tags = document, document.tags
        # Most elements are inline and mean nothing here, and what was removed is gone from `texts`.
        elements = list(compress(count(), map(_MEANINGFUL.__contains__, tags)))
        notation = [node for node in elements if tags[node] in NOTATION]
        self._texts = with_notation(document, notation, GAPS) if notation or document.struck else document.texts
        self._nodes = sorted([*self._texts, *elements])
        self._tables = [node for node in elements if tags[node] == "table"]
        self._preformatted: list[range] = []  # the outermost ones, in order
        for node in sorted([*document.preformatted, *(n for n in elements if tags[n] in PREFORMATTED)]):
            if not self._preformatted or node not in self._preformatted[-1]:
                self._preformatted.append(document.span(node))
        self._table_texts: dict[int, str] = {}
        tables = Tables(document, self.text_of)
        for table in reversed(self._tables):  # inner ones first, so that nothing recurses
            self._table_texts[table] = tables.text(table)

    def _stretches(self, start: int, end: int) -> Iterator[list[int]]:
        """The nodes that matter, without those inside a table."""
        nodes, tables = self._nodes, self._tables
        while (place := bisect_left(tables, start)) < len(tables) and (table := tables[place]) < end:
            yield nodes[bisect_left(nodes, start) : bisect_left(nodes, table + 1)]
            start = self._document.ends[table]
        yield nodes[bisect_left(nodes, start) : bisect_left(nodes, end)]

    def text_of(self, root: int) -> str:
        document, texts = self._document, self._texts
        tags, ends = document.tags, document.ends
        pieces: list[str] = []
        gap, marker = _NO_GAP, ""
        # Where the innermost open block ends and the gap that follows it, and the same of the blocks around it.
        next_close, after = len(tags), _NO_GAP
        closing: list[tuple[int, int]] = []
        items: list[int] = []  # where each open list item ends
        around = bisect_right(self._preformatted, root, key=attrgetter("start"))
        preformatted_until = self._preformatted[around - 1].stop if around else 0
        counters: dict[int, int] = {}

        for node in chain.from_iterable(self._stretches(root, ends[root])):
            tag = tags[node]
            while node >= next_close:
                if after > gap:
                    gap = after
                next_close, after = closing.pop()
                while items and node >= items[-1]:
                    marker, _ = "", items.pop()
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
                elif gap == _LINE and pieces and pieces[-1].endswith("\n"):
                    gap = _NO_GAP  # each line of a listing may be a block as well
                pieces += (_SEPARATORS[gap], marker, text)
                gap, marker = trailing, ""
            elif tag in GAPS:
                closing.append((next_close, after))
                next_close, after = ends[node], GAPS[tag]
                # Inside a table's cell or a list item, a paragraph must not tear the row or the list apart.
                if after == _PARAGRAPH and (items or root != ROOT):
                    after = _LINE
                if tag == "br" and node < preformatted_until:
                    pieces += ("", "", "\n")
                elif after > gap:
                    gap = after
                if tag == "li":
                    marker = "  " * min(len(items), 8) + _list_marker(document, node, counters)
                    items.append(next_close)
                elif tag in PREFORMATTED:
                    preformatted_until = max(preformatted_until, next_close)
                elif tag == "table" and (text := self._table_texts.pop(node)):
                    pieces += (_SEPARATORS[gap], marker, text)
                    gap, marker = _NO_GAP, ""
        return "".join(pieces[1:]).strip("\n")


def _list_marker(document: Document, item: int, counters: dict[int, int]) -> str:
    parent, marker = document.parents[item], "- "
    if document.tags[parent] == "ol":
        step = -1 if "reversed" in document.attributes[parent] else 1
        if parent not in counters:
            start = document.whole_number(parent, "start")
            usual = 1 if step > 0 else sum(document.tags[child] == "li" for child in document.children(parent))
            counters[parent] = (usual if start is None else start) - step
        value = document.whole_number(item, "value")
        counters[parent] = counters[parent] + step if value is None else value
        marker = f"{counters[parent]}. "
    if "input" in (first := document.tags[item + 1 : min(item + 4, document.ends[item])]):
        box = document.attributes[item + 1 + first.index("input")]
        if box.get("type") == "checkbox" and "disabled" in box:  # a rendered task list
            marker += "[x] " if "checked" in box else "[ ] "
    return marker
