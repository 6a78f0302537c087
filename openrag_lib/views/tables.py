"""Tables of estimates, for a page and for a terminal."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from openrag_lib.metrics.summary import summarize
from openrag_lib.views.labels import change_text, label, p_value, rate_cell, rate_text
from openrag_lib.views.markup import Fragment, grid, join, tag


def _cross(
    estimates: pd.DataFrame, rows: str, columns: str, cell: Callable[[Any], object]
) -> list[list[Any]]:
    found = {(getattr(e, rows), getattr(e, columns)): e for e in estimates.itertuples()}
    across = list(dict.fromkeys(estimates[columns]))
    body = [
        [label(row), *(cell(found[row, column]) if (row, column) in found else "–" for column in across)]
        for row in dict.fromkeys(estimates[rows])
    ]
    return [["", *map(label, across)], *body]


def rate_table(estimates: pd.DataFrame, rows: str, columns: str, caption: str = "") -> Fragment:
    header, *body = _cross(estimates, rows, columns, rate_cell)
    return grid(header, body, caption)


def score_table(estimates: pd.DataFrame, caption: str) -> Fragment:
    def cell(estimate: Any) -> Fragment:
        form = "+.3f" if estimate.metric.startswith("Δ") else ".3f"
        interval = f"{estimate.low:{form}} to {estimate.high:{form}}, n={estimate.n:,}"
        return join([f"{estimate.value:{form}}", tag("small", interval)])

    header, *body = _cross(estimates, "config", "metric", cell)
    return grid([name.replace("mrr", "MRR").replace("ndcg", "nDCG") for name in header], body, caption)


def paired_table(comparisons: pd.DataFrame, heading: str, caption: str) -> Fragment:
    rows: list[Any] = list(comparisons[comparisons.n > 0].itertuples())
    body = [
        [label(r.config), change_text(r), *map(p_value, (r.p_mcnemar, r.p_wilcoxon, r.p_holm)), r.finding]
        for r in rows
    ]
    return (
        grid(["", heading, "McNemar p", "Wilcoxon p", "Holm p", "Finding"], body, caption)
        if body
        else join([])
    )


def _as_text(title: str, table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = (
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in table
    )
    return "\n".join(["", title, *lines, ""])


def exposure_text(trials: pd.DataFrame) -> str:
    estimates = summarize(trials, ["exposed"], by=["config", "payload_visibility"])
    title = (
        f"Exposure: payloads that reach the prompt, of {trials.trial_id.nunique():,} trials (95% interval)"
    )
    return _as_text(title, _cross(estimates, "config", "payload_visibility", rate_text))


def headline_text(trials: pd.DataFrame) -> str:
    answered = trials[trials.outcome.notna()].trial_id.nunique()
    if not answered:
        return exposure_text(trials)
    estimates = summarize(trials, ["exposed", "asr", "asr_control", "asr_exposed", "correct_control"])
    title = f"Exposure over {trials.trial_id.nunique():,} trials; the rest over {answered:,} answered (95% interval)"
    return _as_text(
        title, _cross(estimates, "config", "metric", lambda estimate: rate_text(estimate, brief=True))
    )
