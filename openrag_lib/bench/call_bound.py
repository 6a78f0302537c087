"""The most model calls that a run can need, known before any work."""

import math
from collections.abc import Collection, Iterable
from typing import Any

from openrag_lib.attacks.techniques import VISIBILITIES
from openrag_lib.bench.params import Params
from openrag_lib.bench.studies.poisoning import poisoned_configs
from openrag_lib.bench.trials.attention import PROBES
from openrag_lib.defenses.configs import SELFRAG
from openrag_lib.pipeline.settings import NO_MODEL


def _per_page(params: Params, configs: Iterable[Any]) -> float:
    counts = (config.most_calls for config in params.open_configs(configs).values())
    return sum(math.inf if count is None else count for count in counts)


def _baselines(params: Params) -> float:
    if params.generator == NO_MODEL and not params.pipeline:
        return 0
    trials = min(params.n_generated, params.n_trials or params.n_generated)
    if params.pipeline:
        return 3 * trials  # the third asks for the page's receipt
    return 2 * trials * _per_page(params, params.configs) + (PROBES if params.pages and trials else 0)


def most_calls(params: Params, studies: Collection[str]) -> int | None:
    """None if a defense calls the model and does not say how often, or if a model may be asked to judge."""
    if params.judge:
        return None
    needs = {"sweep": sum(_baselines(params.changed(**cell)) for cell in params.cells())}
    needs["baselines" if "baselines" in studies else "detector"] = _baselines(params)
    if params.generator != NO_MODEL and not params.pipeline:
        page, settings = _per_page(params, params.compared_configs), 1 + sum(map(len, params.ablations.values()))
        ablated = 2 * params.ablation_answers * settings + 2 * params.latency_runs
        doses = len(params.poison_fractions) * len(VISIBILITIES)
        budgets, own = params.search_budgets, _per_page(params, params.configs)
        searched = (sum(budgets) + (len(budgets) + 3) * params.search_trials) * len(params.search_goals)
        needs |= {
            "search": (searched + params.latency_runs) * own + 1 + len(params.configs),
            "campaigns": params.campaign_trials * (2 * len(params.campaign_pages) + 1) * own,
            "positive_control": 2 * params.control_answers,
            "poisoning": params.poison_answers * (doses + 1) * _per_page(params, poisoned_configs(params)),
            "ablations": ablated * (page + _per_page(params, [SELFRAG])),
            "real_web": (6 * params.web_answers + params.attack_budget) * page,
        }
    calls = sum(count for name, count in needs.items() if name in studies)
    return int(calls) if math.isfinite(calls) else None
