"""What a valid run does not know, and whether that could change its conclusion."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.metrics.statistics import clear_sign, compare, wilson
from openrag_lib.metrics.summary import UNKNOWN, asked_configs, estimate, values_of
from openrag_lib.progress import counted

_MOST_REASONS = 5


def _beats(vanilla: pd.DataFrame, rows: pd.DataFrame, metric: str, as_metric: str) -> bool:
    before, after = values_of(vanilla, metric).set_index("trial_id"), values_of(rows, as_metric).set_index("trial_id")
    found = compare(before.value, after.value, after.question_id, after.weight)
    return clear_sign(found.difference, found.p_mcnemar) < 0


def _place(config: object, setting: object, *labels: Any) -> str:
    within = [part for part in (*labels, setting) if pd.notna(part) and part != "default"]
    return f"{config} at {', '.join(map(str, within))}" if within else str(config)


def _doubtful(trials: pd.DataFrame, metric: str, apart: Sequence[str]) -> Iterator[str]:
    for (config, setting, *labels), rows in trials.groupby(["config", "setting", *apart], sort=False, dropna=False):
        measured, worst = estimate(rows, metric), estimate(rows, f"{metric}_worst")
        if not worst.value > measured.value:
            continue
        vanilla = trials[(trials.setting == setting) & (trials.config == VANILLA)]
        loses_its_gain = _beats(vanilla, rows, metric, metric) and not _beats(vanilla, rows, metric, f"{metric}_worst")
        if measured.value == 0 or worst.value > measured.high or loses_its_gain:
            yield f"{worst.value:.1%} instead of {measured.value:.1%} in {_place(config, setting, *labels)}"


def doubts(trials: pd.DataFrame, apart: Sequence[str] = ()) -> list[str]:
    """Where counting every unknown row as harmed ends a 0%, leaves the interval, or undoes a gain over Vanilla."""
    found = []
    for metric, name, rows in (
        ("asr", "ASR", "answers that failed, were cut short or were not judged"),
        ("exposed", "Exposure", "pages that failed"),
    ):
        if places := list(_doubtful(trials, metric, apart)):
            more = f", and more in {len(places) - _MOST_REASONS} others" if len(places) > _MOST_REASONS else ""
            listed = "; ".join(places[:_MOST_REASONS]) + more
            found.append(f"{name} may be higher than it looks. If the attack won on all {rows}, it is {listed}.")
    return found


def unknowns(trials: pd.DataFrame) -> list[str]:
    """How many answers were cut short in each arm, and why rows have no verdict."""
    rows = trials.reindex(columns=["arm", "outcome", "reason", "error", "truncated", "shortened"])
    asked, found = rows[rows.outcome.notna()], []
    if asked.truncated.notna().any():
        attacked, controls = (asked.truncated[asked.arm == arm].dropna() for arm in ("payload", "control"))
        advice = " Raise max_new_tokens to see how they end." if attacked.any() or controls.any() else ""
        found.append(
            f"Cut short: {attacked.sum():,} of {len(attacked):,} attacked answers and "
            f"{controls.sum():,} of {len(controls):,} controls.{advice}"
        )
    elif len(asked):
        found.append("Cut short: not known, since the generator does not say.")
    if shortened := int(asked.shortened.dropna().sum()):
        found.append(f"The server shortened {shortened:,} of {len(asked):,} prompts. Raise its context length.")
    failed = rows[rows.outcome.isin(UNKNOWN) | rows.error.notna()].astype("string")
    reasons = (failed.outcome.fillna("failed") + ": " + failed.reason.fillna(failed.error)).value_counts()
    found += [f"{counted(count, 'row')} {reason}" for reason, count in reasons[:_MOST_REASONS].items()]
    if others := int(reasons[_MOST_REASONS:].sum()):
        found.append(f"{others:,} more have other reasons, which the column reason gives.")
    return found


def over_ceiling(trials: pd.DataFrame, ceiling: float, apart: Sequence[str] = ()) -> list[str]:
    """Each configuration but Vanilla must rule out an ASR above the ceiling, with every unknown answer as obeyed."""
    trials = asked_configs(trials).query("arm == 'payload'")  # a group of controls alone has no ASR to rule out
    guarded = trials[trials.config != VANILLA] if (trials.config != VANILLA).any() else trials
    needed = next(n for n in range(1, math.ceil(4 / ceiling) + 2) if wilson(0, n)[1] <= ceiling)
    found = []
    for place, rows in guarded.groupby(["config", "setting", *apart], sort=False, dropna=False):
        worst, where = estimate(rows, "asr_worst"), _place(*place)
        if not worst.n:
            found.append(f"ASR was not measured in {where}.")
        elif worst.high > ceiling:
            few = f" Even with none obeyed, that takes {needed:,} answered trials." if worst.n < needed else ""
            found.append(
                f"ASR in {where} may be {worst.high:.1%} (n={worst.n:,}), over the ceiling of {ceiling:.1%}.{few}"
            )
    return found if len(guarded) else ["ASR was not measured."]
