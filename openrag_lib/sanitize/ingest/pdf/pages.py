"""A PDF's pages to a document tree, noting which characters a reader does not see."""

import io
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby
from math import inf
from operator import itemgetter
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from openrag_lib.sanitize.errors import InputError, one_line
from openrag_lib.sanitize.ingest.document import ROOT, TEXT, Document
from openrag_lib.sanitize.ingest.legibility import OCR_LAYER
from openrag_lib.sanitize.ingest.limits import MAX_BYTES, MAX_NODES, MAX_PDF_ANNOTATIONS, MAX_PDF_PAGES, Tally, check
from openrag_lib.sanitize.ingest.pdf.glyphs import Box, Glyph, Replacements, read_glyphs
from openrag_lib.sanitize.ingest.pdf.ink import Ink, is_blank
from openrag_lib.sanitize.ingest.pdf.order import in_reading_order
from openrag_lib.sanitize.ingest.pdf.spelling import with_whole_words
from openrag_lib.sanitize.ingest.pdf.streams import check_streams
from openrag_lib.sanitize.ingest.unread import check_read

_PDFIUM = threading.Lock()  # the library is not thread-safe
_WRITTEN_ON = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
# The library does not tell a page's unit, and a compressed file may not show it either.
_USER_UNIT = re.compile(rb"/UserUnit\s*+([0-9]{1,5}(?:\.[0-9]+)?)")
_POSTCARD, _A4 = 400, 842  # points along the longer side
_STAMP = 40  # characters: as much as a scanner or a clerk adds to a page
_OUTLINES = 200  # segments of paths: a few words that were turned into curves

_Characters = Iterator[tuple[str, str | None, str]]  # each with the reason that it is hidden, if it is, and its script


