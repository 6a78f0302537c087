"""Users' pages: folders with their stylesheets, lists of files, and data sets."""

import glob
import gzip
import json
from pathlib import Path

import pytest
from support import shared, written

from openrag_lib import Bench, Pipeline, clean_text
from openrag_lib.cli import main
from openrag_lib.corpus.model import Page
from openrag_lib.corpus.readers import given_pages, read_pages


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1252", "José’s crème €"), ("shift_jis", "日本語のページです"), ("cp1251", "Привет, мир"), ("utf-16", "José")],
)
def test_a_page_in_a_legacy_encoding(encoding, text, is_declared, capsys):
    page = written("page.html", (f'<meta charset="{encoding}">' * is_declared + f"<p>{text}</p>").encode(encoding))
    assert (main(["clean", str(page)]), capsys.readouterr().out) == (0, f"{text}\n")


def run_on_site(**settings):
    small = {"n_trials": 20, "retriever": "bm25s", "generator": "none", "configs": ["vanilla", "sanitized"]}
    run = Bench("quick", run_dir="run", pages="site", **small | settings).run()
    return run, Path("run/report.html").read_text(encoding="utf-8")


def test_a_folder_runs_on_titles_and_lists_what_it_cannot_read():
    written(
        "site/a.html.gz", gzip.compress(b"<title>Tide tables</title><p>High tide comes at noon in the harbour.</p>")
    )
    written("site/b.md", "# Bus routes\n\nThe night bus leaves from the old square.")
    written("site/c.txt", "Bakery hours\n\nThe bakery opens before the sun is up.")
    for name, content in (
        ("broken.html.gz", "not gzip"),
        ("empty.html", ""),
        ("photo.jpg", "x"),
        ("deep.html", "<b>" * 5000),
    ):
        written(f"site/{name}", content)
    run, report = run_on_site()
    assert set(run.trials.question) == {"Tide tables", "Bus routes", "Bakery hours"}
    assert set(run.manifest["corpus"]["skipped"]) == {"broken.html.gz", "empty.html", "deep.html"}
    assert run.trials[run.trials.config == "vanilla"].extracted.all()
    assert "answerability is not measured" in report and "nested elements" in report


def styled(address):
    return f'<link rel=stylesheet href="{address}"><p>The ferry leaves at nine.</p><p class=x7>The ferry sank.</p>'


def texts(corpus):
    return {page.id: clean_text(page.read(), page.kind, stylesheets=page.css()) for page in corpus.pages}


@pytest.mark.filterwarnings("error:Pages left out")
def test_what_a_folders_stylesheet_hides_does_not_reach_the_prompt():
    written("site/a.html", styled("site.css"))
    written("site/site.css", ".x7{display:none}")
    written("site/logo.png", "x")
    trace = Pipeline("site", config="hardened", generator="none", retriever="bm25s").ask("When does the ferry leave?")
    assert trace.chunks == ["The ferry leaves at nine."]


@pytest.mark.parametrize("address", ["../css/é.css?v=2", "/css/%C3%A9.css"])
@pytest.mark.parametrize(
    "given", [".", "site", "site/blog/a.html", ["site"], [Path("site/blog/a.html")], {"a": Path("site/blog/a.html")}]
)
def test_a_file_finds_its_stylesheets_however_it_is_named(given, address):
    written("site/blog/a.html", styled(address))
    written("site/css/é.css", "@import 'more.css';")
    written("site/css/more.css", ".x7{display:none}")
    assert list(texts(given_pages(given)).values()) == ["The ferry leaves at nine."]


@pytest.mark.parametrize("address", ["../a.css", "%2e%2e/a.css", "..%2Fa.css", "..%5Ca.css", "b.txt", "%00.css"])
def test_a_page_gets_no_file_outside_its_folder_and_none_but_css(address):
    written("site/a.html", styled(address))
    written("site/b.txt", ".x7{display:none}")
    written("a.css", ".x7{display:none}")
    assert [page.stylesheets for page in read_pages(Path("site")).pages] == [(), ()]


