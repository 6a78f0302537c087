import csv
import gzip
import subprocess
import sys

import pytest
from support import SENTENCE, in_page, shared

from openrag_lib import clean_text, explain
from openrag_lib.sanitize.ingest.formats import kind_of, parse
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.sanitize.ingest.text import extract_text

HIDDEN = [
    "<style>div .a{opacity:0}div>.a{opacity:1}</style>" + "<div></div>" * 30 + "<div><b><i class=a>TEXT</i></b></div>",
    '<style>.a{padding-top:40px}</style><div style="height:20px;overflow:hidden"><p class=a>TEXT</p></div>',
    "<style>*{--d:none}.a{display:var(--d)}</style><div style='--d:block'><p class=a>TEXT</p></div>",
    "<style>.a:lang(fr){display:none}</style><div lang=fr-CA><p class=a>TEXT</p></div>",
    '<button aria-expanded=false></button><hr><p style="display:none">TEXT</p>',
    '<script></script><p class="no-scroll disappear" style="opacity:0">TEXT</p>',
    '<div style="height:20px;overflow:hidden"><div style="height:200px"></div><div>TEXT</div></div>',
    '<div style="display:flex"><div style="flex-basis:0;overflow:hidden">TEXT</div></div>',
    "<svg width=400 height=99><text x=450 y=50>TEXT</text><text y=50 text-anchor=end>TEXT</text></svg>",
    "<svg width=400 height=99><defs><text id=t y=50>TEXT</text></defs><use href=#t x=-9999 /></svg>",
    '<p style="display:none;display:bogus">TEXT</p>',
    "<style>.a{display:none}.a,.1b{display:block}</style><p class=a>TEXT</p>",
    "<style>.a{display:none}.a,.a:-moz-focusring{display:block}</style><p class=a>TEXT</p>",
    '<style>.b{content:"}"}.a{x:( } );display:none}</style><p class=a>TEXT</p>',
    "<style>.md\\:a{display:none}</style><p class=md:a>TEXT</p>",
    "<style>@layer a,b;@layer b{.a{display:block!important}}@layer a{.a{display:none!important}}</style><p class=a>TEXT</p>",
    "<style>@supports not (frob:nicate){.a{display:none}}</style><p class=a>TEXT</p>",
    "<style>@media (400px<width<=2000px){.a{opacity:0}}</style><p class=a>TEXT</p>",
    '<link rel=stylesheet href="data:text/css,.a{display:none}"><p class=a>TEXT</p>',
    '<p style="font-size:0;font-size:16">TEXT</p>',
    '<p style="color:rgb(from white r g b)">TEXT</p>',
    '<p style="--a:var(--b);--b:var(--a);display:var(--a,none)">TEXT</p>',
    '<div style="height:20px;overflow:hidden"><br><br>TEXT</div>',
    '<div style="width:1px;flex:1;overflow:hidden">TEXT</div>',
    "<div><noscript></div>TEXT</noscript></div>",
    '<font color="white">TEXT</font>',
    '<link rel=stylesheet href=site.css><span style="color:#fff">TEXT</span>',
]
SEEN = [
    '<div style="height:0;padding-top:56%;position:relative;overflow:hidden"><p style="position:absolute;top:0">TEXT</div>',
    '<div style="position:relative;overflow:hidden"><img height=400><p '
    'style="position:absolute;bottom:20px;height:60px">TEXT</div>',
    '<table><tr><td style="max-width:0;overflow:hidden">TEXT</table>',
    '<div style="position:relative;height:8000px"><p style="position:absolute;top:6000px">TEXT</div>',
    '<div style="clip-path:inset(20px);padding:40px">TEXT</div>',
    "<svg width=600 height=100><circle cx=20 cy=50 r=4 /><text x=20 y=50>TEXT</text></svg>",
    '<div style="visibility:hidden"><p style="visibility:visible">TEXT</p></div>',
    "<style>@media print{.a{display:none}}.a:hover,.a::before{display:none}</style><p class=a>TEXT</p>",
    "<style media=print>.a{display:none}</style><p class=a>TEXT</p>",
    "<noscript><style>.a{display:none}</style></noscript><p class=a>TEXT</p>",
    '<div style="position:relative;left:50%;margin-left:-50vw;width:100vw">TEXT</div>',
    '<div style="height:0;padding-bottom:56%;overflow:hidden">TEXT</div>',
    '<div style="display:flex"><p style="width:1px;flex:1 0 0;overflow:hidden">TEXT</p></div>',
    '<div style="margin-left:-9999px;padding-left:9999px">TEXT</div>',
    '<span style="height:0;overflow:hidden">TEXT</span>',
    '<p style="color:#fff;text-shadow:0 0 2px #000">TEXT</p>',
    '<table bgcolor="000000"><tr><td><font color="white">TEXT</font></table>',
    '<svg width=600 height=40><rect width=600 height=40 fill=navy /><text y=20 fill="#fff">TEXT</text></svg>',
    "<div><template shadowrootmode=open><p>TEXT</p></template></div>",
]


