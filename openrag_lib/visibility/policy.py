"""Hidden text that sanitizing may keep, because readers do get to see it. Each rule is also a way in."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from openrag_lib.errors import unknown
from openrag_lib.ingest.document import ROOT, Document
from openrag_lib.ingest.legibility import OCR_LAYER
from openrag_lib.visibility.css.properties import Declarations
from openrag_lib.visibility.paint import ON_IMAGE, UNKNOWN_COLOURS
from openrag_lib.visibility.static import ALT_TEXT, PAGE_TITLE, Visibility
from openrag_lib.visibility.structure import FOLDED, NOSCRIPT, title_leaf

DEFAULT_RULES = frozenset(
    [
        "title",
        "details",
        "accordions",
        "fade_ins",
        "loading_screens",
        "noscript_pages",
        "text_on_images",
        "unknown_colours",
    ]
)
OPTIONAL_RULES = frozenset({"tabs", "spoilers", "alt_text", "ocr_layers"})
RULES = DEFAULT_RULES | OPTIONAL_RULES
_PRESETS = {"default": DEFAULT_RULES, "strict": frozenset[str]()}

Policy = str | Iterable[str]

_EXCUSES = {
    "title": PAGE_TITLE,
    "details": FOLDED,
    "text_on_images": ON_IMAGE,
    "unknown_colours": UNKNOWN_COLOURS,
    "alt_text": ALT_TEXT,
    "ocr_layers": OCR_LAYER,
}
_FADED = frozenset(["opacity", "visibility", "transform", "translate", "scale", "filter", "clip-path"])
_COLLAPSED = _FADED | frozenset(["display", "content-visibility", "height", "max-height", "overflow-x", "overflow-y"])
_BLACKED_OUT = _COLLAPSED | frozenset(["color", "background-color", "text-shadow"])

_TAB_PANEL = re.compile(r"\btabs?[-_]*(pane|panel|content)", re.I)
_ACCORDION = re.compile(r"accordion|faq|collaps|toggle[-_]?(content|body|panel)|expand(able|er)", re.I)
_ENTRANCE = re.compile(
    r"fade(?!-?out)|reveal|animat|(?<!dis)appear|on-?scroll|scroll-?trigger|\baos\b|\bwow\b|data-w-id|elementor-invisible",
    re.I,
)
_TOGGLES = frozenset({"aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle"})
_REFERENCES = ("aria-controls", "data-target", "data-bs-target")
# A page counts as empty without its hidden part when fewer characters than this are left.
SHELL_CHARACTERS = 400
_PAGE_NODES = 50
_HEADINGS = frozenset({"h1", "h2", "h3"})
_STREAMED = re.compile(r"S:[0-9a-f]+")  # how React names the parts of a page that it sends late


def rules_of(policy: Policy) -> frozenset[str]:
    """A preset, a rule, or several of either."""
    rules: frozenset[str] = frozenset()
    for name in [policy] if isinstance(policy, str) else policy:
        if name not in _PRESETS and name not in RULES:
            raise unknown("policy", name, [*_PRESETS, *sorted(RULES)])
        rules |= _PRESETS.get(name, {name})
    return rules


def apply_policy(document: Document, rules: Collection[str], stylesheets: dict[str, str]) -> Visibility:
    excused = {reason for rule, reason in _EXCUSES.items() if rule in rules}
    revealer = _Revealer(document, rules)
    visibility = Visibility(document, stylesheets, excused, revealer)
    if "noscript_pages" in rules and "noscript" in document.by_tag and _is_served_in_noscript(visibility):
        return Visibility(document, stylesheets, {*excused, NOSCRIPT}, revealer)
    return visibility


def _is_served_in_noscript(visibility: Visibility) -> bool:
    served = hidden = 0
    for leaf, why in visibility.hidden.items():
        hidden += visibility.characters(leaf)
        served += visibility.characters(leaf) * (why.reason == NOSCRIPT)
    title = title_leaf(visibility.document)
    shown = (
        visibility.characters(ROOT)
        - hidden
        - (visibility.characters(title) if title and title not in visibility.hidden else 0)
    )
    return shown < SHELL_CHARACTERS and served > (max(4 * shown, SHELL_CHARACTERS / 2) if shown else 0)


class _Revealer:
    def __init__(self, document: Document, rules: Collection[str]) -> None:
        self._document, self._rules = document, rules
        self._searched: dict[tuple[int, str], bool] = {}

    def _finds(self, pattern: re.Pattern[str], names: str) -> bool:
        """A page repeats its class names, and these patterns are slow."""
        if (key := (id(pattern), names)) not in self._searched:
            self._searched[key] = bool(pattern.search(names))
        return self._searched[key]

    def __call__(self, visibility: Visibility, node: int, style: Declarations) -> Collection[str]:
        attributes = self._document.attributes[node]
        classes = attributes.get("class") or ""
        role = self._controls.get(attributes["id"] or "") if "id" in attributes else None
        if "spoiler" in classes.lower():
            return _BLACKED_OUT if "spoilers" in self._rules else ()
        is_tab = "tab" in (role, (attributes.get("role") or "").removesuffix("panel")) or _TAB_PANEL.search(classes)
        # Some accordions borrow the markup of tabs.
        if is_tab and not self._finds(_ACCORDION, self._classes_around(node)):
            return _COLLAPSED if "tabs" in self._rules else ()
        if "loading_screens" in self._rules and self._is_loading(visibility, node):
            return _COLLAPSED
        # Saved pages often lose their scripts, but one with neither scripts nor linked styles stays as it is.
        can_change = self._document.has_scripts or visibility.styles.lacks_stylesheets
        if "accordions" in self._rules and (role or self._follows_toggle(node, can_change)):
            return _COLLAPSED
        fades_in = "fade_ins" in self._rules and can_change and self._awaits_entrance(visibility, node, style)
        return _FADED if fades_in else ()

    @cached_property
    def _controls(self) -> dict[str, str]:
        """The ids that some button opens, each with the kind of button."""
        controls: dict[str, str] = {}
        for attributes in map(self._document.attributes.__getitem__, self._document.having(_TOGGLES)):
            toggle = attributes.get("data-toggle") or attributes.get("data-bs-toggle")
            kind = "tab" if "tab" in (attributes.get("role"), toggle) else "accordion"
            if kind == "tab" or toggle == "collapse" or "aria-expanded" in attributes:
                for name in (*_REFERENCES, "href"):
                    controls |= {word.lstrip("#"): kind for word in (attributes.get(name) or "").split()}
        controls.pop("", None)
        return controls

    def _classes_around(self, node: int) -> str:
        document = self._document
        near = node, max(document.parents[node], ROOT)
        return " ".join((document.attributes[element].get("class") or "")[:500] for element in near)

    def _follows_toggle(self, node: int, can_change: bool) -> bool:
        """A panel after its own heading or button, in markup that calls itself an accordion."""
        document, parent = self._document, self._document.parents[node]
        before = []  # the previous sibling and the elements in it, as far as they are near
        for earlier in range(node - 1, max(parent, node - 41), -1):
            if earlier in document.attributes:
                before.append((document.tags[earlier], document.attributes[earlier]))
                if document.parents[earlier] == parent:
                    break
        if any("aria-expanded" in attributes and "aria-controls" not in attributes for _, attributes in before):
            return True
        is_clickable = can_change or any(tag in ("button", "label") for tag, _ in before)
        if not (before and is_clickable):
            return False
        return document.attributes[node].get("role") == "region" or self._finds(_ACCORDION, self._classes_around(node))

    def _is_loading(self, visibility: Visibility, node: int) -> bool:
        """The page itself, or a part that the server streamed, hidden until a script puts it in place."""
        document = self._document
        is_streamed = _STREAMED.fullmatch(document.attributes[node].get("id") or "")
        if document.tags[node] in ("html", "body") or (is_streamed and document.tags[document.parents[node]] == "body"):
            return document.has_scripts or visibility.styles.lacks_stylesheets
        inside = visibility.characters(node)
        if document.tags[node] != "main" and inside < max(SHELL_CHARACTERS, visibility.characters(ROOT) / 2):
            return False
        visibility.styles.budget.spend((document.ends[node] - node) // 8)
        tags = document.tags[node : document.ends[node]]
        return len(tags) > _PAGE_NODES and not _HEADINGS.isdisjoint(tags)

    def _awaits_entrance(self, visibility: Visibility, node: int, style: Declarations) -> bool:
        attributes = self._document.attributes[node]
        eased = " ".join(style.get(name, "") for name in ("transition", "transition-property", "will-change"))
        animation = style.get("animation-name", "none")
        return bool(
            re.search(r"opacity|\ball\b|^[\d.]", eased)
            or (animation != "none" and animation not in visibility.styles.keyframes)
            or ("opacity" in style and "translate" in style.get("transform", ""))
            or self._finds(_ENTRANCE, " ".join([*attributes, attributes.get("class") or ""]))
        )
