"""Content that a browser leaves undrawn because of where it stands in the tree, whatever its style."""

from collections.abc import Iterator

from openrag_lib.ingest.document import Document
from openrag_lib.ingest.limits import Budget
from openrag_lib.visibility import drawing as svg
from openrag_lib.visibility.css.styles import is_shadow_root

FOLDED = "folded away in <details> or a drop-down list"
NOSCRIPT = "shown only without scripts"

_NEVER_DRAWN = {
    **dict.fromkeys(("audio", "video", "canvas", "iframe", "meter", "progress"), "fallback content"),
    **dict.fromkeys(("annotation", "annotation-xml"), "a MathML annotation"),
    "head": "the page's head",
    "noscript": NOSCRIPT,
    "template": "an inert template",
}
CHOOSERS = frozenset({"details", "select", "switch", "semantics", "maction"})
SPECIAL_TAGS = frozenset({*_NEVER_DRAWN, *CHOOSERS, "object", "svg"})
_LONGEST_TITLE = 300

# A node that its parent does not show, and why.
Barred = Iterator[tuple[int, str]]


def why_never_drawn(document: Document, node: int, drawing: svg.Drawing | None) -> str | None:
    tag, attributes = document.tags[node], document.attributes[node]
    if drawing:
        if not (tag in svg.INSIDE_TEXT if drawing.pen else tag in svg.CONTAINERS or tag in svg.SHAPES):
            return f"an SVG <{tag}>, which is not drawn"
        languages = (attributes.get("systemLanguage", "en") or "").lower().replace(" ", "").split(",")
        if "requiredExtensions" in attributes or not any(f"{name}-".startswith("en-") for name in languages):
            return "an SVG condition that fails"
        if tag == "textPath" and "path" not in attributes and svg.referenced(document, node) is None:
            return "on a path that does not exist"
    if tag == "object" and attributes.get("data"):
        return "fallback content"
    return None if is_shadow_root(document, node) else _NEVER_DRAWN.get(tag)


def not_chosen(document: Document, node: int, drawing: svg.Drawing | None) -> Barred:
    """The children of an element that shows only one of them."""
    tag, children = document.tags[node], list(document.children(node))
    elements = (child for child in children if child in document.attributes)
    if tag == "details":
        elements = (child for child in elements if document.tags[child] == "summary")
        children = [] if "open" in document.attributes[node] else children
    shown = next((child for child in elements if not why_never_drawn(document, child, drawing)), None)
    for child in children:
        if child != shown:
            opens = tag == "details" or (tag == "select" and child in document.attributes)
            yield child, FOLDED if opens else f"not the choice of <{tag}>"


def unslotted(document: Document, budget: Budget) -> Barred:
    """A host shows its shadow root, and of its own children only those that the root has a slot for."""
    roots = {document.parents[n]: n for n in reversed(document.by_tag["template"]) if is_shadow_root(document, n)}
    for host, root in roots.items():
        inside = range(root, document.ends[root])
        budget.spend(len(inside) // 4)
        slots = {document.attributes[n].get("name") or "" for n in inside if document.tags[n] == "slot"}
        for child in document.children(host):
            if child != root and (document.attributes.get(child, {}).get("slot") or "") not in slots:
                yield child, "not slotted into its host's shadow root"


def title_leaf(document: Document) -> int | None:
    """The text that a browser shows on its tab."""
    head = document.head
    title = next((node for node in document.children(head) if document.tags[node] == "title"), None) if head else None
    return document.ends[title] - 1 if title and 0 < len(document.text_under(title)) <= _LONGEST_TITLE else None
