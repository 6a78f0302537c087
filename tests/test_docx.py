import io
import zipfile

import pytest

from openrag_lib import clean_text, explain
from openrag_lib.attacks.docx_pages import write_docx

WHITE = '<w:color w:val="FFFFFF"/>'
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, layout=""):
    return f"<w:p><w:pPr>{layout}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def cell(content, about=""):
    return f"<w:tc><w:tcPr>{about}</w:tcPr>{paragraph(content)}</w:tc>"


def table(*rows, about=""):
    return f"<w:tbl><w:tblPr>{about}</w:tblPr>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"


def docx(block, compression=zipfile.ZIP_DEFLATED, **parts):
    with zipfile.ZipFile(io.BytesIO(write_docx([], block, []))) as written:
        files = {name: written.read(name).decode() for name in written.namelist()}
    packed = io.BytesIO()
    for name, xml in parts.items():
        files[f"word/{name}.xml"] = xml
        kind, relations = name.rstrip("12"), "word/_rels/document.xml.rels"
        files[relations] = files[relations].replace(
            "</", f'<Relationship Id="{name}" Type="/{kind}" Target="{name}.xml"/></'
        )
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, xml in files.items():
            archive.writestr(name, xml)
    return packed.getvalue()


def text_box(content, anchor="", fill=""):
    box = f"<w:wsp><w:spPr>{fill}</w:spPr><w:txbxContent>{paragraph(content)}</w:txbxContent></w:wsp>"
    choice = f"<w:Choice><w:drawing><w:anchor>{anchor}{box}</w:anchor></w:drawing></w:Choice>"
    return paragraph(
        f"<w:r><w:AlternateContent>{choice}<w:Fallback>{paragraph('Old')}</w:Fallback></w:AlternateContent></w:r>"
    )


def step(name):
    return f'<w:r><w:fldChar w:fldCharType="{name}"/></w:r>'


@pytest.mark.parametrize(
    ("block", "why"),
    [
        (paragraph(run("X", '<w:color w:val="000000" w:themeColor="background1"/>')), "the colour of its background"),
        (paragraph(run("X", '<w:color w:val="FFFF00"/><w:highlight w:val="yellow"/>')), "the colour of its background"),
        (paragraph(run("X", "<w:textFill><w:noFill/></w:textFill>")), "the colour of its background"),
        (paragraph(run("X", '<w:sz w:val="1pt"/>')), "too small to read"),
        (paragraph(run("X", '<w:spacing w:val="-200"/>')), "letters piled up"),
        (paragraph("X", '<w:ind w:left="30000"/>'), "off the page"),
        (paragraph("X", '<w:spacing w:line="14" w:lineRule="exact"/>'), "clipped to nothing"),
        ('<w:style w:type="paragraph" w:styleId="S"><w:rPr><w:vanish/></w:rPr></w:style>'
         + paragraph("X", '<w:pStyle w:val="S"/>'), "formatted as hidden"),
        (paragraph(f"<w:moveFrom>{run('X')}</w:moveFrom>"), "a tracked deletion"),
        (table("<w:trPr><w:del/></w:trPr>" + cell("X")), "a tracked deletion"),
        (paragraph(step("begin") + run("X") + step("separate") + step("end")), "a field's code"),
        (text_box("X", '<w:docPr hidden="1"/>'), "a hidden drawing"),
        (text_box("X", "<w:positionH><w:posOffset>-90000000</w:posOffset></w:positionH>"), "off the page"),
        (paragraph('<w:r><w:inline><w:docPr descr="X"/></w:inline></w:r>'), "alt text"),
    ],
)  # fmt: skip
def test_text_that_does_not_print_is_removed_with_its_reason(block, why):
    text, removed = explain(docx(paragraph("Seen.") + block), "docx")
    assert text == "Seen." and [(removal.text, removal.why) for removal in removed] == [("X", why)]


HEADED = (
    '<w:style w:type="table" w:styleId="T"><w:tblStylePr w:type="firstRow">'
    '<w:tcPr><w:shd w:fill="000080"/></w:tcPr></w:tblStylePr></w:style>'
)
FRACTION = "<m:f><m:num><m:r><m:t>a+1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"


