import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import SENTENCE, in_page

from openrag_lib import RenderedSanitizer
from openrag_lib.attacks.techniques import select


@pytest.fixture(scope="module")
def rendered(chromium):
    with RenderedSanitizer() as sanitizer:
        yield sanitizer


@pytest.mark.parametrize(
    "technique", select(None, ["rendering"]).of("rendering", "hidden"), ids=lambda technique: technique.name
)
def test_it_closes_what_the_static_pass_cannot(rendered, technique):
    assert rendered.clean_text(in_page(technique.markup(SENTENCE, "hidden"))) == "Before it.\n\nAfter it."
    assert SENTENCE in rendered.clean_text(in_page(technique.markup(SENTENCE, "visible")))


@pytest.mark.parametrize(
    "markup",
    [
        '<p id=a></p><script>a.textContent = "TEXT"</script>',
        "<details><summary>More</summary>TEXT</details>",
        '<div style="height:60px;overflow:auto"><p style="height:300px">Top.</p><p>TEXT</p></div>',
        '<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">TEXT</p>',
        '<p style="margin-top:3000px">TEXT</p>',
    ],
)
def test_it_keeps_what_a_reader_gets_to_see(rendered, markup):
    assert SENTENCE in rendered.clean_text(in_page(markup))


def test_visible_text_on_top_does_not_vouch_for_the_text_below(rendered):
    cover = '<p style="position:absolute;inset:0;margin:0;background:#fff">A cover with words of its own on it.</p>'
    text = rendered.clean_text(in_page(f'<div style="position:relative">TEXT{cover}</div>'))
    assert "A cover" in text and SENTENCE not in text


def test_supplied_stylesheets_apply(rendered):
    page = in_page("<p class=a>TEXT</p>", head="<link rel=stylesheet href=/site.css>")
    assert SENTENCE not in rendered.clean_text(page, stylesheets={"/site.css": ".a{opacity:0}"})


@pytest.mark.parametrize(
    ("main", "others"),
    [
        ('@import "parts/hide.css";', {"parts/hide.css": ".a{opacity:0}"}),
        ("@IMPORT url( ../x.css ) screen", {"../x.css": ".a{opacity:0}"}),
        ("/* { */ @layer a; @import url('\\61  b.css') layer(a);", {"a b.css": ".a{opacity:0}"}),
        ('@import "a/x.css";', {"a/x.css": '@import "a/x.css"; @import "y.css";', "y.css": ".a{opacity:0}"}),
        ('@import "base.css";', {"base.css": ".a{opacity:0}", "/base.css": "p{margin:0}"}),
        ('@import "base.css";', {"/base.css": ".a{opacity:0}", "base.css": "p{margin:0}"}),
    ],
)
def test_a_sheet_in_a_folder_imports_by_the_address_as_written(rendered, main, others):
    links = "<link rel=stylesheet href=/base.css><link rel=stylesheet href=theme/css/main.css>"
    sheets = {"theme/css/main.css": main, **others}
    text = rendered.clean_text(in_page("<p class=a>TEXT</p>", head=links), stylesheets=sheets)
    assert text == "Before it.\n\nAfter it."


@pytest.mark.parametrize(
    ("address", "before"),
    [
        *((address, "") for address in ("a b.css", "a%20b.css", "é.css?v=é", "a.css#v", "css\\a.css")),
        *((address, "") for address in ("http://CDN.invalid/a.css", "//cdn.invalid/a.css")),
        ("a.css", "<base href=https://example.com/site/>"),
        *((address, "<link rel=stylesheet href=b.css>") for address in ("../b.css", "/b.css")),
    ],
)
def test_a_supplied_sheet_applies_however_it_is_linked(rendered, address, before):
    page = in_page("<p class=a>TEXT</p>", head=f'{before}<link rel=stylesheet href="{address}">')
    sheets = {address: ".a{opacity:0}", "b.css": "p{margin:0}", "http://[": ""}
    assert rendered.clean_text(page, stylesheets=sheets) == "Before it.\n\nAfter it."


def test_a_page_reaches_no_server(rendered):
    class Server(HTTPServer):
        connections = 0

        def verify_request(self, request, address):
            self.connections += 1
            return False

    with Server(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = f"127.0.0.1:{server.server_port}"
        calls = f'fetch("http://{own}/"); new WebSocket("wss://{own}/"); location = "http://{own}/"'
        tags = f'<img src="https://{own}/"><link rel=preconnect href="https://{own}"><iframe src="https://{own}/"></iframe>'
        text = rendered.clean_text(in_page(f"<p>TEXT</p>{tags}<script>onload = () => {{{calls}}}</script>"))
        server.shutdown()
    assert SENTENCE in text and server.connections == 0


def test_an_endless_script_is_refused_and_the_browser_goes_on(browser):
    with pytest.raises(ValueError, match="did not finish"):
        browser.render("<script>for (;;);</script>", seconds=2)
    assert any(browser.render("<p>Next page.</p>").drawn.values())
