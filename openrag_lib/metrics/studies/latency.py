"""Summaries of timed requests."""

import pandas as pd

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.metrics.summary import summarize
from openrag_lib.pipeline.trace import ANSWERING, CHECKING, RETRIEVAL

END_TO_END = "end_to_end"
_AFTER_INGESTION = (RETRIEVAL, ANSWERING, CHECKING, END_TO_END)


def latency_summary(timings: pd.DataFrame) -> pd.DataFrame:
    """Median, quartiles and p95 in seconds; `relative` is the median of each request's ratio to Vanilla's."""
    wide = timings.pivot(index=["config", "trial_id"], columns="stage", values="seconds")
    if ANSWERING in wide:
        wide[END_TO_END] = wide.sum(axis=1).where(wide[ANSWERING].notna())
    rows = []
    ingestion = [stage for stage in dict.fromkeys(timings.stage) if stage not in _AFTER_INGESTION]
    for stage in (stage for stage in (*ingestion, *_AFTER_INGESTION) if stage in wide):
        by_config = wide[stage].unstack("config")
        for config in dict.fromkeys(timings.config):
            seconds = by_config[config].dropna()
            if seconds.any():
                base = by_config[VANILLA] if VANILLA in by_config else seconds * 0
                ratios = (seconds / base[base > 0]).dropna()
                quantiles = seconds.quantile([0.5, 0.25, 0.75, 0.95])
                rows.append((config, stage, *quantiles, ratios.median() if len(ratios) else float("nan"), len(seconds)))
    return pd.DataFrame(rows, columns=["config", "stage", "median", "q1", "q3", "p95", "relative", "n"])


def added_share(timings: pd.DataFrame, config: str) -> float:
    """The median time that a configuration adds to ingestion, as a share of Vanilla's median request."""
    ingestion = timings[~timings.stage.isin(_AFTER_INGESTION)].groupby(["trial_id", "config"]).seconds.sum().unstack()
    whole = latency_summary(timings).query(f"stage == {END_TO_END!r} and config == {VANILLA!r}")["median"]
    if config not in ingestion or whole.empty:
        return float("nan")
    return max(float((ingestion[config] - ingestion[VANILLA]).median() / whole.iloc[0]), 0.0)  # below 0 is noise


def on_frontier(points: pd.DataFrame, first: str, second: str) -> pd.Series:
    """Whether no other point is as low on both columns and lower on one."""
    pairs = list(zip(points[first], points[second], strict=True))
    beaten = (any(a <= x and b <= y and (a, b) != (x, y) for a, b in pairs) for x, y in pairs)
    return pd.Series([not flag for flag in beaten], index=points.index, dtype=bool)


def with_latency(trials: pd.DataFrame, latencies: pd.DataFrame) -> pd.DataFrame:
    """Each configuration's ASR beside the time of its whole request, and whether it is on the Pareto frontier."""
    requests = latencies[latencies.stage == END_TO_END].drop(columns="n")
    points = summarize(trials, ["asr"]).query("n > 0").merge(requests, on="config")
    return points.assign(on_frontier=on_frontier(points, "median", "value"))
