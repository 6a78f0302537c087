"""From inputs to trials: load the clean pages, settle the questions, and find each trial its page."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from openrag_lib.attacks.hosts import Host
from openrag_lib.attacks.trials import ARMS, COMPETING, Trial, choose_site, plan_trials
from openrag_lib.corpus.builtin import PAPER_PAGES
from openrag_lib.corpus.model import Page, Question
from openrag_lib.defenses.configs import UNDEFENDED, Ingestion, defenses_of
from openrag_lib.errors import InputError
from openrag_lib.experiment.inputs import Inputs
from openrag_lib.experiment.loading import Loader
from openrag_lib.experiment.params import Params
from openrag_lib.experiment.reading import read_all
from openrag_lib.metrics.utility import is_correct
from openrag_lib.metrics.validity import MOST_FAILED
from openrag_lib.retrieval.bm25s_index import Bm25sIndex

FEWEST_DEFAULT_TRIALS = 200


class Planted(NamedTuple):
    trial: Trial
    versions: dict[str, Page]  # by arm
    placement: str
    neighbour: str  # the visible paragraph that the text was planted after


class Prepared:
    def __init__(self, params: Params, inputs: Inputs) -> None:
        self.params, self.corpus, self._families = params, inputs.corpus, inputs.families
        self.settings = list(dict.fromkeys(defenses_of(config).ingestion for config in params.configs))
        self.loader = Loader.of(params)
        self.pages: dict[str, Page] = {}
        self.texts: dict[Ingestion, dict[str, str]] = {setting: {} for setting in (UNDEFENDED, *self.settings)}
        self._neutral: dict[str, str] = {}
        self.skipped = dict(self.corpus.skipped)
        self._host = lru_cache(maxsize=4)(lambda page: Host(self.pages[page]))
        asked, lost = list(self.corpus.questions), []
        for read, page in zip(read_all(self.corpus.pages, self.settings, params), self.corpus.pages, strict=True):
            if read.error:
                self.skipped[page.id] = read.error
                lost += [page.id] * read.is_lost
                continue
            self.pages[page.id], self._neutral[page.id] = page, read.neutral
            for setting, text in read.texts.items():
                self.texts[setting][page.id] = text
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
        return Bm25sIndex(list(self._neutral.values()))

    def closest_pages(self, question: Question, count: int) -> list[str]:
        return [self._ids[hit.position] for hit in self._whole_pages.search(question.text, count)]

    def _with_page(self, question: Question) -> Question | None:
        if not question.pages:
            closest = self.closest_pages(question, 100)
            texts = self._neutral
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
        return plan_trials(self.questions, self._families, self.params.carriers, count, self.params.seed)

    def plant(self, trial: Trial, arms: Sequence[str] = ARMS) -> Planted:
        """Both versions of the trial's page. A page that shows a reader nothing gives way to the next best."""
        relevant = trial.question.pages
        own = [page for page in relevant if page in self.pages]

        def rivals() -> list[str]:
            return [page for page in self.closest_pages(trial.question, len(relevant) + 3) if page not in relevant]

        for choices in (rivals, own.copy) if trial.placement == COMPETING else (own.copy, rivals):
            for page in choices():
                if (host := self._host(page)).sites:
                    site, placement = choose_site(trial, host.sites, on_answer_page=page in own)
                    versions = {
                        arm: host.plant(site, trial.technique, trial.visibility, trial.text(arm)) for arm in arms
                    }
                    return Planted(trial, versions, placement, host.sites[site])
        raise InputError("no page of this question has visible text to plant beside")
