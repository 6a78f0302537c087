"""A PDF's text layer to a document tree, noting which characters leave no mark on the page.

Each page is drawn twice, with and without its text. A character is hidden where the two pictures agree,
which covers white, transparent, clipped, covered and switched-off text by one test.
"""

import ctypes
import threading
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from openrag_lib.errors import InputError, one_line
from openrag_lib.ingest.document import ROOT, TEXT, Document
from openrag_lib.ingest.legibility import BLENDS_IN, FAINTEST, OCR_LAYER, SMALLEST_FONT, TOO_SMALL, Matrix
from openrag_lib.ingest.limits import MAX_BYTES, MAX_PDF_PAGES, check

_PICTURE_SIDE = 1200
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_PDFIUM = threading.Lock()  # the library is not thread-safe


def parse_pdf(data: bytes) -> Document:
    document = Document(tags=["body"], parents=[-1], ends=[1], attributes={ROOT: {}})
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as pdf:
            check(len(pdf), MAX_PDF_PAGES, "PDF pages")
            characters = 0
            for number, page in enumerate(pdf, start=1):
                layer = page.get_textpage()
                characters += layer.count_chars()
                check(characters, MAX_BYTES, "characters")
                _add_page(document, number, _Page(page, layer).characters())
                page.close()
    except pdfium.PdfiumError as error:
        raise InputError(f"the PDF cannot be read: {one_line(error)}") from error
    document.ends[ROOT] = len(document.tags)
    return document


def _add_page(document: Document, number: int, characters: Iterator[tuple[str, str | None]]) -> None:
    page = len(document.tags)
    document.attributes[page] = {"id": f"page-{number}"}
    runs = [(reason, "".join(map(itemgetter(0), run))) for reason, run in groupby(characters, itemgetter(1))]
    for leaf, (reason, text) in enumerate(runs, start=page + 1):
        # The library hands out characters beyond U+FFFF as two halves.
        document.texts[leaf] = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if reason:
            document.undrawn[leaf] = reason
    end = page + 1 + len(runs)
    document.tags += ["pre", *[TEXT] * len(runs)]
    document.parents += [ROOT, *[page] * len(runs)]
    document.ends += [end, *range(page + 2, end + 1)]


class _Page:
    def __init__(self, page: Any, layer: Any) -> None:
        self._page, self._layer = page, layer

    def characters(self) -> Iterator[tuple[str, str | None]]:
        """Each character with the reason that it is hidden, if it is."""
        codes = [raw.FPDFText_GetUnicode(self._layer, index) for index in range(self._layer.count_chars())]
        # Code 2 marks a hyphen at the end of a line.
        letters = ["" if code in (0, 2, 13) or code > 0x10FFFF else chr(code) for code in codes]
        inked = [index for index, letter in enumerate(letters) if letter.strip()]
        if not inked:
            return
        owners = {index: raw.FPDFText_GetTextObject(self._layer, index) for index in inked}
        modes = {index: raw.FPDFTextObj_GetTextRenderMode(owner) for index, owner in owners.items()}
        self._draw([owner for owner in owners.values() if owner])
        reasons = {index: self._why_hidden(index, modes[index]) for index in inked}
        previous = None
        for index, letter in enumerate(letters):
            following = reasons.get(index + 1)
            previous = reasons.get(index, previous if previous == following else None)
            yield letter, previous

    def _draw(self, text_objects: list[Any]) -> None:
        def picture() -> Any:
            scale = _PICTURE_SIDE / max(*self._page.get_size(), 1)
            return self._page.render(scale=scale, rev_byteorder=True).to_numpy()[..., :3].astype(np.int16)

        with_text = picture()
        for text_object in text_objects:
            raw.FPDFTextObj_SetTextRenderMode(text_object, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        self._backdrop = picture()
        self._marks = np.abs(with_text - self._backdrop).max(axis=2) > FAINTEST

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        column, row = ctypes.c_int(), ctypes.c_int()
        height, width = self._marks.shape
        raw.FPDF_PageToDevice(self._page, 0, 0, width, height, 0, x, y, column, row)
        return row.value, column.value

    def _why_hidden(self, index: int, mode: int) -> str | None:
        left, bottom, right, top = self._layer.get_charbox(index)
        corners = self._pixel(left, top), self._pixel(right, bottom)
        rows, columns = (slice(max(min(axis) - 1, 0), max(*axis, -2) + 2) for axis in zip(*corners, strict=True))
        backdrop = self._backdrop[rows, columns]
        if not backdrop.size:
            return "off the page"
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._layer, index, matrix)
        squeeze = Matrix(matrix.a, matrix.b, matrix.c, matrix.d).squeeze
        # Type 3 fonts state a size of 1 or less whatever they draw, so the glyph's box has a say.
        size = max(abs(raw.FPDFText_GetFontSize(self._layer, index)) * squeeze, min(top - bottom, right - left))
        if size * 4 / 3 < SMALLEST_FONT:
            return TOO_SMALL
        if mode in _UNPAINTED:
            return OCR_LAYER if np.ptp(backdrop, axis=(0, 1)).max() > FAINTEST else "invisible text mode"
        if mode == raw.FPDF_TEXTRENDERMODE_FILL and self._blends_in(index, backdrop):
            return BLENDS_IN
        return None if self._marks[rows, columns].any() else "covered, clipped or not drawn"

    def _blends_in(self, index: int, backdrop: Any) -> bool:
        """Judged by colour, since marks in the character's box may be those of visible text above it."""
        *colour, alpha = channels = [ctypes.c_uint() for _ in range(4)]
        if not raw.FPDFText_GetFillColor(self._layer, index, *channels):
            return False
        return bool(np.abs(backdrop - [part.value for part in colour]).max() * alpha.value / 255 <= FAINTEST)
