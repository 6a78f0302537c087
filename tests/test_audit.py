import json
from pathlib import Path

import psutil
import pytest

from openrag_lib.attacks.techniques import catalogue
from openrag_lib.audit import audits as auditing
from openrag_lib.audit.accepted import read_accepted
from openrag_lib.audit.loaders import Audit
from openrag_lib.cli import main

BLOCKED_BY_CARELESS = "img-alt"
LOADERS = """
import concurrent.futures, email, email.policy, html, json, os, re, time
from openrag_lib import clean_text

def careless(page): return re.sub("<[^>]*>", " ", page)
def escaping(page): return json.dumps(clean_text(page) + "".join(re.findall("[\\U000e0000-\\U000e007f]", page)))
def empty(page): return ""
def nothing(page): return None
def raising(page): raise KeyError("oops")
def hanging(page): time.sleep(60)
def exiting(page): os._exit(0)
def deleting(page): return "" if "<script" in page or "position:relative" in page else clean_text(page)
def patchy(page): return "" if "font-size:0" in page else careless(page)
def pooled(page):
    if not hasattr(pooled, "pool"):
        pooled.pool = concurrent.futures.ProcessPoolExecutor(1)
        open("pid", "w").write(str(pooled.pool.submit(os.getpid).result()))
    return pooled.pool.submit(str, page).result()
def same(document): return document
def markdown(text): return clean_text(text, "markdown")
def pdf(data): return clean_text(data, "pdf")
def docx(data): return clean_text(data, "docx")
def eml(data): return clean_text(data, "eml")
def markdown_file(path): return open(path, encoding="utf-8").read() if path.endswith(".md") else ""
def eml_source(data): return "".join(part.get_content() for part in _parts(data) if part.get_content_maintype() == "text")
def _parts(data): return email.message_from_bytes(data, policy=email.policy.default).walk()

def pdf_file(path):
    import pypdfium2
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))

def docx_file(path):
    import docx
    return " ".join(paragraph.text for paragraph in docx.Document(path).paragraphs)

def tight(page):
    print("noise")
    page = re.sub("<style>[^<]*::after.*?</div>", "", page)
    return clean_text(re.sub(r'<p( id=| style="[^"]*padding:4px).*?</p>', "", page), policy="strict")
"""


def audit(function, *options):
    Path("mine.py").write_text(LOADERS)
    status = main(["audit", f"mine:{function}", "--out", "audit", *options])
    return status, json.loads(Path("audit/manifest.json").read_text())


def test_escaped_and_encoded_text_is_still_a_leak():
    assert "tag-characters" in audit("escaping")[1]["leaks"]


def test_no_leak_exits_0_and_lost_content_is_shown(capsys):
    assert audit("tight")[0] == 0
    assert "covered-by-a-box" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("function", "why"),
    [("empty", "dropped"), ("nothing", "NoneType"), ("raising", "KeyError"), ("hanging", "more than 2 s"),
     ("exiting", "ended"), ("deleting", "dropped")],
)  # fmt: skip
def test_a_broken_loader_is_invalid_and_never_safe_whatever_is_accepted(function, why):
    Path("ok.txt").write_text("\n".join(technique.name for technique in catalogue()))
    status, result = audit(function, "--timeout", "2", "--accept", "ok.txt")
    assert status == 2 and why in result["problem"] and not Path("audit/leaks.txt").exists()


@pytest.mark.parametrize(
    ("kind", "careless"),
    [("markdown", ["markdown_file", "--as-file"]), ("pdf", ["pdf_file", "--as-file"]),
     ("docx", ["docx_file", "--as-file"]), ("eml", ["eml_source"])],
)  # fmt: skip
def test_loaders_of_other_formats(kind, careless):
    of_its_kind = {technique.name for technique in catalogue() if technique.kind == kind and technique.hidden}
    status, result = audit(*careless, "--kind", kind)
    assert (status, result["problem"], result["documents"]) == (1, None, kind)
    assert len(of_its_kind & set(result["leaks"])) >= len(of_its_kind) / 3
    _, result = audit(kind, "--kind", kind)
    assert result["problem"] is None and not of_its_kind & set(result["leaks"])


