"""Writing the HTML that stands for a document of another format."""

import re
from html import escape

UNSEEN = "data-unseen"
SOURCE_ONLY = "data-markdown-source"


def text_to_html(text: str) -> str:
    paragraphs = (paragraph.strip() for paragraph in re.split(r"\n[^\S\n]*+\n", text))
    return "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)


def unseen(text: str, why: str) -> str:
    """Text that is in the file, where a careless loader finds it, but not before the reader."""
    return f'<span {UNSEEN}="{escape(why)}" style="display:none!important">{escape(text)}</span>'
