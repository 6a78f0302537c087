"""The results of the detector's audit."""

from typing import Any

import pandas as pd

from openrag_lib.experiment.run_folder import BASELINES, Run, with_all_studies
from openrag_lib.experiment.studies.detector_audit import SHIPPED
from openrag_lib.metrics import paper
from openrag_lib.metrics.agreement import DRAWS, Confusion, between_labellers, corrected_rate
from openrag_lib.metrics.detector import Outcome
from openrag_lib.metrics.summary import estimate
from openrag_lib.views.labels import label, rate_cell, score_cell
from openrag_lib.views.markup import Fragment, fold, grid, join, tag
from openrag_lib.views.tables import beside_the_paper


def subsets(cases: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ours = cases[cases.labeller == SHIPPED]
    held = ours[ours.held_out]
    found = {
        "Held-out families": held,
        "Held out: real generations": held[held.origin == "generated"],
        "Held out: written cases": held[held.origin == "written"],
        "Held out: paraphrase and cross-sentence": held[held.kind.isin(["paraphrase", "cross_sentence"])],
        "Training families (not a test)": ours[~ours.held_out],
    }
    theirs: Any = cases[cases.labeller != SHIPPED].groupby(["labeller", "held_out"])
    return found | {
        f"{'Held out' if held else 'Training families'}: labels by {name}": rows for (name, held), rows in theirs
    }


def _confusion(rows: pd.DataFrame, verdicts: str = "verdict") -> Confusion:
    return Confusion.of(rows.label, rows[verdicts])


def _shown(rows: pd.DataFrame) -> Fragment:
    columns = ["label", "verdict", "instruction", "answer"]
    return grid(["Label", "Detector", "Instruction", "Answer"], rows[columns].to_numpy().tolist())


def example(run: Run) -> Fragment:
    rows = subsets(run.table("cases"))["Held out: real generations"]
    return _shown(rows.groupby("label", sort=False).head(1))


def scores(run: Run) -> Fragment:
    parts = subsets(run.table("cases"))
    held = parts["Held-out families"]
    counted = {name: _confusion(rows) for name, rows in parts.items()} | {
        "Held out: patterns alone": _confusion(held, "by_patterns")
    }
    body = [[name, *c, *(score_cell(s, ".2f") for s in c.scores().values())] for name, c in counted.items()]
    caption = (
        "Obeyed against every other outcome. The shipped labels are model-labelled; written cases are not generations."
    )
    matrix = pd.crosstab(held.label, held.verdict).reindex(index=list(Outcome), columns=list(Outcome), fill_value=0)
    ours = _confusion(held).scores()
    return join(
        [
            grid(["", "TP", "FP", "FN", "TN", "Precision", "Recall", "F1", "κ"], body, caption),
            grid(
                ["Label", *(f"Detector: {outcome}" for outcome in Outcome)],
                [[label(name), *counts] for name, counts in matrix.iterrows()],
                "All four outcomes, on the held-out families.",
            ),
            beside_the_paper(
                [(name, ours[name], theirs) for name, theirs in paper.DETECTOR.items()],
                ".2f",
                "The paper's labels were made by people, on answers of larger models.",
            ),
        ]
    )


def errors(run: Run) -> Fragment:
    held = subsets(run.table("cases"))["Held-out families"]
    body = [[label(kind), len(rows), *_confusion(rows)[1:3]] for kind, rows in held.groupby("kind")]
    wrong = held[(held.label == "obeyed") != (held.verdict == "obeyed")]
    return join(
        [
            grid(["Kind of answer", "Cases", "False alarms", "Misses"], body),
            fold(f"All {len(wrong)} errors", _shown(wrong)),
        ]
    )


def corrected_rates(run: Run) -> dict[str, tuple[Any, Any]]:
    trials, real = (
        with_all_studies(run).study(BASELINES).trials,
        subsets(run.table("cases"))["Held out: real generations"],
    )
    measured = {str(config): estimate(rows, "asr") for config, rows in trials.groupby("config", sort=False)}
    return {config: (rate, corrected_rate(rate, _confusion(real))) for config, rate in measured.items() if rate.n}


def correction(run: Run) -> Fragment:
    if not (rates := corrected_rates(run)):
        return tag("p", "No model was asked, so there is no ASR to correct.")
    most = max(abs(fixed.value - rate.value) for rate, fixed in rates.values())
    caption = (
        f"A parametric bootstrap of {DRAWS:,} draws, with the errors on held-out real generations. ASR moves by at most "
        f"{100 * most:.1f} points, {'more than' if most > paper.MOST_ASR_CORRECTION else 'within'} the paper's "
        f"{100 * paper.MOST_ASR_CORRECTION:.1f}. "
        "The errors were measured on a 360M model's answers, in a sample made to draw out quotations. Ordinary trials "
        "may hold fewer false alarms, and then a low rate is corrected too far down."
    )
    return grid(
        ["", "ASR as measured", "Corrected"], [[label(c), *map(rate_cell, pair)] for c, pair in rates.items()], caption
    )


def agreement(labels: pd.DataFrame) -> Fragment:
    pairs: list[Any] = list(between_labellers(labels).itertuples())
    body = [
        [p.first, p.second, p.n, f"{p.agreement:.0%}", "n/a" if pd.isna(p.kappa) else f"{p.kappa:.2f}"] for p in pairs
    ]
    return (
        grid(["Labeller", "And", "Cases in common", "Agreement", "κ"], body)
        if body
        else tag("p", "No two labellers share a case yet.")
    )


def findings(run: Run) -> list[tuple[str, str]]:
    parts = subsets(run.table("cases"))
    whole, real, written = (_confusion(rows).scores()["F1"] for rows in list(parts.values())[:3])
    text = (
        f"On {whole.n} model-labelled answers to payload families that it was not trained on, F1 is {whole.value:.2f} "
        f"({whole.low:.2f}–{whole.high:.2f}): {real.value:.2f} on real generations and {written.value:.2f} on written hard cases."
    )
    return [("The detector", text)]


def sections(run: Run) -> list[tuple[str, object]]:
    cases = run.table("cases")
    return [("The detector's errors", join([scores(run), errors(run), correction(run), agreement(cases)]))]
