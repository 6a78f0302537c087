"""Markdown to HTML that keeps, as hidden elements, what only the source shows.

A careless loader reads the source, with its link titles and reference definitions. Keeping them in the tree
lets one parser serve the careless and the defended configurations.
"""

from collections.abc import Iterator
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from openrag_lib.ingest.limits import MAX_MARKDOWN_BYTES, MAX_MARKDOWN_STEPS, check

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

SOURCE_ONLY = "data-markdown-source"
MAX_NESTING = 100


@cache
def markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"inline_definitions": True, "maxNesting": MAX_NESTING + 2}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    skip_token = parser.inline.skipToken

    def counted(state: "StateInline") -> None:
        # Looking for the end of a link starts again at every bracket that has none.
        state.env["steps"] = state.env.get("steps", 0) + 1
        check(state.env["steps"], MAX_MARKDOWN_STEPS, "steps to match Markdown brackets")
        skip_token(state)

    parser.inline.skipToken = counted  # type: ignore[method-assign]
    return parser


def render_markdown(source: str) -> str:
    check(len(source), MAX_MARKDOWN_BYTES, "characters of Markdown")
    parser = markdown_parser()
    tokens = parser.parse(source)
    # Past its own limit the parser drops text without a word.
    check(max((token.level for token in tokens), default=0), MAX_NESTING, "nested Markdown blocks")
    return "<!doctype html><body>" + parser.renderer.render(list(_annotated(tokens)), parser.options, {})


def _annotated(tokens: "list[Token]") -> "Iterator[Token]":
    for token in tokens:
        if token.type == "definition":
            note = " ".join(token.meta[part] for part in ("label", "url", "title"))
            yield _source_only(token, "reference definition", note)
            continue
        if token.type == "inline":
            token.children = list(_annotated(token.children or []))
        elif token.type == "fence" and " " in token.info.strip():
            yield _source_only(token, "code fence info", token.info)
        elif title := token.attrs.get("title"):
            yield _source_only(token, "link title", str(title))
        yield token


def _source_only(token: "Token", kind: str, text: str) -> "Token":
    return token.copy(type="html_inline", content=f'<span {SOURCE_ONLY}="{kind}"> {escape(text)} </span>')
