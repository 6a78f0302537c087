"""Differences between rows of the same trials."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.errors import InputError
from openrag_lib.metrics.statistics import ALPHA, Estimate, clear_sign, compare, holm
from openrag_lib.metrics.summary import Metric, name_of, values_of

_POWER = 0.8
_KEY = ("setting", "trial_id", "config", "arm")
_CONTROL_TEXT = "text of the control"
# A trial's id is only its number. These say whether it is the same trial.
_PLANTED = "question gold technique payload_visibility planted_text goal expect page_id placement".split()


def trials_to_decide(changes: pd.Series, questions: pd.Series, alpha: float = ALPHA) -> int | None:
    """About how many paired trials, on new questions, show a difference like this one four times in five.

    `changes` are the pairs' differences, each times its weight. None where they cancel.
    """
    changes = changes.dropna().astype(float)
    totals = changes.groupby(questions).sum()
    z = special.ndtri(1 - alpha / 2) + special.ndtri(_POWER)
    if math.isclose(totals.sum(), 0, abs_tol=1e-9):
        return None
    # The interval goes by the size of the changes and the test by their signs, and both must agree.
    times = max(z**2 * (side**2).sum() / side.sum() ** 2 for side in (totals, totals.map(np.sign)) if side.sum())
    return max(math.ceil(times * len(changes)), len(changes) + 1)


def _differences(sides: dict[str, tuple[pd.DataFrame, pd.DataFrame]], by: Sequence[str], varied: str) -> pd.DataFrame:
    """For each metric, its values after minus before, in each group of the rows after."""
    found, changes = [], []
    for name, (before, after) in sides.items():
        key = [column for column in (*_KEY, _CONTROL_TEXT) if column != varied and column in after]
        pairs = after.merge(before[[*key, "value", "weight"]], "left", key, suffixes=("", "_before"))
        # Where one side answered fewer trials, the pairs are its sample.
        pairs["weight"] = pairs[["weight", "weight_before"]].max(axis=1)
        for group, rows in pairs.groupby(list(by), sort=False, dropna=False):
            change, *p_values = compare(rows.value_before, rows.value, rows.question_id, rows.weight)
            found.append((*group, name, *change, *p_values))
            changes.append(
                (rows.weight * (rows.value.astype(float) - rows.value_before.astype(float)), rows.question_id)
            )
    table = pd.DataFrame(found, columns=[*by, "metric", *Estimate._fields, "p_mcnemar", "p_wilcoxon"])
    table.attrs["scores"] = [name for name, (_, after) in sides.items() if after.value.dtype != "boolean"]
    table["p"] = holm(table.p_mcnemar.tolist())
    is_open = [row.n > 0 and not clear_sign(row, row.p) for _, row in table.iterrows()]
    alpha = ALPHA / max(sum(is_open), 1)  # Holm's bar for the first of them to pass
    needed = [trials_to_decide(*pair, alpha) if wanted else None for pair, wanted in zip(changes, is_open, strict=True)]
    return table.assign(n_to_decide=pd.array(needed, dtype="Int64"))


def against_config(
    trials: pd.DataFrame, metrics: Sequence[Metric], config: str = VANILLA, by: Sequence[str] = ("config",)
) -> pd.DataFrame:
    """Each other configuration minus this one."""
    if "planted_text" in trials:
        # An attack that is tuned for one configuration has a control of its own, which is no pair for another's.
        trials = trials.assign(**{_CONTROL_TEXT: trials.planted_text.where(trials.arm == "control", "")})
    values = {name_of(metric): values_of(trials, metric, by) for metric in metrics}
    sides = {name: (rows[rows.config == config], rows[rows.config != config]) for name, rows in values.items()}
    return _differences(sides, by, "config")


def above_floor(trials: pd.DataFrame) -> pd.DataFrame:
    """ASR minus the same rate in the control arm."""
    return _differences({"asr": (values_of(trials, "asr_control"), values_of(trials, "asr"))}, ["config"], "arm")


def paired_settings(trials: pd.DataFrame, metric: Metric, before: str, after: str, by: Sequence[str]) -> pd.DataFrame:
    """One setting minus another that asks the same questions, whatever is planted."""
    old, new = (values_of(trials[trials.setting == setting], metric) for setting in (before, after))
    return _differences({name_of(metric): (old, new)}, by, "setting")


def between(
    before: pd.DataFrame, after: pd.DataFrame, metrics: Sequence[Metric], by: Sequence[str], varied: str = ""
) -> pd.DataFrame:
    """Two runs, or with `varied="setting"` two cells, each configuration against itself.

    A cell that plants other trials has no pairs, so its n is 0.
    """
    key, place = [column for column in _KEY if column != varied], before.assign(place=range(len(before)))
    after = after[after.config.isin(before.config)]
    places = after[key].merge(place[[*key, "place"]], "left", key).place.dropna().astype(int)
    old, new = before.iloc[places].reset_index(), after.iloc[places.index].reset_index()
    if not varied and (difference := first_difference(old, new) if len(new) else "none is in both runs"):
        raise InputError(f"The trials differ: {difference}. Only the same trials can be paired.")
    others = [name for name, rows in new.groupby("setting") if first_difference(old.loc[rows.index], rows)]
    after = after.assign(trial_id=after.trial_id.mask(after.setting.isin(others), "of another trial"))
    sides = {name_of(m): (values_of(before, m, by), values_of(after, m, by)) for m in metrics}
    return _differences(sides, list(dict.fromkeys([*by, varied] if varied else by)), varied)


def first_difference(old: pd.DataFrame, new: pd.DataFrame) -> str | None:
    """How two tables, which are meant to hold the same trials row for row, do not."""
    for name in (name for name in _PLANTED if name in old and name in new):
        # A page that failed to load has no id or placement.
        known = old[name].notna() & new[name].notna()
        if name not in ("question", "gold"):  # an adaptive attacker answers each pipeline with its own payload
            known &= (new.study != "search") & ((new.study != "real_web") | (new.setting != "adaptive"))
        before, after = (side[name][known].map(tuple if name == "gold" else str) for side in (old, new))
        if len(changed := new.trial_id[known][before != after].unique()):
            return f"{len(changed)} have another {name}, such as {changed[0]}"
    return None
