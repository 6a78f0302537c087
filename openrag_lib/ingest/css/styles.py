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
        cascades = [Cascade(document, tree, external, self.budget) for tree in _trees(document)]
        self.keyframes = {name: frames for cascade in cascades for name, frames in cascade.keyframes.items()}
        self.lacks_stylesheets = cascades[0].lacks_stylesheets
        self.root_variables = Variables(cascades[0].initial_values, None, self.budget)
        # Resets such as `* {margin: 0}` reach every element, but those outside this set only inherit.
        self.styled = {*document.tagged(STYLED_TAGS), *document.having(STYLED_ATTRIBUTES | {"style"})}
        self.styled.update(*(cascade.active for cascade in cascades))
        self._matched = [pair for cascade in cascades for pair in cascade.matched]
        self._blocks: dict[int, list[Block]] = {node: [] for node in self.styled}
        for nodes, block in self._matched:
            for node in nodes & self.styled:
                self._blocks[node].append(block)
        self._known: dict[object, Style] = {}

    def readings(self, node: int, parent: Declarations, variables: Variables, in_svg: bool) -> list[Style]:
        """The element's style; and its style with the rules that may or may not apply, if there are any."""
        if (blocks := self._blocks.get(node)) is None:
            self.budget.spend(len(self._matched) // 8)
            blocks = [block for nodes, block in self._matched if node in nodes]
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


def _trees(document: Document) -> list[set[int]]:
    """The elements of the page, then those of each shadow root. Inert content belongs to none."""
    trees = [set(document.attributes)]
    outer: list[tuple[set[int], int]] = [(trees[0], len(document.tags))]
    for node in sorted(document.tagged(("template", "noscript"))):
        while node >= outer[-1][1]:
            outer.pop()
        tree, inside = outer[-1][0], range(node + 1, document.ends[node])
        if document.tags[node] == "noscript":
            # Its content is styled like the rest, but its stylesheets are not loaded.
            tree.difference_update(n for n in inside if document.tags[n] in ("style", "link"))
            continue
        content = tree.intersection(inside)
        tree -= content
        outer.append((content, inside.stop))
        if is_shadow_root(document, node):
            trees.append(content)
    return trees
