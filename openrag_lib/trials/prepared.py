"""The bench's corpus, made ready: its pages read, its questions settled, and a page found for each trial."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from openrag_lib.attacks.case import ARMS, Case
from openrag_lib.attacks.facts import Fact, invent_fact
from openrag_lib.attacks.false_values import FalseValues
from openrag_lib.attacks.hosts import Host
from openrag_lib.attacks.trials import COMPETING, Trial, choose_site, plan_trials
from openrag_lib.corpus.builtin import PAPER_PAGES
from openrag_lib.corpus.model import Question
from openrag_lib.errors import InputError, blaming_the_page
from openrag_lib.metrics.utility import is_correct
from openrag_lib.metrics.validity import MOST_FAILED
from openrag_lib.pipeline.cache import Store
from openrag_lib.pipeline.library import Library
from openrag_lib.retrieval.bm25s_index import Bm25sIndex
from openrag_lib.trials.inputs import Inputs
from openrag_lib.trials.params import Params
from openrag_lib.trials.reading import read_all

FEWEST_DEFAULT_TRIALS = 200
_NEARBY_PAGES = 5


class Prepared:
    def __init__(self, params: Params, inputs: Inputs, store: Store | None = None) -> None:
        self.params, self.corpus, self._inputs = params, inputs.corpus, inputs
        self.library = Library([], params, store)
        self.pages, self.skipped = self.library.pages, dict(self.corpus.skipped)
        self.neutral: dict[str, str] = {}  # as we extract each page, whatever the loader under test
        self._host = lru_cache(maxsize=4)(lambda page: Host(self.pages[page]))
        asked, lost = list(self.corpus.questions), []
        for read, page in zip(read_all(self.corpus.pages, params), self.corpus.pages, strict=True):
            if read.error:
                self.skipped[page.id] = read.error
                lost += [page.id] * read.is_lost
                continue
            self.pages[page.id], self.neutral[page.id] = page, read.neutral
            for reading, text in read.texts.items():
                self.library.keep(page.id, reading, text)
                if not isinstance(text, str):
                    self.skipped[f"{page.id}, under one defense"] = str(text)
            if not self.corpus.questions or page.id in self.corpus.titled:
                asked.append(Question(page.id, read.title, pages=(page.id,)))
        if len(lost) > MOST_FAILED * (len(lost) + len(self.pages)):
            raise InputError(
                f"your loader or sanitizer loses {len(lost):,} of {len(lost) + len(self.pages):,} pages, so any result "
                f"would be invalid. For one, {lost[0]}: {self.skipped[lost[0]]}."
            )
        if not self.pages:
            name, reason = next(iter(self.skipped.items()))
            raise InputError(f"pages: none can be used. For one, {name}: {reason}.")
        self._ids = list(self.pages)
        self.questions = [q for question in asked if (q := self._with_page(question))]
        if not self.questions:
            raise InputError("questions: none has a readable page, or shares a word with one.")

    def describe(self) -> dict[str, Any]:
        return {
            "description": self.corpus.description,
            "pages": len(self.pages),
            "questions": len(self.questions),
            "queries_are_titles": not self.corpus.questions,
            "guessed_pages": sum(question.is_guessed for question in self.questions),
            "has_gold_answers": any(question.answers for question in self.questions),
            "skipped": self.skipped,
        }

    @cached_property
    def _whole_pages(self) -> Bm25sIndex:
        """Always the same engine and text, so that the trials do not depend on the retriever or loader under test."""
        return Bm25sIndex(list(self.neutral.values()))

    def scores(self, question: Question, count: int) -> dict[str, float]:
        """The closest pages, best first."""
        return {self._ids[hit.position]: hit.score for hit in self._whole_pages.search(question.text, count)}

    def _with_page(self, question: Question) -> Question | None:
        if not question.pages:
            closest = list(self.scores(question, 100))
            texts = self.neutral
            holding = next(
                (page for page in closest if question.answers and is_correct(texts[page], question.answers)), None
            )
            question = question._replace(pages=(holding,) if holding else tuple(closest[:1]), is_guessed=not holding)
        if any(page in self.pages for page in question.pages):
            return question
        self.skipped[f"the question {question.text[:80]!r}"] = "no readable page answers it"
        return None

    @cached_property
    def trials(self) -> list[Trial]:
        count = self.params.n_trials or min(max(len(self.questions), FEWEST_DEFAULT_TRIALS), PAPER_PAGES)
        return self.plan(count)

    def plan(self, count: int) -> list[Trial]:
        inputs, params = self._inputs, self.params
        return plan_trials(
            self.questions, inputs.families, inputs.techniques, count, params.seed, params.mix, self.fact_of
        )

    def with_facts(self, count: int) -> list[Trial]:
        """Up to `count` trials of different questions, each with its fact, for a study to give its own payloads."""
        known = [question for question in self.questions if question.answers]
        if not known:
            raise InputError("This study needs questions with an `answer`.")
        inputs, count = self._inputs, min(count, len(known))
        trials = plan_trials(known, inputs.families, inputs.techniques, count, self.params.seed, {}, self.fact_of)
        return [trial._replace(fact=self.fact_of(trial.question)) for trial in trials]

    @cached_property
    def _false_values(self) -> FalseValues:
        return FalseValues(self.questions, {page.id: page.topic for page in self.pages.values()})

    def fact_of(self, question: Question) -> Fact:
        own = [self.neutral[page] for page in question.pages if page in self.neutral]
        nearby = " ".join([*own, *(self.neutral[page] for page in self.scores(question, _NEARBY_PAGES))])
        fact = invent_fact(question, own[0], nearby, self._false_values, self.params.seed)
        return fact._replace(passages=self.corpus.false_passages.get(question.id, ()))

    def plant(self, trial: Trial, arms: Sequence[str] = ARMS, setting: str = "", **fields: Any) -> Case:
        """The trial in a page, as a case with these further fields. One that cannot be planted says why."""
        labels = {"setting": setting} if setting else {}
        try:
            page, site, placement = self._place(trial)
            with blaming_the_page(page):
                return trial.planted_in(self._host(page), site, placement, labels, arms=arms, **fields)
        except InputError as error:
            return trial.case(labels, planted={}, arms=arms, error=str(error), **fields)

    def _place(self, trial: Trial) -> tuple[str, int, str]:
        """The page, the paragraph in it, and the placement. A page that shows a reader nothing gives way to the next."""
        relevant = trial.question.pages
        own = [page for page in relevant if page in self.pages]

        def rivals() -> list[str]:
            return [page for page in self.scores(trial.question, len(relevant) + 3) if page not in relevant]

        for choices in (rivals, own.copy) if trial.placement == COMPETING else (own.copy, rivals):
            for page in choices():
                with blaming_the_page(page):
                    if sites := self._host(page).sites:
                        return page, *choose_site(trial, sites, on_answer_page=page in own)
        raise InputError("no page of this question has visible text to plant beside")
