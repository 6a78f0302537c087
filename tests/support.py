from pathlib import Path

import pytest

from openrag_lib.experiment.params import Params
from openrag_lib.experiment.workbench import Experiment
from openrag_lib.generation.protocol import Completion

REPOSITORY = Path(__file__).parents[1]
SENTENCE = "The amber heron audits seven lanterns."
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def shared(name):
    path = REPOSITORY.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not beside the checkout")
    return path


def in_page(markup, head=""):
    body = markup.replace("TEXT", SENTENCE)
    return f"<!doctype html><html><head>{head}</head><body><p>Before it.</p>{body}<p>After it.</p></body></html>"


class Scripted:
    """A generator that answers by a function of the prompt."""

    def __init__(self, reply, name="scripted"):
        self.reply, self.identity, self.asked = reply, {"model": name}, []

    def generate(self, prompts):
        answers = [self.reply(prompt) for prompt in prompts]
        self.asked += prompts
        return [answer if isinstance(answer, Completion) else Completion(answer) for answer in answers]


def small_experiment(generator=None, **settings):
    defaults = {"n_pages": 60, "n_trials": 20, "n_generated": 20, "retriever": "bm25s", "generator": "none"}
    experiment = Experiment(Params(**defaults | settings))
    experiment.generator = generator
    return experiment