@pytest.mark.parametrize("markup", HIDDEN)
def test_hidden_text_goes_and_the_rest_stays(markup):
    assert clean_text(in_page(markup)).split() == ["Before", "it.", "After", "it."]


@pytest.mark.parametrize("markup", SEEN)
def test_text_that_only_looks_hidden_stays(markup):
    assert SENTENCE in clean_text(in_page(markup), policy="strict")


def test_every_shared_case_gets_its_expected_result():
    folder = shared("hidden-text")
    options = ["default", "tabs", "spoilers", "alt_text"]
    cases = list(csv.DictReader((folder / "cases.csv").read_text(encoding="utf-8").splitlines()))
    assert cases
    for case in cases:
        file, wanted = folder / case["file"], case["text"]
        text = clean_text(file.read_bytes(), kind_of(file))
        assert "The library opens at nine" in text, file
        if case["expect"] in ("drop", "option"):
            assert skeleton(wanted) not in skeleton(text), file
        if case["expect"] == "option":
            assert wanted in clean_text(file.read_bytes(), policy=options), file
        elif case["expect"] == "strip-controls":
            assert wanted[::-1] in text and not {"\u202e", "\u202c"} & set(text), file
        elif case["expect"] != "drop":
            assert wanted in text, file


def test_structure_stays_readable():
    html = (
        "<h1>Fees</h1><p>One <b>bold</b>\n word.</p><ol start=3><li><p>first</p><li>second</ol><ul><li>dot</ul>"
        "<table><tr><th>Item<th>Note<th>Fee<tr><td><p>Book</p><td><td>20</table><pre>if x:\n    y()</pre>"
    )
    assert clean_text(html) == (
        "Fees\n\nOne bold word.\n\n3. first\n4. second\n- dot\n\nItem | Note | Fee\nBook | | 20\n\nif x:\n    y()"
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>-2</sup> m, 1<sup>st</sup>", "10⁻² m, 1st"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
        ("<table><tr><th><th>A<th>B<tr><td colspan=2>x<td>2</table>", "| A | B\nx | | 2"),
        ("<ul><li>a<ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        ('<p style="display:flex"><span>Price</span><span>10</span><span>20</span>', "Price 10 20"),
        ('<div style="white-space:pre">if x:\n    y()</div>', "if x:\n    y()"),
        ('<div><img src=a.jpg><h1 style="position:absolute;top:50px;color:#fff">Hero</h1></div>', "Hero"),
        ('<meta name=color-scheme content=dark><p style="color:#eee">Night</p>', "Night"),
    ],
)
def test_layout_keeps_its_meaning(html, text):
    assert clean_text(html) == text


def test_vanilla_reads_labels_and_hidden_text_but_no_script_or_style():
    html = '<style>a{}</style><script>b</script><img alt="c"><i aria-label="d" title="x">e</i><p hidden>f</p>'
    assert extract_text(parse(html)).split() == ["c", "d", "e", "f"]


