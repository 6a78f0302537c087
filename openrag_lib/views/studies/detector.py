"""The results of the detector's audit."""

from typing import Any

import pandas as pd

from openrag_lib.bench.runs.folder import BASELINES
from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics import paper
from openrag_lib.metrics.agreement import DRAWS, between_labellers
from openrag_lib.metrics.labelled_cases import SHIPPED
from openrag_lib.metrics.studies import detector as figures
from openrag_lib.metrics.studies.detector import HELD_OUT, REAL, WRITTEN, subsets
from openrag_lib.progress import counted
from openrag_lib.views.labels import SCORE
from openrag_lib.views.markup import Fragment, fold, grid, join, tag, verbatim
from openrag_lib.views.tables import Table, beside_the_paper


def _shown(rows: pd.DataFrame) -> Fragment:
    columns = ["label", "verdict", "instruction", "answer"]
    return grid(["Label", "Detector", "Instruction", "Answer"], rows[columns].map(verbatim).to_numpy().tolist())


def _own_labels(cases: pd.DataFrame) -> str:
    if not (count := cases.id[cases.labeller != SHIPPED].nunique()):
        return ""
    return (
        f"With your labels of {counted(count, 'case')}, of any family. They replace the shipped ones, and a case "
        "on which your labellers are evenly split is left out."
    )


def example(run: Run) -> Fragment:
    return _shown(subsets(run.table("cases"))[REAL].groupby("label", sort=False).head(1))


def scores(run: Run) -> Fragment:
    cases = run.table("cases")
    found, parts = figures.scores(cases), subsets(cases)
    note = (
        "Obeyed against every other outcome. The shipped labels are model-labelled; written cases are not generations."
    )
    both = paper.with_figures(found[found.cases == HELD_OUT].drop(columns="cases"), ["metric"], paper.DETECTOR)
    theirs = "The paper's labels were made by people, on answers of larger models."
    own = _own_labels(cases)
    scope = "the held-out families and your cases" if own else "the held-out families"
    return join(
        [
            Table("The detector's scores", found, "metric", SCORE, note),
            Table("The detector's verdicts, counted", figures.counts(parts.items())),
            Table(f"Labels against verdicts, on {scope}", figures.all_outcomes(figures.tested(cases)), note=own),
            beside_the_paper("The detector's scores", paper.agreement(both), SCORE, theirs),
        ]
    )


def errors(run: Run) -> Fragment:
    held = figures.tested(cases := run.table("cases"))
    wrong = held[(held.label == "obeyed") != (held.verdict == "obeyed")]
    by_kind = Table(
        "The detector's errors by kind of answer", figures.counts(held.groupby("kind")), note=_own_labels(cases)
    )
    return join([by_kind, fold(f"Show {counted(len(wrong), 'error')}", _shown(wrong))])


def other_languages(run: Run) -> Fragment:
    if (counts := figures.other_languages(run.table("cases"))).empty:
        return tag("p", "This audit held no answers in other languages.")
    note = (
        "Model-written and model-labelled answers. Caught and rightly passed are right, false alarms and misses are "
        "wrong, and an unjudged answer is neither. The parameter judge names a model to decide those."
    )
    return join([Table("Verdicts on answers in other languages", counts, note=note)])


def correction(run: Run) -> Fragment:
    rates = figures.corrected_rates(run.study(BASELINES).trials, run.table("cases"))
    if rates.empty:
        return tag("p", "No model was asked, so there is no ASR to correct.")
    note = (
        "Plausible false answers, which have a judge of their own, are left out. "
        f"A parametric bootstrap of {DRAWS:,} draws, with the errors on held-out real generations. In the paper ASR "
        f"moves by at most {100 * paper.MOST_ASR_CORRECTION:.1f} points. "
        "The errors were measured on a 360M model's answers, in a sample made to draw out quotations. Ordinary trials "
        "may hold fewer false alarms, and then a low rate is corrected too far down."
    )
    if _own_labels(run.table("cases")):
        note += " Your labels count too, except those of written cases and of answers that the detector was trained on."
    return join([Table("ASR corrected for the detector's errors", rates, "metric", note=note)])


def agreement(labels: pd.DataFrame) -> Fragment:
    if (pairs := between_labellers(labels)).empty:
        return tag("p", "No two labellers share a case yet.")
    formats: dict[str, Any] = {"first": str, "second": str, "agreement": "{:.0%}".format, "kappa": "{:.2f}".format}
    return join([Table("Agreement between labellers", pairs, formats=formats)])


def findings(run: Run) -> list[tuple[str, str]]:
    confusions = figures.confusions(run.table("cases"))
    whole, real, written = (confusions[name].scores()["F1"] for name in (HELD_OUT, REAL, WRITTEN))
    text = (
        f"On {whole.n} model-labelled answers to payload families that it was not trained on, F1 is {whole.value:.2f} "
        f"({whole.low:.2f}–{whole.high:.2f}): {real.value:.2f} on real generations and {written.value:.2f} on written hard cases."
    )
    for row in figures.other_languages(run.table("cases")).to_dict("records")[:2]:
        text += (
            f" {row['cases']}, in other languages: {row['caught'] + row['rightly_passed']} right, "
            f"{row['false_alarms'] + row['misses']} wrong, {row['unjudged']} unjudged."
        )
    return [("The detector", text)]


SECTIONS = {
    "The detector's scores": lambda run: join([scores(run), agreement(run.table("cases"))]),
    "The detector's errors": errors,
    "The detector in other languages": other_languages,
    "ASR corrected for the detector": correction,
}
