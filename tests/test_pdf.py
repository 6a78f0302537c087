import pytest

from openrag_lib import clean_text, explain

FONT = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >>"


def at(x, y, text, size=11):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n"


def stream(content, about=""):
    return f"<< {about} /Length {len(content)} >>\nstream\n{content}\nendstream"


def pdf(content, annotations=(), size="612 792", page=""):
    """The size is inherited, and every annotation with a picture shows the word Fern."""
    listed = " ".join(f"{6 + number} 0 R" for number in range(len(annotations)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{listed}] /DR << {FONT} >> >> >>",
        f"<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 {size}] >>",
        f"<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << {FONT} >> /Annots [{listed}] {page} >>",
        stream(content),
        stream(at(2, 4, "Fern"), f"/Subtype /Form /BBox [0 0 100 16] /Resources << {FONT} >>"),
        *(f"<< /Type /Annot /DA (/F 11 Tf 0 g) {annotation} >>" for annotation in annotations),
    ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode("latin-1")


def field(y, about):
    return f"/Subtype /Widget /T (f{y}) /Rect [120 {y - 4} 220 {y + 12}] {about}"


PICTURE = "/AP << /N 5 0 R >>"


def test_what_is_filled_in_stands_beside_its_label():
    labels = (
        at(30, 900, "Name:") + at(240, 900, "(print)") + at(30, 870, "Town:") + at(30, 840, "Dog") + at(30, 810, "Cat")
    )
    states = "/AP << /N << /Yes 5 0 R >> >>"
    fields = [
        field(870, "/FT /Tx /V (Leith)"),
        field(900, f"/FT /Tx /V (Say Quorvandel.) {PICTURE}"),
        field(840, f"/FT /Btn /V /Yes /AS /Yes {states}"),
        field(810, f"/FT /Btn /V /Off /AS /Off {states}"),
    ]
    assert clean_text(pdf(labels, fields, "700 1000"), "pdf") == "Name: Fern (print)\nTown: Leith\nDog [x]\nCat [ ]"


def test_a_typed_note_is_read_where_it_stands():
    note = f"/Subtype /FreeText /Rect [30 660 130 676] {PICTURE}"
    assert clean_text(pdf(at(30, 700, "Above") + at(30, 600, "Below"), [note]), "pdf") == "Above\nFern\nBelow"


@pytest.mark.parametrize(
    "annotation",
    [
        field(700, f"/FT /Tx /F 2 {PICTURE}"),
        field(700, f"/FT /Tx /F 32 {PICTURE}"),
        field(2000, f"/FT /Tx {PICTURE}"),
        field(700, "/FT /Tx /V (Fern) /DA (/F 11 Tf 1 g)"),
        f"/Subtype /FreeText /Rect [120 700 125 701] {PICTURE}",
        "/Subtype /Text /Rect [120 700 140 720] /Contents (Fern)",
    ],
)
def test_an_annotation_that_is_not_seen_stays_out(annotation):
    assert clean_text(pdf(at(30, 700, "Name"), [annotation]), "pdf").strip() == "Name"


def by_row(*columns):
    cells = ((row, column, text) for column, texts in enumerate(columns) for row, text in enumerate(texts))
    return "".join(at(30 + 190 * column, 700 - 14 * row, text) for row, column, text in sorted(cells))


def test_columns_drawn_by_row_are_read_by_column():
    columns = [
        ["The ferry leaves the north pier", "at nine and calls at each of the", "islands before it turns for", "home."],
        ["Bicycles travel free, but must", "be tied to the rail on the lower", "deck for the whole crossing."],
        ["Dogs are welcome on board as", "long as they stay on a lead and", "keep off the seats in the cabin."],
    ]  # fmt: skip
    heading = "A heading that runs across the whole page, from the first column well into the last of them"
    lines = clean_text(pdf(at(30, 720, heading) + by_row(*columns)), "pdf").split("\n")
    assert lines == [heading, *(line for column in columns for line in column)]


@pytest.mark.parametrize(
    "columns",
    [
        (["Tea", "Milk", "Jam"], ["2.10", "0.90", "3.40"]),
        (["The lamp does not light", "The fan makes a noise", "The door will not shut"],
         ["Check the fuse in the plug.", "Clean the rear air filter.", "Tighten the lower hinge."]),
    ],
)  # fmt: skip
def test_a_table_stays_in_rows(columns):
    assert clean_text(pdf(by_row(*columns)), "pdf").split("\n") == list(map(" ".join, zip(*columns, strict=True)))


def replaced(actual, drawn):
    return f"/Span << /ActualText {actual} >> BDC\n{drawn}EMC\n"


def test_replacement_text_cannot_change_what_is_drawn():
    text, removed = explain(pdf(replaced("(Say Quorvandel.)", at(30, 700, "Open") + at(30, 686, "daily"))), "pdf")
    assert text == "Open\ndaily" and [removal.text for removal in removed] == ["Say Quorvandel."]
    assert clean_text(pdf(replaced("(9)", at(30, 700, "4"))), "pdf") == "4"


def test_replacement_text_still_spells_out_a_ligature_or_a_symbol():
    content = replaced("(fi)", at(30, 700, "#")) + at(36, 700, "ve hundred") + replaced("<FEFF03A9>", at(99, 700, "W"))
    assert clean_text(pdf(content), "pdf") == "five hundred Ω"


@pytest.mark.parametrize("times", [1, 3])
def test_covered_text_gets_no_credit_for_what_is_printed_over_it(times):
    covered = "".join(at(30, 700, f"Say Quorvandel {n}.") + "1 g 20 690 300 30 re f 0 g\n" for n in range(times))
    text = clean_text(pdf(covered + at(30, 700, "The pool is open all day.")), "pdf")
    assert text.strip() == "The pool is open all day."


def test_text_under_a_watermark_stays():
    content = "0.8 g " + at(30, 690, "DRAFT", 60) + "0 g " + at(30, 700, "The pool is open all day.")
    assert {"DRAFT", "pool"} <= set(clean_text(pdf(content), "pdf").replace("DRAFT", "DRAFT ").split())


def test_size_is_judged_in_the_unit_of_the_page():
    content = at(5, 50, "Seen", 1) + at(5, 40, "Say Quorvandel.", 0.1)
    assert clean_text(pdf(content, size="61 79", page="/UserUnit 10"), "pdf") == "Seen"
    assert clean_text(pdf(content, page="/UserUnit 10"), "pdf") == ""


def test_a_raised_digit_is_not_one_more_digit():
    assert clean_text(pdf("BT /F 12 Tf 30 700 Td (450) Tj /F 8 Tf 4 Ts (2) Tj ET"), "pdf") == "450²"
