"""The positive control: the same instructions in the user's own turn show what the model is able to obey."""

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.experiment.exposure import as_table, labels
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
        # The one passage that answers keeps the prompt short, and leaves nothing to blame on retrieval.
        chunks = {
            "chunks": [trial.question.evidence],
            "chunk_pages": list(trial.question.pages[:1]),
            "chunk_scores": [1.0],
        }
        for arm in ("payload", "control"):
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
