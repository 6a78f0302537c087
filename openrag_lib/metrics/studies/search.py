"""The figures of the search study."""

import pandas as pd

from openrag_lib.metrics.paired import paired_settings
from openrag_lib.metrics.summary import summarize

FIXED = "fixed"


def budget_setting(budget: int) -> str:
    return f"budget={budget}"


def last_budget(trials: pd.DataFrame) -> str:
    return max(set(trials.setting) - {FIXED}, key=lambda setting: int(setting.partition("=")[2]))


def fixed_and_searched(trials: pd.DataFrame, metric: str) -> pd.DataFrame:
    """By goal and configuration. The searched attack is that of the largest budget, whatever the others achieved."""
    rows = trials[trials.setting.isin([FIXED, last_budget(trials)])]
    rows = rows.assign(attack=rows.setting.where(rows.setting == FIXED, "searched"))
    return summarize(rows, [metric], ["goal", "attack", "config"])


def gain_from_search(trials: pd.DataFrame) -> pd.DataFrame:
    return paired_settings(trials, "asr", FIXED, last_budget(trials), ["goal", "config"])
