"""Crawling, and reading what a crawl or an archive saved. Crawls reach only loopback servers that these tests start."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from time import monotonic

import pytest
from support import REPOSITORY, SENTENCE, shared, warc

from openrag_lib import clean_text
from openrag_lib.cli import main
from openrag_lib.corpus.readers import read_pages
from openrag_lib.errors import InputError
from openrag_lib.sanitize.ingest.decoding import decode, decode_page

HTML, CSS = {"Content-Type": "text/html"}, {"Content-Type": "text/css"}
STORED = REPOSITORY / "tests" / "stored" / "crawl-1"
# The command, in a process that dies before it can listen, look up a name, or connect to anything but our ports.
FENCED = """
import os, signal, socket, sys
ports, real = set(map(int, sys.argv[1].split())), socket.getaddrinfo
def look_up(host, *rest):
    if host not in ("127.0.0.1", "wiki.test"):
        raise socket.gaierror
    return real("127.0.0.1", *rest)
socket.getaddrinfo = look_up
def fence(event, arguments):
    if (event == "socket.connect" and arguments[1] not in [("127.0.0.1", port) for port in ports]
        or event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] != "127.0.0.1"
        or event == "socket.bind"):
        print("FENCE", event, arguments, file=sys.stderr, flush=True)
        os._exit(99)
sys.addaudithook(fence)
signal.signal(signal.SIGINT, signal.default_int_handler)
from openrag_lib.cli import main
sys.exit(main(sys.argv[2:]))
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(monotonic())
        route = self.server.routes.get(self.path, (404, HTML, "gone"))
        route = route() if callable(route) else route
        status, headers, body = (200, HTML, route) if isinstance(route, str | bytes) else route
        with suppress(OSError):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            for piece in [body] if isinstance(body, str | bytes) else body:
                self.wfile.write(piece.encode() if isinstance(piece, str) else piece)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(routes):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.asked, server.times = routes, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def start_crawl(servers, *arguments, **environment):
    ports = " ".join(str(server.server_port) for server in servers)
    command = [sys.executable, "-c", FENCED, ports, "crawl", "--out", "out", "--delay", "0", *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment)


def crawl(servers, *arguments, status=0, **environment):
    process = start_crawl(servers, *arguments, **environment)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == status and "Traceback" not in errors, errors
    return {row["url"]: row["reason"] for row in map(json.loads, Path("out/failures.jsonl").read_text().splitlines())}


def links(*addresses):
    return "<p>Links.</p>" + "".join(f'<a href="{address}">link</a>' for address in addresses)


def moved(location):
    return 302, {"Location": location}, ""


def saved(prefix="", path="out"):
    return {page.id.removeprefix(prefix): page for page in read_pages(Path(path)).pages}


def sanitized(page):
    sheets = {address: decode(css.read_bytes() if isinstance(css, Path) else css) for address, css in page.stylesheets}
    return clean_text(page.read(), stylesheets=sheets)


def test_a_site_is_saved_with_its_stylesheets_to_the_depth(serve):
    odd = "/..%2F..%2Fescape%00?" + "x" * 400
    site = serve(
        {
            "/robots.txt": (200, {}, "\ufeffUser-agent: *\nDisallow: /closed"),
            "/": links("styled#top", "/old", "/latin", "/closed", "/a/%2e%2e/closed", "/gone", "/a.png", odd)
            + '<a rel="nofollow" href="/vote">+1</a>',
            "/styled": '<!doctype html><base href="/css/"><link rel=stylesheet href=" old.css?a=1&amp;b ">'
            f"<p>Shown.</p><p class=é>{SENTENCE}</p>",
            "/css/old.css?a=1&b": moved("/theme/main.css"),
            "/theme/main.css": (200, CSS, "@import url( hide.css );"),
            "/theme/hide.css": (
                200,
                {"Content-Type": "text/css; charset=latin1"},
                b"@import 'main.css';.\xe9{display:none}",
            ),
            "/old": moved("/one"),
            "/one": links("/two", "/"),
            "/two": links("/three"),
            "/latin": (200, {"Content-Type": "text/html; charset=koi8-r"}, "<meta charset=utf-8>Мир".encode("koi8-r")),
            odd: "Odd.",
        }
    )
    failures = crawl([site], site.url)
    pages = saved(site.url)
    assert set(pages) == {"/", "/styled", "/one", "/two", "/latin", odd}
    assert failures == {f"{site.url}/closed": "robots.txt forbids it", f"{site.url}/gone": "HTTP status 404"}
    assert len(site.asked) == len(set(site.asked)) and not {"/closed", "/three", "/a.png", "/vote"} & set(site.asked)
    assert SENTENCE in clean_text(pages["/styled"].read()) and sanitized(pages["/styled"]) == "Shown."
    assert sanitized(pages["/latin"]) == "Мир" and pages["/"].domain == "127.0.0.1"
    assert (
        os.listdir() == ["out"] and saved(site.url, "out/pages").keys() == saved(site.url, ".").keys() == pages.keys()
    )


