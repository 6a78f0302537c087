"""A report's tables as CSV and LaTeX, and its figures as SVG and PNG."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from selectolax.lexbor import LexborHTMLParser

from openrag_lib.files import write_atomically

EXPORTS = "exports"
_LISTING = ".exported.txt"  # the files that are ours to replace; users keep their own beside them
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?%?")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
    | {"<": r"\textless{}", ">": r"\textgreater{}", "Δ": r"$\Delta$", "κ": r"$\kappa$", "×": r"$\times$", "–": "--"}
)


def as_csv(rows: Sequence[Sequence[str]]) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    safe = [
        [f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell for cell in row] for row in rows
    ]
    # Quoted, a semicolon in a text cannot start a new cell where that is the separator.
    return "\ufeff" + pd.DataFrame(safe).to_csv(index=False, header=False, quoting=1)


def as_latex(rows: Sequence[Sequence[str]]) -> str:
    head, *body = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in rows)
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
            "",
        ]
    )


def _text(cell: Any) -> str:
    parts = (f" ({node.text()})" if node.tag == "small" else node.text() for node in cell.iter(include_text=True))
    return " ".join("".join(parts).split())


def _tables(html: str) -> Iterator[tuple[str, list[list[str]]]]:
    heading = "summary"
    for node in LexborHTMLParser(html).css("h2, table"):
        if node.tag == "h2":
            heading = node.text()
        elif node.css_first("thead"):
            yield heading, [[_text(cell) for cell in row.iter()] for row in node.css("tr")]


def write_exports(html: str, figures: Sequence[tuple[str, dict[str, bytes]]], folder: Path) -> None:
    """Files are named by their section or title, and numbered in the report's order."""
    tables = [
        (heading, {"csv": as_csv(rows).encode(), "tex": as_latex(rows).encode()}) for heading, rows in _tables(html)
    ]
    seen: Counter[str] = Counter()
    contents: dict[str, bytes] = {}
    for title, files in [*tables, *figures]:
        seen[name := re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:70]] += 1
        contents |= {f"{name}-{seen[name]}.{suffix}": data for suffix, data in files.items()}
    listing = folder / _LISTING
    earlier = listing.read_text(encoding="utf-8").split() if listing.exists() else []
    for path in (folder / EXPORTS).glob("*"):
        if path.name in earlier:
            path.unlink()
    write_atomically(listing, "\n".join(contents))
    for name, data in contents.items():
        write_atomically(folder / EXPORTS / name, data)
