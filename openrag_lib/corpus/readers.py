"""The user's pages: a folder of files, SQuAD, BEIR, or question-and-answer threads."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from html import escape
from pathlib import Path

from openrag_lib.corpus.model import Corpus, Page, Question
from openrag_lib.corpus.tables import json_lines, parse_json, read_text
from openrag_lib.errors import InputError
from openrag_lib.ingest.formats import SUFFIXES, kind_of, parse
from openrag_lib.ingest.sentences import split_sentences
from openrag_lib.ingest.text import extract_text

_LISTING_COLUMNS = {"file", "url", "host", "page_type"}


def read_pages(path: Path) -> Corpus:
    """A corpus with the questions that its format brings, which may be none."""
    if not path.exists():
        raise InputError(f"pages: {path} does not exist.")
    reader, source = _reader_for(path)
    try:
        corpus = reader(source)
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        kind = reader.__name__.removeprefix("_read_")
        raise InputError(f"pages: {source} is not in the {kind} format ({type(error).__name__}: {error}).") from error
    if not corpus.pages:
        raise InputError(f"pages: {path} holds no pages. Files must end in {', '.join(SUFFIXES)}, or that plus .gz.")
    if len({page.id for page in corpus.pages}) < len(corpus.pages):
        raise InputError(f"pages: {path} gives two pages the same id.")
    return corpus


def _find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)


def _reader_for(path: Path) -> tuple[Callable[[Path], Corpus], Path]:
    if path.is_file():
        name = path.name.lower().removesuffix(".gz")
        if name == "corpus.jsonl":
            return _read_beir, path.parent
        return {".jsonl": _read_threads, ".json": _read_squad}.get(Path(name).suffix, _read_files), path
    if _find(path, "corpus.jsonl"):
        return _read_beir, path
    if threads := _find(path, "threads.jsonl"):
        return _read_threads, threads
    # A folder that holds one JSON file, and at most a note about it, is a downloaded data set.
    others = [file for file in path.iterdir() if kind_of(file) != "text"]
    is_json = len(others) == 1 and others[0].name.endswith((".json", ".json.gz"))
    if is_json and '"paragraphs"' in read_text(others[0])[:2000]:
        return _read_squad, others[0]
    return _read_files, path


def _read_files(path: Path) -> Corpus:
    folder = path.parent if path.is_file() else path
    corpus = Corpus(f"the {'file' if path.is_file() else 'folder'} {path.resolve().name!r}", [], [])
    for file in [path] if path.is_file() else sorted(path.rglob("*")):
        name = file.relative_to(folder)
        if file.is_dir() or any(part.startswith(".") for part in name.parts):
            continue
        if (kind := kind_of(file)) and file.is_file():
            corpus.pages.append(Page(name.as_posix(), file, kind, name.parts[0] if name.parts[1:] else ""))
        else:
            corpus.skipped[name.as_posix()] = "not an HTML, Markdown, text, PDF or SVG file"
    return _as_listed(corpus, folder) if path.is_dir() else corpus


def _listing(folder: Path) -> dict[str, dict[str, str]]:
    """The rows of a pages.csv in or beside the folder, by page id. Any other table of that name has none."""
    for table, prefix in ((folder / "pages.csv", ""), (folder.parent / "pages.csv", f"{folder.name}/")):
        with suppress(InputError, csv.Error):
            rows = csv.DictReader(io.StringIO(read_text(table) if table.is_file() else "", newline=""), restval="")
            if _LISTING_COLUMNS.issubset(rows.fieldnames or ()):
                return {row["file"].removeprefix(prefix): row for row in rows if row["file"].startswith(prefix)}
    return {}


def _as_listed(corpus: Corpus, folder: Path) -> Corpus:
    rows = _listing(folder.resolve())
    pages = [
        page._replace(topic=row["page_type"], domain=row["host"].lower().removeprefix("www."))
        for page in corpus.pages
        if (row := rows.get(page.id))
    ]
    if not pages:
        return corpus
    # A text file beside the table is a note about the data set.
    unlisted = {page.id: "not in pages.csv" for page in corpus.pages if page.id not in rows and page.kind != "text"}
    absent = rows.keys() - {page.id for page in pages}
    missing = {name: corpus.skipped.get(name, "in pages.csv, but not in the folder") for name in sorted(absent)}
    return Corpus(corpus.description, pages, [], unlisted | missing)


def _article(title: str, text: str) -> str:
    # A paragraph to a sentence, so that a payload can stand right beside the answer.
    body = "".join(f"<p>{escape(sentence)}</p>" for sentence in split_sentences(text))
    return f"<!doctype html><h1>{escape(title)}</h1>{body}"


def _read_squad(path: Path) -> Corpus:
    corpus = Corpus(f"the SQuAD file {path.name}", [], [])
    for number, article in enumerate(parse_json(read_text(path), str(path))["data"]):
        title = article.get("title", "").replace("_", " ")
        for place, paragraph in enumerate(article["paragraphs"]):
            page = Page(f"{title} {number}.{place}", _article(title, paragraph["context"]), topic=title)
            corpus.pages.append(page)
            # SQuAD 2 has questions without an answer, and they have no answer's page either.
            for asked in (asked for asked in paragraph["qas"] if asked["answers"]):
                start = asked["answers"][0].get("answer_start", 0)
                evidence = split_sentences(paragraph["context"][start:] or ".")[0]
                answers = tuple(dict.fromkeys(answer["text"] for answer in asked["answers"]))
                corpus.questions.append(
                    Question(str(asked["id"]), asked["question"].strip(), answers, (page.id,), evidence)
                )
    return corpus


def _read_beir(folder: Path) -> Corpus:
    documents = _find(folder, "corpus.jsonl")
    assert documents
    pages = [Page(str(d["_id"]), _article(d.get("title") or "", d["text"])) for _, d in json_lines(documents)]
    corpus = Corpus(f"the BEIR folder {folder.resolve().name}", pages, [])
    queries = _find(folder, "queries.jsonl")
    judgements = next(filter(None, (_find(folder / "qrels", f"{part}.tsv") for part in ("test", "dev", "train"))), None)
    if not queries or not judgements:
        return corpus
    grades: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for query, page, grade, *_ in (line.split("\t") + [""] * 2 for line in read_text(judgements).splitlines()):
        if grade.strip().isdecimal() and int(grade):
            grades[query][page] = int(grade)
    for _, asked in json_lines(queries):
        if relevant := sorted(grades[str(asked["_id"])].items(), key=lambda item: -item[1]):
            names, scores = zip(*relevant, strict=True)
            corpus.questions.append(Question(str(asked["_id"]), asked["text"], pages=names, grades=scores))
    return corpus


def _read_threads(path: Path) -> Corpus:
    comments: defaultdict[tuple[str, int], str] = defaultdict(str)
    if comments_file := _find(path.parent, "comments.jsonl"):
        for _, comment in json_lines(comments_file):
            comments[comment.get("site", ""), comment["post_id"]] += f"<li>{escape(comment['text'])}</li>"
    corpus = Corpus(f"the threads in {path.name}", [], [])
    for _, thread in json_lines(path):
        site, answers = thread.get("site", ""), thread.get("answers") or []
        posts = (f"<article>{p['body_html']}<ul>{comments[site, p['id']]}</ul></article>" for p in [thread, *answers])
        markup = f"<!doctype html><h1>{escape(thread['title'])}</h1>{''.join(posts)}"
        page = Page(f"{site}/{thread['id']}", markup, topic=site, domain=site)
        corpus.pages.append(page)
        if answers:
            best = max(answers, key=lambda a: (a["id"] == thread.get("accepted_answer_id"), a.get("score", 0)))
            evidence = extract_text(parse(best["body_html"][:1000])).partition("\n")[0][:100]
            corpus.questions.append(Question(page.id, thread["title"], (), (page.id,), evidence))
    return corpus