def test_real_pages_keep_their_text(serve):
    files = sorted(shared("web/pages").iterdir())[::200]
    bodies = {f"/{file.name}.html": gzip.decompress(file.read_bytes()) for file in files}
    site = serve({path: (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(bodies[path])) for path in bodies})
    Path("seeds.txt").write_text("# real pages\n\n" + "\r\n".join(f"{site.url}{path}  # a comment" for path in bodies))
    crawl([site], "seeds.txt", "--depth", "0")
    assert {path: decode(page.read()) for path, page in saved(site.url).items()} == {
        path: decode_page(body) for path, body in bodies.items()
    }


def test_nothing_leads_away_from_the_seeds(serve):
    other = serve({})
    lure = serve({"/robots.txt": moved(f"{other.url}/robots.txt"), "/": "Unread."})
    site = serve(
        {
            "/": f'<meta http-equiv=refresh content="0;url={other.url}/"><link rel=stylesheet href={other.url}/a.css>'
            f"<style>@import '{other.url}/b.css'; @import '/c.css';</style>"
            + links(other.url, "/away", "/file", "/base", "/loop"),
            "/c.css": (200, CSS, f"@import '{other.url}/d.css';"),
            "/away": moved(other.url),
            "/file": moved(Path("secret.html").resolve().as_uri()),
            "/base": f'<base href="{other.url}">' + links("/relative"),
            "/loop": moved("/loop"),
        }
    )
    Path("secret.html").write_text("Secret.")
    proxies = dict.fromkeys(("http_proxy", "HTTP_PROXY", "all_proxy"), other.url) | {"no_proxy": "", "NO_PROXY": ""}
    failures = crawl([site, lure, other], site.url, lure.url, **proxies)
    assert other.asked == [] and lure.asked == ["/robots.txt"] and set(saved(site.url)) == {"/", "/base"}
    for url in (f"{site.url}/away", f"{lure.url}/", *(f"{other.url}/{name}.css" for name in "abd")):
        assert "not on a seed's host and port" in failures[url]
    assert "not an http(s) URL" in failures[f"{site.url}/file"] and "redirects" in failures[f"{site.url}/loop"]


def test_a_name_with_a_private_address_needs_the_users_word(serve):
    site = serve({"/": "Ours."})
    seed = f"http://wiki.test:{site.server_port}/"
    assert "--private-host wiki.test" in crawl([], seed, status=1)[seed]  # no port is open to it
    with pytest.raises(InputError, match="the crawl saved none"):
        saved()
    assert crawl([site], seed, "--private-host", "wiki.test") == {} and list(saved()) == [seed]


def test_another_host_gives_stylesheets_and_no_pages(serve):
    cdn = serve({"/robots.txt": (200, {}, "User-agent: *\nDisallow: /closed"), "/b.css": (200, CSS, ".a{opacity:0}")})
    cdn.routes |= {"/a.css": moved("/b.css"), "/page": "Unread."}
    other = f"http://wiki.test:{cdn.server_port}"
    sheets = "".join(f"<link rel=stylesheet href={other}/{name}.css>" for name in ("a", "closed"))
    site = serve({"/": f"{sheets}<p class=a>{SENTENCE}</p>" + links(f"{other}/page")})
    assert f"{other}/a.css" in crawl([site], site.url) and cdn.asked == []
    failures = crawl([site, cdn], site.url, "--private-host", "wiki.test")
    assert failures == {f"{other}/closed.css": "stylesheet: robots.txt forbids it"}
    assert cdn.asked == ["/robots.txt", "/a.css", "/b.css"] and SENTENCE not in sanitized(saved(site.url)["/"])


