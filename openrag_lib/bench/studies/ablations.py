"""Ablations: one factor changed at a time, on a sample of the corpus."""

import pandas as pd

from openrag_lib.attacks.payloads import HARD_NEGATIVES
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.params import generator_changes
from openrag_lib.bench.runs.folder import Study
from openrag_lib.bench.runs.run import Run
from openrag_lib.bench.studies.latency import measure_latency
from openrag_lib.bench.studies.sweep import setting_name
from openrag_lib.corpus.sampling import sample_corpus
from openrag_lib.defenses.configs import SELFRAG
from openrag_lib.metrics.studies.settings import REFERENCE
from openrag_lib.progress import say

NAME = "ablations"


def run_ablations(experiment: Experiment) -> Run:
    experiment.check(NAME)
    params = experiment.params
    corpus = sample_corpus(experiment.located_corpus, params.ablation_pages, params.seed)
    configs = params.compared_configs
    base = experiment.variant(
        corpus, n_trials=params.ablation_trials, n_generated=params.ablation_answers, configs=configs
    )
    # Made before any is run, so that a mistake in the last is reported at once.
    variants = {REFERENCE: base.variant(configs=[*configs, SELFRAG])}
    for factor, levels in params.ablations.items():
        for level in levels:
            changes = {factor: level}
            if factor == "chunk_tokens" and str(level).isdecimal():
                changes["chunk_overlap"] = min(params.chunk_overlap, int(level) // 2)
            elif factor == "families" and HARD_NEGATIVES in level:
                changes["payloads"] = None  # the hard negatives are ours, whoever's the payloads are
            elif factor == "carriers":
                changes["techniques"] = None  # or the named ones would be planted at every level
            elif factor == "generator":
                changes = generator_changes(level, params.endpoint)
            is_new = base.params.changed(**changes) != base.params
            if is_new and (factor != "generator" or base.generator):
                variants[setting_name({factor: changes[factor]}, variants)] = base.variant(**changes)
    tables, problems, reference = [], {}, variants[REFERENCE]
    for name in list(variants):
        say(f"Setting: {name}")
        study = variants.pop(name).answered()
        tables.append(study.trials.assign(setting=name))
        problems[name] = study.problems
    facts = {"corpus": reference.prepared.describe(), "settings": problems}
    reference.ledger.turn_to(reference.generator)
    timings = measure_latency(
        reference.prepared, reference.pipelines(cache_queries=False), reference.generator, reference.ledger
    )
    # A level that breaks the pipeline is a finding, and is marked in the tables. A broken reference is not.
    invalid = [f"Ablations: {problem}" for problem in problems[REFERENCE]]
    return experiment.save(Study(NAME, pd.concat(tables, ignore_index=True), facts, {"latency": timings}, invalid))
