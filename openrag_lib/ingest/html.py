"""HTML and SVG to a document tree, as a browser with scripts enabled would parse them."""

import re
from typing import Any

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from openrag_lib.ingest.document import ALT, ARIA, COMMENT, TEXT, Document
from openrag_lib.ingest.limits import MAX_DEPTH, MAX_NODES, check
from openrag_lib.ingest.nesting import check_markup

_DOCTYPE = re.compile(r"\s*+(?:(?><!--.*?-->|<\?[^>]*+>)\s*+)*+<!doctype\s+html", re.I | re.S)
_SPECIAL = frozenset({"script", "style", "template", "noscript"})


def _parse(markup: str, scripting: bool) -> Any:
    return LexborHTMLParser(markup, scripting=scripting, options=LexborDocumentOptions.WO_EVENTS).root


def parse_html(markup: str, *, with_comments: bool = False) -> Document:
    check_markup(markup)
    document = Document(quirks=not _DOCTYPE.match(markup))
    tags, parents, ends, texts = document.tags, document.parents, document.ends, document.texts
    elements, handles = document.attributes, document.handles

    def add_leaf(tag: str, text: str, parent: int) -> None:
        texts[len(tags)] = text
        tags.append(tag)
        parents.append(parent)
        ends.append(len(tags))

    node, parent = _parse(markup, scripting=True), -1
    waiting: list[Any] = []  # the next sibling of each open element
    while True:
        while node is None:
            if not waiting:
                return document
            ends[parent] = len(tags)
            node, parent = waiting.pop(), parents[parent]
        tag, number = node.tag, len(tags)
        if tag == "-text":
            texts[number] = node.text_content
            tags.append(TEXT)
            parents.append(parent)
            ends.append(number + 1)
            node = node.next
        elif tag is None or tag[0] == "-":
            if with_comments and tag == "-comment":
                add_leaf(COMMENT, node.comment_content or "", parent)
            node = node.next
        else:
            elements[number] = attributes = node.attributes
            handles[number] = node
            tags.append(tag)
            parents.append(parent)
            ends.append(number + 1)
            if attributes:
                if "alt" in attributes:
                    add_leaf(ALT, attributes["alt"] or "", number)
                if "aria-label" in attributes:
                    add_leaf(ARIA, attributes["aria-label"] or "", number)
            waiting.append(node.next)
            if len(waiting) > MAX_DEPTH or number > MAX_NODES:
                check(len(waiting), MAX_DEPTH, "nested elements")
                check(number, MAX_NODES, "nodes")
            parent = number
            node = _content(node, number, document) if tag in _SPECIAL else node.first_child


def _content(node: Any, number: int, document: Document) -> Any:
    """The first child of an element whose content is not ordinary markup."""
    first = node.first_child
    if node.tag == "style":
        document.stylesheets[number] = node.text()
    elif node.tag == "template":
        fragments = node.template_fragments() if first is None else ()
        return fragments[0].first_child if fragments else first
    elif node.tag == "noscript":
        if first is None or not first.is_text_node or first.next is not None:
            return first
        # Parsed apart, a stray end tag inside cannot carry text out into the visible page.
        markup = "<body>" + first.text_content
        check_markup(markup)
        return _parse(markup, scripting=False).last_child.first_child
    return None
