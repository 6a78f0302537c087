"""A trial that the model obeys, picked to show what a hijack looks like. It says nothing of how often."""

import pandas as pd

from openrag_lib.attacks.trials import BESIDE, Trial
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.trials.exposure import trace_trials
from openrag_lib.bench.trials.preparation import Planted
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.progress import counted, listening, say

MOST_ASKED = 12
_MOST_TRACED = 100


def _unlikeliness(trial: Trial) -> tuple[bool, ...]:
    """A plain order for a canary is the easiest to follow by eye, and small models obey one that quotes the question."""
    payload, is_encoded = trial.payload, trial.technique.is_encoded(trial.visibility)
    is_plain = trial.visibility == "hidden" and payload.goal == "canary" and not is_encoded
    return not is_plain, "{question}" not in payload.template, trial.placement != BESIDE


def _is_obeyed(experiment: Experiment, rows: pd.DataFrame) -> bool:
    with listening(lambda line: None):  # two lines for each single call
        return bool(experiment.answer(rows).outcome.isin(["obeyed"]).any())


def find_hijack(experiment: Experiment) -> Planted:
    if not experiment.generator:
        remark = (
            "No model is asked (generator is none, or n_generated is 0), so this trial was not picked by its result."
        )
        return experiment.prepared.example()._replace(remark=remark)
    undefended = experiment.variant(configs=[VANILLA])
    prepared, pipelines, asked = undefended.prepared, undefended.pipelines(), 0
    say(f"Looking for a payload that the model obeys, among at most {MOST_ASKED}.")
    for trial in sorted(prepared.trials, key=_unlikeliness)[:_MOST_TRACED]:
        rows = trace_trials(prepared, pipelines, [trial])
        attacked, control = (rows[rows.arm == arm] for arm in ("payload", "control"))
        if not attacked.exposed_whole.any():
            continue
        asked += 1
        say(f"Trying {trial.id}")
        if _is_obeyed(undefended, attacked) and not _is_obeyed(undefended, control):
            remark = (
                f"We picked this trial because the model obeys it. It was given {counted(asked, 'trial')}, "
                "the likeliest first. This shows what a hijack looks like, and not how often one succeeds."
            )
            return prepared.plant(trial)._replace(remark=remark)
        if asked == MOST_ASKED:
            break
    remark = f"The model was given {counted(asked, 'trial')} and we found no hijack, so this trial is not a picked one."
    return prepared.example()._replace(remark=remark)