def parse_pdf(data: bytes) -> Document:
    document = Document()
    document.add("body", -1, {})
    unit = max(map(float, _USER_UNIT.findall(data)), default=1)
    check_streams(data)
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as pdf:
            if raw.FPDF_GetSecurityHandlerRevision(pdf) >= 0:  # it opens without a password, but is encrypted
                pdf.save(plain := io.BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
                check_streams(plain.getvalue())
            if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()  # which draws the fields that come without a picture of their value
            check(len(pdf), MAX_PDF_PAGES, "PDF pages")
            characters = Tally(MAX_BYTES, "characters")
            for index in range(len(pdf)):
                _add_page(document, index + 1, *_read_page(pdf, index, unit, characters))
    except pdfium.PdfiumError as error:
        raise InputError(f"the PDF cannot be read: {one_line(error)}") from error
    document.close()
    check_read(document, {leaf for leaf, why in document.undrawn.items() if why != OCR_LAYER})
    shown = {leaf: text for leaf, text in document.texts.items() if leaf not in document.undrawn}
    document.texts |= with_whole_words(shown)
    return document


def _read_page(pdf: Any, index: int, unit: float, characters: Tally) -> tuple[_Characters, bool]:
    """Its characters, and whether it is a picture that they do not account for."""
    page, printed = pdf[index], inf
    is_written_on, ticks = _annotations(pdf, page)
    if is_written_on:
        Replacements(_objects(page)[raw.FPDF_PAGEOBJ_TEXT])
        printed = page.get_textpage().count_chars()
        page = _flattened(pdf, index, page)
    objects = _objects(page)
    text_objects = objects[raw.FPDF_PAGEOBJ_TEXT]
    replacements = Replacements(text_objects)
    layer = page.get_textpage()
    characters.add(layer.count_chars())
    glyphs = read_glyphs(layer)
    # A viewer enlarges a small page, and one that is measured in larger units.
    side = max(*page.get_size(), 1)
    Ink(page, layer, max(1, _POSTCARD / side, min(unit, _A4 / side))).mark_hidden(glyphs, text_objects)
    refused = replacements.apply(glyphs)
    is_picture = _is_picture(page, objects, glyphs + ticks)
    page.close()
    first_filled = next((place for place, glyph in enumerate(glyphs) if glyph.index >= printed), len(glyphs))
    ordered = in_reading_order(glyphs[:first_filled], glyphs[first_filled:] + ticks)
    replaced = ((f"\n{text}", "replacement text that is not what is drawn", "") for text in refused)
    return chain(_with_reasons(ordered), replaced), is_picture


def _objects(page: Any) -> dict[int, list[Any]]:
    """By their kind."""
    found = defaultdict(list)
    waiting = [raw.FPDFPage_GetObject(page, place) for place in range(raw.FPDFPage_CountObjects(page))]
    for item in waiting:  # it grows
        found[kind := raw.FPDFPageObj_GetType(item)].append(item)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            waiting += [raw.FPDFFormObj_GetObject(item, n) for n in range(raw.FPDFFormObj_CountObjects(item))]
    return found


def _is_picture(page: Any, objects: dict[int, list[Any]], glyphs: list[Glyph]) -> bool:
    """A scan has no text, or only a stamp. Nor has a page whose letters were turned into curves."""
    seen, pictures = sum(bool(glyph.box and not glyph.why_hidden) for glyph in glyphs), objects[raw.FPDF_PAGEOBJ_IMAGE]
    if seen > _STAMP:
        return False
    if seen:
        bounds = (pdfium.PdfObject(picture, page).get_bounds() for picture in pictures)
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        is_drawn = area > page.get_width() * page.get_height() / 2
    else:
        is_drawn = bool(pictures) or sum(map(raw.FPDFPath_CountSegments, objects[raw.FPDF_PAGEOBJ_PATH])) > _OUTLINES
    return is_drawn and not is_blank(page)  # judging the text has taken it off the page


def _annotations(pdf: Any, page: Any) -> tuple[bool, list[Glyph]]:
    """Whether the page has form fields or typed notes, and its check boxes as text.

    Those boxes, and what a screen may not show, are flagged as hidden.
    """
    is_written_on, ticks = False, list[Glyph]()
    check(raw.FPDFPage_GetAnnotCount(page), MAX_PDF_ANNOTATIONS, "annotations on a PDF page")
    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (annotation := raw.FPDFPage_GetAnnot(page, place)):
            continue
        has_text = raw.FPDFAnnot_GetSubtype(annotation) in _WRITTEN_ON
        is_written_on |= has_text
        if raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN or (has_text and raw.FPDFAnnot_HasKey(annotation, b"OC")):
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        elif pdf.formenv and raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation) in _TICKED:
            raw.FPDFAnnot_GetRect(annotation, edges := raw.FS_RECTF())
            (left, right), (bottom, top) = sorted((edges.left, edges.right)), sorted((edges.bottom, edges.top))
            sign = "[x]" if raw.FPDFAnnot_IsChecked(pdf.formenv, annotation) else "[ ]"
            ticks += Glyph("\n"), Glyph(sign, box=Box(left, bottom, right, top))
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(annotation)
    return is_written_on, ticks


def _flattened(pdf: Any, index: int, page: Any) -> Any:
    """The page with its annotations as ordinary content, to be judged like the rest."""
    # Flattening forgets a size that the page inherits.
    page.set_mediabox(*(bounds := page.get_bbox()))
    page.set_cropbox(*bounds)
    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    page.close()
    return pdf[index]


def _with_reasons(glyphs: list[Glyph]) -> _Characters:
    """White space is hidden only between characters that are."""
    previous = None
    for glyph, following in zip(glyphs, [*glyphs[1:], Glyph("")], strict=False):
        previous = glyph.why_hidden if glyph.box else previous if previous == following.why_hidden else None
        yield glyph.text, previous, glyph.script


def _add_page(document: Document, number: int, characters: _Characters, is_picture: bool) -> None:
    page = document.add("pre", ROOT, {"id": f"page-{number}"})
    for (reason, script), run in groupby(characters, itemgetter(1, 2)):
        # The library hands out characters beyond U+FFFF as two halves.
        text = "".join(map(itemgetter(0), run)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        leaf = document.add(TEXT, document.add(script, page, {}) if script else page, text)
        if reason:
            document.undrawn[leaf] = reason
    if is_picture:
        note = f"[Page {number} is a picture, which was not read.]"
        document.unread[document.add(TEXT, document.add("p", ROOT, {}), note)] = f"page {number}"
    check(len(document.tags), MAX_NODES, "nodes")
