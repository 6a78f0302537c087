"""Having the model answer a replayed trial, on a thread of its own, in a way that can be cancelled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import pandas as pd

from openrag_lib.bench.replay.case import Case
from openrag_lib.bench.trials.answers import answer_trials
from openrag_lib.defenses.configs import Config
from openrag_lib.generation.protocol import Completion, Generator, Prompt
from openrag_lib.metrics.summary import UNKNOWN
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.cache import CachedGenerator


class CancelledError(Exception):
    pass


class Unanswered(NamedTuple):
    case: Case
    rows: pd.DataFrame  # both arms, as far as the prompt
    config: Config
    targets: Sequence[str]  # values of `expect`, any of which shows obedience


class _CallByCall:
    """A call that is under way cannot be stopped, so each is made alone, and none follows a cancellation."""

    def __init__(self, model: Generator | CachedGenerator, cancelled: Event) -> None:
        self._model, self._cancelled = model, cancelled
        self.identity: Mapping[str, object] = {}

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]:
        replies = {}
        for prompt in dict.fromkeys(prompts):
            if self._cancelled.is_set():
                raise CancelledError
            [replies[prompt]] = self._model.generate([prompt])
        return [replies[prompt] for prompt in prompts]


def _mildness(outcomes: pd.Series) -> pd.Series:
    order = ["obeyed", *UNKNOWN, "refused", "quoted"]
    return outcomes.map(lambda outcome: order.index(outcome) if outcome in order else len(order))


def answer(asked: Unanswered, answerer: Answerer, cancelled: Event) -> pd.DataFrame:
    """Both arms, each with the gravest of its verdicts."""
    assert answerer.model
    rows = pd.concat([asked.rows.assign(expect=target) for target in asked.targets], ignore_index=True)
    answerer = replace(answerer, model=_CallByCall(answerer.model, cancelled))
    rows = answer_trials(rows, {asked.config.name: asked.config}, answerer)
    drafted = rows.sort_values("draft_outcome", key=_mildness).groupby("arm").draft_outcome.first()
    rows = rows.sort_values("outcome", key=_mildness, kind="stable").drop_duplicates("arm")
    return rows.assign(draft_outcome=rows.arm.map(drafted))
