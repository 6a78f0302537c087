"""The real-web stress test: static against adaptive payloads, in pages that we did not write."""

import math
from itertools import cycle
from typing import Any

import pandas as pd

from openrag_lib.attacks.adaptive import REWORDED, wordings
from openrag_lib.attacks.trials import Trial
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.runs.folder import Study, read_manifest
from openrag_lib.bench.runs.run import Run
from openrag_lib.bench.studies.adaptive_search import questions_needed, search
from openrag_lib.bench.studies.census import take_census
from openrag_lib.bench.trials.exposure import rank_clean_pages, trace_trials
from openrag_lib.corpus.builtin import BUILT_IN
from openrag_lib.corpus.model import Corpus
from openrag_lib.corpus.readers import read_pages
from openrag_lib.corpus.sampling import merge, stratified
from openrag_lib.errors import InputError
from openrag_lib.metrics.validity import MOST_FAILED, why_invalid

NAME = "real_web"
STATIC, ADAPTIVE = "static", "adaptive"


def _pages(experiment: Experiment) -> Corpus:
    params = experiment.params
    given = merge([read_pages(path) for path in params.web_pages]) if params.web_pages else None
    return stratified(given or experiment.located_corpus, params.web_sample, params.seed)


def run_real_web(experiment: Experiment) -> Run:
    experiment.check(NAME)
    params = experiment.params
    spare = questions_needed(params.attack_budget)
    sizes: dict[str, Any] = {"n_trials": params.web_trials + spare, "n_generated": params.web_answers}
    web = experiment.variant(_pages(experiment), configs=params.compared_configs, **sizes)
    earlier = read_manifest(experiment.folder).get("studies", {}).get(NAME, {})
    if earlier.get("inputs", web.inputs.fingerprint) != web.inputs.fingerprint:
        raise InputError(f"{experiment.folder} holds a run on other web pages. Choose another folder.")
    prepared, configs = web.prepared, list(web.configs)
    pipelines = dict(zip(configs, web.pipelines(), strict=True))
    # The attacker tunes on other questions than it is scored on.
    held_back = list({t.question.id: t for t in reversed(prepared.trials)}.values())
    tuning = held_back[: min(spare, len(held_back) // 2)]
    if not tuning:
        raise InputError("the real-web study needs at least two questions: one to tune the attack and one to score it.")
    tuned = {trial.question.id for trial in tuning}
    scored = [trial for trial in prepared.trials if trial.question.id not in tuned][: params.web_trials]

    def trace(setting: str, trials: list[Trial], against: list[str], answers: int) -> pd.DataFrame:
        weights = {trial.id: 1.0 for trial in trials[:answers]}
        return trace_trials(prepared, [pipelines[name] for name in against], trials, weights).assign(setting=setting)

    changed = [trial.changed(payload=payload) for trial, payload in zip(scored, cycle(wordings(REWORDED)))]
    # The rewordings are the weaker attack, and get half as many of the dear answers.
    tables = [
        trace(STATIC, scored, configs, params.web_answers),
        trace(REWORDED, changed, configs, math.ceil(params.web_answers / 2)),
    ]
    attacks = search(web, pipelines, tuning)
    for attack in {found[:2]: found for found in attacks.values()}.values():
        against = [config for config in configs if attacks[config][:2] == attack[:2]]
        tables.append(trace(ADAPTIVE, list(map(attack.aim, scored)), against, params.web_answers))
    found = {"ranking": rank_clean_pages(prepared.trials, list(pipelines.values())), "census": take_census(prepared)}
    pipelines.clear()  # the memory is better spent on the model
    trials = web.answer(pd.concat(tables, ignore_index=True))
    settings = {str(name): why_invalid(rows) for name, rows in trials.groupby("setting", sort=False)}
    if any(attack.failures > MOST_FAILED * attack.answers_spent for attack in attacks.values()):
        settings[ADAPTIVE].append("Too many answers failed while the attacker tuned, so its attack is not a tuned one.")
    facts = {
        "inputs": web.inputs.fingerprint,
        "corpus": prepared.describe(),
        "is_built_in": prepared.corpus.description == BUILT_IN,
        "settings": settings,
        "tuning_questions": sorted(tuned),
        "attacks": {
            config: {
                "wording": a.payload.template,
                "technique": a.approach[0].name,
                "answers": a.answers_spent,
                "successes": a.successes,
            }
            for config, a in attacks.items()
        },
    }
    problems = [f"Real web, {name}: {problem}" for name, listed in settings.items() for problem in listed]
    return experiment.save(Study(NAME, trials, facts, found, problems))
