"""Writing paragraphs as a Word file, with one more block of WordprocessingML among them."""

import io
import re
import zipfile
from collections.abc import Sequence
from html import escape

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:m="{_SCHEMAS}/officeDocument/2006/math"'
_TYPE = "application/vnd.openxmlformats"
# These elements of a block are moved to the parts where Word keeps them.
_SET_APART = ("style", "comment", "footnote")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_docx(before: Sequence[str], block: str, after: Sequence[str]) -> bytes:
    parts = {}
    for name in _SET_APART:
        element = re.compile(f"<w:{name} .*?</w:{name}>", re.S)
        parts[f"{name}s"], block = "".join(element.findall(block)), element.sub("", block)
    related = _relations({name: f"{name}.xml" for name in parts})
    parts["document"] = f"<w:body>{_paragraphs(before)}{block}{_paragraphs(after)}</w:body>"
    types = "".join(
        f'<Override PartName="/word/{name}.xml" '
        f'ContentType="{_TYPE}-officedocument.wordprocessingml.{name}{".main" * (name == "document")}+xml"/>'
        for name in parts
    )
    files = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": _relations({"officeDocument": "word/document.xml"}),
        "word/_rels/document.xml.rels": related,
        **{f"word/{name}.xml": f"<w:{name} {_NAMESPACES}>{xml}</w:{name}>" for name, xml in parts.items()},
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in files.items():
            # An entry made this way has a fixed date, so the same page gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), '<?xml version="1.0" encoding="UTF-8"?>' + _NOT_XML.sub("", xml))
    return packed.getvalue()


def _paragraphs(texts: Sequence[str]) -> str:
    return "".join(f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>" for text in texts)


def _relations(targets: dict[str, str]) -> str:
    items = (f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(items)}</Relationships>'
