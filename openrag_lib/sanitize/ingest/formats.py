"""A document of any format to its tree."""

import re

from openrag_lib.sanitize.errors import InputError
from openrag_lib.sanitize.ingest.decoding import decode, decode_page
from openrag_lib.sanitize.ingest.document import Document
from openrag_lib.sanitize.ingest.html import parse_html
from openrag_lib.sanitize.ingest.kinds import KINDS, SUFFIXES, check_content, kind_of, known_kind
from openrag_lib.sanitize.ingest.limits import MAX_BYTES, check
from openrag_lib.sanitize.ingest.markup import SOURCE_ONLY, UNSEEN, text_to_html
from openrag_lib.sanitize.ingest.xhtml import xhtml_to_html

__all__ = ["KINDS", "SUFFIXES", "decode", "kind_of", "parse", "parse_markup", "text_to_html", "to_html"]

# The HTML parser knows SVG's elements only by their bare names.
_SVG_PREFIX = re.compile(r"""xmlns:([\w.-]{1,40})\s*=\s*["']http://www\.w3\.org/2000/svg""")


def to_html(data: bytes | str, kind: str) -> str:
    """The markup that a browser would be given."""
    if kind == "docx":
        from openrag_lib.sanitize.ingest.docx.body import render_docx

        check_content(data, kind)
        assert isinstance(data, bytes)
        return render_docx(data)
    if kind == "eml":
        from openrag_lib.sanitize.ingest.mail import render_mail

        return render_mail(data)
    if kind == "markdown":
        from openrag_lib.sanitize.ingest.markdown import render_markdown

        return render_markdown(decode(data))
    if kind == "text":
        return text_to_html(decode(data))
    source = decode_page(data)
    if kind == "svg" and (prefix := _SVG_PREFIX.search(source)):
        return source.replace(f"<{prefix[1]}:", "<").replace(f"</{prefix[1]}:", "</")
    return xhtml_to_html(source)


def parse(data: bytes | str, kind: str = "html", editable: bool = False) -> Document:
    kind = known_kind(kind)
    check(len(data), MAX_BYTES, "bytes")
    check_content(data, kind)
    if kind == "pdf":
        from openrag_lib.sanitize.ingest.pdf.pages import parse_pdf

        assert isinstance(data, bytes)
        return parse_pdf(data)
    document = parse_markup(to_html(data, kind), kind, editable)
    if kind == "svg" and "svg" not in document.tags:
        raise InputError("there is no <svg> element")
    return document


def parse_markup(html: str, kind: str, editable: bool = False) -> Document:
    """The tree of what `to_html` made of a document of this kind."""
    document = parse_html(html, with_comments=kind == "markdown", editable=editable)
    if kind == "svg" and "svg" in document.tags:
        # An HTML tag ends the drawing for the HTML parser. An SVG viewer draws nothing of such a tag.
        drawing, document.quirks = document.span(document.tags.index("svg")), False
        document.undrawn = {leaf: "outside the drawing" for leaf in document.texts if leaf not in drawing}
    elif kind == "markdown":
        notes = document.having(SOURCE_ONLY)
        document.undrawn.update({node: f"a Markdown {document.attributes[node][SOURCE_ONLY]}" for node in notes})
    elif kind in ("docx", "eml"):
        document.undrawn = {node: f"{document.attributes[node][UNSEEN]}"[:80] for node in document.having(UNSEEN)}
        document.is_inert = True
    return document
