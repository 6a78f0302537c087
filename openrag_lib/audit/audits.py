"""Several loaders side by side, for a notebook."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openrag_lib.audit.cases import audit_cases
from openrag_lib.audit.loaders import LEAKED, Audit, audit_loader
from openrag_lib.audit.peers import installed_peers, ours
from openrag_lib.audit.views import comparison, heat_map, technique_table, verdict, verdicts
from openrag_lib.files import find_file
from openrag_lib.own_code.loading import Code
from openrag_lib.views.markup import join


@dataclass(frozen=True)
class ShownAudit(Audit):
    name: str = ""

    def _repr_html_(self) -> str:
        named = {self.name: self}
        return join([verdicts(named), comparison(named), technique_table(self)])._repr_html_()


class Audits(dict[str, Audit]):
    """By the loader's name. Each shows the techniques that it fails, and has all its results in `.cases`."""

    def __repr__(self) -> str:
        return "\n".join(f"{name}. {verdict(audit)}" for name, audit in self.items())

    def _repr_html_(self) -> str:
        return comparison(self)._repr_html_() + verdicts(self)._repr_html_()

    def plot(self, result: str = LEAKED, by: str = "carrier") -> Any:
        """A heat map of what each loader "leaked" or "lost", by "carrier" or "technique"."""
        return heat_map(self, by, result)


def audit_loaders(
    loaders: Mapping[str, Code], pages: str | Path | None = None, peers: bool = True, *, kind: str = "html"
) -> Audits:
    """Which hidden text each loader `(html) -> text` keeps, and which visible text it loses.

    Every technique is planted in two built-in pages, or in up to five of `pages`. With `peers`, the common loaders
    and ours are tested beside them. With `kind`, a loader takes "markdown" as text, or "pdf", "docx" or "eml" as
    bytes, and the only peers are ours.

    >>> audit_loaders({"Careless": lambda html: html}, peers=False)["Careless"].techniques("leaked")[0]
    'display-none'
    """
    others = {**(installed_peers() if kind == "html" else {}), **ours(kind)} if peers else {}
    cases = list(audit_cases(find_file(pages) if pages else None, kind))
    theirs = {f"{name} (yours)" if name in others else name: loader for name, loader in loaders.items() if loader}
    return Audits(
        {name: ShownAudit(**vars(audit_loader(loader, cases)), name=name) for name, loader in (theirs | others).items()}
    )