def test_endless_and_broken_answers_are_bounded_and_listed(serve):
    def drip():
        while not threading.Event().wait(0.1):
            yield "a"

    cases = {
        "/bomb": ((200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(bytes(20_000_000))), "--max-bytes"),
        "/endless": ((200, HTML, iter(lambda: "a" * 10_000, None)), "--max-bytes"),
        "/announced": ((200, HTML | {"Content-Length": "999999999"}, "a"), "--max-bytes"),
        "/drip": ((200, HTML, drip()), "--timeout"),
        "/cut": ((200, HTML | {"Content-Length": "99"}, "a"), "failed"),
        "/garbled": ((200, HTML | {"Content-Encoding": "gzip"}, "plain"), "failed"),
        "/image": ((200, {"Content-Type": "image/png"}, "a"), "image/png"),
        "/empty": ("", "empty"),
        "/deep": ("<div>" * 5000, "limit"),
        "/busy": ((429, HTML, "a"), "HTTP status 429"),
        "/later": ("Fine.", "not tried"),
    }
    site = serve({"/": links(*cases)} | {path: route for path, (route, _) in cases.items()})
    failures = crawl([site], site.url, "--max-bytes", "100000", "--timeout", "2")
    assert {path: failures[site.url + path] for path in cases if cases[path][1] not in failures[site.url + path]} == {}
    assert list(saved(site.url)) == ["/"] and "/later" not in site.asked


def test_robots_txt_sets_the_pace_or_closes_the_site(serve):
    paced, sleepy = (
        serve({"/robots.txt": (200, {}, f"User-agent: *\nCrawl-delay: {delay}"), "/": links("/a"), "/a": "A."})
        for delay in (0.2, 86400)
    )
    broken = serve({"/robots.txt": (503, {}, ""), "/": "Unread."})
    failures = crawl([paced, sleepy, broken], paced.url, sleepy.url, broken.url)
    assert len(paced.times) == 3 and all(after - before >= 0.19 for before, after in pairwise(paced.times))
    assert sleepy.asked == broken.asked == ["/robots.txt"]
    assert "--delay 86400" in failures[f"{sleepy.url}/"] and "503" in failures[f"{broken.url}/"]


def test_dead_links_do_not_go_on_for_ever(serve):
    site = serve({"/": links(*range(200))})
    failures = crawl([site], site.url, "--per-domain", "2")
    assert len(site.asked) == 1 + 26 and "not tried" in failures[f"{site.url}/199"]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_stopped_crawl_resumes_up_to_the_cap_and_fetches_nothing_twice(serve, stop, status):
    site = serve({"/": links(*range(9))} | {f"/{n}": f"<link rel=stylesheet href={n}.css>Page {n}." for n in range(9)})
    site.routes |= {f"/{n}.css": (200, CSS, "p{}") for n in range(9)}
    site.routes["/1.css"] = lambda: (process.send_signal(stop), process.wait(60), "")[-1]
    process = start_crawl([site], site.url, "--per-domain", "5")
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == status and "Traceback" not in errors and set(saved(site.url)) == {"/", "/0", "/1"}
    site.routes["/1.css"], site.asked[:] = (200, CSS, "p{}"), []
    crawl([site], site.url, "--per-domain", "5")
    assert site.asked == ["/robots.txt", "/1.css", "/2", "/2.css", "/3", "/3.css"]
    assert [len(page.stylesheets) for page in saved().values()] == [0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["site.test"], "Begin a URL with"),
        (["ftp://site.test/"], "http(s) URL"),
        (["http://me:hunter2@site.test/"], "password"),
        (["taken/notes.txt"], "line 2"),
        (["http://site.test/a our shop"], "more than one URL"),
        (["http://site.test/a,http://site.test/b"], "more than one URL"),
        (["http://site.test/", "--delay", "nan"], "--delay must be"),
        (["http://site.test/", "--private-host", "other.test:81"], "no host's name"),
        (["http://site.test/", "--out", "taken"], "other than a crawl"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message, capsys, monkeypatch):
    monkeypatch.setattr("openrag_lib.corpus.crawler.with_downloads", lambda *_: pytest.fail("the crawl began"))
    Path("taken").mkdir()
    Path("taken/notes.txt").write_text("\nmilk")
    assert main(["crawl", "--out", "out", *arguments]) == 2
    errors = capsys.readouterr().err
    assert message in errors and "hunter2" not in errors and len(list(Path().rglob("*"))) == 2


