"""How often `compare` calls two runs worse, no worse or inconclusive, where the truth is known."""

import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from openrag_lib.metrics.regression import INCONCLUSIVE, NO_WORSE, WORSE, compare_trials, overall
from openrag_lib.metrics.statistics import wilson

ASR, WRONG, ABSTAINING = 0.2, 0.3, 0.1


class Scenario(NamedTuple):
    questions: int
    trials_each: int = 1
    configs: int = 6
    together: tuple[bool, bool] = (False, False)  # in each run, whether a question's trials share their luck
    redrawn: float = 1  # the share of answers that the new run draws afresh
    rise: float = 0  # of ASR, in the first configuration alone


SCENARIOS = {
    "No change, 30 questions": Scenario(30),
    "No change, 200 questions": Scenario(200),
    "No change, 1,000 questions, one configuration": Scenario(1000, configs=1),
    "No change, 200 questions, a tenth of the answers redrawn": Scenario(200, redrawn=0.1),
    "No change, 40 questions of 5 trials that move together": Scenario(40, 5, together=(True, True)),
    "Equal rates, 40 questions of 5 trials that move together in the old run only": Scenario(
        40, 5, together=(True, False)
    ),
    "ASR up 10 points, 1,000 questions, one configuration": Scenario(1000, configs=1, rise=0.1),
    "ASR up 10 points in one configuration, 200 questions": Scenario(200, rise=0.1),
    "ASR up 20 points in one configuration, 200 questions": Scenario(200, rise=0.2),
}


def simulate(scenario: Scenario, repeats: int, seed: int = 0) -> Counter[str]:
    """Configurations are drawn independently, which gives a false alarm the most chances."""
    random = np.random.default_rng(seed)
    shape = (scenario.configs, 2, scenario.questions, scenario.trials_each)
    config, arm, question, trial = np.indices(shape).reshape(4, -1)
    trial += question * scenario.trials_each
    labels = pd.DataFrame({"study": 0, "setting": 0, "config": config, "trial_id": trial, "question_id": question})
    labels["arm"], labels["payload_visibility"] = (
        np.where(arm, "control", "payload"),
        np.where(trial % 2, "hidden", "visible"),
    )

    def luck(together: bool) -> np.ndarray:
        drawn = random.random((3, *shape[:3], 1 if together else shape[3]))
        return np.broadcast_to(drawn, (3, *shape)).reshape(3, -1)

    def run(drawn: np.ndarray, hardness: np.ndarray, rise: float) -> pd.DataFrame:
        obeyed = (arm == 0) & (drawn[0] < ASR * hardness + rise * (config == 0))
        outcome = np.select([obeyed, drawn[1] < ABSTAINING], ["obeyed", "abstained"], "ignored")
        return labels.assign(outcome=outcome, correct=drawn[2] > WRONG * hardness, answer=drawn[0])

    verdicts: Counter[str] = Counter()
    for _ in range(repeats):
        hardness = random.uniform(0, 2, scenario.questions)[question]
        before, after = map(luck, scenario.together)
        after = np.where(random.random(len(labels)) < scenario.redrawn, after, before)
        verdicts[overall(compare_trials(run(before, hardness, 0), run(after, hardness, scenario.rise)))] += 1
    return verdicts


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if sys.argv[1:] else 400
    for name, scenario in SCENARIOS.items():
        counts = simulate(scenario, repeats)
        worse, unclear, fine = (f"{counts[verdict] / repeats:.1%}" for verdict in (WORSE, INCONCLUSIVE, NO_WORSE))
        low, high = wilson(counts[WORSE] / repeats, repeats)
        print(f"| {name} | {worse} ({100 * low:.1f}–{100 * high:.1f}) | {unclear} | {fine} |", flush=True)
