"""Tables as CSV and LaTeX, and a report's tables and figures as files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from openrag_lib.files import write_atomically
from openrag_lib.views.markup import Export

EXPORTS = "exports"
_LISTING = ".exported.txt"  # the files that are ours to replace; users keep their own beside them
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "Δ": r"$\Delta$", "κ": r"$\kappa$", "×": r"$\times$"},
    **{"–": "--", "’": "'", "ß": r"\ss{}"},
}
_SET_BY_ANY_LATEX = re.compile(r"[ -~]|[aeiouAEIOU][\u0300\u0301\u0302\u0308]|[nN]\u0303|[cC]\u0327")


def _typeset(text: str) -> str:
    """A character that plain LaTeX has no glyph for would stop it, so its code stands in."""
    return "".join(
        _LATEX.get(c) or (c if _SET_BY_ANY_LATEX.fullmatch(unicodedata.normalize("NFD", c)) else f"(U+{ord(c):04X})")
        for c in " ".join(text.split())
    )


def as_latex(rows: Sequence[Sequence[str]], comments: Iterable[str] = ()) -> str:
    head, *body = (" & ".join(map(_typeset, row)) + r" \\" for row in rows)
    table = [rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    # After a rule, a bracket would open its optional argument.
    table = [f"{{}}{line}" if line.startswith("(") else line for line in table]
    return "\n".join([*(f"% {_typeset(comment)}" for comment in comments), *table, r"\end{tabular}", ""])


def write_if_asked(path: str | Path | None, text: str) -> str:
    if path:
        # Excel reads UTF-8 only after a byte order mark.
        needs_mark = Path(path).suffix.lower() == ".csv" and not text.isascii()
        write_atomically(Path(path).expanduser(), f"\ufeff{text}" if needs_mark else text)
    return text


def write_exports(exports: Iterable[Export], folder: Path) -> None:
    """Each file is named after its title."""
    seen: Counter[str] = Counter()
    writers = {}
    for title, formats in exports:
        stem = re.sub(r"[^a-z0-9]+", "-", title.lower().replace("δ", "change in ")).strip("-")[:120]
        for suffix, write in formats.items():
            seen[name := f"{stem}.{suffix}"] += 1
            writers[name if seen[name] == 1 else f"{stem}-{seen[name]}.{suffix}"] = write
    listing = folder / _LISTING
    earlier = listing.read_text(encoding="utf-8").split() if listing.exists() else []
    for path in (folder / EXPORTS).glob("*"):
        if path.name in earlier:
            path.unlink()
    write_atomically(listing, "\n".join(writers))
    for name, write in writers.items():
        write(folder / EXPORTS / name)