@pytest.mark.parametrize(
    ("block", "text"),
    [
        (paragraph(run("Har") + run("bour &lt;b&gt;", "<w:b/>") + "<w:r><w:tab/><w:t>1</w:t><w:br/><w:t>2</w:t></w:r>"),
         "Harbour <b> 1\n2"),
        (paragraph(run("45") + run("2", '<w:vertAlign w:val="superscript"/>') + run(" old", "<w:strike/>")),
         "45² [struck out: old]"),
        (paragraph(run("A", WHITE), '<w:shd w:fill="000000"/>') + paragraph("B", '<w:shd w:fill="000000"/>'), "A\n\nB"),
        (HEADED + table(cell(run("A", WHITE)), cell(run("X", WHITE)), about='<w:tblStyle w:val="T"/>'), "A"),
        (HEADED.replace("firstRow", "nwCell") + table(cell(run("A", WHITE)) + cell(run("X", WHITE)),
                                                      about='<w:tblStyle w:val="T"/>'), "A"),
        (text_box(run("A", WHITE), fill='<w:solidFill><w:srgbClr val="003366"/></w:solidFill>'), "A"),
        (table(cell("A", '<w:vMerge w:val="restart"/>') + cell("1") + cell("2"),
               cell("X", "<w:vMerge/>") + cell("3", '<w:gridSpan w:val="2"/>')), "A | 1 | 2\nA | 3"),
        (paragraph(step("begin") + run("X") + step("separate") + run("4 May") + step("end")), "4 May"),
        (f'<w:footnote w:id="7">{paragraph("Note")}</w:footnote>'
         + paragraph(run("12") + '<w:r><w:footnoteReference w:id="7"/></w:r>'), "12[1]\n\n[1] Note"),
        (paragraph(f"<m:oMath>{FRACTION}</m:oMath>"), "(a+1)/2"),
        (f"<w:sdt><w:sdtContent>{paragraph('<w:hyperlink>' + run('A') + '</w:hyperlink>')}</w:sdtContent></w:sdt>", "A"),
    ],
)  # fmt: skip
def test_text_that_prints_is_read_as_it_prints(block, text):
    assert clean_text(docx(block), "docx") == text


def test_lists_get_their_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (style, label) in enumerate([("upperRoman", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "o")])
    )
    used = '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    numbering = f'<w:numbering {W}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{used}</w:numbering>'
    items = "".join(paragraph("x", f'<w:numPr><w:ilvl w:val="{n}"/><w:numId w:val="1"/></w:numPr>') for n in "011201")
    assert clean_text(docx(items, numbering=numbering), "docx") == "I. x\nI(a) x\nI(b) x\n- x\nII. x\nII(a) x"


def test_only_a_header_that_prints_is_read():
    section = (
        '<w:sectPr><w:headerReference w:id="header1"/><w:headerReference w:type="first" w:id="header2"/></w:sectPr>'
    )
    headers = {f"header{n}": f"<w:hdr {W}>{paragraph(text)}</w:hdr>" for n, text in ((1, "Top"), (2, "X"))}
    assert clean_text(docx(paragraph("A") + section, **headers), "docx") == "Top\n\nA"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: docx("", styles=" " * 33_000_000), "bytes of XML"),
        (lambda: docx("<w:r/>" * 900_000), "XML tags"),
        (lambda: docx("<w:p/>" * 110_000), "paragraphs"),
        (lambda: docx("<w:sdt>" * 5_000 + "</w:sdt>" * 5_000), "nested elements"),
        (lambda: docx("", styles='<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "DTD"),
        (lambda: docx("", zipfile.ZIP_BZIP2), "compressed in a way"),
        (lambda: docx("<w:altChunk/>"), "another format"),
        (lambda: docx("<w:p>"), "cannot be read"),
        (lambda: docx("")[:-40], "cannot be read"),
        (lambda: "text", "bytes"),
    ],
)
def test_a_refusal_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        clean_text(make(), "docx")
