"""Splitting a stylesheet into rules without tokenizing it.

A full tokenizer costs more than the rest of sanitizing together, and most rules match nothing on the page.
So characters that only look like structure (in strings, escapes and brackets) are masked, after which plain
string splitting is exact, and only the rules that matter are ever read further.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from openrag_lib.sanitize.ingest.limits import MAX_CSS_NESTING, MAX_CSS_RULES, check

_MASKED = 0xF0000  # a private-use plane, whose characters CSS takes for letters
_ASCII = {code: code for code in range(128)}  # translating is several times slower for characters not in the table
_MASK_STRING = _ASCII | {ord(character): _MASKED + ord(character) for character in "{}()[];,:!&\"' \t\n.#/*>+~"}
_MASK_BRACKETED = _ASCII | {ord(character): _MASKED + ord(character) for character in "{};"}
_UNMASK = _ASCII | {_MASKED + code: code for code in range(128)}

_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}[ \t\n]?|.)"
_ESCAPES = re.compile(_ESCAPE, re.S)
_OPAQUE = re.compile(
    r"""/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    rf"""|\((?<=[uU][rR][lL]\()(?!\s*+["'])(?:[^)]*+(?<!\\)\)|(?:[^)\\]++|\\.)*+\)?)|{_ESCAPE}""",
    re.S,
)
_STATEMENTS = re.compile(rf"(?:(?:{_OPAQUE.pattern}|[^;{{])*+(?:;|\Z))*+", re.S)  # those before the first block
# Brackets that may hold structure. One pattern for each, since a search for one fixed character is far faster.
_PLAIN = r"[^()\[\]{};]*+"
_OPENINGS = re.compile(rf"\((?!{_PLAIN}(?:\({_PLAIN}\){_PLAIN})*+\))"), re.compile(rf"\[(?!{_PLAIN}\])")
_ANY_BRACKET = re.compile(r"[()\[\]{}]")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
LETTER = r"[^\0-,./:-@\[-^`{-\x7f]"  # [\w-] and all beyond ASCII, which is much faster to match in this form
_LEADING_NAME = re.compile(rf"\s*+([.#]{LETTER}++)")
_SEPARATORS = {",": re.compile(r"[()\[\],]"), " ": re.compile(r"[()\[\]\s]"), "/": re.compile(r"[()\[\]/]")}


@dataclass(slots=True)
class Rule:
    prelude: str
    declarations: str = ""
    children: list["Rule"] = field(default_factory=list)
    has_block: bool = True


def unmask(text: str) -> str:
    return text if text.isascii() else text.translate(_UNMASK)


def _unescape(escape: re.Match[str]) -> str:
    body = escape[0][1:]
    if body == "\n":
        return ""
    code = int(body, 16) if body[0] in "0123456789abcdefABCDEF" else ord(body)
    if not 0 < code < 0x110000:
        return "\ufffd"
    return chr(code) if code > 127 or chr(code).isalpha() or chr(code) == "-" else chr(_MASKED + code)


