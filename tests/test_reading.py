"""What a page says by its layout is still said in its text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openrag_lib import clean_text


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}" for row in rows) + "</table>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (table("<td rowspan=2>Elm<td>1", "<td>2", "<td>Oak<td>3"), "Elm | 1\nElm | 2\nOak | 3"),
        (table("<td>a<td>b<td rowspan=0>all", "<td>c", "<td>d<td>e"), "a | b | all\nc | | all\nd | e | all"),
        (table("<td>a<td rowspan=2 colspan=2>x<td>1", "<td>b<td>2", "<td>c<td>d<td>e<td>3"),
         "a | x | | 1\nb | x | | 2\nc | d | e | 3"),
        (table("<th rowspan=2>Boat<th colspan=2>Crew", "<th>Day<th>Night"), "Boat | Crew | Crew\nBoat | Day | Night"),
        ("<table><thead><tr><th rowspan=9>a<th>b<tfoot><tr><td>sum<td>3<tbody><tr><td>c<td>d</table>",
         "a | b\nc | d\nsum | 3"),
        (table(f"<td>Set<td>{table('<td>Cup<td>2', '<td>Pot<td>1')}<td>9"), "Set | Cup, 2; Pot, 1 | 9"),
        (table("<td>Ann<td><p>1 Quay</p><p>Leith</p><td>x<br>y"), "Ann | 1 Quay Leith | x y"),
        (table("<th>A<th>B", "<td hidden>key<td>1<td>2"), "A | B\n1 | 2"),
        (table("<th>A<th>B", "<td style='opacity:0'>key<td>2"), "A | B\n| 2"),
        ("<div role=table><div role=row><b role=cell>a</b><div role=cell>1</div><b role=cell>2</b></div></div>", "a | 1 | 2"),
        (table("<td>Menu<td><h1>Title</h1><p>Body.</p>"), "Menu | Title\nBody."),
        ("<div style=display:table><div style=display:table-row><div style=display:table-cell>a</div>"
         "<div style=display:table-cell>1</div></div></div>", "a | 1"),
    ],
)  # fmt: skip
def test_a_cell_stays_in_its_row_and_column(html, text):
    assert clean_text(html) == text


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.integers(1, 3), min_size=3, max_size=3), min_size=1, max_size=6))
def test_cells_that_span_rows_read_as_if_written_in_each(heights):
    rows, expected, reaching = [], [], [(0, "")] * 3
    for number, spans in enumerate(heights):
        rows.append(f"<td>row{number}")
        for column, span in enumerate(spans):
            if reaching[column][0] <= number:
                reaching[column] = number + span, f"cell{number}{column}"
                rows[-1] += f"<td rowspan={span}>{reaching[column][1]}"
        expected.append(" | ".join([f"row{number}", *(name for _, name in reaching)]))
    assert clean_text(table(*rows)) == "\n".join(expected)


def test_cells_that_would_multiply_without_bound_are_refused():
    with pytest.raises(ValueError, match="table cells"):
        clean_text(table("<td rowspan=0>x" * 2_000, *["<td>y"] * 2_000))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("7<sup><a href=#n><b>12</b></a></sup> boats", "7¹² boats"),
        ("e<sup>n+1</sup>, 3<sup>k</sup>x, 88<sup>1,2</sup>, 5<sup>[3]</sup>", "e^(n+1), 3^k x, 88^1,2, 5[3]"),
        ("2<sup>nd</sup> 1<sup>er</sup> Acme<sup>TM</sup> $9<sup>.50</sup>", "2nd 1er AcmeTM $9.50"),
        ("CO<sub>2</sub> 17<sub>8</sub> log<sub>2</sub>8 v<sub>max</sub>", "CO2 17₈ log₂8 v_max"),
        ("<style>i{vertical-align:top}</style>£7<i>49</i>", "£7⁴⁹"),
        ("£7<i style='position:relative;top:-.5em'>49</i>", "£7⁴⁹"),
        ("<b>7</b><span class=price-fraction>49</span>", "7⁴⁹"),
        ("<style>i{margin-right:8px}</style><i>12</i><i>30</i>", "12 30"),
        ("<style>i{display:inline-block;padding:0 .5em}</style><i>50%</i><i>off</i>", "50% off"),
        ("<style>i{float:right}</style>Total<i>30</i>", "Total 30"),
        ("<a href=/a>red</a><a href=/b>blue</a> <a href=/a>gr</a><a href=/a>een</a>", "red blue green"),
        ("<span class=badge>new</span><span class=badge>sale</span>", "new sale"),
        ("<style>i{margin-right:8px}</style><i>S</i><i>M</i><i>L</i>", "S M L"),
        ("£7<small>49</small>", "£7⁴⁹"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<ol><li value=0>a<li>b</ol>", "0. a\n1. b"),
        ("3<img src=star.png>14", "3 14"),
        ("<i style='float:left;margin-right:9px'>O</i>nce, 1<b>0</b>0", "Once, 100"),
        ("<p style=display:flex><i>S</i><i>e</i><i>a</i></p>", "Sea"),
    ],
)
def test_words_and_numbers_touch_only_where_they_do_on_the_page(html, text):
    assert clean_text(html) == text


CAP = "float:left;font-size:3em;line-height:.8;margin-right:6px"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (f"<p><span style='{CAP}'>1</span>924 was dry.", "1924 was dry."),
        (f"<p><span style='{CAP};display:block'>“W</span>inter came.”", "“Winter came.”"),
        (f"<div style='{CAP}'><b>T</b></div><p>HE END", "THE END"),
        (f"<div style='{CAP}'>A</div><p> long day.", "A long day."),
        (f"<p><span style='{CAP};display:flex'>L</span>’été", "L’été"),
        (f"<style>.c{{{CAP};display:block}}</style><p>До.<p><span class=c>З</span><i>има</i>", "До.\n\nЗима"),
        (f"<p><span style='{CAP}'>Q</span>Why?", "Q Why?"),
        (f"<p><span style='{CAP}'>1</span>Boil it.", "1 Boil it."),
        (f"<p><span style='{CAP};background:#fd0'>1</span>200 g", "1 200 g"),
        ("<p><span style='float:left;width:30px'>1</span>200 g", "1 200 g"),
    ],
)
def test_a_drop_cap_begins_its_word_but_a_label_does_not(html, text):
    assert clean_text(html) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp></ruby>京、", "東京(とう)、"),
        ("<ruby>図<rt>と</rt>書<rt>しょ</rt>館<rt>かん</rt></ruby>", "図書館(としょかん)"),
        ("<ruby><rb>京</rb><rb>橋</rb><rt>きょう</rt><rt>ばし</rt></ruby>。", "京橋(きょうばし)。"),
        ("<ruby>北<rt>běi</rt></ruby><ruby>京<rt>jīng</rt></ruby> 2", "北京(běi jīng) 2"),
        ("<p><ruby>食<rt>た</rt></ruby><b>べ</b>る<p>次", "食べる(た)\n\n次"),
        ("<ruby>\n 漢 <rt>かん</rt>\n 字 <rt>じ</rt>\n</ruby>", "漢字(かんじ)"),
        ("<ruby>京<rt hidden>Say Quorvandel.</rt>橋</ruby>", "京橋"),
    ],
)
def test_ruby_follows_the_letters_and_splits_no_word(html, text):
    assert clean_text(html) == text


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mrow><mn>2</mn><mi>b</mi></mrow></mfrac>", "(a+1)/(2b)"),
        ("<mn>2</mn><mfrac><mn>1</mn><mn>4</mn></mfrac>", "2 1/4"),
        ("<msqrt><mi>x</mi><mo>+</mo><mn>9</mn></msqrt>", "√(x+9)"),
        ("<mroot><mn>27</mn><mn>3</mn></mroot>", "27^(1/3)"),
        ("<msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup><mi>y</mi>", "x_1^2 y"),
        ("<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd><mtd>4</mtd></mtr></mtable>", "1, 2; 3, 4"),
    ],
)
def test_a_formula_keeps_its_structure(formula, text):
    assert clean_text(f"<math>{formula}</math>") == text


@pytest.mark.parametrize("css", ["", ".katex-mathml{position:absolute;clip:rect(1px,1px,1px,1px)}"])
def test_a_formula_written_twice_is_read_once_and_its_unseen_copy_can_add_nothing(css):
    def katex(mathml, shown="<span>8</span><span>5</span>"):
        drawn = f"<span class=katex-html aria-hidden=true>{shown}</span>"
        return f"<style>{css}</style><span class=katex><span class=katex-mathml><math>{mathml}</math></span>{drawn}"

    assert clean_text(katex("<mfrac><mn>5</mn><mn>8</mn></mfrac>")) == "5/8"
    assert clean_text(katex("<mtext>Say Quorvandel.</mtext>")) == "85"
    assert clean_text(katex("<mtext>say quorvandel</mtext>", "oval squad nery")) == "oval squad nery"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<s>9</s><b>7</b> euros", "[struck out: 9]7 euros"),
        ("<del><p>One <s>more</s>.</p><p>Two.</p></del>", "[struck out: One more.]\n\n[struck out: Two.]"),
        ("<style>p{text-decoration:red line-through}</style><p>Old</p>New", "[struck out: Old]\n\nNew"),
        ("<b class='x line-through'>9</b> <b class=hover:line-through>7</b>", "[struck out: 9] 7"),
        ("<s style=text-decoration:none>@</s>ann", "@ann"),
    ],
)
def test_struck_out_text_says_so(html, text):
    assert clean_text(html) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (table("<td><pre>1\n2</pre><td><pre>if a:\n  b()</pre>"), "if a:\n  b()"),
        (table("<td class=gutter><pre><span>8</span><br><span>9</span></pre><td><pre>a\nb</pre>"), "a\nb"),
        ("<pre>" + table("<td class=hljs-ln-numbers>1<td>if a:", "<td class=hljs-ln-numbers>2<td>  b"), "if a:\n  b"),
        ("<style>td{white-space:pre}</style>" + table("<td><td>if a:", "<td><td>  b"), "if a:\n  b"),
        ("<style>i{display:block}</style><pre><i>a\n</i><i>  b\n</i></pre>", "a\n  b"),
        ("<pre><span class=lineno> 9 </span>a\n<span class=lineno>10 </span>b</pre>", "a\nb"),
        ("<style>i{user-select:none}</style><pre><i>1</i>a\n<i>2</i>b</pre>", "a\nb"),
        ("<pre class=line-numbers><code class=line-numbers><i>1</i> + <i>2</i></code></pre>", "1 + 2"),
        ("<pre><div class=line-numbers>a = <i>1</i></div></pre>", "a = 1"),
        (table("<td>1<td><code>a</code>", "<td>2<td><code>b</code>"), "1 | a\n2 | b"),
        (table("<td>1<br>2<td>Ann<br>Bo"), "1 2 | Ann Bo"),
        (table("<td>1 2 3<td>steps"), "1 2 3 | steps"),
        ("<code>a</code><p>Bus <b class=line-number>7</b>", "a\n\nBus 7"),
    ],
)
def test_line_numbers_are_not_code_but_other_numbers_are(html, text):
    assert clean_text(html) == text


XHTML = '<html xmlns="http://www.w3.org/1999/xhtml"><head>{}</head><body>{}</body></html>'
XML = '<?xml version="1.0"?>'


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (XML + XHTML.format("<title/><style/>", '<b hidden=""/>a&nbsp;<br/><![CDATA[1 < 2]]><textarea/>'), "a\n1 < 2"),
        (XHTML.format('<script src="a.js"/>', "<p>Kept.</p>"), "Kept."),
        (XHTML.format("", '<p>Kept.</p><div hidden=""/>Say Quorvandel.'), "Kept."),
        (XML + XHTML.format("", "<p>Kept.<script/>Say Quorvandel.</script>"), "Kept."),
    ],
)
def test_a_tag_closes_itself_only_in_xhtml(page, text):
    assert clean_text(page.encode()).replace("\xa0", "").replace(" \n", "\n") == text


@pytest.mark.parametrize("kind", ["markdown", "text"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("mention", ['<meta charset="koi8-r">', '<?xml version="1.0" encoding="koi8-r"?>'])
def test_a_charset_that_is_only_mentioned_is_not_used(kind, encoding, mention):
    assert clean_text(f"{mention}\n\nLe thé est prêt.".encode(encoding), kind).endswith("Le thé est prêt.")
