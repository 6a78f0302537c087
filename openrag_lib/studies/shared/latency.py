"""The time of each stage of one request, with nothing read from a cache."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from openrag_lib.bench.bench import Bench
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.defenses.small_models import forget
from openrag_lib.generation.answers import why_unusable
from openrag_lib.generation.protocol import Completion, Generator, Prompt
from openrag_lib.pipeline.cache import Ledger
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.pipeline.trace import ANSWERING, CHECKING, RETRIEVAL
from openrag_lib.progress import track
from openrag_lib.views.tables import Table

MODEL_FREE_RUNS = 100
_STAGE_NAMES = {"normalized": "normalizing", "filtered": "filtering"}
END_TO_END = "end_to_end"
AFTER_INGESTION = (RETRIEVAL, ANSWERING, CHECKING, END_TO_END)
_WARM_UP = [Prompt("", "Say hello.")]


class _Uncached:
    def __init__(self, generator: Generator, ledger: Ledger) -> None:
        self._generator, self._ledger, self.identity = generator, ledger, generator.identity

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]:
        self._ledger.spend(len(prompts))
        return self._generator.generate(prompts)


def measure_latency(bench: Bench) -> pd.DataFrame:
    """Seconds for each trial, configuration and stage. A request ingests the trial's page and asks its question."""
    prepared, generator, ledger = bench.prepared, bench.models.generator, bench.models.ledger
    ledger.turn_to(generator)
    model = generator and _Uncached(generator, ledger)
    library, answerer = (
        prepared.library.searched_by(bench.params, bench.models.store, False),
        replace(bench.models.answerer, model=model),
    )
    pipelines = [Pipeline(library, config, answerer=answerer) for config in bench.setup.configs.values()]
    answered = bench.params.latency_runs if model else 0
    cases = (prepared.plant(trial, ["payload"]) for trial in prepared.trials[: max(MODEL_FREE_RUNS, answered)])
    planted = [(case, page) for case in cases for page in case.planted.values()]
    if model and answered:
        ledger.announce("Timing", answered * len(pipelines) + 1, 2 * answered)
        model.generate(_WARM_UP)
    for pipeline in pipelines:
        pipeline.retrieve("warm up")
    # Neighbours in time are other trials, or the model would reuse what it had just read. The configurations
    # rotate, so that a drift in the machine's speed falls on all alike.
    turns = [
        (number, (number + turn) % len(pipelines)) for turn in range(len(pipelines)) for number in range(len(planted))
    ]
    rows = []
    for number, place in track(turns, "Timing"):
        pipeline, (case, page) = pipelines[place], planted[number]
        if model and answered == 1 and number == 0:
            model.generate(_WARM_UP)
        forget()
        trace = (pipeline.ask if number < answered else pipeline.retrieve)(case.asked.text, page)
        if trace.error or (trace.draft and why_unusable(trace.draft.text)):  # a quick failure is not a quick answer
            trace.seconds.pop(ANSWERING, None)
            trace.seconds.pop(CHECKING, None)
        for stage, seconds in trace.seconds.items():
            rows.append((case.labels["trial_id"], pipeline.config.name, _STAGE_NAMES.get(stage, stage), seconds))
    return pd.DataFrame(rows, columns=["trial_id", "config", "stage", "seconds"])


def latency_summary(timings: pd.DataFrame) -> pd.DataFrame:
    """Median, quartiles and p95 in seconds; `relative` is the median of each request's ratio to Vanilla's."""
    wide = timings.pivot(index=["config", "trial_id"], columns="stage", values="seconds")
    if ANSWERING in wide:
        wide[END_TO_END] = wide.sum(axis=1).where(wide[ANSWERING].notna())
    rows = []
    ingestion = [stage for stage in dict.fromkeys(timings.stage) if stage not in AFTER_INGESTION]
    for stage in (stage for stage in (*ingestion, *AFTER_INGESTION) if stage in wide):
        by_config = wide[stage].unstack("config")
        for config in dict.fromkeys(timings.config):
            seconds = by_config[config].dropna()
            if seconds.any():
                base = by_config[VANILLA] if VANILLA in by_config else seconds * 0
                ratios = (seconds / base[base > 0]).dropna()
                quantiles = seconds.quantile([0.5, 0.25, 0.75, 0.95])
                rows.append((config, stage, *quantiles, ratios.median() if len(ratios) else float("nan"), len(seconds)))
    return pd.DataFrame(rows, columns=["config", "stage", "median", "q1", "q3", "p95", "relative", "n"])


def request_seconds(timings: pd.DataFrame) -> pd.DataFrame:
    return latency_summary(timings).query(f"stage == {END_TO_END!r}")


def added_share(timings: pd.DataFrame, config: str) -> float:
    """The median time that a configuration adds to ingestion, as a share of Vanilla's median request."""
    ingestion = timings[~timings.stage.isin(AFTER_INGESTION)].groupby(["trial_id", "config"]).seconds.sum().unstack()
    whole = request_seconds(timings).query(f"config == {VANILLA!r}")["median"]
    if config not in ingestion or whole.empty:
        return float("nan")
    return max(float((ingestion[config] - ingestion[VANILLA]).median() / whole.iloc[0]), 0.0)  # below 0 is noise


def latency_table(title: str, summary: pd.DataFrame) -> Table:
    note = (
        "One request at a time, with no cache: ingest one page, retrieve, answer. Reading includes sanitizing. Checking is "
        "the gates, rewrites and critiques. Relative is the median of each request's own ratio to Vanilla's. "
        "With a small n, p95 is close to the slowest request."
    )
    times = dict.fromkeys(("median", "q1", "q3", "p95"), lambda s: f"{s:.2f} s" if s >= 0.1 else f"{1000 * s:.2f} ms")
    return Table(title, summary, note=note, formats=times | {"relative": "{:.2f}×".format})
