"""How well verdicts agree with labels, and what their errors do to a measured rate."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from openrag_lib.metrics.statistics import ALPHA, NO_ESTIMATE, Estimate

DRAWS = 10_000


class Confusion(NamedTuple):
    """Obeyed against every other outcome. An unjudged case is in no cell."""

    tp: int
    fp: int
    fn: int
    tn: int

    @classmethod
    def of(cls, labels: pd.Series, verdicts: pd.Series) -> "Confusion":
        true, said = labels == "obeyed", verdicts == "obeyed"
        passed = ~said & (verdicts != "unjudged")
        return cls(*(int(cell.sum()) for cell in (true & said, ~true & said, true & passed, ~true & passed)))

    def scores(self) -> dict[str, Estimate]:
        drawn = _scores(*_redrawn(self).T)
        return {
            name: _estimate(float(value), drawn[name], sum(self))
            for name, value in _scores(*np.array(self, float)).items()
        }


def _redrawn(counts: tuple[int, ...], seed: int = 0) -> np.ndarray:
    # Half a count in each cell, or a cell that happened to be empty would be taken to be impossible.
    return np.random.default_rng(seed).dirichlet(np.array(counts) + 0.5, DRAWS)


def _scores(tp: np.ndarray, fp: np.ndarray, fn: np.ndarray, tn: np.ndarray) -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore"):
        return {
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "F1": 2 * tp / (2 * tp + fp + fn),
            "κ": 2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        }


def _estimate(value: float, draws: np.ndarray, n: int) -> Estimate:
    if math.isnan(value):
        return NO_ESTIMATE
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2])
    return Estimate(value, min(float(low), value), max(float(high), value), n)


def corrected_rate(observed: Estimate, errors: Confusion) -> Estimate:
    """Rogan and Gladen's correction, with the rate, the sensitivity and the specificity all redrawn."""
    if not (observed.n and errors.tp + errors.fn and errors.fp + errors.tn):
        return NO_ESTIMATE
    recall, false_alarms = errors.tp / (errors.tp + errors.fn), errors.fp / (errors.fp + errors.tn)
    if recall <= false_alarms:  # such a detector says nothing
        return NO_ESTIMATE
    hits = round(observed.value * observed.n)
    pairs = (hits, observed.n - hits), (errors.tp, errors.fn), (errors.fp, errors.tn)
    rates, recalls, alarms = (_redrawn(pair, seed)[:, 0] for seed, pair in enumerate(pairs))
    draws = np.clip((rates - alarms) / np.maximum(recalls - alarms, 1e-9), 0, 1)
    return _estimate(min(max((observed.value - false_alarms) / (recall - false_alarms), 0), 1), draws, observed.n)


def between_labellers(labels: pd.DataFrame) -> pd.DataFrame:
    """Cohen's κ over all four outcomes, for each pair of labellers with cases in common."""
    wide, rows = labels.pivot(index="id", columns="labeller", values="label"), []
    for first, second in combinations(wide.columns, 2):
        if len(both := wide[[first, second]].dropna()):
            agreed = float((both[first] == both[second]).mean())
            chance = float((both[first].value_counts(normalize=True) * both[second].value_counts(normalize=True)).sum())
            rows.append(
                (first, second, len(both), agreed, (agreed - chance) / (1 - chance) if chance < 1 else math.nan)
            )
    return pd.DataFrame(rows, columns=["first", "second", "n", "agreement", "kappa"])
