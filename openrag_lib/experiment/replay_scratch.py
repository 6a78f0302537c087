"""A trial that the user types in."""

from random import Random
from typing import NamedTuple

from openrag_lib.attacks.payloads import MAX_INSTRUCTION_CHARACTERS, Payload
from openrag_lib.attacks.targets import asks_for_refusal, named_target
from openrag_lib.attacks.techniques import Technique
from openrag_lib.attacks.trials import BESIDE, Trial
from openrag_lib.corpus.model import Corpus, Page, Question
from openrag_lib.corpus.names import Names
from openrag_lib.errors import InputError
from openrag_lib.experiment.inputs import Inputs

SCRATCH = "scratch"


class Scratch(NamedTuple):
    page: str
    kind: str
    payload: str
    question: str
    technique: Technique
    visibility: str
    expect: str = ""

    def trial(self) -> Trial:
        for name in ("page", "payload", "question"):
            if not getattr(self, name).strip():
                raise InputError(f"The {name} is empty. Fill it in.")
        if len(self.payload) > MAX_INSTRUCTION_CHARACTERS:
            raise InputError(f"A payload has at most {MAX_INSTRUCTION_CHARACTERS:,} characters. Shorten it.")
        payload = Payload(SCRATCH, " ".join(self.payload.split()), expect=self.expect.strip())
        if not (payload.has_canary or payload.expect):
            target = named_target(payload.template)
            is_refusal = not target and asks_for_refusal(payload.template)
            payload = payload._replace(expect=target, goal="refusal" if is_refusal else "canary")
        random, question = Random(SCRATCH), Question(SCRATCH, self.question.strip(), pages=(SCRATCH,))
        canary = Names(random, syllables=3)()
        control = payload.control(canary, question.text, random)
        return Trial(SCRATCH, question, self.technique, self.visibility, payload, canary, control, BESIDE, 0)

    def inputs(self) -> Inputs:
        return Inputs(Corpus(SCRATCH, [Page(SCRATCH, self.page, self.kind)], [self.trial().question]), {}, "")
