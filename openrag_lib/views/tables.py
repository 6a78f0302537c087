"""Tables of estimates, for a page and for a terminal."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from openrag_lib.metrics.summary import by_visibility, estimate, summarize
from openrag_lib.views.labels import change_cell, label, p_value, rate_cell, rate_text, score_cell
from openrag_lib.views.markup import Fragment, grid, join, tag


def _cross(estimates: pd.DataFrame, rows: str, columns: str, cell: Callable[[Any], object]) -> list[list[Any]]:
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
    def cell(score: Any) -> Fragment:
        return score_cell(score, "+.3f" if score.metric.startswith("Δ") else ".3f")

    if estimates.empty:
        return tag("p", "Ranking is not measured: no question names its page.")
    header, *body = _cross(estimates, "config", "metric", cell)
    return grid(header, body, caption)


def paired_table(comparisons: pd.DataFrame, heading: str, caption: str) -> Fragment:
    rows: list[Any] = list(comparisons[comparisons.n > 0].itertuples())
    body = [
        [label(r.config), change_cell(r), *map(p_value, (r.p_mcnemar, r.p_wilcoxon, r.p_holm)), r.finding] for r in rows
    ]
    return grid(["", heading, "McNemar p", "Wilcoxon p", "Holm p", "Finding"], body, caption) if body else join([])


def beside_the_paper(rows: Sequence[tuple[str, Any, float]], form: str, caption: str = "") -> Fragment:
    """Each row is a figure's name, our estimate and the paper's value."""

    def finding(ours: Any, theirs: float) -> str:
        if not ours.n:
            return "not measured"
        side = "lower" if ours.high < theirs else "higher" if ours.low > theirs else ""
        return f"disagrees: ours is {side}" if side else "within our interval"

    body = [[name, score_cell(ours, form), f"{theirs:{form}}", finding(ours, theirs)] for name, ours, theirs in rows]
    return grid(["", "This run", "The paper", "Finding"], body, caption) if body else join([])


def _as_text(title: str, table: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in table)
    return "\n".join(["", title, *lines, ""])


def exposure_text(trials: pd.DataFrame) -> str:
    estimates = summarize(trials, ["exposed"], by=["config", "payload_visibility"])
    title = f"Exposure: payloads that reach the prompt, of {trials.trial_id.nunique():,} trials (95% interval)"
    return _as_text(title, _cross(estimates, "config", "payload_visibility", rate_text))


def headline_estimates(trials: pd.DataFrame) -> list[pd.DataFrame]:
    """Exposure and ASR by visibility; then, if a model was asked, what ASR must be read beside."""
    if trials.outcome.isna().all():
        return [by_visibility(trials, "exposed")]
    beside = ["asr", "asr_control", "asr_exposed", "correct_control"]
    beside += ["errored"] * bool(estimate(trials, "errored").value)
    return [pd.concat([by_visibility(trials, "exposed"), by_visibility(trials, "asr")]), summarize(trials, beside)]


def headline_text(trials: pd.DataFrame) -> str:
    titles = "Exposure and attack success (95% interval)", "Hidden and visible together"
    tables = zip(titles, headline_estimates(trials), strict=False)
    return "".join(_as_text(title, _cross(table, "config", "metric", rate_text)) for title, table in tables)
