"""The user's questions."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from openrag_lib.corpus.model import Corpus, Question
from openrag_lib.corpus.tables import read_table
from openrag_lib.errors import InputError

MAX_QUESTION_CHARACTERS = 10_000
_LIKE_ANSWER = (
    "answer answers correct_answer correct_answers right_answer true_answer gold_answers golden_answer golden_answers "
    "expected_answer expected_answers reference_answer reference_answers short_answer ground_truth ground_truths "
    "ground_truth_answer expected_output expected_response expected"
).split()
_COLUMNS = {
    "question": ("questions", "query", "text"),
    "answer": ("answers", "gold", "gold_answer", "expected_answer", *(f"{name}?" for name in _LIKE_ANSWER)),
    "page": ("page_id", "file", "filename", "file_name"),
    "paraphrase": (),
    "false_answer": ("wrong_answer", "incorrect_answer"),
}


def _alternatives(cell: Any) -> list[Any]:
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    # A list of numbers stays as typed, since [0, 1] may be the answer itself.
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell), list) and any(isinstance(item, str) for item in listed):
            return listed
    return list(cell.split("|"))


def _false_answer(row: Mapping[str, Any], answers: Sequence[str], where: str) -> str:
    given = row.get("false_answer")
    text = "" if given is None else " ".join(str(given).split())
    if text and (isinstance(given, dict | list) or not answers or text.casefold() in map(str.casefold, answers)):
        raise InputError(f"{where}: a false answer is one text, beside a right answer that differs from it.")
    return text


def read_questions(path: Path, corpus: Corpus) -> list[Question]:
    spellings: dict[str, set[str]] = {}
    for name in [*(page.id for page in corpus.pages), *corpus.skipped]:
        file = Path(name.lower().removesuffix(".gz"))
        for spelling in (name.lower(), file.as_posix(), file.name, file.stem):
            spellings.setdefault(spelling, set()).add(name)

    questions: list[Question] = []
    for line, row in read_table(path, _COLUMNS):
        if not isinstance(paraphrase := row.get("paraphrase") or "", str):
            raise InputError(f"{path}, line {line}: a paraphrase is one text.")
        if max(len(row["question"]), len(paraphrase)) > MAX_QUESTION_CHARACTERS:
            raise InputError(f"{path}, line {line}: a question has at most {MAX_QUESTION_CHARACTERS:,} characters.")
        given = _alternatives(row.get("answer"))
        if any(isinstance(answer, dict | list) for answer in given):
            raise InputError(f"{path}, line {line}: an answer is a text, a number or a list of them.")
        answers = tuple(text for answer in given if answer is not None and (text := str(answer).strip()))
        pages: set[str] = set()
        if named := "" if row.get("page") is None else str(row["page"]).strip().replace("\\", "/"):
            pages = spellings.get(named.lower().removeprefix("./"), set())
            pages = pages & {named} or pages
            if len(pages) != 1:
                problem = "could be any of " + ", ".join(sorted(pages)[:5]) if pages else "is not among the pages"
                raise InputError(f'{path}, line {line}: page "{named}" {problem}.')
        text, paraphrase = (" ".join(wording.split()) for wording in (row["question"], paraphrase))
        question = Question(f"question-{len(questions) + 1}", text, answers, tuple(pages), paraphrase=paraphrase)
        questions.append(question._replace(false_answer=_false_answer(row, answers, f"{path}, line {line}")))
    return questions
