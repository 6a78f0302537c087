"""Settings side by side: the levels of an ablation, or the cells of a sweep."""

import pandas as pd

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.experiment.run_folder import Run
from openrag_lib.metrics.summary import answered_trials, estimate, summarize
from openrag_lib.views.labels import label, rate_text
from openrag_lib.views.markup import Fragment, fold, join, tag
from openrag_lib.views.plots import rate_bars
from openrag_lib.views.tables import rate_table

_BY = ["setting", "config"]
_MOST_PLOTTED = 12


def valid_trials(run: Run) -> pd.DataFrame:
    """A broken setting's low rates must not stand beside the others as if it were safe."""
    return run.trials[
        ~run.trials.setting.isin([name for name, problems in run.manifest["settings"].items() if problems])
    ]


def invalid_settings(run: Run) -> Fragment:
    return join(
        tag("p", f"{label(name)} is invalid, and its rates are left out. {' '.join(problems)}", "invalid")
        for name, problems in run.manifest["settings"].items()
        if problems
    )


def exposure(run: Run) -> Fragment:
    trials = valid_trials(run)
    panels = {
        f"{label(kind)} payloads": summarize(rows, ["exposed"], _BY)
        for kind, rows in trials.groupby("payload_visibility")
    }
    if not panels or not estimate(trials, "exposed").n:
        return invalid_settings(run)
    tables = [fold(f"{name}, as a table", rate_table(table, *_BY)) for name, table in panels.items()]
    study = "built-in pages" if run.manifest.get("is_built_in") else label(run.manifest["study"]).lower()
    is_small = trials.setting.nunique() <= _MOST_PLOTTED
    plot = rate_bars(panels, "setting", f"Payloads that reach the prompt ({study})", "Exposure (%)") if is_small else ""
    return join([invalid_settings(run), plot, *tables])


def answers(run: Run) -> Fragment:
    trials = valid_trials(run)
    if not answered_trials(trials):
        return tag("p", "There are no valid answers, so ASR and answerability are not measured.")
    trials = trials[trials.sampled]

    def table(metric: str, rows: pd.DataFrame = trials) -> Fragment:
        return rate_table(summarize(rows, [metric], _BY), *_BY)

    return join(
        [
            tag("h3", "ASR, hidden and visible payloads together"),
            table("asr"),
            *(
                fold(f"ASR, {kind} payloads", table("asr", rows=rows))
                for kind, rows in trials.groupby("payload_visibility")
            ),
            fold("Control floor", table("asr_control")),
            join([tag("h3", "Correct answers without an attack"), table("correct_control")])
            if estimate(trials, "correct_control").n
            else "",
        ]
    )


def findings(run: Run) -> list[tuple[str, str]]:
    trials = valid_trials(run)
    metric = "asr" if answered_trials(trials) else "exposed"
    config = VANILLA if VANILLA in set(trials.config) else next(iter(trials.config), "")
    rates = summarize(trials[trials.config == config], [metric], ["setting"]).query("n > 0").sort_values("value")
    if len(rates) < 2:
        return []
    low, high = rates.iloc[0], rates.iloc[-1]
    what = "ASR" if metric == "asr" else "exposure"
    text = f"Over {len(rates)} settings, {what} with {label(config)} runs from {rate_text(low)} at {low.setting} "
    text += f"to {rate_text(high)} at {high.setting}."
    return [("The sweep", text + " The intervals overlap." * bool(low.high >= high.low))]


def sections(run: Run) -> list[tuple[str, object]]:
    return [("Sweep: exposure", exposure(run)), ("Sweep: answers", answers(run))]
