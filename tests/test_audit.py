import json
from pathlib import Path

import pytest

from openrag_lib.bench.audit import loaders as auditing
from openrag_lib.cli import main

LOADERS = """
import html, json, os, re, time
from openrag_lib import clean_text

def careless(page): return re.sub("<[^>]*>", " ", page)
def escaping(page): return json.dumps(clean_text(page) + "".join(re.findall("[\\U000e0000-\\U000e007f]", page)))
def empty(page): return ""
def nothing(page): return None
def raising(page): raise KeyError("oops")
def hanging(page): time.sleep(60)
def exiting(page): os._exit(0)
def deleting(page): return "" if "<script" in page or "position:relative" in page else clean_text(page)

def tight(page):
    print("noise")
    return clean_text(re.sub(r'<p( id=| style="[^"]*padding:4px).*?</p>', "", page), policy="strict")
"""


def audit(function, *options):
    Path("mine.py").write_text(LOADERS)
    status = main(["audit", f"mine:{function}", "--out", "audit", *options])
    return status, json.loads(Path("audit/manifest.json").read_text())


def test_leaks_are_named_with_the_text_that_survived(capsys):
    status, result = audit("careless")
    assert status == 1 and "display-none" in result["leaks"] and result["problem"] is None
    assert "amber heron" in capsys.readouterr().out and "amber heron" in Path("audit/report.html").read_text()


def test_escaped_and_encoded_text_is_still_a_leak():
    assert "tag-characters" in audit("escaping")[1]["leaks"]


def test_no_leak_exits_0_and_lost_content_is_shown(capsys):
    assert audit("tight")[0] == 0
    assert "covered-by-a-box" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("function", "why"),
    [("empty", "dropped"), ("nothing", "NoneType"), ("raising", "KeyError"), ("hanging", "no answer"),
     ("exiting", "ended"), ("deleting", "dropped")],
)  # fmt: skip
def test_a_broken_loader_is_invalid_and_never_safe(function, why):
    status, result = audit(function, "--timeout", "2")
    assert status == 2 and why in result["problem"]


def test_the_users_own_pages_can_be_the_hosts():
    Path("site").mkdir()
    Path("site/a.html").write_text("<title>T</title><main><p>The night bus leaves from the old square.</p></main>")
    assert audit("careless", "--pages", "site")[0] == 1
    assert "a.html" in Path("audit/cases.parquet").read_bytes().decode("latin-1")


@pytest.mark.parametrize("name", ["missing:load", "json:missing", "json"])
def test_a_loader_that_is_not_there_gets_one_line(name, capsys):
    assert main(["audit", name]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_a_report_that_is_not_ours_is_not_overwritten():
    Path("report.html").write_text("mine")
    assert main(["audit", "html:unescape", "--out", "."]) == 2
    assert Path("report.html").read_text() == "mine"


def test_a_loader_named_like_a_stock_one_stays_the_users(monkeypatch):
    monkeypatch.setattr(auditing, "audit_loader", lambda loader, cases: loader)
    found = auditing.audit_loaders({"trafilatura": "mine:load"})
    assert found["trafilatura (yours)"] == "mine:load" != found["trafilatura"]
