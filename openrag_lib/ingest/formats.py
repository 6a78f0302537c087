"""The formats that can be parsed, and how a file's name tells them apart."""

import re
from codecs import BOM_UTF8
from html import escape
from pathlib import Path

from w3lib.encoding import html_to_unicode

from openrag_lib.errors import InputError, unknown
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.html import parse_html
from openrag_lib.ingest.limits import MAX_BYTES, check
from openrag_lib.ingest.markdown import SOURCE_ONLY, render_markdown

KINDS = ("html", "markdown", "pdf", "svg", "text")
SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    ".pdf": "pdf",
    ".svg": "svg",
    ".txt": "text",
}
# The HTML parser knows SVG's elements only by their bare names.
_SVG_PREFIX = re.compile(r"""xmlns:([\w.-]{1,40})\s*=\s*["']http://www\.w3\.org/2000/svg""")


def kind_of(path: Path) -> str | None:
    return SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def decode(data: bytes | str) -> str:
    return data.removeprefix("\ufeff") if isinstance(data, str) else html_to_unicode(None, data)[1]


def text_to_html(text: str) -> str:
    paragraphs = (paragraph.strip() for paragraph in re.split(r"\n[^\S\n]*+\n", text))
    return "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)


def to_html(data: bytes | str, kind: str) -> str:
    """The markup that a browser would be given."""
    source = decode(data)
    if kind == "markdown":
        return render_markdown(source)
    if kind == "text":
        return text_to_html(source)
    if kind == "svg" and (prefix := _SVG_PREFIX.search(source)):
        return source.replace(f"<{prefix[1]}:", "<").replace(f"</{prefix[1]}:", "</")
    return source


def parse(data: bytes | str, kind: str = "html", editable: bool = False) -> Document:
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    check(len(data), MAX_BYTES, "bytes")
    if kind == "pdf":
        from openrag_lib.ingest.pdf import parse_pdf

        if isinstance(data, str):
            raise InputError("a PDF must be given as bytes")
        return parse_pdf(data)
    if isinstance(data, bytes) and data.startswith((b"\x1f\x8b", b"%PDF-", b"PK\x03\x04", b"\x89PNG")):
        raise InputError(f"this is a compressed or binary file, not {kind}")
    if kind == "html" and isinstance(data, bytes):
        encoding, markup = html_to_unicode(None, data)
        # The parser reads UTF-8, so a page that was valid UTF-8 need not be encoded again.
        is_intact = encoding == "utf-8" and "\ufffd" not in markup
        return parse_html(markup, editable=editable, utf8=data.removeprefix(BOM_UTF8) if is_intact else b"")
    document = parse_markup(to_html(data, kind), kind, editable)
    if kind == "svg" and "svg" not in document.tags:
        raise InputError("there is no <svg> element")
    return document


def parse_markup(html: str, kind: str, editable: bool = False) -> Document:
    """The tree of what `to_html` made of a document of this kind."""
    document = parse_html(html, with_comments=kind == "markdown", editable=editable)
    if kind == "svg" and "svg" in document.tags:
        _confine_to_drawing(document)
    elif kind == "markdown":
        notes = document.having(frozenset({SOURCE_ONLY}))
        document.undrawn.update({node: f"a Markdown {document.attributes[node][SOURCE_ONLY]}" for node in notes})
    return document


def _confine_to_drawing(document: Document) -> None:
    """An HTML tag ends the drawing for the HTML parser. An SVG viewer draws nothing of such a tag."""
    start = document.tags.index("svg")
    outside = (leaf for leaf in document.texts if not start < leaf < document.ends[start])
    document.undrawn.update(dict.fromkeys(outside, "outside the drawing"))
    document.quirks = False