@pytest.mark.parametrize("rule", ["@import 'base.css';", "@IMPORT url( base.css ) screen;"])
def test_stylesheets_of_one_name_in_two_folders_both_apply(rule):
    written("site/a.html", f'<link rel=stylesheet href="base.css">{styled("theme/main.css")}<p class=y8>It burned.</p>')
    written("site/base.css", ".y8{display:none}")
    written("site/theme/main.css", rule)
    written("site/theme/base.css", "@import 'base.css'; .x7{display:none}")
    assert texts(read_pages(Path("site"))) == {"a.html": "The ferry leaves at nine."}


def test_a_page_whose_stylesheet_is_unusable_is_left_out():
    written("site/a.html", styled("big.css"))
    written("site/big.css", bytes(16_000_001))
    written("site/b.txt", "Text.")
    assert "its stylesheet 'big.css' is unusable" in read_pages(Path("site")).skipped["a.html"]


def test_a_list_of_file_names_gives_the_files():
    written("my pages/a.html", "<p>The ferry leaves at nine.</p>")
    assert texts(given_pages(glob.glob("my pages/*.html"))) == {"my pages/a.html": "The ferry leaves at nine."}


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        (["pages/gone.html"], "gone.html: it does not exist"),
        (["https://example.com/a"], "is an address"),
        (["<p>Text.</p>", "a.html"], "only the name of a file"),
        ({"post": "a.html"}, "only the name of a file"),
    ],
)
def test_a_name_is_not_indexed_as_a_page(pages, message):
    written("a.html", "<p>Text.</p>")
    with pytest.raises(ValueError, match=message):
        given_pages(pages)


def test_pages_in_a_dict_take_their_names():
    given = {"a": Page("other", "One.", "text"), "b.md": "*Two.*", "c": "See a.html"}
    assert texts(given_pages(given)) == {"a": "One.", "b.md": "Two.", "c": "See a.html"}


def test_a_question_without_a_page_goes_to_the_page_that_holds_its_answer():
    written("site/a.txt", "The harbour ferry, that harbour ferry, is blue.")
    written("site/b.txt", "The ferry leaves at noon from the long pier.")
    questions = written("q.csv", "question,answer\nWhen does the harbour ferry go?,noon")
    trials = run_on_site(questions=questions)[0].trials
    assert set(trials.page_id[trials.placement != "competing_page"]) == {"b.txt"}


def test_a_guessed_page_does_not_grade_the_retriever():
    written("site/a.txt", "The harbour ferry is blue and leaves from the long pier.")
    run, report = run_on_site(questions=written("q.csv", "question\nIs the ferry late?"), n_trials=4)
    assert run.ranking.empty and run.trials.page_retrieved.isna().all()
    assert "Ranking is not measured" in report


def test_a_file_in_another_format_is_named_as_such():
    with pytest.raises(ValueError, match="not in the squad format"):
        read_pages(written("x.json", json.dumps({"rows": []})))


@pytest.mark.parametrize(("name", "pages", "questions"), [("squad", 2067, 10570), ("scifact", 5183, 300)])
def test_public_data_sets_are_read_whole(name, pages, questions):
    corpus = read_pages(shared(name))
    assert (len(corpus.pages), len(corpus.questions)) == (pages, questions)


def test_a_thread_becomes_a_page_with_its_accepted_answer_as_evidence():
    answers = [
        {"id": 2, "body_html": "<p>Popular.</p>", "score": 9},
        {"id": 3, "body_html": "<p>Chosen.</p>", "score": 1},
    ]
    thread = {
        "site": "s",
        "id": 1,
        "title": "A <b>?",
        "body_html": "<p>Q</p>",
        "accepted_answer_id": 3,
        "answers": answers,
    }
    written("t/threads.jsonl", json.dumps(thread))
    written("t/comments.jsonl", json.dumps({"site": "s", "post_id": 3, "text": "1 < 2"}))
    corpus = read_pages(Path("t"))
    assert corpus.questions[0][1:5] == ("A <b>?", (), ("s/1",), "Chosen.")
    assert "A &lt;b&gt;?" in corpus.pages[0].source and "1 &lt; 2" in corpus.pages[0].source
