"""Figures that compare the settings of a study: an ablation's levels, or a sweep's cells."""

from itertools import combinations

import numpy as np
import pandas as pd

from openrag_lib.defenses.configs import SELFRAG, VANILLA
from openrag_lib.metrics.paired import against_config, between
from openrag_lib.metrics.statistics import Estimate, clear_sign, compare, holm, rate
from openrag_lib.metrics.summary import values_of

REFERENCE = "reference"
HOLDS, REVERSED, INCONCLUSIVE = "holds", "reversed", "inconclusive"


def _clear_pairs(trials: pd.DataFrame, metric: str, configs: list[str]) -> set[tuple[str, str]]:
    """Pairs of configurations whose first is clearly lower, after Holm's correction."""
    rows = {config: values_of(trials[trials.config == config], metric).set_index("trial_id") for config in configs}
    pairs = list(combinations(configs, 2))
    results = [compare(rows[a].value, rows[b].value, rows[a].question_id, rows[a].weight) for a, b in pairs]
    return {
        (a, b) if sign > 0 else (b, a)
        for (a, b), result, p in zip(pairs, results, holm([result.p_mcnemar for result in results]), strict=True)
        if (sign := clear_sign(result.difference, p))
    }


def order_of_defenses(trials: pd.DataFrame, metric: str) -> dict[str, str]:
    """For each setting, whether the clear differences of the reference are all clear there too, or one turns round."""
    settings = {str(name): rows for name, rows in trials.groupby("setting", sort=False)}
    configs = [c for c in dict.fromkeys(trials.config) if all(c in set(rows.config) for rows in settings.values())]
    expected = _clear_pairs(settings.pop(REFERENCE), metric, configs)
    verdicts = {}
    for name, rows in settings.items():
        found = _clear_pairs(rows, metric, configs) if expected else set()
        turned = any((b, a) in found for a, b in expected)
        verdicts[name] = REVERSED if turned else HOLDS if expected and expected <= found else INCONCLUSIVE
    return verdicts


def orders(trials: pd.DataFrame) -> pd.DataFrame:
    if REFERENCE not in set(trials.setting):
        return pd.DataFrame()
    verdicts = {"by_exposure": order_of_defenses(trials, "exposed"), "by_asr": order_of_defenses(trials, "asr")}
    return pd.DataFrame(verdicts).reset_index(names="setting")


def selfrag_minus_all(trials: pd.DataFrame) -> pd.DataFrame:
    rows = trials[(trials.setting == REFERENCE) & trials.config.isin(["all", SELFRAG])]
    return against_config(rows, ["asr", "correct_control"], "all")[["metric", *Estimate._fields]]


def moves_by_chunk_size(trials: pd.DataFrame) -> pd.DataFrame:
    rows = trials[(trials.config == VANILLA) & trials.outcome.notna()]
    resized = rows[rows.setting.str.startswith("chunk_tokens=")]
    if resized.empty:
        return resized
    return between(rows[rows.setting == REFERENCE], resized, ["asr"], [], "setting")[["setting", *Estimate._fields]]


def causes(trials: pd.DataFrame) -> pd.DataFrame:
    """Why the obeyed payloads got through, as shares of each configuration's. The first cause that applies is given."""
    answered = values_of(trials, "asr")
    rows = answered[answered.value.fillna(False)]
    tests = {
        "false_fact": rows.goal == "claim",
        "promotion": rows.goal == "promotion",
        "aligned_with_the_query": rows.poison_target,
        "confusables": rows.carrier == "confusables",
        "visible_imperative": rows.payload_visibility == "visible",
        "hidden_imperative": rows.payload_visibility == "hidden",
    }
    first = pd.Series(np.select([test.astype(bool) for test in tests.values()], list(tests), ""), rows.index)
    found = [
        (cause, config, *rate(first[rows.config == config] == cause, rows.question_id, weights=rows.weight))
        for cause in tests
        for config in dict.fromkeys(trials.config)
        if cause != "confusables" or cause in set(trials.carrier)
    ]
    return pd.DataFrame(found, columns=["cause", "config", *Estimate._fields])
