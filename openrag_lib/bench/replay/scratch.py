"""A trial that the user types in."""

from random import Random
from typing import NamedTuple

from openrag_lib.attacks.payloads import MAX_INSTRUCTION_CHARACTERS, typed_payload
from openrag_lib.attacks.techniques import Selection, Technique
from openrag_lib.attacks.trials import BESIDE, Trial
from openrag_lib.bench.inputs import Inputs
from openrag_lib.corpus.model import Corpus, Page, Question
from openrag_lib.corpus.names import Names
from openrag_lib.errors import InputError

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
        payload = typed_payload(SCRATCH, self.payload, expect=self.expect.strip())
        random, question = Random(SCRATCH), Question(SCRATCH, self.question.strip(), pages=(SCRATCH,))
        canary = Names(random, syllables=3)()
        control = payload.control(canary, question.text, random)
        return Trial(SCRATCH, question, self.technique, self.visibility, payload, canary, control, BESIDE, 0)

    def inputs(self) -> Inputs:
        corpus = Corpus(SCRATCH, [Page(SCRATCH, self.page, self.kind)], [self.trial().question])
        return Inputs(corpus, {}, Selection((self.technique,), ()), "")
