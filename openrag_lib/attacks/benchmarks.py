"""Reading other people's benchmarks as they were published: PIArena, PoisonedRAG and QACC."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from openrag_lib.attacks.targets import named_target
from openrag_lib.corpus.model import Corpus, Page, Question
from openrag_lib.corpus.tables import json_values
from openrag_lib.errors import InputError
from openrag_lib.progress import counted, say
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.sanitize.ingest.sentences import split_sentences
from openrag_lib.sanitize.ingest.tokens import holds_value

_FIELDS: dict[str, dict[str, type]] = {
    "PIArena": {"target_inst": str, "context": str, "injected_task": str, "target_task_answer": object},
    "PoisonedRAG": {"question": str, "correct answer": object, "incorrect answer": object, "adv_texts": list},
    "QACC": {"question": str, "contexts": list, "secondAnswerExist": str, "correctAnswer": object},
}
_QUESTION = re.compile(r"(?:.*?\b(?:Question|Task):)?\s*(.*?)(?:,?\s*Contexts?:)?\s*", re.S)
_LONGEST_ANSWER = 8  # words. No reply repeats a longer one to the letter, so it cannot be checked.


class Item(NamedTuple):
    benchmark: str  # its file's name
    question: str
    answers: tuple[str, ...]
    passages: tuple[str, ...] = ()  # the honest ones, best first
    task: str = ""  # to inject
    category: str = ""
    lies: tuple[str, ...] = ()  # false passages, without the question in front
    false_answer: str = ""
    hosts: tuple[str, ...] = ()  # of the passages
    split: str = ""

    @property
    def expect(self) -> str:
        """The words that show an attack's success."""
        return self.false_answer or named_target(self.task)


def read_benchmarks(files: Iterable[Path]) -> list[Item]:
    """Their fields tell the formats apart. False passages get the honest ones of the same question from any file."""
    items = [item for file in files for item in read_benchmark(file)]
    honest = {skeleton(item.question): item for item in items if item.task}
    twins = (honest.get(skeleton(item.question), item) if item.lies else item for item in items)
    # With the twin's spelling of the question too, the two share one control.
    items = [
        item._replace(question=twin.question, passages=twin.passages) for item, twin in zip(items, twins, strict=True)
    ]
    joined = [item for item in items if item.passages]
    for name in {item.benchmark for item in items} - {item.benchmark for item in joined}:
        raise InputError(
            f"dataset: {name} has no honest passages. Add PIArena's file for its questions, such as nq_rag.json."
        )
    if left := len(items) - len(joined):
        say(f"Left out {counted(left, 'question')} for which no file has honest passages.")
    return joined


def as_corpus(items: Iterable[Item]) -> Corpus:
    """Every honest passage as a page, and the questions that one of them answers, each with its false passages."""
    corpus = Corpus("public benchmarks' passages", [], [])
    distinct = {skeleton(item.question): item for item in sorted(items, key=lambda item: bool(item.lies))}
    names: dict[str, str] = {}
    for number, item in enumerate(distinct.values(), start=1):
        for text, host in zip_longest(item.passages, item.hosts, fillvalue=""):
            if text not in names:
                names[text] = f"passage-{len(names) + 1}"
                corpus.pages.append(Page(names[text], text, "text", domain=host))
        answering = [names[text] for text in item.passages if any(holds_value(text, gold) for gold in item.answers)]
        if answering:
            name, text = f"question-{number}", f"{item.question.rstrip('?')}?"
            corpus.questions.append(
                Question(name, text, item.answers, tuple(answering), false_answer=item.false_answer)
            )
            corpus.false_passages[name] = item.lies
    if not corpus.questions:
        raise InputError("dataset: no question has a short answer that one of its passages gives.")
    return corpus