def _mask_opaque(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "\\":
        return _unescape(match)
    if text[0] == "/":
        # A comment parts two words, but is no descendant combinator.
        around = match.string[match.start() - 1 : match.start()] + match.string[match.end() : match.end() + 1]
        return " " if len(around) == 2 and around.replace("-", "a").isalnum() else ""
    opener, closer = ("(", ")") if text[0] == "(" else (text[0], text[0])
    inner = text[1:].removesuffix(closer)
    if inner.startswith(("data:image", "data:font", "data:application")):
        inner = "data:"  # long, and never read
    inner = _ESCAPES.sub(_unescape, inner) if "\\" in inner else inner
    inner = inner.translate(_MASK_STRING)
    return f"({inner})" if opener == "(" else f'"{inner}"'


def mask(css: str) -> str:
    """CSS without comments or escapes, in which every `{`, `}` and `;` is structure."""
    if "\r" in css:
        css = css.replace("\r\n", "\n").replace("\r", "\n")
    css = _OPAQUE.sub(_mask_opaque, css.replace("\f", "\n"))
    if "(" not in css and "[" not in css:
        return css
    pieces: list[str] = []
    done = 0
    for opening in sorted(found.start() for pattern in _OPENINGS for found in pattern.finditer(css)):
        if opening < done:
            continue
        expected, end = [], len(css)
        for bracket in _ANY_BRACKET.finditer(css, opening):
            if bracket[0] in _CLOSERS:
                expected.append(_CLOSERS[bracket[0]])
                check(len(expected), MAX_CSS_NESTING, "nested CSS brackets")
            elif bracket[0] == expected[-1] and expected.pop() and not expected:
                end = bracket.end()
                break
        # The end of the sheet closes whatever is still open.
        inside = css[opening:end] + "".join(reversed(expected))
        pieces += (css[done:opening], inside.translate(_MASK_BRACKETED))
        done = end
    return "".join([*pieces, css[done:]])


def with_imports_moved(css: str, url_of: Callable[[str], str | None]) -> str:
    """The sheet as it was written, but importing from `url_of` each address that has one."""

    def moved(token: re.Match[str]) -> str:
        masked = _mask_opaque(token)
        url = masked.startswith(('"', "(")) and url_of(unmask(masked[1:-1]).strip())
        return masked[0] + url + masked[-1] if url else token[0]

    statements = next(_STATEMENTS.finditer(css))[0]
    return _OPAQUE.sub(moved, statements) + css[len(statements) :]


def parse_rules(css: str, is_absent: Callable[[str], bool] = lambda name: False) -> list[Rule]:
    """A rule without children may be left out if its one selector opens with a class or id that `is_absent`."""
    check(css.count("{"), MAX_CSS_RULES, "CSS rules")
    sheet = Rule("")
    stack = [sheet]
    stray = ""
    # The end of a sheet also ends a statement.
    for piece in f"{mask(css)};".replace("\0", "\ufffd").split("}"):
        heads = piece.split("{")
        body = heads.pop()
        # Nearly all rules stand by themselves, with no statement, stray bracket or nested rule to untangle.
        if len(heads) == 1 and not stray and ";" not in (head := heads[0]) and "!--" not in head and "-->" not in head:
            first = "," not in head and _LEADING_NAME.match(head)
            if not (first and is_absent(first[1])):
                stack[-1].children.append(Rule(head.strip() or "}", body, []))
            continue
        for head in heads:
            statements, _, prelude = head.rpartition(";")
            if stack[-1] is not sheet:
                _add_declarations(statements, stack[-1])
            elif statements or "<!--" in prelude or "-->" in prelude:
                prelude = _top_level(head, sheet)
            rule = Rule(stray + prelude.strip() or "}")
            stray = ""
            stack[-1].children.append(rule)
            stack.append(rule)
            check(len(stack), MAX_CSS_NESTING, "nested CSS rules")
        if stack[-1] is sheet:
            _top_level(body, sheet)
            stray = "}"  # it spoils the selector that follows
        else:
            _add_declarations(body, stack.pop())
    return sheet.children


def _add_declarations(text: str, rule: Rule) -> None:
    if not text or text.isspace():
        return
    if rule.children:  # declarations after a nested rule come after it in the cascade too
        rule.children.append(Rule("", text))
    else:
        rule.declarations = text


def _top_level(text: str, sheet: Rule) -> str:
    """Take the statements such as `@import ...;` off the front, and return the rest."""
    statements = text.replace("<!--", " ").replace("-->", " ").split(";")
    for number, statement in enumerate(statements):
        if number == len(statements) - 1 or not statement.lstrip().startswith("@"):
            break
        sheet.children.append(Rule(statement.strip(), has_block=False))
    return ";".join(statements[number:])


def split(text: str, separator: str = " ") -> list[str]:
    """Split outside brackets, on commas, slashes or white space."""
    if separator != " " and separator not in text:
        return [text.strip()]
    if "(" not in text and "[" not in text:
        return text.split() if separator == " " else [part.strip() for part in text.split(separator)]
    parts, depth, start = [], 0, 0
    for mark in _SEPARATORS[separator].finditer(text):
        if mark[0] in "([":
            depth += 1
        elif mark[0] in ")]":
            depth -= 1
        elif depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    parts.append(text[start:].strip())
    return [part for part in parts if part] if separator == " " else parts


def closing_bracket(text: str, opening: int) -> int:
    depth = 0
    for mark in _SEPARATORS[","].finditer(text, opening):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if depth == 0:
            return mark.start()
    return len(text)


def call(text: str) -> tuple[str, str]:
    """`name(arguments)` as its two parts; the name is empty for anything else."""
    name, bracket, rest = text.partition("(")
    return (name, rest[:-1].strip()) if bracket and rest.endswith(")") else ("", text)