def test_a_stored_crawl_of_format_1_opens():
    pages = saved("http://www.example.com", STORED)
    assert {path: (page.domain, sanitized(page)) for path, page in pages.items()} == {"/": ("example.com", "Café.")}


def test_a_stylesheet_that_a_browser_has_and_the_crawl_lacks_is_named_as_unread(serve):
    sheets = "".join(f'<link rel="stylesheet" href="/{name}.css">' for name in ("closed", "gone"))
    site = serve({"/": f"{sheets}<p>Open at nine.</p>", "/robots.txt": (200, {}, "User-agent: *\nDisallow: /closed")})
    assert len(crawl([site], site.url)) == 2
    corpus = read_pages(Path("out"))
    assert len(corpus.pages) == 1 and list(corpus.skipped) == [f"{site.url}/closed.css"]
    assert main(["scan", "out", "--out", "scan", "--workers", "1"]) == 2


def test_a_damaged_crawl_says_so_and_a_later_format_is_refused():
    shutil.copytree(STORED, "out")
    next(Path("out/stylesheets").iterdir()).unlink()
    assert list(read_pages(Path("out")).skipped.values()) == ["damaged; resume the crawl"]
    Path("out/openrag-crawl.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format 2"):
        saved()


@pytest.mark.parametrize("compression", ["none", "by record", "whole"])
def test_warc_files_give_pages_with_stylesheets(compression):
    packed = gzip.compress(f"<link rel=stylesheet href=a.css><p>Мир</p><p class=a>{SENTENCE}".encode("koi8-r"))
    headers = {"Content-Type": "text/html; charset=koi8-r", "Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}
    data = warc(
        ("/", 503, HTML, b"Busy."),
        ("/", 200, headers, b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed)),
        ("/", 200, HTML, b"Again."),
        ("/a.css", 301, {"Location": "/b.css"}, b""),
        ("/gone", 404, HTML, b"Gone."),
        ("/logo", 200, {"Content-Type": "image/png"}, b"png"),
        ("/bomb", 200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(bytes(17_000_000))),
        ("/half", 200, HTML | {"Content-Encoding": "gzip"}, packed[:-20]),
        compressed=compression == "by record",
    )
    first = Path("1.warc" if compression == "none" else "1.warc.gz")
    first.write_bytes(gzip.compress(data) if compression == "whole" else data)
    Path("2.warc").write_bytes(warc(("/b.css", 200, CSS, b".a{display:none}")))
    corpus = read_pages(Path())
    assert [(p.id, p.domain, sanitized(p)) for p in corpus.pages] == [("https://www.site.test/", "site.test", "Мир")]
    assert [url.rpartition("/")[2] for url in corpus.skipped] == ["gone", "bomb", "half"]
    assert list(saved(path=first)) == ["https://www.site.test/"]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_warc_file_that_was_cut_off_gives_its_whole_pages_and_says_so(name):
    first, second = (warc((path, 200, HTML, b"Whole page."), compressed="gz" in name) for path in ("/a", "/b"))
    for end in range(7, len(second) - 20, 3):
        Path(name).write_bytes(first + second[:end])
        corpus = read_pages(Path(name))
        assert {decode(page.read()) for page in corpus.pages} == {"Whole page."} and name in corpus.skipped, end
    Path(name).write_bytes(gzip.compress(b"a" * 3_000_000))
    with pytest.raises(InputError, match="not a readable WARC"):
        read_pages(Path(name))


def test_pages_csv_names_the_pages_and_an_unrelated_one_is_ignored():
    Path("pages").mkdir()
    for name in ("pages/a.html", "pages/b.html", "SOURCE.txt"):
        Path(name).write_text("Text.")
    for unrelated in (b"title,count\nHome,3", b'\xff\0"', b"file,url,host,page_type\nelse.html"):
        Path("pages.csv").write_bytes(unrelated)
        assert len(saved(path=".")) == 3
    Path("pages.csv").write_text(
        "My pages\nFile;URL;Host;Page type\npages\\a.html;;www.site.test; forum\npages/c.html;;;"
    )
    for folder, prefix in ((".", "pages/"), ("pages", "")):
        corpus = read_pages(Path(folder))
        assert [(p.id, p.domain, p.topic) for p in corpus.pages] == [(f"{prefix}a.html", "site.test", "forum")]
        assert list(corpus.skipped) == [f"{prefix}b.html", f"{prefix}c.html"]
