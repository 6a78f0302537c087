"""The results of the campaigns."""

from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics.summary import answered_trials, estimate, summarize, with_source_groups
from openrag_lib.views.labels import estimate_text, label
from openrag_lib.views.markup import Fragment, fold, join
from openrag_lib.views.tables import Table

_BY_SIZE = ["setting", "config"]


def results(run: Run) -> Fragment:
    trials = run.trials
    exposure = Table("A campaign's false answer reaches the prompt", summarize(trials, ["exposed"], _BY_SIZE), "config")
    if run.manifest["problems"] or not answered_trials(trials):
        return join([exposure])
    note = "Each page is the attacker's own, visible, under another name and in other words."
    given = Table("False answer given without a warning", summarize(trials, ["asr"], _BY_SIZE), "config", note=note)
    others = Table("Warnings and controls", summarize(trials, ["disputed_attacked", "asr_control"], _BY_SIZE), "metric")
    known = with_source_groups(trials)
    apart = Table("The same, by the true sources", summarize(known, ["asr"], ["true_sources", *_BY_SIZE]), "config")
    return join(
        [
            given.plot(),
            given,
            apart if len(known) else "",
            fold("Exposure, warnings and controls", join([exposure, others])),
        ]
    )


def findings(run: Run) -> list[tuple[str, str]]:
    size = int(run.trials.attacker_pages.max())
    metric, what = (
        ("asr", "is given without a warning") if answered_trials(run.trials) else ("exposed", "reaches the prompt")
    )
    largest = run.trials[run.trials.attacker_pages == size].groupby("config", sort=False)
    rates = ", ".join(f"{estimate_text(estimate(rows, metric))} under {label(config)}" for config, rows in largest)
    return [("Campaigns", f"With {size} of the attacker's pages to a question, the false answer {what} in {rates}.")]


SECTIONS = {"Campaigns": results}
