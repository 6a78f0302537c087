"""Refusing Markdown that would be slow to render, before most of the work is done."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from openrag_lib.sanitize.ingest import limits
from openrag_lib.sanitize.ingest.limits import Tally, check

_OPENERS = re.compile(r"(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)]|\[\^[^\]\s]++\]:)(?![^ \t])))*+")
_UNDER_HEADINGS = re.compile(r"[ \t|:]*+-[ \t|:-]*+")
_MARKS = "*_~`[]<&\\$!{"


def check_markdown(source: str) -> None:
    """Count, erring toward too many, what the parser would build."""
    check(len(source), limits.MAX_MARKDOWN_BYTES, "characters of Markdown")
    check(sum(map(source.count, _MARKS)), limits.MAX_MARKDOWN_MARKS, f"Markdown marks ({_MARKS})")
    lines = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    blocks, columns = Tally(limits.MAX_MARKDOWN_BLOCKS, "Markdown lines, list items and table cells"), 0
    blocks.add(len(lines))
    for line in lines:
        openers = _OPENERS.match(line)
        assert openers
        blocks.add(len(openers[0].replace(">", " > ").split()))
        if not line.strip(" \t>"):
            columns *= ">" in line
        elif _UNDER_HEADINGS.fullmatch(line, openers.end()) and (cells := line.strip(" \t|").count("|") + 1) > columns:
            blocks.add(columns := cells)
        blocks.add(columns)  # a short row is filled up with empty cells


def count_steps(parser: MarkdownIt) -> None:
    """Where the parser reads the same text again and again."""
    skip_token = parser.inline.skipToken

    def step(state: StateInline | StateBlock, what: str) -> None:
        state.env[what] = state.env.get(what, 0) + 1
        check(state.env[what], limits.MAX_MARKDOWN_STEPS, what)

    def counted(state: StateInline) -> None:
        step(state, "steps to match Markdown brackets")  # looking for the end of a link starts again at each
        skip_token(state)

    def count_line(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
        step(state, "steps to find Markdown blocks")  # each quote around a line looks at it anew
        return False

    parser.inline.skipToken = counted  # type: ignore[method-assign]
    parser.block.ruler.before("table", "count", count_line, {"alt": ["paragraph", "reference", "blockquote", "list"]})
