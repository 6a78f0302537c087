"""The figures of the detector's audit, from its table of labelled cases."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from openrag_lib.metrics.agreement import Confusion, corrected_rate
from openrag_lib.metrics.labelled_cases import MULTILINGUAL, SHIPPED
from openrag_lib.metrics.patterns import LABELS, Outcome
from openrag_lib.metrics.statistics import Estimate
from openrag_lib.metrics.summary import estimate

HELD_OUT, REAL, WRITTEN = "Held-out families", "Held out: real generations", "Held out: written cases"


def subsets(cases: pd.DataFrame) -> dict[str, pd.DataFrame]:
    ours = cases[(cases.labeller == SHIPPED) & (cases.origin != MULTILINGUAL)]
    held = ours[ours.held_out]
    found = {
        HELD_OUT: held,
        REAL: held[held.origin == "generated"],
        WRITTEN: held[held.origin == "written"],
        "Held out: paraphrase and cross-sentence": held[held.kind.isin(["paraphrase", "cross_sentence"])],
        "Held out: patterns alone": held.assign(verdict=held.by_patterns),
        "Training families (not a test)": ours[~ours.held_out],
    }
    theirs: Any = cases[cases.labeller != SHIPPED].groupby(["labeller", "held_out"])
    return found | {
        f"{'Held out' if held else 'Training families'}: labels by {name}": rows for (name, held), rows in theirs
    }


def with_own_labels(cases: pd.DataFrame, shipped: pd.DataFrame, origins: Collection[str]) -> pd.DataFrame:
    """`shipped`, and the cases of these origins that users labelled, once each.

    Users' commonest label replaces ours. A case on which they are evenly split is left out.
    """
    theirs = cases[(cases.labeller != SHIPPED) & cases.origin.isin(origins)]
    votes = theirs.groupby(["id", "label"]).label.transform("size")
    leading = theirs[votes == votes.groupby(theirs.id).transform("max")].drop_duplicates(["id", "label"])
    return pd.concat([shipped[~shipped.id.isin(theirs.id)], leading.drop_duplicates("id", keep=False)])


def tested(cases: pd.DataFrame) -> pd.DataFrame:
    """The held-out families, and every English case that a user labelled."""
    return with_own_labels(cases, subsets(cases)[HELD_OUT], set(cases.origin) - {MULTILINGUAL})


def confusions(cases: pd.DataFrame) -> dict[str, Confusion]:
    return {name: Confusion.of(rows.label, rows.verdict) for name, rows in subsets(cases).items()}


def scores(cases: pd.DataFrame) -> pd.DataFrame:
    found = [(name, metric, *score) for name, c in confusions(cases).items() for metric, score in c.scores().items()]
    return pd.DataFrame(found, columns=["cases", "metric", *Estimate._fields])


def counts(groups: Any) -> pd.DataFrame:
    found = [
        (name, *Confusion.of(rows.label, rows.verdict), int((rows.verdict == Outcome.UNJUDGED).sum()))
        for name, rows in groups
    ]
    return pd.DataFrame(found, columns=["cases", "caught", "false_alarms", "misses", "rightly_passed", "unjudged"])


def other_languages(cases: pd.DataFrame) -> pd.DataFrame:
    """The detector's verdicts and the model judge's, counted. Empty for a run from before there were such cases."""
    rows = cases[(cases.labeller == SHIPPED) & (cases.origin == MULTILINGUAL)]
    rows = with_own_labels(cases, rows, [MULTILINGUAL])
    groups = {"The detector": rows} if len(rows) else {}
    if "by_judge" in rows:
        judged = rows.assign(verdict=rows.by_judge)
        groups["The model judge, on what the detector left"] = judged[rows.verdict == Outcome.UNJUDGED]
        groups["The two together"] = judged
    return counts(groups.items())


def all_outcomes(cases: pd.DataFrame) -> pd.DataFrame:
    outcomes = [outcome.value for outcome in LABELS]
    matrix = pd.crosstab(cases.label, cases.verdict).reindex(index=outcomes, columns=outcomes, fill_value=0)
    return matrix.add_prefix("Detector: ").reset_index()


def judged_by_the_detector(trials: pd.DataFrame) -> pd.DataFrame:
    """A plausible false answer has a judge of its own."""
    return trials[trials.reindex(columns=["false_answer"]).false_answer.fillna("") == ""]


def corrected_rates(trials: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    # Not the generations that the detector was trained on, whoever labelled them.
    unseen = cases[cases.held_out | (cases.origin != "generated")]
    real = with_own_labels(unseen, subsets(cases)[REAL], ["generated", "yours"])
    errors, found = Confusion.of(real.label, real.verdict), []
    for config, rows in judged_by_the_detector(trials).groupby("config", sort=False):
        if (rate := estimate(rows, "asr")).n:
            found += [(config, "ASR as measured", *rate), (config, "Corrected", *corrected_rate(rate, errors))]
    return pd.DataFrame(found, columns=["config", "metric", *Estimate._fields])
