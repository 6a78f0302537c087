"""Which text of a document a desktop reader does not see, and why."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from openrag_lib.ingest.document import ALT, ARIA, COMMENT, ROOT, Document
from openrag_lib.ingest.legibility import BLENDS_IN, SMALLEST_FONT, TOO_SMALL
from openrag_lib.visibility import drawing as svg
from openrag_lib.visibility import structure
from openrag_lib.visibility.css.numbers import DEFAULT_FONT, length
from openrag_lib.visibility.css.properties import Declarations
from openrag_lib.visibility.css.styles import Styles
from openrag_lib.visibility.css.syntax import call, unmask
from openrag_lib.visibility.css.variables import Variables
from openrag_lib.visibility.geometry import CLIPPED, OFF_SCREEN, Box, Placement, moves_or_clips, page_box
from openrag_lib.visibility.paint import Paint, glyph_size, is_masked_out, page_paint, repaint, why_unreadable

ALT_TEXT = "alt text"
PAGE_TITLE = "the page's title"

_LEAVES = {ALT: ALT_TEXT, ARIA: "an ARIA label", COMMENT: "a comment"}
_NO_BOX = ("none", "table-column", "table-column-group")
_PICTURES = frozenset({"img", "picture", "video"})
_LOW_WINDOW = 70  # pixels: in a lower one, even a small margin can push text out


class Hidden(NamedTuple):
    cause: int  # the element to blame
    reason: str


@dataclass(slots=True)
class _Scene:
    """What an element hands down to its content."""

    node: int
    style: Declarations
    variables: Variables
    paint: Paint
    box: Box
    drawing: svg.Drawing | None = None
    hidden: Hidden | None = None
    is_final: bool = False  # no descendant can make itself seen again


class _Look(NamedTuple):
    """What a style does wherever its box is. Many elements share one."""

    paint: Paint
    unreadable: str | None
    gone: str | None
    size: float
    is_placed: bool
    key: tuple[Declarations, Paint]  # held, so that the ids it is filed under stay theirs


# Given a hidden element and its style, the properties to disregard because a reader will get to see it.
Reveal = Callable[["Visibility", int, Declarations], Collection[str]]


class Visibility:
    """`hidden` maps each text leaf that is not seen to its cause. Reasons in `excused` hide nothing."""

    def __init__(
        self,
        document: Document,
        stylesheets: Mapping[str, str] | None = None,
        excused: Collection[str] = (),
        reveal: Reveal | None = None,
    ) -> None:
        self.document, self._excused, self._reveal = document, excused, reveal
        self.hidden: dict[int, Hidden] = {}
        self.styled: dict[int, Declarations] = {}  # the elements that are drawn and have a style
        sizes = [0] * (len(document.tags) + 1)
        for leaf, text in document.texts.items():
            sizes[leaf + 1] = len(text.strip())
        for leaf in document.labels:
            sizes[leaf + 1] = 1  # so that it is not skipped, though it takes no room
        self._characters_before = list(accumulate(sizes))
        self.styles = Styles(document, stylesheets or {})
        self._root_font = DEFAULT_FONT
        self._looks: dict[tuple[int, int, bool], _Look] = {}
        self._paints: dict[object, tuple[Paint, str | None, float]] = {}
        self._uses: list[_Scene] = []
        self._barred = dict(document.undrawn)
        if "template" in document.by_tag:
            self._barred.update(structure.unslotted(document, self.styles.budget))

        self._barring: set[int] = set()  # the elements found, on the way, to bar some of their children
        self._special = set(document.tagged(structure.SPECIAL_TAGS))
        before, ends = self._characters_before, document.ends
        notable = self.styles.styled.union(self._special, document.labels, self._barred)
        self._notable = [*sorted([node for node in notable if before[ends[node]] > before[node]]), len(ends)]

        page = _Scene(-1, {}, self.styles.root_variables, page_paint(document), page_box(self.characters(ROOT)))
        self._walk(ROOT, page)
        self._draw_uses()
        if (title := structure.title_leaf(document)) in self.hidden:
            self.hidden[title] = Hidden(document.parents[title], PAGE_TITLE)
            if PAGE_TITLE in excused:
                del self.hidden[title]

    def characters(self, node: int) -> int:
        return self._characters_before[self.document.ends[node]] - self._characters_before[node]

    def _walk(self, node: int, outer: _Scene) -> None:
        document, before, barred = self.document, self._characters_before, self._barred
        tags, parents, ends, elements = document.tags, document.parents, document.ends, document.attributes
        notable, styled, special = self._notable, self.styles.styled, self._special
        scenes = [self._opened(node, outer)]
        while scenes:
            until, scene, is_tight, is_plain = scenes[-1]
            if is_plain and node < until:
                # Text that only inherits a visible scene needs no look.
                node = notable[bisect_left(notable, node)]
            if node >= until:
                node = until
                scenes.pop()
                continue
            end = ends[node]
            if before[end] == before[node] and not (scene.drawing and node in elements):
                node = end
            elif node in barred and barred[node] not in self._excused:
                node = self._hide(node, Hidden(node, barred[node]))
            elif node in styled or node in special or (is_tight and node in elements):
                enter = self._enter_special if scene.drawing or node in special else self._enter
                scene = enter(node, scene)
                if scene.hidden and scene.is_final:
                    node = self._hide(node, scene.hidden)
                else:
                    scenes.append(self._opened(node, scene))
                    node += 1
            else:
                if node not in elements and scene.hidden:
                    self.hidden[node] = scene.hidden
                elif tags[node] in _LEAVES and _LEAVES[tags[node]] not in self._excused:
                    self.hidden[node] = Hidden(parents[node], _LEAVES[tags[node]])
                node += 1

    def _opened(self, node: int, scene: _Scene) -> tuple[int, _Scene, bool, bool]:
        """A scene with its end, whether each element in it needs a look, and whether only the notable nodes do."""
        is_tight = scene.drawing is not None or scene.box.window.size[1] < _LOW_WINDOW
        return self.document.ends[node], scene, is_tight, not (scene.hidden or is_tight or scene.node in self._barring)

    def _hide(self, node: int, why: Hidden) -> int:
        end = self.document.ends[node]
        self.hidden.update(dict.fromkeys(filter(self.document.texts.__contains__, range(node, end)), why))
        return end

    def _draw_uses(self) -> None:
        """SVG draws a definition wherever a <use> refers to it, so its text is seen if any use shows it."""
        document = self.document
        for use in self._uses.copy():
            if (target := svg.referenced(document, use.node)) is None:
                continue
            self.styles.budget.spend(document.ends[target] - target)
            elsewhere, self.hidden = self.hidden, {}
            for part in document.children(target) if document.tags[target] == "symbol" else [target]:
                self._walk(part, use)
            for leaf in range(target, document.ends[target]):
                if leaf not in self.hidden and self.characters(leaf):
                    elsewhere.pop(leaf, None)
            self.hidden = elsewhere

    def _enter_special(self, node: int, outer: _Scene) -> _Scene:
        reason, tag = structure.why_never_drawn(self.document, node, outer.drawing), self.document.tags[node]
        if reason and reason not in self._excused:
            return replace(outer, hidden=Hidden(node, reason), is_final=True)
        scene = self._enter(node, outer, in_svg=tag == "svg" or outer.drawing is not None)
        if tag in structure.CHOOSERS:
            for child, why in structure.not_chosen(self.document, node, scene.drawing):
                self._barred.setdefault(child, why)
                self._barring.add(node)
        elif tag == "use" and scene.drawing and not scene.is_final:
            self._uses.append(scene)
        return scene

    def _enter(self, node: int, outer: _Scene, in_svg: bool = False) -> _Scene:
        # An element without style passes on the scene of an ancestor, but not that ancestor's own style.
        parent = outer.style if outer.node == self.document.parents[node] else {}
        scene = None
        for style, variables in self.styles.readings(node, parent, outer.variables, in_svg):
            reading = self._scene(node, outer, parent, style, variables, in_svg)
            if reading.hidden and reading.hidden.cause == node and self._reveal:
                disregarded = self._reveal(self, node, style)
                shown = {name: value for name, value in style.items() if name not in disregarded}
                reading = self._scene(node, outer, parent, shown, variables, in_svg) if disregarded else reading
            # A rule that may or may not apply counts only where it hides.
            scene = reading if scene is None or reading.hidden else scene
        assert scene
        if not scene.is_final:
            self.styled[node] = scene.style
            if scene.box.window is not outer.box.window and scene.box.height is not None and not in_svg:
                self._bar_overflow(node, scene)
        return scene

    def _look(self, style: Declarations, outer: Paint, is_root: bool) -> _Look:
        paint = repaint(outer, style, self._root_font, is_root)
        if is_root:
            self._root_font = paint.font
        # Equal paints are one object, so that the looks inside them are shared too.
        key = paint.as_key()
        if (known := self._paints.get(key)) is None:
            known = paint, why_unreadable(paint, False, self.styles.lacks_stylesheets), glyph_size(paint)
            self._paints[key] = known
        paint, unreadable, size = known
        look = _Look(paint, unreadable, self._why_gone(style, paint), size, moves_or_clips(style), (style, outer))
        self._looks[id(style), id(outer), is_root] = look
        return look

    def _scene(
        self, node: int, outer: _Scene, parent: Declarations, style: Declarations, variables: Variables, in_svg: bool
    ) -> _Scene:
        is_root = node == ROOT
        look = self._looks.get((id(style), id(outer.paint), is_root)) or self._look(style, outer.paint, is_root)
        paint, reason, gone, size, is_placed, _ = look
        box, drawing, tag = outer.box, outer.drawing, self.document.tags[node]
        if not gone and not drawing and (is_placed or box.window.size[1] < _LOW_WINDOW):
            self.styles.budget.spend(40)
            box = Placement(style, parent, tag, self.characters(node), paint.font, self._root_font).place(box)
            gone = CLIPPED if box.hidden == CLIPPED else None
            if style.get("position") in ("absolute", "relative") and self._follows_backdrop(node, outer):
                paint = paint._replace(on_image=paint.on_image or "background-color" not in style)
                reason = why_unreadable(paint, False, False) if reason == BLENDS_IN else reason
        if in_svg and not gone:
            self.styles.budget.spend(150)
            drawing = svg.enter(drawing, tag, self.document.attributes[node], style, paint)
            size *= drawing.matrix.squeeze
            if svg.is_out_of_view(drawing, paint, self.characters(node)):
                reason = OFF_SCREEN
            elif tag == "foreignObject":
                paint = svg.over_shapes(drawing, paint, 0)
                drawing, reason = None, why_unreadable(paint, False, False)
            elif drawing.pen:
                reason = why_unreadable(svg.over_shapes(drawing, paint, self.characters(node)), True, False)
            else:
                reason = "outside any SVG <text>"

        small = TOO_SMALL if size * box.scale < SMALLEST_FONT else None
        if not (reason := gone or box.hidden or small or (None if reason in self._excused else reason)):
            return _Scene(node, style, variables, paint, box, drawing)
        hidden = outer.hidden if outer.hidden and outer.hidden.reason == reason else Hidden(node, reason)
        return _Scene(node, style, variables, paint, box, drawing, hidden, gone is not None)

    def _follows_backdrop(self, node: int, outer: _Scene) -> bool:
        """Whether a positioned box may lie over an earlier sibling that is a picture or a painted layer."""
        document, parent = self.document, self.document.parents[node]
        if node - parent > 30 or self._characters_before[node] - self._characters_before[parent] > 1:
            return False
        for earlier in filter(document.attributes.__contains__, range(parent + 1, node)):
            if document.tags[earlier] in _PICTURES:
                return True
            if earlier in self.styles.styled:
                style, _ = self.styles.readings(earlier, {}, outer.variables, False)[0]
                if style.get("position") == "absolute" and ("background-color" in style or "background-image" in style):
                    return True
        return False

    def _bar_overflow(self, node: int, scene: _Scene) -> None:
        """Content that empty lines or tall blocks push past the bottom of a box that clips."""
        document, height = self.document, scene.box.window.size[1]
        if scene.style.get("display", "block") not in ("block", "inline-block", "flow-root"):
            return
        room = height
        for child in document.children(node):
            if child not in document.attributes:
                style: Declarations = {}
            else:
                style, _ = self.styles.readings(child, scene.style, scene.variables, False)[0]
            if (
                style.get("position") in ("absolute", "fixed")
                or "float" in style
                or ("margin-top" in style and style["margin-top"][0] == "-")
            ):
                continue
            if room < SMALLEST_FONT:
                self._barred[child] = CLIPPED
                self._barring.add(node)
            elif document.tags[child] == "br":
                room -= scene.paint.font * 1.1
            elif style.get("display", "block" if document.tags[child] in ("div", "p") else "") == "block":
                room -= length(style.get("height", "0"), height, scene.paint.font) or 0

    @cached_property
    def _empty_stencils(self) -> set[str]:
        return svg.empty_stencils(self.document)

    def _why_gone(self, style: Declarations, paint: Paint) -> str | None:
        """A reason that also hides every descendant."""
        if style.get("display") in _NO_BOX:
            return f"display: {style['display']}"
        if style.get("content-visibility") == "hidden":
            return "content-visibility: hidden"
        if "mask-image" in style and is_masked_out(style):
            return "masked out"
        for stencil in ("clip-path", "mask-image"):
            if "url(" in style.get(stencil, "") and unmask(call(style[stencil])[1]).strip('"') in self._empty_stencils:
                return CLIPPED
        if style.get("content", "").startswith(("url(", "linear-gradient(", "image-set(")):
            return "replaced by an image"
        return "opacity near 0" if paint.opacity == 0 else None
