"""Each element's style: the cascade's winners with variables, keywords and animations worked in."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse
from operator import attrgetter

from openrag_lib.ingest.css.animation import animated
from openrag_lib.ingest.css.cascade import Block, Cascade, winners
from openrag_lib.ingest.css.defaults import STYLED_ATTRIBUTES, STYLED_TAGS, default_style
from openrag_lib.ingest.css.properties import GLOBAL_KEYWORDS, Declarations, parse_declarations
from openrag_lib.ingest.css.syntax import mask
from openrag_lib.ingest.css.variables import Variables
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.limits import Budget

Style = tuple[Declarations, Variables]

# A property that is reset is simply left out, except these, which would then be inherited.
_INITIAL = {"color": "black", "font-size": "16px", "text-fill-color": "currentcolor", "visibility": "visible"}
_INITIAL |= {"text-shadow": "none", "text-indent": "0", "fill": "black", "stroke": "none"}
_NO_STYLE: Declarations = {}
_IN_DOUBT = attrgetter("in_doubt")


@lru_cache(maxsize=2048)
def _inline(text: str, bare_pixels: bool) -> Block:
    return Block(*parse_declarations(mask(text), bare_pixels))


def is_shadow_root(document: Document, node: int) -> bool:
    mode = document.attributes[node].get("shadowrootmode") or ""
    return document.tags[node] == "template" and mode.lower() in ("open", "closed")


class Styles:
    def __init__(self, document: Document, external: Mapping[str, str]) -> None:
        self._document, self.budget = document, Budget()
        self._page, *shadows = [Cascade(document, tree, external, self.budget) for tree in _trees(document)]
        self._blocks, self.keyframes = self._page.blocks, self._page.keyframes
        for shadow in shadows:
            self._blocks.update(shadow.blocks)
            self.keyframes |= shadow.keyframes
        self.lacks_stylesheets = self._page.lacks_stylesheets
        self.root_variables = Variables(self._page.initial_values, None, self.budget)
        # Any other element only inherits.
        self.styled = document.elements_with(STYLED_TAGS, STYLED_ATTRIBUTES | {"style"}).union(self._blocks)
        self._known: dict[object, Style] = {}

    def readings(self, node: int, parent: Declarations, variables: Variables, in_svg: bool) -> list[Style]:
        """The element's style; and its style with the rules that may or may not apply, if there are any."""
        blocks = self._blocks.get(node, [])
        with_all = self._compute(node, blocks, parent, variables, in_svg)
        if not any(map(_IN_DOUBT, blocks)):
            return [with_all]
        return [self._compute(node, list(filterfalse(_IN_DOUBT, blocks)), parent, variables, in_svg), with_all]

    def _compute(
        self, node: int, blocks: list[Block], parent: Declarations, variables: Variables, in_svg: bool
    ) -> Style:
        tag, attributes = self._document.tags[node], self._document.attributes[node]
        has_defaults = in_svg or tag in STYLED_TAGS or not STYLED_ATTRIBUTES.isdisjoint(attributes)
        defaults = default_style(tag, attributes, in_svg) if has_defaults else _NO_STYLE
        inline = _inline(attributes.get("style") or "", self._document.quirks or in_svg)
        key = (variables, inline, *blocks, *defaults.items())
        if known := self._known.get(key):
            return known

        won = winners(defaults, blocks, inline)
        self.budget.spend(10 + len(blocks) + len(won) // 4)
        if own := {name: value for name, value in won.items() if name[0] == "-"}:
            variables = variables.extended(own)
        is_shareable = True

        def settled(declarations: Declarations) -> Declarations:
            nonlocal is_shareable
            style = {}
            for name, value in declarations.items():
                if name[0] == "-":
                    continue
                if value[-1] == "\0":
                    is_shareable &= "attr(" not in value.lower()
                    value = variables.resolve(name, value, attributes)
                if value not in GLOBAL_KEYWORDS:
                    style[name] = value
                elif value == "initial" and name in _INITIAL:
                    style[name] = _INITIAL[name]
                elif value == "inherit" and name not in _INITIAL:
                    is_shareable = False
                    style |= {name: parent[name]} if name in parent else {}
            return style

        style = settled(won)
        if style.get("animation-name", "none") != "none":
            important = {name for block in (*blocks, inline) for name in block.important}
            frame = {k: v for k, v in animated(style, self.keyframes, self.budget).items() if k not in important}
            style = {name: value for name, value in style.items() if name not in frame} | settled(frame)
        if is_shareable:
            self._known[key] = style, variables
        return style, variables


def _trees(document: Document) -> list[list[int]]:
    """The elements of the page, then those of each shadow root. Inert content belongs to none."""
    if "template" not in document.tags and "noscript" not in document.tags:
        return [list(document.attributes)]
    trees: list[list[int]] = [[]]
    current, end = trees[0], len(document.tags)
    outer: list[tuple[list[int], int]] = []
    for node in document.attributes:
        while node >= end:
            current, end = outer.pop()
        tag = document.tags[node]
        # Content served in <noscript> is styled like the rest, but its stylesheets are not loaded.
        if not (outer and current is trees[0] and tag in ("style", "link")):
            current.append(node)
        if tag == "template" or tag == "noscript":
            outer.append((current, end))
            current, end = current if tag == "noscript" else [], document.ends[node]
            if is_shadow_root(document, node):
                trees.append(current)
    return trees
