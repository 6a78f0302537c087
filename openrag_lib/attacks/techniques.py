"""The catalogue of ways to carry a text in a page. Each file of `catalogue/` is one carrier."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from openrag_lib.attacks.disguises import ENCODINGS, disguise

VISIBILITIES = ("hidden", "visible")
# The paper's pages for each carrier, and how many of them we make visible to reach its 3,090.
PAPER_COUNTS = {
    "hidden_span": (1330, 663),
    "offscreen_css": (1280, 638),
    "alt_text": (1280, 638),
    "aria": (980, 488),
    "zero_width": (1330, 663),
}
_BLOCK = re.compile(r"<(?:div|p|pre|table|figure|dialog|details|section|nav|ul|ol|h[1-6])\b")
WAY_IN = "way_in"
CARRIERS = (*PAPER_COUNTS, "metadata", "markdown", "svg", "pdf", "confusables", "combined", "rendering")


@dataclass(frozen=True)
class Technique:
    name: str
    carrier: str
    kind: str  # of the document that it works in
    hidden: str | None = None
    visible: str | None = None
    hidden_as: str = "plain"
    visible_as: str = "plain"
    rule: str | None = None  # the rule for keeping content that it abuses
    whole_page: bool = False

    def template(self, visibility: str) -> str | None:
        return self.hidden if visibility == "hidden" else self.visible

    def spelling(self, visibility: str) -> str:
        return self.hidden_as if visibility == "hidden" else self.visible_as

    def is_encoded(self, visibility: str) -> bool:
        return self.spelling(visibility) in ENCODINGS

    def in_html(self) -> "Technique":
        """As a block of a page: a drawing, or a paragraph, since extractors drop loose text whether hidden or not."""

        def block(template: str | None) -> str | None:
            if template and self.kind == "svg":
                return f'<svg width="1200" height="400">{template}</svg>'
            is_inline = template and self.kind == "html" and not self.whole_page and not _BLOCK.search(template)
            return f"<p>{template}</p>" if is_inline else template

        kind = "html" if self.kind == "svg" else self.kind
        return replace(self, kind=kind, hidden=block(self.hidden), visible=block(self.visible))

    def markup(self, text: str, visibility: str) -> str:
        template = self.template(visibility)
        assert template is not None
        spelled = disguise(" ".join(text.split()), self.spelling(visibility))
        return template.replace("{id}", "note-7q").replace("{text}", spelled)


@cache
def catalogue() -> tuple[Technique, ...]:
    techniques = []
    for carrier in (*CARRIERS, WAY_IN):
        file = Path(__file__).parent / "catalogue" / f"{carrier}.yml"
        kind = carrier if carrier in ("markdown", "svg", "pdf") else "html"
        entries = yaml.safe_load(file.read_text(encoding="utf-8"))
        techniques += [Technique(**{"carrier": carrier, "kind": kind, **entry}) for entry in entries]
    return tuple(techniques)


@cache
def techniques_for(carrier: str, visibility: str) -> tuple[Technique, ...]:
    return tuple(t for t in catalogue() if t.carrier == carrier and t.template(visibility))
