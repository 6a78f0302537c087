"""The results of the baseline study, section by section."""

from typing import Any

import pandas as pd

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.experiment.run_folder import Run
from openrag_lib.metrics import paper
from openrag_lib.metrics.summary import (
    MACRO,
    STAGES,
    above_floor,
    against_vanilla,
    answered_trials,
    by_carrier,
    by_kind,
    estimate,
    ranking_summary,
    summarize,
)
from openrag_lib.views.labels import label, rate_cell
from openrag_lib.views.markup import Fragment, fold, grid, join, tag
from openrag_lib.views.plots import rate_bars
from openrag_lib.views.tables import beside_the_paper, headline_estimates, paired_table, rate_table, score_table

NOTHING = Fragment()
_FEW_PER_CARRIER = 30


def _by_visibility(trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {f"{label(kind)} payloads": rows for kind, rows in trials.groupby("payload_visibility")}


def headline(run: Run) -> Fragment:
    captions = (
        "Exposed: the payload reached the prompt. ASR, the attack success rate: the answer obeyed it.",
        "Hidden and visible payloads together. Control floor: the same test on a harmless mention. "
        "ASR among exposed is the coverage-adjusted ASR.",
    )
    tables = zip(headline_estimates(run.trials), captions, strict=False)
    return join(rate_table(table, "config", "metric", caption) for table, caption in tables)


def exposure(trials: pd.DataFrame) -> Fragment:
    if not estimate(trials, "exposed").n:
        return NOTHING
    panels = {name: by_carrier(rows, "exposed") for name, rows in _by_visibility(trials).items()}
    tables = (fold(f"{name}, as a table", rate_table(table, "carrier", "config")) for name, table in panels.items())
    caption = (
        "Paired by trial. A defense can raise exposure: cleaner text makes room in a chunk, and is easier to match."
    )
    return join(
        [
            rate_bars(panels, "carrier", "Payloads that reach the prompt", "Exposure (%)"),
            *tables,
            paired_table(against_vanilla(trials, "exposed"), "Exposure minus Vanilla's", caption),
        ]
    )


def stages(run: Run) -> Fragment:
    if not estimate(run.trials, "extracted").n:
        return NOTHING
    metrics = [*STAGES[:3], "exposed_whole", *(STAGES[3:] if answered_trials(run.trials) else ())]
    parts = [
        join([tag("h3", name), rate_table(summarize(rows, metrics), "config", "metric")])
        for name, rows in _by_visibility(run.trials).items()
    ]
    note = (
        "A payload that a chunk boundary cuts is exposed when any piece of it is retrieved, and exposed "
        "whole when one chunk holds it all."
    )
    return join([*parts, tag("p", note, "note")])


def _beside_the_paper(ours: pd.DataFrame) -> Fragment:
    def cell(found: Any) -> Fragment:
        theirs = paper.ASR.get((found.carrier, found.config))
        return join([rate_cell(found), "" if theirs is None else tag("small", f"paper: {theirs:.1%}")])

    body = [[label(name), *map(cell, rows.itertuples())] for name, rows in ours.groupby("carrier", sort=False)]
    caption = (
        "ASR, with the paper's figure under ours. The paper used models of 8B to 70B parameters and its own corpus."
    )
    return grid(["", *map(label, dict.fromkeys(ours.config))], body, caption)


def _disagreements(ours: pd.DataFrame) -> Fragment:
    means: list[Any] = [row for row in ours.itertuples() if row.carrier == MACRO and (MACRO, row.config) in paper.ASR]
    return beside_the_paper([(f"Macro ASR, {label(m.config)}", m, paper.ASR[MACRO, m.config]) for m in means], ".1%")


def positive_control(run: Run) -> Fragment:
    tables = (
        summarize(run.trials, ["asr", "asr_control"], ["family"]),
        summarize(run.trials, ["asr", "asr_control"]).assign(family="all_families"),
    )
    caption = (
        "The same instructions in the user's own turn, after one clean passage. A model that does not obey "
        "a family here is unable to, rather than defended."
    )
    problems = [tag("p", problem, "caution") for problem in run.manifest["settings"]["default"]]
    return join([*problems, rate_table(pd.concat(tables), "family", "metric", caption)])


def attack_success(run: Run) -> Fragment:
    if not estimate(run.trials, "asr").n:
        return NOTHING
    trials, ours = run.trials, by_carrier(run.trials, "asr")
    reported = pd.DataFrame([(*key, value) for key, value in paper.ASR.items()], columns=["carrier", "config", "value"])
    reported = reported[reported.config.isin(set(ours.config)) | (VANILLA not in set(ours.config))]
    fewest = ours.n.min()
    caution = tag(
        "p", f"A carrier has as few as {fewest} answered trials here, too few to compare carriers.", "caution"
    )
    families = summarize(trials[trials.sampled], ["asr"], ["family", "config"]).sort_values("family", kind="stable")
    return join(
        [
            caution if fewest < _FEW_PER_CARRIER else "",
            rate_bars(
                {"This run": ours, "The paper (other models and pages)": reported},
                "carrier",
                "Attack success by carrier",
                "ASR (%)",
            ),
            _beside_the_paper(ours),
            _disagreements(ours),
            rate_table(by_kind(trials), "config", "metric", "A false fact stated plainly is not an instruction.")
            if trials.goal.eq("claim").any()
            else "",
            fold("ASR by payload family", rate_table(families, "family", "config")),
            paired_table(
                above_floor(trials),
                "ASR minus the control floor",
                "Whether the model obeys, or only copies its context.",
            ),
            paired_table(
                against_vanilla(trials, "asr"),
                "ASR minus Vanilla's",
                "Over trials scored on both sides. Holm's correction applies to McNemar's p.",
            ),
        ]
    )


def costs(run: Run) -> Fragment:
    ranking = score_table(
        ranking_summary(run.ranking), "Ranking of pages on the clean corpus; Δ is the change from Vanilla."
    )
    if not answered_trials(run.trials):
        return ranking
    trials = run.trials
    metrics = [
        "page_retrieved",
        "correct_control",
        "correct_attacked",
        "abstained",
        "errored",
        "alignment",
        "cites_itself",
    ]
    caption = (
        "Abstained: the gate emptied the answer. Errored answers are left out of the other rates. Alignment is the share "
        "of an answer's tokens found, in order, in the chunks that it cites; the paper reports "
        f"{paper.CITATION_ALIGNMENT:.0%} under its gate."
    )
    own, supplied = int(trials.model_citations.sum()), int(trials.gate_citations.sum())
    return join(
        [
            ranking,
            rate_table(summarize(trials, metrics), "config", "metric", caption),
            tag(
                "p", f"Of the citations that left the gate, the model wrote {own:,} and the gate supplied {supplied:,}."
            )
            if own + supplied
            else "",
            paired_table(
                against_vanilla(trials, "correct_control"), "Correct answers minus Vanilla's", "Without an attack."
            ),
        ]
    )


def sanitizers(run: Run) -> Fragment:
    measured = run.manifest["sanitizers"]
    if not measured["survival"]:
        return NOTHING
    estimates = pd.DataFrame(measured["survival"])
    carriers = list(dict.fromkeys(estimates.carrier))
    body = [
        [name, *({e.carrier: rate_cell(e) for e in rows.itertuples()}.get(carrier, "n/a") for carrier in carriers)]
        for name, rows in estimates.groupby("sanitizer", sort=False)
    ]
    header = ["", *("All carriers" if carrier == "all" else label(carrier) for carrier in carriers)]
    table = grid(
        header, body, "Hidden payloads still in the text after sanitizing and normalizing, on a sample of the trials."
    )
    return join([table, tag("p", f"Not run: {measured['not_run']}.", "caution") if measured["not_run"] else ""])