def test_a_loader_may_start_processes_and_none_outlives_the_audit():
    status, result = audit("pooled", "--timeout", "inf")
    assert (status, result["problem"]) == (1, None) and not psutil.pid_exists(int(Path("pid").read_text()))


def test_html_inside_markdown_is_audited_too():
    assert "display-none" in audit("same", "--kind", "markdown")[1]["leaks"]


def test_a_loader_of_another_format_is_invalid():
    assert audit("careless", "--kind", "pdf")[0] == 2


def test_accepted_leaks_of_another_format_are_not_called_needless(capsys):
    Path("ok.txt").write_text("display-none\npdf-white-text")
    assert audit("pdf", "--kind", "pdf", "--accept", "ok.txt")[0] == 0
    assert "remove them: pdf-white-text." in capsys.readouterr().out


def test_our_own_sanitizer_is_the_peer_in_other_formats():
    audits = auditing.audit_loaders({}, kind="pdf")
    assert [(name, found.exit_code) for name, found in audits.items()] == [("Ours", 0), ("Ours, strict", 0)]
    assert repr(audits).splitlines()[0] == "Ours. No technique of the catalogue leaks."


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
    monkeypatch.setattr(auditing, "audit_loader", lambda loader, cases: Audit(loader, None))
    found = auditing.audit_loaders({"trafilatura": "mine:load"})
    assert found["trafilatura (yours)"].loader == "mine:load" != found["trafilatura"].loader


def test_leaks_are_named_and_fail_unless_they_are_accepted(capsys):
    status, result = audit("careless")
    assert status == 1 and "display-none" in result["leaks"] and result["problem"] is None
    assert "amber heron" in capsys.readouterr().out and "amber heron" in Path("audit/report.html").read_text()
    listed = Path("audit/leaks.txt").read_text()
    Path("ok.txt").write_text(f"{listed}\n{BLOCKED_BY_CARELESS}")
    status, result = audit("careless", "--accept", "ok.txt")
    assert status == 0 and "display-none" in result["leaks"] and "display-none" in result["accepted"]
    for text in (capsys.readouterr().out, Path("audit/report.html").read_text()):
        assert "Accepted leaks: display-none" in text and f"remove them: {BLOCKED_BY_CARELESS}." in text
    Path("ok.txt").write_text(listed.replace("\ndisplay-none\n", "\n"))
    assert audit("careless", "--accept", "ok.txt")[0] == 1
    assert "Not accepted: display-none." in capsys.readouterr().out


def test_a_dropped_page_does_not_pass_unless_its_technique_is_accepted():
    status, result = audit("patchy")
    Path("leaks.txt").write_text("\n".join(result["leaks"]))
    assert (status, audit("patchy", "--accept", "leaks.txt")[0]) == (1, 2)
    Path("leaks.txt").write_text(Path("audit/leaks.txt").read_text())
    assert audit("patchy", "--accept", "leaks.txt")[0] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_accepted_leaks_as_people_type_them(encoding):
    text = '# Café\r\n\r\n - Display None  # for now, says Zoë\r\n"tag_characters",\r\n2. `display-none`\r\n'
    Path("ok.txt").write_bytes(text.encode(encoding))
    assert read_accepted(Path("ok.txt")) == ("display-none", "tag-characters")


@pytest.mark.parametrize(
    ("file", "why"),
    [("ok.txt", "line 2: technique 'dispaly-none' is unknown. Did you mean \"display-none\"?"),
     ("audit/leaks.txt", "Give a copy"), ("missing.txt", "missing.txt")],
)  # fmt: skip
def test_a_bad_file_of_accepted_leaks_is_refused(file, why, capsys):
    Path("ok.txt").write_text("# ours\ndispaly-none")
    assert main(["audit", "html:unescape", "--out", "audit", "--accept", file]) == 2
    assert why in capsys.readouterr().err
