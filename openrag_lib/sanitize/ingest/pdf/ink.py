"""Which characters leave no mark on the page.

A page is drawn with and without its text. A character is hidden where the two pictures agree, which covers
white, transparent, clipped, covered and switched-off text by one test. Texts that overlap are drawn in turn,
so that none is credited with another's ink.
"""

import ctypes
from operator import attrgetter
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from pypdfium2 import PdfPosConv

from openrag_lib.sanitize.ingest.legibility import BLENDS_IN, FAINTEST, OCR_LAYER, SMALLEST_FONT, TOO_SMALL, Matrix
from openrag_lib.sanitize.ingest.pdf.glyphs import Box, Glyph, address_of

_PICTURE_SIDE = 1200
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_MOST_TURNS = 8  # one bit each

_Area = tuple[slice, slice]


def _picture(page: Any) -> Any:
    scale = _PICTURE_SIDE / max(*page.get_size(), 1)
    return page.render(scale=scale, rev_byteorder=True).to_numpy()[..., :3].astype(np.int16)


def _is_even(pixels: Any) -> bool:
    return bool(np.ptp(pixels, axis=(0, 1)).max() <= FAINTEST)


def is_blank(page: Any) -> bool:
    return _is_even(_picture(page))


class Ink:
    def __init__(self, page: Any, layer: Any, enlargement: float) -> None:
        self._page, self._layer, self._enlargement = page, layer, enlargement

    def mark_hidden(self, glyphs: list[Glyph], text_objects: list[Any]) -> None:
        by_owner: dict[int, list[Glyph]] = {}
        for glyph in filter(attrgetter("box"), glyphs):
            by_owner.setdefault(address_of(glyph.owner), []).append(glyph)
        if not (texts := list(by_owner.values())):
            return
        owners = [text[0].owner for text in texts]
        modes = [raw.FPDFTextObj_GetTextRenderMode(owner) for owner in owners]
        for owner in (*text_objects, *owners):
            raw.FPDFTextObj_SetTextRenderMode(owner, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        self._backdrop = _picture(self._page)
        height, width, _ = self._backdrop.shape
        pixels = PdfPosConv(self._page, (0, 0, width, height, 0))
        areas = [[_area(glyph.box, pixels) for glyph in text if glyph.box] for text in texts]
        for turn, numbers in enumerate(self._turns(areas)):
            if turn == _MOST_TURNS:
                for glyph in (glyph for number in numbers for glyph in texts[number]):
                    glyph.why_hidden = "letters piled up"
            elif numbers:
                for number in numbers:
                    raw.FPDFTextObj_SetTextRenderMode(owners[number], modes[number])
                self._marks = np.abs(_picture(self._page) - self._backdrop) > FAINTEST
                for number in numbers:
                    raw.FPDFTextObj_SetTextRenderMode(owners[number], raw.FPDF_TEXTRENDERMODE_INVISIBLE)
                    for glyph, area in zip(texts[number], areas[number], strict=True):
                        glyph.why_hidden = self._why_hidden(glyph, area, modes[number])

    def _turns(self, areas: list[list[_Area]]) -> list[list[int]]:
        """Groups of texts that do not overlap. The last holds those for which there was no room."""
        taken = np.zeros(self._backdrop.shape[:2], np.uint8)
        turns: list[list[int]] = [[] for _ in range(_MOST_TURNS + 1)]
        for number, own in enumerate(areas):
            cores = [taken[_core(rows), _core(columns)] for rows, columns in own]
            used = int(np.bitwise_or.reduce(np.concatenate(cores, axis=None)))
            turn = next(turn for turn in range(_MOST_TURNS + 1) if not used >> turn & 1)
            turns[turn].append(number)
            for core in cores if turn < _MOST_TURNS else ():
                core |= 1 << turn
        return turns

    def _why_hidden(self, glyph: Glyph, area: _Area, mode: int) -> str | None:
        assert glyph.box
        backdrop, index = self._backdrop[area], glyph.index
        if not backdrop.size:
            return "off the page"
        raw.FPDFText_GetMatrix(self._layer, index, matrix := raw.FS_MATRIX())
        squeeze = Matrix(matrix.a, matrix.b, matrix.c, matrix.d).squeeze
        # Type 3 fonts state a size of 1 or less whatever they draw, so the glyph's box has a say.
        drawn_size = min(glyph.box.height, glyph.box.right - glyph.box.left)
        size = max(abs(raw.FPDFText_GetFontSize(self._layer, index)) * squeeze, drawn_size)
        if size * self._enlargement * 4 / 3 < SMALLEST_FONT:
            return TOO_SMALL
        if mode in _UNPAINTED:
            return "invisible text mode" if _is_even(backdrop) else OCR_LAYER
        if mode == raw.FPDF_TEXTRENDERMODE_FILL and self._blends_in(index, backdrop):
            return BLENDS_IN
        return None if self._marks[area].any() else "covered, clipped or not drawn"

    def _blends_in(self, index: int, backdrop: Any) -> bool:
        """Judged by colour, since marks in the character's box may be those of visible text beside it."""
        *colour, alpha = channels = [ctypes.c_uint() for _ in range(4)]
        if not raw.FPDFText_GetFillColor(self._layer, index, *channels):
            return False
        return bool(np.abs(backdrop - [part.value for part in colour]).max() * alpha.value / 255 <= FAINTEST)


def _area(box: Box, pixels: PdfPosConv) -> _Area:
    corners = pixels.to_bitmap(box.left, box.top), pixels.to_bitmap(box.right, box.bottom)
    columns, rows = (slice(max(min(axis) - 1, 0), max(*axis, -2) + 2) for axis in zip(*corners, strict=True))
    return rows, columns


def _core(span: slice) -> slice:
    """Without the margin in which neighbouring letters meet."""
    margin = min(2, (span.stop - span.start - 1) // 2)
    return slice(span.start + margin, span.stop - margin) if margin > 0 else span
