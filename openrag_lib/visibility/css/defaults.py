"""Style that needs no stylesheet: the browser's own, and attributes that stand for properties."""

import re

from openrag_lib.ingest.document import Attributes
from openrag_lib.visibility.css.properties import Declarations, expand
from openrag_lib.visibility.css.syntax import mask

_CONTROL = {"color": "#000", "background-color": "#fff", "font-size": "13px"}
_BY_TAG: dict[str, Declarations] = {
    **{tag: {"display": "none"} for tag in ("head", "title", "datalist", "rp", "noembed", "noframes")},
    **{tag: {"font-size": "smaller"} for tag in ("small", "sub", "sup")},
    "select": _CONTROL,
    "textarea": _CONTROL | {"overflow-x": "auto", "overflow-y": "auto"},
    "button": _CONTROL | {"background-color": "#efefef"},
    "dialog": {"color": "#000", "background-color": "#fff"},
    "mark": {"color": "#000", "background-color": "#ff0"},
    "mphantom": {"visibility": "hidden"},
    "marquee": {"overflow-x": "hidden", "overflow-y": "hidden"},
}
_HTML_HINTS = {"bgcolor": "background-color", "text": "color", "color": "color", "mathcolor": "color"}
_HTML_HINTS |= {"mathbackground": "background-color", "mathsize": "font-size"}
_HINTED_TAGS = {"bgcolor": "body table tr td th tbody marquee", "text": "body", "color": "font"}
_SVG_HINTS = frozenset(
    (
        "display visibility opacity fill fill-opacity stroke stroke-width stroke-opacity color font-size "
        "letter-spacing clip-path filter mask text-anchor"
    ).split()
)
_BARE_HEX = re.compile("[0-9a-fA-F]{6}")

STYLED_TAGS = frozenset(_BY_TAG)
STYLED_ATTRIBUTES = frozenset({*_HTML_HINTS, "hidden", "popover", "background"})


def default_style(tag: str, attributes: Attributes, in_svg: bool) -> Declarations:
    if in_svg:
        hints = [expand(name, mask(attributes[name] or ""), True) for name in _SVG_HINTS.intersection(attributes)]
        return {name: value for hint in hints for name, value in hint.items()}
    style = dict(_BY_TAG.get(tag, ()))
    if (attributes.get("hidden") or "").lower() == "until-found":
        style["content-visibility"] = "hidden"
    elif "hidden" in attributes or "popover" in attributes or (tag == "dialog" and "open" not in attributes):
        style["display"] = "none"
    for attribute in _HTML_HINTS.keys() & attributes.keys():
        if tag in _HINTED_TAGS.get(attribute, tag).split():
            value = (attributes[attribute] or "").strip()
            style |= expand(_HTML_HINTS[attribute], f"#{value}" if _BARE_HEX.fullmatch(value) else mask(value))
    if attributes.get("background") and tag in _HINTED_TAGS["bgcolor"].split():
        style["background-image"] = "url()"
    return style
