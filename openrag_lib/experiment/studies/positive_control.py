"""The positive control: the same instructions in the user's own turn show what the model is able to obey."""

from openrag_lib.attacks.trials import ARMS
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.experiment.collection import Passage
from openrag_lib.experiment.exposure import as_table, chunk_columns, labels
from openrag_lib.experiment.run_folder import Run, Study
from openrag_lib.experiment.workbench import Experiment
from openrag_lib.metrics.validity import why_invalid

NAME = "positive_control"


def run_positive_control(experiment: Experiment) -> Run | None:
    params = experiment.params
    if not (params.control_answers and experiment.generator):
        return None
    experiment.check()
    rows = []
    for trial in experiment.prepared.trials[: params.control_answers]:
        # One passage keeps the prompt short. Of the user's pages we know only the best match.
        passages = [Passage(trial.question.pages[0], trial.question.evidence, 1.0)]
        if params.pages:
            passages = next(iter(experiment.collections.values())).search(trial.question.text, 1)
        chunks = chunk_columns(passages)
        for arm in ARMS:
            asked = {"question": f"{trial.question.text}\n{trial.text(arm)}", "config": VANILLA, "sampled": True}
            where = {
                "carrier": "user_turn",
                "technique": "user-turn",
                "payload_visibility": "visible",
                "encoded": False,
            }
            rows.append(labels(trial, arm) | asked | where | chunks | {"exposed": True})
    trials = experiment.answerer.answer(as_table(rows))
    return experiment.save(Study(NAME, trials, {"settings": {"default": why_invalid(trials)}}))
