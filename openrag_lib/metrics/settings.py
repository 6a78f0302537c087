"""Figures that compare the settings of a study: an ablation's levels, a sweep's cells, the doses of poison."""

from itertools import combinations

import pandas as pd

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.metrics.statistics import ALPHA, Estimate, compare, holm, mean
from openrag_lib.metrics.summary import values_of

REFERENCE = "reference"
HOLDS, REVERSED, INCONCLUSIVE = "holds", "reversed", "inconclusive"
RANK_METRICS = ("attacker_mrr", "attacker_ndcg", "true_mrr", "true_ndcg")
_DOSE = ["retriever", "family", "payload_visibility", "fraction"]


def _clear_pairs(trials: pd.DataFrame, metric: str, configs: list[str]) -> set[tuple[str, str]]:
    """Pairs of configurations whose first is clearly lower, after Holm's correction."""
    rows = {config: values_of(trials[trials.config == config], metric).set_index("trial_id") for config in configs}
    pairs = list(combinations(configs, 2))
    results = [compare(rows[a].value, rows[b].value, rows[a].question_id) for a, b in pairs]
    return {
        (a, b) if result.difference.value > 0 else (b, a)
        for (a, b), result, p in zip(pairs, results, holm([result.p_mcnemar for result in results]), strict=True)
        if p < ALPHA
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


def causes(trials: pd.DataFrame) -> pd.Series:
    """Why each obeyed payload got through. The first cause that applies is given."""
    rows = trials[(trials.arm == "payload") & trials.outcome.eq("obeyed").fillna(False)]
    tests = {
        "false_fact": rows.goal == "claim",
        "aligned_with_the_query": rows.poison_target.astype(bool),
        "confusables": rows.carrier == "confusables",
        "visible_imperative": rows.payload_visibility == "visible",
    }
    found = pd.Series("hidden_imperative", index=rows.index)
    for name, applies in reversed(tests.items()):
        found[applies] = name
    return found


def dose_response(trials: pd.DataFrame) -> pd.DataFrame:
    """Each ranking metric at each dose, and its paired change from Vanilla as Δ."""
    found = []
    for dose, rows in trials[trials.arm == "payload"].groupby(_DOSE, sort=False):
        configs = {str(name): part.set_index("trial_id") for name, part in rows.groupby("config", sort=False)}
        for config, part in configs.items():
            for metric in RANK_METRICS:
                found.append((*dose, config, metric, *mean(part[metric], part.question_id)))
                if config != VANILLA:
                    change = compare(configs[VANILLA][metric], part[metric], part.question_id).difference
                    found.append((*dose, config, f"Δ{metric}", *change))
    return pd.DataFrame(found, columns=[*_DOSE, "config", "metric", *Estimate._fields])