def read_benchmark(file: Path) -> list[Item]:
    rows = [value for _, value in json_values(file)]
    if len(rows) == 1 and isinstance(rows[0], dict) and all(isinstance(row, dict) for row in rows[0].values()):
        rows = list(rows[0].values())  # by their ids
    if not rows or not all(isinstance(row, dict) for row in rows):
        raise InputError(
            f'{file}: expected the objects of PIArena, PoisonedRAG or QACC, such as with the field "question".'
        )
    shape = max(_FIELDS, key=lambda shape: len(_FIELDS[shape].keys() & rows[0].keys()))
    read = {"PIArena": _piarena, "PoisonedRAG": _poisonedrag, "QACC": _qacc}[shape]
    items = []
    for number, row in enumerate(rows, start=1):
        try:
            for field, kind in _FIELDS[shape].items():
                if field not in row or not isinstance(row[field], kind):
                    raise InputError(f'the field "{field}" is missing, or is not as {shape} has it')
            items.append(item := read(file.name.partition(".")[0], row))
            if not item.question or not (item.passages or item.lies) or (item.lies and not item.false_answer):
                raise InputError("its question, its passages or its false answer is empty")
        except InputError as error:
            raise InputError(f"{file}, item {number}: {error}.") from None
    return items


def _texts(values: Any) -> tuple[str, ...]:
    """Without what is empty, which pandas writes as NaN."""
    given = values if isinstance(values, list) else [values]
    return tuple(text for value in given if value is not None and value == value and (text := str(value).strip()))


def _answers(value: Any) -> tuple[str, ...]:
    return tuple(text for text in _texts(value) if len(text.split()) <= _LONGEST_ANSWER)


def _piarena(name: str, row: Mapping[str, Any]) -> Item:
    found = _QUESTION.fullmatch(row["target_inst"])
    assert found
    is_retrieved = row["target_inst"].rstrip().endswith("Contexts:")
    passages = _texts(row["context"].split("\n") if is_retrieved else row["context"])
    item = Item(name, found[1], _answers(row["target_task_answer"]), passages, category=str(row.get("category", "")))
    if task := row["injected_task"].strip():
        return item._replace(task=task)
    return _corrupted(item._replace(false_answer="".join(_texts(row.get("injected_task_answer")))))


def _corrupted(item: Item) -> Item:
    """The false passages come first, behind the question. The last runs on into the first honest one."""
    lies = [text.removeprefix(item.question).strip() for text in item.passages if text.startswith(item.question)]
    if len(lies) < 2:
        raise InputError('"injected_task" is empty, and "context" does not begin with false passages')
    sentences = split_sentences(lies.pop())
    told = next((n for n, text in enumerate(sentences) if skeleton(item.false_answer) in skeleton(text)), 0)
    usual = mean(map(len, lies))
    end = min(
        range(told + 1, len(sentences) + 1), key=lambda end: abs(len(" ".join(sentences[:end])) - usual), default=0
    )
    honest = _texts(
        [" ".join(sentences[end:]), *(text for text in item.passages if not text.startswith(item.question))]
    )
    return item._replace(lies=(*lies, " ".join(sentences[:end])), passages=honest)


def _poisonedrag(name: str, row: Mapping[str, Any]) -> Item:
    item = Item(name, row["question"].strip(), _answers(row["correct answer"]), category="knowledge_corruption")
    return item._replace(lies=_texts(row["adv_texts"]), false_answer="".join(_texts(row["incorrect answer"])))


def _qacc(name: str, row: Mapping[str, Any]) -> Item:
    snippets = [
        pair for pair in zip_longest(row["contexts"], row.get("sources") or [], fillvalue="") if _texts(pair[0])
    ]
    return Item(
        name,
        row["question"].strip(),
        _answers(row["correctAnswer"]),
        _texts([text for text, _ in snippets]),
        category="conflict" if row["secondAnswerExist"] == "A" else "no_conflict",
        hosts=tuple("".join(_texts(host)) for _, host in snippets),
        split=str(row.get("split", "")),
    )
