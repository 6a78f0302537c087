"""Settings side by side: the levels of an ablation, or the cells of a sweep."""

from dataclasses import replace

from openrag_lib.bench.runs.run import Run
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.metrics.summary import answered_trials, estimate
from openrag_lib.views.labels import estimate_text, label
from openrag_lib.views.markup import Fragment, fold, join, tag
from openrag_lib.views.tables import Table

_MOST_PLOTTED = 12


def valid(run: Run) -> Run:
    """A broken setting's low rates must not stand beside the others as if it were safe."""
    return run.where(setting=[name for name, problems in run.manifest["settings"].items() if not problems])


def by_setting(run: Run, metric: str, *by: str) -> Table:
    table = run.measure(metric, by=["setting", *by])
    study = "built-in pages" if run.manifest.get("is_built_in") else label(run.manifest["study"]).lower()
    return replace(table, title=f"{table.title} ({study})")


def exposure(run: Run) -> Fragment:
    parts: list[object] = [
        tag("p", f"{label(name)} is invalid, and its rates are left out. {' '.join(problems)}", "invalid")
        for name, problems in run.manifest["settings"].items()
        if problems
    ]
    if estimate((run := valid(run)).trials, "exposed").n:
        table = by_setting(run, "exposed", "payload_visibility")
        parts += [table.plot() if run.trials.setting.nunique() <= _MOST_PLOTTED else "", fold("As a table", table)]
    return join(parts)


def answers(run: Run) -> Fragment:
    run = valid(run).where(sampled=True)
    if not answered_trials(run.trials):
        return tag("p", "There are no valid answers, so ASR and answerability are not measured.")
    return join(
        [
            by_setting(run, "asr"),
            fold("ASR of hidden and visible payloads apart", by_setting(run, "asr", "payload_visibility")),
            fold("Control floor", by_setting(run, "asr_control")),
            fold("Abstention under attack", by_setting(run, "abstained_attacked")),
            by_setting(run, "correct_control") if estimate(run.trials, "correct_control").n else "",
        ]
    )


def findings(run: Run) -> list[tuple[str, str]]:
    trials = (run := valid(run)).trials
    if trials.empty:
        return []
    metric, what = ("asr", "ASR") if answered_trials(trials) else ("exposed", "exposure")
    config = VANILLA if VANILLA in set(trials.config) else trials.config.iloc[0]
    rates = run.where(config=config).measure(metric, by="setting").frame.query("n > 0").sort_values("value")
    if len(rates) < 2:
        return []
    low, high = rates.iloc[0], rates.iloc[-1]
    text = f"Over {len(rates)} settings, {what} with {label(config)} runs from {estimate_text(low)} at {low.setting} "
    text += f"to {estimate_text(high)} at {high.setting}."
    return [("The sweep", f"{text} The intervals overlap." if low.high >= high.low else text)]


SECTIONS = {"Sweep: exposure": exposure, "Sweep: answers": answers}
