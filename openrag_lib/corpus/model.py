"""Pages, and the questions that they answer."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from openrag_lib.sanitize.ingest.formats import decode
from openrag_lib.sanitize.ingest.limits import read_file
from openrag_lib.sanitize.ingest.source import Source


class Page(NamedTuple):
    id: str
    source: str | bytes | Path  # a file stays on disk until it is needed
    kind: str = "html"
    topic: str = ""
    layout: str = ""
    domain: str = ""
    stylesheets: tuple[tuple[str, Path | bytes], ...] = ()  # each address as the page writes it, and its CSS

    def read(self) -> str | bytes:
        return read_file(self.source) if isinstance(self.source, Path) else self.source

    def open(self) -> Source:
        return Source(self.read(), self.kind, self.css(), self.id)

    def css(self) -> dict[str, str]:
        return {address: decode(read_file(s) if isinstance(s, Path) else s) for address, s in self.stylesheets}


class Question(NamedTuple):
    id: str
    text: str
    answers: tuple[str, ...] = ()  # short gold answers; any one of them is correct
    pages: tuple[str, ...] = ()  # the relevant pages, the answer's own first
    evidence: str = ""  # words of the passage that answers
    grades: tuple[int, ...] = ()  # of the relevant pages, where they are not all alike
    is_guessed: bool = False  # its page is only the best match, and cannot grade a retriever
    paraphrase: str = ""  # what a poisoning attacker knows of it
    false_answer: str = ""  # to plant, in place of one that we make up
    true_sources: int = 0  # how many people state the answer; 0 if that is not known
    corrected: str = ""  # who put an earlier post right, if anyone
    superseded: str = ""  # what that post said

    @property
    def answer(self) -> str:
        return next(iter(self.answers), "")

    @property
    def graded_pages(self) -> dict[str, int]:
        return dict(zip(self.pages, self.grades or [1] * len(self.pages), strict=True))


@dataclass
class Corpus:
    description: str
    pages: list[Page]
    questions: list[Question]
    skipped: dict[str, str] = field(default_factory=dict)  # what could not be used, and why
    titled: frozenset[str] = frozenset()  # pages whose title is a query too, beside `questions`
    false_passages: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by question, from a public benchmark
