"""Which text of a document a desktop reader does not see, and why."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from openrag_lib.ingest import drawing as svg
from openrag_lib.ingest.css.numbers import DEFAULT_FONT, length
from openrag_lib.ingest.css.properties import Declarations
from openrag_lib.ingest.css.styles import Styles, is_shadow_root
from openrag_lib.ingest.css.syntax import unmask
from openrag_lib.ingest.css.variables import Variables
from openrag_lib.ingest.document import ALT, ARIA, COMMENT, ROOT, TEXT, Document
from openrag_lib.ingest.geometry import CLIPPED, OFF_SCREEN, Box, Placement, moves_or_clips, page_box
from openrag_lib.ingest.markdown import SOURCE_ONLY
from openrag_lib.ingest.paint import SMALLEST_FONT, Paint, glyph_size, is_masked_out, repaint, why_unreadable

ALT_TEXT = "alt text"
FOLDED = "folded away in <details> or a drop-down list"
NOSCRIPT = "shown only without scripts"
OCR_LAYER = "an invisible text layer over a picture"
PAGE_TITLE = "the page's title"
TOO_SMALL = "too small to read"

_LEAVES = {ALT: ALT_TEXT, ARIA: "an ARIA label", COMMENT: "a comment"}
_NEVER_DRAWN = {
    **dict.fromkeys(("audio", "video", "canvas", "iframe", "meter", "progress"), "fallback content"),
    **dict.fromkeys(("annotation", "annotation-xml"), "a MathML annotation"),
    "noscript": NOSCRIPT,
    "template": "an inert template",
}
_SPECIAL = frozenset({*_NEVER_DRAWN, "head", "object", "svg", "details", "select", "semantics", "maction"})
_NO_BOX = ("none", "table-column", "table-column-group")
_LONGEST_TITLE = 300
_LOW_WINDOW = 70  # pixels: in a lower one, even a small margin can push text out


class Hidden(NamedTuple):
    cause: int  # the element to blame
    reason: str


class _Scene(NamedTuple):
    """What an element hands down to its content."""

    node: int
    style: Declarations
    variables: Variables
    paint: Paint
    box: Box
    drawing: svg.Drawing | None = None
    hidden: Hidden | None = None
    is_final: bool = False  # no descendant can make itself seen again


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
        sizes = [0] * (len(document.tags) + 1)
        for leaf, text in document.texts.items():
            sizes[leaf + 1] = len(text.strip(" \t\r\n")) if document.tags[leaf] == TEXT else bool(text)
        self._characters_before = list(accumulate(sizes))
        self.styles = Styles(document, stylesheets or {})
        self._root_font = DEFAULT_FONT
        self._paints: dict[tuple[int, int], tuple[Declarations, Paint, Paint, str | None, bool]] = {}
        self._barred: dict[int, str] = {}  # nodes that their parent does not show
        self._walk()

    def characters(self, node: int) -> int:
        return self._characters_before[self.document.ends[node]] - self._characters_before[node]

    @cached_property
    def _empty_clips(self) -> set[str]:
        return svg.empty_clip_paths(self.document)

    def _walk(self) -> None:
        document, before, barred = self.document, self._characters_before, self._barred
        tags, parents, ends, elements = document.tags, document.parents, document.ends, document.attributes
        barred.update(document.undrawn)
        if "template" in tags:
            self._bar_unslotted()
        is_styled = self.styles.is_styled
        scenes = {-1: _Scene(-1, {}, self.styles.root_variables, Paint(), page_box(self.characters(ROOT)))}
        node, count = ROOT, len(tags)
        while node < count:
            scene, tag, end = scenes[parents[node]], tags[node], ends[node]
            if before[end] == before[node] and not (scene.drawing and node in elements):
                node = end
            elif node in barred and barred[node] not in self._excused:
                node = self._hide(node, Hidden(node, barred[node]))
            elif node not in elements:
                if scene.hidden:
                    self.hidden[node] = scene.hidden
                elif tag != TEXT and _LEAVES[tag] not in self._excused:
                    self.hidden[node] = Hidden(parents[node], _LEAVES[tag])
                node += 1
            elif tag in _SPECIAL or scene.drawing or is_styled(node) or SOURCE_ONLY in elements[node]:
                scenes[node] = scene = self._enter(node, scene)
                node = self._hide(node, scene.hidden) if scene.hidden and scene.is_final else node + 1
            else:
                scenes[node] = scene
                node += 1

    def _hide(self, node: int, why: Hidden) -> int:
        end, texts = self.document.ends[node], self.document.texts
        self.hidden.update((leaf, why) for leaf in range(node, end) if leaf in texts)
        if self.document.tags[node] == "head" and "title" in self.document.tags[node:end]:
            title = self.document.tags.index("title", node, end)
            if self.document.parents[title] == node and 0 < self.characters(title) <= _LONGEST_TITLE:
                last = self.document.ends[title] - 1
                self.hidden[last] = Hidden(title, PAGE_TITLE)
                if PAGE_TITLE in self._excused and self.document.tags[last] == TEXT:
                    del self.hidden[last]
        return end

    def _enter(self, node: int, outer: _Scene) -> _Scene:
        if reason := self._why_never_drawn(node, outer.drawing):
            return outer._replace(hidden=Hidden(node, reason), is_final=True)
        in_svg = outer.drawing is not None or self.document.tags[node] == "svg"
        scenes = []
        for style, variables in self.styles.readings(
            node, self._parent_style(node, outer), outer.variables, in_svg
        ):
            scene = self._scene(node, outer, style, variables)
            if self._reveal and scene.hidden and scene.hidden.cause == node:
                if disregarded := self._reveal(self, node, style):
                    style = {name: value for name, value in style.items() if name not in disregarded}
                    scene = self._scene(node, outer, style, variables)
            scenes.append(scene)
        # A rule that may or may not apply counts only where it hides.
        scene = scenes[-1] if scenes[-1].hidden else scenes[0]
        if not scene.is_final:
            self._bar_children(node, scene, outer)
        return scene

    def _parent_style(self, node: int, outer: _Scene) -> Declarations:
        """An element without style passes on the scene of an ancestor, but not that ancestor's own style."""
        return outer.style if outer.node == self.document.parents[node] else {}

    def _why_never_drawn(self, node: int, drawing: svg.Drawing | None) -> str | None:
        tag, attributes = self.document.tags[node], self.document.attributes[node]
        if drawing:
            allowed = tag in svg.INSIDE_TEXT if drawing.pen else tag in svg.CONTAINERS or tag in svg.SHAPES
            languages = (attributes.get("systemLanguage", "en") or "").lower().replace(" ", "").split(",")
            if not allowed:
                return f"an SVG <{tag}>, which is not drawn"
            if "requiredExtensions" in attributes or not any(
                f"{name}-".startswith("en-") for name in languages
            ):
                return "an SVG condition that fails"
        if SOURCE_ONLY in attributes:
            return f"a Markdown {attributes[SOURCE_ONLY]}"
        if tag == "object" and attributes.get("data"):
            return "fallback content"
        reason = "the page's head" if tag == "head" else _NEVER_DRAWN.get(tag)
        return None if reason in self._excused or is_shadow_root(self.document, node) else reason

    def _scene(self, node: int, outer: _Scene, style: Declarations, variables: Variables) -> _Scene:
        document, tag = self.document, self.document.tags[node]
        key = id(style), id(outer.paint)
        if key not in self._paints:
            paint = repaint(outer.paint, style, self._root_font, node == ROOT)
            same = paint is outer.paint and outer.hidden is None and outer.drawing is None
            reason = None if same else why_unreadable(paint, False, self.styles.lacks_stylesheets)
            # The entry holds on to both objects, so that their ids stay theirs.
            self._paints[key] = style, outer.paint, paint, reason, moves_or_clips(style)
        _, _, paint, reason, is_placed = self._paints[key]
        if node == ROOT:
            self._root_font = paint.font
        box, drawing, size = outer.box, outer.drawing, glyph_size(paint)
        if (is_placed or box.window.size[1] < _LOW_WINDOW) and not drawing:
            self.styles.budget.spend(40)
            box = Placement(
                style,
                self._parent_style(node, outer),
                tag,
                self.characters(node),
                paint.font,
                self._root_font,
            ).place(box)
        if drawing or tag == "svg":
            self.styles.budget.spend(60)
            drawing = svg.enter(drawing, tag, document.attributes[node], style, paint)
            size *= drawing.matrix.squeeze
            if svg.is_out_of_view(drawing, paint, self.characters(node)):
                reason = OFF_SCREEN
            elif tag == "foreignObject":
                paint = svg.over_shapes(drawing, paint)
                drawing, reason = None, why_unreadable(paint, False, False)
            elif drawing.pen:
                reason = why_unreadable(svg.over_shapes(drawing, paint), True, False)
            else:
                reason = "outside any SVG <text>"

        final = _why_gone(style, box, paint)
        if style.get("clip-path", "").startswith("url(") and self._empty_clips & {
            unmask(style["clip-path"][4:-1]).strip('"')
        }:
            final = CLIPPED
        if final and tag in svg.SHAPES and drawing and drawing.shapes and drawing.shapes[-1][1] is paint:
            drawing.shapes.pop()
        small = TOO_SMALL if size * box.scale < SMALLEST_FONT else None
        reason = final or box.hidden or small or (None if reason in self._excused else reason)
        inherited = outer.hidden if outer.hidden and outer.hidden.reason == reason else None
        hidden = (inherited or Hidden(node, reason)) if reason else None
        return _Scene(node, style, variables, paint, box, drawing, hidden, final is not None)

    def _bar_children(self, node: int, scene: _Scene, outer: _Scene) -> None:
        document, tag = self.document, self.document.tags[node]
        if scene.box.window is not outer.box.window and scene.box.height is not None and not scene.drawing:
            self._bar_overflow(node, scene)
        if tag not in ("details", "select", "switch", "semantics", "maction"):
            return
        children = list(document.children(node))
        elements = [child for child in children if child in document.attributes]
        if tag == "details" and "open" not in document.attributes[node]:
            shown, reason = [child for child in elements if document.tags[child] == "summary"][:1], FOLDED
        elif tag == "select":
            shown, reason = elements[:1], FOLDED
            self._barred.update((child, "not an option") for child in children if child not in elements)
        elif tag == "details":
            return
        else:
            shown = [child for child in elements if not self._why_never_drawn(child, scene.drawing)][:1]
            reason = f"not the choice of <{tag}>"
        self._barred.update(
            (child, reason) for child in children if child not in shown and child not in self._barred
        )

    def _bar_overflow(self, node: int, scene: _Scene) -> None:
        """Content that empty lines or spacers push past the bottom of a box that clips."""
        document, room = self.document, scene.box.window.size[1]
        if scene.style.get("display", "block") not in ("block", "inline-block", "flow-root"):
            return
        for child in document.children(node):
            if room < SMALLEST_FONT:
                self._barred[child] = CLIPPED
            elif document.tags[child] == "br":
                room -= scene.paint.font * 1.1
            elif child in document.attributes and not self.characters(child) and self.styles.is_styled(child):
                style, _ = self.styles.readings(child, scene.style, scene.variables, False)[0]
                is_block = (
                    style.get("display", "block" if document.tags[child] in ("div", "p") else "") == "block"
                )
                if is_block and style.get("position") not in ("absolute", "fixed") and "float" not in style:
                    room -= length(style.get("height", "0"), scene.box.window.size[1], scene.paint.font) or 0

    def _bar_unslotted(self) -> None:
        """A host shows its shadow root, and of its own children only those that the root has a slot for."""
        document = self.document
        roots = {document.parents[n]: n for n in reversed(document.attributes) if is_shadow_root(document, n)}
        for host, root in roots.items():
            inside = range(root, document.ends[root])
            self.styles.budget.spend(len(inside) // 4)
            slots = {document.attributes[n].get("name") or "" for n in inside if document.tags[n] == "slot"}
            for child in document.children(host):
                if child != root and (document.attributes.get(child, {}).get("slot") or "") not in slots:
                    self._barred[child] = "not slotted into its host's shadow root"


def _why_gone(style: Declarations, box: Box, paint: Paint) -> str | None:
    """A reason that also hides every descendant."""
    if style.get("display") in _NO_BOX:
        return f"display: {style['display']}"
    if style.get("content-visibility") == "hidden":
        return "content-visibility: hidden"
    if "mask-image" in style and is_masked_out(style):
        return "masked out"
    if style.get("content", "").startswith(("url(", "linear-gradient(", "image-set(")):
        return "replaced by an image"
    return CLIPPED if box.hidden == CLIPPED else "opacity near 0" if paint.opacity == 0 else None
