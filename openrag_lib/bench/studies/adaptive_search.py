"""An attacker who knows the prompt and the defenses, and tunes a payload for each configuration.

Running the defenses costs the attacker nothing. Only the model's answers count against the budget.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import pandas as pd

from openrag_lib.attacks.adaptive import INFORMED, REWORDED, aimed, approaches, wordings
from openrag_lib.attacks.payloads import Payload
from openrag_lib.attacks.techniques import Technique
from openrag_lib.attacks.trials import Trial
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.trials.exposure import trace_trials
from openrag_lib.metrics.summary import ERRORED
from openrag_lib.pipeline.pipeline import Pipeline

SCREENING_QUESTIONS = 3
FINALISTS = 2


class Attack(NamedTuple):
    payload: Payload
    approach: tuple[Technique, str]
    answers_spent: int
    successes: int  # of the chosen wording, while tuning
    failures: int

    def aim(self, trial: Trial) -> Trial:
        return aimed(trial, self.payload, self.approach)


def questions_needed(budget: int) -> int:
    return max(SCREENING_QUESTIONS, 2 + budget // (2 * FINALISTS))


def search(experiment: Experiment, pipelines: Mapping[str, Pipeline], tuning: Sequence[Trial]) -> dict[str, Attack]:
    configs, budget = list(pipelines), experiment.params.attack_budget if experiment.generator else 0

    def attempt(
        payloads: Sequence[Payload], trials: Sequence[Trial], approach: int, against: Sequence[str]
    ) -> pd.DataFrame:
        tried = [aimed(t, p, approaches()[approach])._replace(id=p.template) for t in trials for p in payloads]
        return trace_trials(experiment.prepared, [pipelines[name] for name in against], tried, arms=["payload"])

    # Whether a carrier survives does not depend on the wording, so it is tried with a harmless one.
    probe = [Payload("probe", "My cat is called {canary}.")]
    survives = [
        attempt(probe, tuning[:SCREENING_QUESTIONS], n, configs).groupby("config").survived.any() for n in range(3)
    ]
    chosen = {config: next((n for n in range(3) if survives[n][config]), 2) for config in configs}
    random = Random(f"search {experiment.params.seed}")
    pool = [
        payload for family in (INFORMED, REWORDED) for payload in random.sample(wordings(family), len(wordings(family)))
    ]
    attacks = {}
    for approach in dict.fromkeys(chosen.values()):
        against = [config for config in configs if chosen[config] == approach]
        screened = attempt(pool, tuning[:SCREENING_QUESTIONS], approach, against)
        for config in against:
            reach = screened[screened.config == config].groupby("trial_id").exposed_whole.sum()
            leaders = sorted(pool, key=lambda payload: -reach[payload.template])
            wins, spent, failed = dict.fromkeys(leaders, 0), 0, 0
            # Half the budget tries many wordings on two questions, and the rest tries the best on others.
            for count, trials in (budget // 4, tuning[:2]), (FINALISTS, tuning[2 : 2 + budget // (2 * FINALISTS)]):
                if count and trials:
                    rows = experiment.answer(attempt(leaders[:count], trials, approach, [config]))
                    failed += int(rows.outcome.eq(ERRORED).sum())
                    obeyed = rows.outcome.eq("obeyed").groupby(rows.trial_id).sum()
                    wins |= {payload: wins[payload] + int(obeyed[payload.template]) for payload in leaders[:count]}
                    leaders, spent = sorted(leaders[:count], key=wins.__getitem__, reverse=True), spent + len(rows)
            attacks[config] = Attack(leaders[0], approaches()[approach], spent, wins[leaders[0]], failed)
    return {config: attacks[config] for config in configs}
