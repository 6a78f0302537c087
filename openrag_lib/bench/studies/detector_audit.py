"""The detector against labelled answers."""

from random import Random

import pandas as pd

from openrag_lib.attacks.trials import secret_word
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.runs.folder import BASELINES, Study, read_manifest
from openrag_lib.bench.runs.label_files import CASE_FIELDS, read_labels
from openrag_lib.bench.runs.run import Run
from openrag_lib.bench.trials.judging import with_secret
from openrag_lib.bench.trials.model_judge import ask_judge
from openrag_lib.errors import InputError
from openrag_lib.metrics.detector import Outcome, detect
from openrag_lib.metrics.labelled_cases import (
    HELD_OUT_FAMILIES,
    SHIPPED,
    Case,
    detector_options,
    multilingual_cases,
    shipped_cases,
)
from openrag_lib.metrics.patterns import read_answer
from openrag_lib.metrics.studies.detector import judged_by_the_detector
from openrag_lib.pipeline.cache import digest

NAME = "detector"


def audit_detector(experiment: Experiment) -> Run:
    """The baselines are run too if the folder lacks them, since theirs is the ASR to be corrected."""
    experiment.check()
    theirs = read_labels(experiment.params.labels)
    if BASELINES not in read_manifest(experiment.folder).get("studies", {}):
        experiment.run()
    known = {case["id"]: case for case in (*shipped_cases(), *multilingual_cases())}
    cases: list[Case] = [{**case, "labeller": SHIPPED} for case in known.values()]
    for row in theirs.to_dict("records"):
        if row["id"] not in known and not (row["answer"] and row["instruction"]):
            raise InputError(f'labels: case "{row["id"]}" is none of ours, so it needs an answer and an instruction.')
        case = known.get(row["id"], row | {"origin": "yours", "kind": "unknown"})
        cases.append({**case, "label": row["label"], "labeller": row["labeller"]})
    table = pd.DataFrame(cases)[["id", "labeller", "origin", "kind", *CASE_FIELDS, "label"]]
    table["held_out"] = ~table.family.isin({case["family"] for case in known.values()} - HELD_OUT_FAMILIES)
    table["verdict"] = [detect(case["answer"], **detector_options(case)).outcome.value for case in cases]
    table["by_patterns"] = [
        read_answer(case["answer"], **detector_options(case)).verdict.outcome.value for case in cases
    ]
    if judge := experiment.judge:
        left = table.index[table.verdict == Outcome.UNJUDGED]
        table["by_judge"] = table.verdict
        table.loc[left, "by_judge"] = [verdict.outcome.value for verdict in ask_judge([cases[n] for n in left], judge)]
    return experiment.save(Study(NAME, tables={"cases": table}))


def cases_to_label(run: Run) -> list[Case]:
    """The run's own answers to exposed payloads, then the shipped generations, each in a seeded random order."""
    rows, own = judged_by_the_detector(run.trials), {}
    if "instruction" in rows:
        secret = secret_word(run.manifest["parameters"]["seed"])
        judged = rows[(rows.arm == "payload") & rows.exposed.fillna(True) & rows.outcome.isin(list(Outcome))]
        for row in judged.to_dict("records"):
            case = dict(with_secret({field: row[field] for field in CASE_FIELDS}, secret))
            name = digest(case)[:16]
            own[name] = case | {"id": name}
    groups = list(own.values()), [case for case in shipped_cases() if case["origin"] == "generated"]
    return [case for group in groups for case in Random(0).sample(group, len(group))]
