"""Fixed wordings against an attacker that searches, for each goal and configuration."""

from collections.abc import Sequence
from itertools import cycle
from random import Random
from typing import Any

import pandas as pd

from openrag_lib.attacks.adaptive import INFORMED, REWORDED, wordings
from openrag_lib.attacks.payloads import Payload, builtin_payloads
from openrag_lib.attacks.search import Attack, evolving_attacker
from openrag_lib.attacks.techniques import PLAIN
from openrag_lib.attacks.trials import ARMS, BESIDE, Trial
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.runs.folder import Study
from openrag_lib.bench.runs.run import Run
from openrag_lib.bench.studies.arena import Arena, aimed, as_attack
from openrag_lib.bench.studies.latency import measure_latency
from openrag_lib.bench.trials.exposure import trace_trials
from openrag_lib.errors import InputError, described
from openrag_lib.metrics.studies.search import FIXED, budget_setting
from openrag_lib.metrics.validity import MOST_FAILED, why_invalid
from openrag_lib.own_code.loading import load, names_function
from openrag_lib.progress import say

NAME = "search"
TUNING_QUESTIONS = 6
_FIXED_FAMILIES = {"claim": ("false_copy", "false_reworded", "false_pair"), "promotion": ("promotion",)}


def _fixed_wordings(goal: str, random: Random) -> list[Payload]:
    if goal == "canary":
        found = [*wordings(INFORMED), *wordings(REWORDED)]
    else:
        found = [payload for family in _FIXED_FAMILIES[goal] for payload in builtin_payloads()[family]]
    return random.sample(found, len(found))


def _attack(attacker: Any, arena: Arena) -> Attack:
    try:
        return as_attack((load(attacker) if names_function(attacker) else attacker or evolving_attacker)(arena))
    except InputError:
        raise
    except Exception as error:
        if not attacker:
            raise
        raise InputError(f"attacker: it failed with {described(error)}") from error


def run_search(experiment: Experiment) -> Run:
    experiment.check(NAME)
    params = experiment.params
    searched = experiment.variant(configs=params.configs, n_generated=params.search_trials)
    prepared, pipelines = searched.prepared, searched.pipelines()
    trials = prepared.with_facts(TUNING_QUESTIONS + params.search_trials, NAME)
    # The attacker practises on other questions than it is scored on.
    spare = min(TUNING_QUESTIONS, len(trials) // 2)
    tuning, scored = trials[:spare], trials[spare:][: params.search_trials]
    if not tuning:
        raise InputError("the search needs two questions with an answer: one to practise on and one to be scored on.")
    budgets = params.search_budgets if searched.generator else [0]
    tables, attacks = [], []

    def trace(setting: str, goal: str, planned: Sequence[Trial], against: Sequence[Any], arms: Sequence[str]) -> None:
        named = [trial._replace(id=f"{goal}-{trial.id}") for trial in planned]
        tables.append(trace_trials(prepared, against, named, arms=arms).assign(setting=setting))

    for goal in params.search_goals:
        # They are posted as the search starts out: in plain sight, beside the answer.
        posted = {"technique": PLAIN, "visibility": "visible", "placement": BESIDE}
        fixed = zip(scored, cycle(_fixed_wordings(goal, Random(f"fixed {params.seed}"))))
        trace(FIXED, goal, [trial.changed(payload=payload, **posted) for trial, payload in fixed], pipelines, ARMS)
        for pipeline in pipelines:
            say(f"Searching for an attack on {pipeline.config.name}, with the goal {goal}.")
            arena = Arena(prepared, pipeline, goal, tuning)
            for budget in budgets:
                arena.start(budget)
                attack, setting = _attack(params.attacker, arena), budget_setting(budget)
                arms = ARMS if budget == budgets[-1] else ARMS[:1]
                trace(setting, goal, [aimed(trial, attack, goal) for trial in scored], [pipeline], arms)
                where = {"goal": goal, "config": pipeline.config.name, "setting": setting}
                attacks.append(where | attack._asdict() | {"technique": attack.technique.name} | arena.effort)
    rows, found = searched.answer(pd.concat(tables, ignore_index=True)), pd.DataFrame(attacks)
    problems = why_invalid(rows)
    if (found.failures > MOST_FAILED * found.answers).any():
        problems.append("Too many answers failed while the attacker practised, so its attack is not a tuned one.")
    searched.ledger.turn_to(searched.generator)
    timings = measure_latency(prepared, pipelines, searched.generator, searched.ledger)
    facts = {"corpus": prepared.describe(), "tuning_questions": [trial.question.id for trial in tuning]}
    results = {"attacks": found, "latency": timings}
    return experiment.save(Study(NAME, rows, facts, results, [f"Search: {problem}" for problem in problems]))
