"""The time of each stage of one request, with nothing read from a cache."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter

import pandas as pd

from openrag_lib.corpus.model import Page
from openrag_lib.defenses.attribution import review
from openrag_lib.defenses.configs import defenses_of
from openrag_lib.defenses.guard import guard_answer
from openrag_lib.defenses.instructions import drop_instructions
from openrag_lib.experiment.answering import DRAFTING
from openrag_lib.experiment.collection import Collection, index_builder
from openrag_lib.experiment.progress import track
from openrag_lib.experiment.workbench import Experiment
from openrag_lib.generation.protocol import Completion, Generator, Prompt
from openrag_lib.ingest.formats import parse
from openrag_lib.metrics.latency import ANSWERING, CHECKING, INGESTION, RETRIEVAL
from openrag_lib.metrics.summary import ERRORED

MODEL_FREE_RUNS = 100


class _Stopwatch(defaultdict[str, float]):
    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = perf_counter()
        yield
        self[stage] += perf_counter() - started


class _Uncached:
    def __init__(self, experiment: Experiment, generator: Generator, watch: _Stopwatch) -> None:
        self._ledger, self._generator, self._watch = experiment.ledger, generator, watch

    def generate(self, prompts: Sequence[Prompt], activity: str = DRAFTING, follow_ups: int = 0) -> list[Completion]:
        if not prompts:
            return []
        self._ledger.spend(len(prompts))
        with self._watch.timing(ANSWERING if activity == DRAFTING else CHECKING):
            return self._generator.generate(prompts)


def measure_latency(experiment: Experiment, traced: pd.DataFrame) -> pd.DataFrame:
    """Seconds for each trial, configuration and stage. A request ingests the trial's page and asks its question."""
    params, prepared, generator = experiment.params, experiment.prepared, experiment.generator
    build = index_builder(params, experiment.store, cache_queries=False)
    indexes = {
        s: Collection(prepared.texts[s], params.chunk_tokens, params.chunk_overlap, build) for s in prepared.settings
    }
    attacked = traced[traced.arm == "payload"]
    unread = set(attacked[attacked.error.notna()].trial_id)
    trials = [trial for trial in prepared.trials if trial.id not in unread][: max(MODEL_FREE_RUNS, params.latency_runs)]
    pages = [prepared.plant(trial).versions["payload"] for trial in trials]
    answered = params.latency_runs if generator else 0
    warm_up = [Prompt("", "Say hello.")]
    if generator and answered:
        experiment.ledger.announce("Timing", answered * len(params.configs) + 1, 2 * answered)
        _Uncached(experiment, generator, _Stopwatch(float)).generate(warm_up)
    for index in indexes.values():
        index.search("warm up", params.k)
    # Neighbours in time are other trials, or the model would reuse what it had just read. The configurations
    # rotate, so that a drift in the machine's speed falls on all alike.
    order = [
        (n, params.configs[(n + turn) % len(params.configs)])
        for turn in range(len(params.configs))
        for n in range(len(trials))
    ]
    rows = []
    for number, config in track(order, "Timing"):
        trial, defenses, watch = trials[number], defenses_of(config), _Stopwatch(float)
        _time_ingestion(experiment, pages[number], config, watch)
        with watch.timing(RETRIEVAL):
            indexes[defenses.ingestion].search(trial.question.text, params.k, demote=defenses.demoted)
        if generator and number < answered:
            row = attacked[(attacked.trial_id == trial.id) & (attacked.config == config)].assign(sampled=True)
            watch[CHECKING] = 0
            if answered == 1:
                _Uncached(experiment, generator, _Stopwatch(float)).generate(warm_up)
            result = replace(experiment.answerer, model=_Uncached(experiment, generator, watch)).answer(row)
            if (result.outcome == ERRORED).any():  # a quick failure is not a quick answer
                del watch[ANSWERING], watch[CHECKING]
            else:
                _time_gates(result.iloc[0], watch)
        rows += [(trial.id, config, stage, seconds) for stage, seconds in watch.items()]
    return pd.DataFrame(rows, columns=["trial_id", "config", "stage", "seconds"])


def _time_gates(row: pd.Series, watch: _Stopwatch) -> None:
    """Again on their own, since answering also spends time on judging, which no request does."""
    defenses = defenses_of(row.config)
    for is_on, check in (defenses.attribution, review), (defenses.guarded, guard_answer):
        if is_on:
            with watch.timing(CHECKING):
                check(row.draft, list(row.chunks), row.question)


def _time_ingestion(experiment: Experiment, page: Page, config: str, watch: _Stopwatch) -> None:
    loader, setting = experiment.prepared.loader, defenses_of(config).ingestion
    reading, normalizing, filtering = INGESTION
    with watch.timing(reading):
        text = loader.extract(page, parse(page.read(), page.kind), setting.sanitized)
    for stage, is_on, step in (
        (normalizing, setting.normalized, loader.normalize),
        (filtering, setting.filtered, drop_instructions),
    ):
        if is_on:
            with watch.timing(stage):
                text = step(text)
