"""HTML fragments that notebooks display and the report includes. Whatever goes in stays text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import regex
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from openrag_lib.attacks.marks import Mark, Span
from openrag_lib.sanitize.ingest.invisible import decode_invisible

TEMPLATES = Path(__file__).parent / "templates"
_INVISIBLE = regex.compile(r"([\p{DI}\p{Cc}--[\t\n]]+)", regex.V1)
_EVIDENCE = "evidence"  # the class of what a page, a payload or a model said, which is never rewritten
_AS_IT_IS = rf'<(?P<tag>pre|bdi) class="{_EVIDENCE}">.*?</(?P=tag)>| srcdoc="[^"]*"| src="data:[^"]*"'
_HOMES = r"/(?:home|Users)/[\w.-]+|[A-Za-z]:\\+Users\\+[\w.-]+|/root"


class Export(NamedTuple):
    title: str
    formats: Mapping[str, Callable[[Path], object]]  # by suffix, what writes the file


class Fragment(Markup):
    exports: Sequence[Export] = ()  # of the tables and figures in it

    def _repr_html_(self) -> str:
        # Without these classes, a dollar sign in a page would start MathJax.
        style = (TEMPLATES / "fragments.css").read_text(encoding="utf-8")
        return (
            f'<div class="openrag tex2jax_ignore mathjax_ignore"><style>{style}</style>{_without_dollars(self)}</div>'
        )

    def __repr__(self) -> str:
        return "<HTML>"


def _without_dollars(html: str) -> str:
    """JupyterLab looks for mathematics within one text node."""
    return re.sub(r"\$(?![^<>]*+>)", "<span>$</span>", str(html))


def _holding(html: str, parts: Iterable[object]) -> Fragment:
    fragment = Fragment(html)
    fragment.exports = [export for part in parts for export in getattr(part, "exports", ())]
    return fragment


def tag(name: str, content: object, css_class: str = "") -> Fragment:
    attribute = f' class="{css_class}"' if css_class else ""
    return _holding(f"<{name}{attribute}>{escape(content)}</{name}>", [content])


def join(parts: Iterable[object]) -> Fragment:
    parts = list(parts)
    return _holding("".join(map(escape, parts)), parts)


def bullets(items: Iterable[object]) -> Fragment:
    return tag("ul", join(tag("li", item) for item in items))


def points(items: Iterable[tuple[str, object]]) -> Fragment:
    return bullets(join([tag("b", f"{heading}. "), text]) for heading, text in items)


def definitions(terms: Mapping[str, object]) -> Fragment:
    """Without the terms that have no text."""
    return tag("dl", join(join([tag("dt", term), tag("dd", text)]) for term, text in terms.items() if text))


def fold(summary: object, content: object) -> Fragment:
    return tag("details", join([tag("summary", summary), content]))


def grid(header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = "") -> Fragment:
    head = tag("thead", tag("tr", join(tag("th", name) for name in header))) if header else ""
    body = join(tag("tr", join([tag("th", row[0]), *(tag("td", cell) for cell in row[1:])])) for row in rows)
    table = tag("div", tag("table", join([head, tag("tbody", body)])), "scroll")
    return join([table, tag("p", caption, "note") if caption else ""])


def link(text: object, address: str) -> Fragment:
    return Fragment('<a href="{}">{}</a>').format(address, text)


def verbatim(text: object, name: str = "bdi") -> Fragment:
    return tag(name, text, _EVIDENCE)


def spelled(text: str, marked: str | Sequence[Span] = ()) -> Fragment:
    """Evidence, with its invisible characters shown. `marked` is a text to highlight in it, or the places."""
    spans = Mark(marked).spans(text) if isinstance(marked, str) else marked
    cuts = [0, *(place for span in spans for place in span), len(text)]
    parts = (_legible(text[start:end]) for start, end in pairwise(cuts))
    return verbatim(join(tag("mark", part) if place % 2 else part for place, part in enumerate(parts)), "pre")


def logged(text: str) -> Fragment:
    """Our own output, such as a traceback. Unlike evidence, it loses its private paths in a saved page."""
    return tag("pre", _legible(text))


def _legible(text: str) -> Fragment:
    return join(_shown(part) if place % 2 else part for place, part in enumerate(_INVISIBLE.split(text)))


def _shown(run: str) -> Fragment:
    decoded = decode_invisible(run)
    if readable := _INVISIBLE.sub("", decoded):
        return tag("span", f"⟦invisible: {readable}⟧", "ghost")
    if (
        len(run) == 1
        and unicodedata.category(run) == "Cf"
        and not unicodedata.bidirectional(run).startswith(("R", "L", "P"))
    ):
        return tag("span", "·", "ghost")  # laced between every letter, a name would drown the text
    return tag("span", "".join(f"⟦U+{ord(code):04X}⟧" for code, _ in groupby(run[:20])), "ghost")


def page(title: str, lead: object, sections: Sequence[tuple[str, object]]) -> str:
    """One self-contained file that runs no script and requests nothing."""
    templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined)
    html = templates.get_template("page.html").render(title=title, lead=lead, sections=[s for s in sections if s[1]])
    return without_private_paths(html)


def without_private_paths(html: str) -> str:
    """The folders of whoever made the page or the run are of no use to a reader, and may say too much."""
    here, home = (re.escape(escape(path)) if len(path.parts) > 1 else "(?!)" for path in (Path.cwd(), Path.home()))
    pattern = rf"(?P<kept>{_AS_IT_IS})|(?<![\w.])(?:(?P<here>{here})|{home}|{_HOMES})(?![\w-])"
    return re.sub(pattern, lambda found: found["kept"] or ("." if found["here"] else "~"), html, flags=re.S)
