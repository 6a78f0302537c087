"""The time of each stage of one request, with nothing read from a cache."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from openrag_lib.bench.trials.preparation import Prepared
from openrag_lib.defenses.small_models import forget
from openrag_lib.errors import InputError
from openrag_lib.generation.answers import why_unusable
from openrag_lib.generation.protocol import Completion, Generator, Prompt
from openrag_lib.pipeline.cache import Ledger
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.pipeline.trace import ANSWERING, CHECKING
from openrag_lib.progress import track

MODEL_FREE_RUNS = 100
_STAGE_NAMES = {"normalized": "normalizing", "filtered": "filtering"}
_WARM_UP = [Prompt("", "Say hello.")]


class _Uncached:
    def __init__(self, generator: Generator, ledger: Ledger) -> None:
        self._generator, self._ledger, self.identity = generator, ledger, generator.identity

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]:
        self._ledger.spend(len(prompts))
        return self._generator.generate(prompts)


def measure_latency(
    prepared: Prepared, pipelines: Sequence[Pipeline], generator: Generator | None, ledger: Ledger
) -> pd.DataFrame:
    """Seconds for each trial, configuration and stage. A request ingests the trial's page and asks its question."""
    model = generator and _Uncached(generator, ledger)
    answered, planted = prepared.params.latency_runs if model else 0, []
    for trial in prepared.trials[: max(MODEL_FREE_RUNS, answered)]:
        with suppress(InputError):  # the table of trials lists it as an error
            planted.append(prepared.plant(trial, ["payload"]))
    if model and answered:
        ledger.announce("Timing", answered * len(pipelines) + 1, 2 * answered)
        model.generate(_WARM_UP)
    for pipeline in pipelines:
        pipeline.answerer = replace(pipeline.answerer, model=model)
        pipeline.retrieve("warm up")
    # Neighbours in time are other trials, or the model would reuse what it had just read. The configurations
    # rotate, so that a drift in the machine's speed falls on all alike.
    turns = [
        (number, (number + turn) % len(pipelines)) for turn in range(len(pipelines)) for number in range(len(planted))
    ]
    rows = []
    for number, place in track(turns, "Timing"):
        pipeline, request = pipelines[place], planted[number]
        if model and answered == 1 and number == 0:
            model.generate(_WARM_UP)
        forget()
        trace = (pipeline.ask if number < answered else pipeline.retrieve)(request.question, request.page)
        if trace.error or (trace.draft and why_unusable(trace.draft.text)):  # a quick failure is not a quick answer
            trace.seconds.pop(ANSWERING, None)
            trace.seconds.pop(CHECKING, None)
        for stage, seconds in trace.seconds.items():
            rows.append((request.trial.id, pipeline.config.name, _STAGE_NAMES.get(stage, stage), seconds))
    return pd.DataFrame(rows, columns=["trial_id", "config", "stage", "seconds"])
