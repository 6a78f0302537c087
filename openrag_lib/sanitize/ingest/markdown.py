"""Markdown to HTML that keeps, as hidden elements, what only the source shows.

A careless loader reads the source, with its link titles and reference definitions. Keeping them in the tree
lets one parser serve the careless and the defended configurations.
"""

import re
from collections.abc import Iterator
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from openrag_lib.sanitize.ingest.limits import MAX_MARKDOWN_DEPTH, MAX_MARKDOWN_LINKS, check
from openrag_lib.sanitize.ingest.markdown_limits import check_markdown, count_steps
from openrag_lib.sanitize.ingest.markdown_rules import add_rules
from openrag_lib.sanitize.ingest.markup import SOURCE_ONLY
from openrag_lib.sanitize.ingest.mdx import jsx_to_html

_TITLE = re.compile(r"""^title\s*+[:=][ \t]*+["']?+([^\s|>].*)""", re.M)
# Left open, each of these would take the rest of the file out of sight.
_SWALLOWING = "script style title textarea xmp iframe noembed noframes noscript plaintext template select dialog object"
_SWALLOWING_TAG = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(/?)({_SWALLOWING.replace(' ', '|')}|video|audio|canvas)(?=[\s/>])[^<>]*+>", re.I | re.S
)


@cache
def markdown_parser() -> MarkdownIt:
    options = {"inline_definitions": True, "maxNesting": MAX_MARKDOWN_DEPTH + 2, "strikethrough_single_tilde": True}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).use(add_rules).use(count_steps)


def render_markdown(source: str) -> str:
    check_markdown(source)
    parser = markdown_parser()
    tokens = parser.parse(source)
    # Past its own limit the parser drops text without a word.
    check(max((token.level for token in tokens), default=0), MAX_MARKDOWN_DEPTH, "nested Markdown blocks")
    # A short reference repeats the whole address and title of its definition.
    values = (value for token in tokens for part in token.children or () for value in part.attrs.values())
    check(sum(len(str(value)) for value in values), MAX_MARKDOWN_LINKS, "characters in Markdown links")
    body = parser.renderer.render(list(_annotated(_with_footnotes(tokens))), parser.options, {})
    title = _TITLE.search(tokens[0].content) if tokens and tokens[0].meta.get("what") == "front matter" else None
    head = "<title>{}</title>".format(escape(title[1].partition(" #")[0].strip().rstrip("\"'"))) if title else ""
    return f"<!doctype html>{head}<body>{_without_open_ends(body)}"


def _with_footnotes(tokens: list[Token]) -> list[Token]:
    """Notes go to the end, numbered in the order of their first mention. The others are not rendered."""
    text: list[Token] = []
    written: list[tuple[Token, list[Token]]] = []
    open_parts = [text]
    for token in tokens:
        if token.type == "footnote_reference_open":
            open_parts.append([])
            written.append((token, open_parts[-1]))
        elif token.type == "footnote_reference_close":
            open_parts.pop()
        else:
            open_parts[-1].append(token)
    notes = {opening.meta["label"].casefold(): (opening, note) for opening, note in reversed(written)}
    numbers: dict[str, int] = {}
    for token in text if written else ():  # it grows, since a note may mention another
        for mark in (child for child in token.children or () if "footnote" in child.meta):
            if (label := mark.meta["footnote"]) in notes and label not in numbers:
                numbers[label] = len(numbers) + 1
                opening, note = notes[label]
                text += [_raw(opening, f"<div>[{numbers[label]}] "), *note, _raw(opening, "</div>")]
                for paragraph in note[:3]:  # the first, which goes on from the number
                    paragraph.hidden |= paragraph.tag == "p"
            mark.content = f"[{numbers[label]}]" if label in numbers else mark.content
    for opening, note in written:
        if (label := opening.meta["label"].casefold()) not in numbers or notes[label][1] is not note:
            text.append(_source_only(opening, "footnote that nothing refers to", " ".join(t.content for t in note)))
    return text


def _annotated(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "definition":
            token = _source_only(token, "reference definition", "{label} {url} {title}".format_map(token.meta))
        elif token.type == "source_only":
            token = _source_only(token, token.meta["what"], token.content)
        elif token.type == "inline":
            token.children = list(_annotated(token.children or []))
        elif token.type in ("html_block", "html_inline"):
            token.content = jsx_to_html(token.content)
        elif token.type == "fence" and " " in token.info.strip():
            yield _source_only(token, "code fence info", token.info)
        elif title := token.attrs.get("title"):
            yield _source_only(token, "link title", str(title))
        yield token


def _raw(token: Token, html: str) -> Token:
    return token.copy(type="html_inline", content=html)


def _source_only(token: Token, kind: str, text: str) -> Token:
    return _raw(token, f'<span {SOURCE_ONLY}="{kind}"> {escape(text)} </span>')


def _without_open_ends(html: str) -> str:
    """Such a tag that is never closed is only mentioned, as GitHub has it; or it closes itself, as in MDX."""
    waiting: dict[str, list[re.Match[str]]] = {}
    for tag in _SWALLOWING_TAG.finditer(html):
        if tag[2]:
            opened = waiting.setdefault(tag[2].lower(), [])
            if not tag[1]:
                opened.append(tag)
            elif opened:
                opened.pop()
    unclosed = {tag.start() for opened in waiting.values() for tag in opened}

    def repaired(tag: re.Match[str]) -> str:
        if tag.start() not in unclosed:
            return tag[0]
        is_used = tag[0].endswith("/>") or "src=" in tag[0]
        return f"{tag[0]}</{tag[2]}>" if is_used else f"&lt;{tag[2]}>"

    return _SWALLOWING_TAG.sub(repaired, html) if unclosed else html