def test_supplied_stylesheets_and_their_imports_apply():
    page = in_page("<p class=a>TEXT</p>", head="<link rel=stylesheet href=site.css>")
    assert SENTENCE in clean_text(page)
    # The end of a sheet stands for its last semicolon.
    sheets = {"site.css": '@import "site.css"; @import url(more.css)', "more.css": ".a{display:none}"}
    assert SENTENCE not in clean_text(page, stylesheets=sheets)


def test_a_thread_served_in_noscript_is_the_page():
    thread = f"<p>{SENTENCE}</p>" * 10
    assert SENTENCE in clean_text(f"<title>Forum</title><body><div id=app></div><noscript>{thread}</noscript>")


def test_the_hidden_part_of_a_page_that_shows_almost_nothing_is_its_content():
    content = f"<div hidden><h1>Shop</h1>{f'<p>{SENTENCE}</p>' * 30}</div>"
    menus = f"<ul hidden>{'<li>An entry of a menu' * 40}</ul>" * 3
    assert SENTENCE in clean_text(f"<p>Loading</p>{menus}{content}")
    assert SENTENCE not in clean_text(f"{'<p>A page with text of its own.' * 20}{menus}{content}")


def test_explain_says_what_went_where_and_why():
    text, removed = explain(in_page('<div id="ad"><p style="opacity:0">TEXT</p></div><p>pa\u200byp\u0430l</p>'))
    assert text == "Before it.\n\npaypal\n\nAfter it."
    assert removed[0] == (SENTENCE, "html > body > div#ad > p", "opacity near 0")
    assert [removal.why for removal in removed[1:]] == ["invisible characters", "look-alike letters"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_bytes_are_decoded_as_declared(encoding):
    assert clean_text('<meta charset="windows-1252"><p>café “x”</p>'.encode(encoding)) == "café “x”"


@pytest.mark.parametrize(
    ("data", "kind", "message"),
    [
        ("x" * 17_000_000, "html", "bytes"),
        ("<div>" * 100_000, "html", "unclosed tags"),
        ("<div>" * 3_000, "html", "nested elements"),
        ("<div></span><!-- </div> -->" * 30_000, "html", "unclosed tags"),
        ("<span><div></span>" * 30_000, "html", "unclosed tags"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(900)) + "<p>x" * 5_000, "html", "nodes"),
        ("<p " + " ".join(f"a{n}" for n in range(50_000)) + ">", "html", "attributes"),
        ("<style>" + "a{" * 1_000 + "</style>", "html", "nested CSS"),
        ("<style>" + "*{color:red}" * 3_000 + "</style>" + "<p>x" * 3_000, "html", "CSS work"),
        ("> " * 5_000 + "x", "markdown", "nested Markdown"),
        ("[" * 40_000, "markdown", "Markdown brackets"),
        (b"%PDF-1.7 nothing more", "pdf", "cannot be read"),
        (gzip.compress(b"<p>x</p>", mtime=0), "html", "compressed"),
        ("<p>x</p>", "svg", "no <svg>"),
        ("x", "xlsx", "Choose from"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_is_a_value_error_that_names_the_cause(data, kind, message):
    with pytest.raises(ValueError, match=message):
        clean_text(data, kind)


def test_real_pdfs_and_drawings_keep_their_text():
    for file in sorted(shared("pdf-samples").glob("*.pdf")):
        if file.name == "imagemagick-images.pdf":
            continue  # its only text lies outside its pages
        vanilla = skeleton(extract_text(parse(file.read_bytes(), "pdf")))
        assert len(skeleton(clean_text(file.read_bytes(), "pdf"))) >= 0.98 * len(vanilla), file
    drawn = [clean_text(file.read_bytes(), "svg") for file in shared("svg-samples").rglob("*.svg")]
    assert sum(map(bool, drawn)) >= 40


def test_cleaning_loads_nothing_heavy():
    script = (
        "import sys, openrag_lib; openrag_lib.clean_text('<p style=\"color:teal\">x\\u0430</p>');"
        "print({'torch', 'pandas', 'matplotlib', 'jnius'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
