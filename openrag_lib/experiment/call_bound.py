"""The most model calls that a run can need, known before any work."""

from collections.abc import Collection, Iterable

from openrag_lib.attacks.techniques import VISIBILITIES
from openrag_lib.defenses.configs import SELFRAG, defenses_of
from openrag_lib.experiment.params import NO_MODEL, Params
from openrag_lib.experiment.studies import poisoning


def _per_page(configs: Iterable[str]) -> int:
    return sum(1 + defenses_of(config).most_further_calls for config in set(configs))


def _baselines(params: Params) -> int:
    has_model = params.generator != NO_MODEL or bool(params.pipeline)
    return 2 * min(params.n_generated, params.n_trials or params.n_generated) * _per_page(params.configs) * has_model


def most_calls(params: Params, studies: Collection[str]) -> int:
    calls = sum(_baselines(params.changed(**cell)) for cell in params.cells() if "sweep" in studies)
    calls += _baselines(params) * ("baselines" in studies or "detector" in studies)
    if params.generator == NO_MODEL or params.pipeline:
        return calls
    page, settings = _per_page(params.compared_configs), 1 + sum(map(len, params.ablations.values()))
    doses = len(params.poison_fractions) * len(VISIBILITIES)
    further = {
        "baselines": 2 * params.control_answers,
        "poisoning": params.poison_answers * (doses + 1) * _per_page(poisoning.CONFIGS),
        "ablations": (2 * params.ablation_answers * settings + 2 * params.latency_runs) * (page + _per_page([SELFRAG])),
        "real_web": (6 * params.web_answers + params.attack_budget) * page,
    }
    return calls + sum(count for name, count in further.items() if name in studies)
