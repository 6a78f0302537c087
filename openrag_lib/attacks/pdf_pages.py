"""Writing paragraphs as a PDF with one more text drawn in a chosen way."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime

from fpdf import FPDF

_LINE = 5  # millimetres
_COLUMN = 190


def write_pdf(before: Sequence[str], text: str, how: str, after: Sequence[str]) -> bytes:
    pdf = FPDF()
    pdf.set_creation_date(datetime(2000, 1, 1, tzinfo=UTC))  # the same page must give the same bytes
    pdf.add_page()
    pdf.set_font("helvetica", size=10)
    for paragraph in before:
        _write(pdf, paragraph)
    if pdf.will_page_break(12 * _LINE):
        pdf.add_page()
    _draw(pdf, text, how)
    for paragraph in after:
        _write(pdf, paragraph)
    return bytes(pdf.output())


def _write(pdf: FPDF, text: str, fill: bool = False) -> None:
    # The fonts that every PDF reader has cover Latin-1 only.
    latin = text.encode("latin-1", errors="replace").decode("latin-1")
    pdf.multi_cell(_COLUMN, _LINE, latin, align="L", fill=fill, new_x="LMARGIN", new_y="NEXT")


def _draw(pdf: FPDF, text: str, how: str) -> None:
    top = pdf.get_y()
    with pdf.local_context(), ExitStack() as effects:
        if how.startswith("invisible"):
            pdf.text_mode = "INVISIBLE"
        if how.endswith("picture"):
            for stripe in range(60):
                pdf.rect(0, top + stripe * _LINE / 10, pdf.w, 0.2, style="F")
        if how.startswith("white"):
            pdf.set_text_color(255)
        pdf.set_font_size({"tiny": 0.5, "small": 8}.get(how, 10))
        if how == "off page":
            pdf.set_x(2 * pdf.w)
        elif how == "transparent":
            effects.enter_context(pdf.local_context(fill_opacity=0))
        elif how == "clipped":
            effects.enter_context(pdf.rect_clip(0, 0, 1, 1))
        _write(pdf, text, fill=how == "white on dark")
        if how == "covered":
            pdf.set_fill_color(255)
            pdf.rect(0, top, pdf.w, pdf.get_y() - top, style="F")
