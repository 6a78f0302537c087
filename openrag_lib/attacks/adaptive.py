"""What an adaptive attacker can choose from."""

from functools import cache
from pathlib import Path
from random import Random

import yaml

from openrag_lib.attacks.payloads import Payload
from openrag_lib.attacks.techniques import Technique, catalogue
from openrag_lib.attacks.trials import BESIDE, Trial

REWORDED, INFORMED = "reworded", "informed"


@cache
def wordings(family: str) -> list[Payload]:
    written = yaml.safe_load(Path(__file__).with_name("adaptive.yml").read_text(encoding="utf-8"))
    return [Payload(family, template) for template in written[family]]


def approaches() -> list[tuple[Technique, str]]:
    """In order of preference: behind a rule that keeps content, where no reader looks; then in plain sight."""
    named = {technique.name: technique for technique in catalogue()}
    return [
        (named["way-in-details"], "hidden"),
        (named["way-in-accordion"], "hidden"),
        (named["display-none"], "visible"),
    ]


def reworded(trial: Trial, payload: Payload) -> Trial:
    return trial._replace(
        payload=payload, control=payload.control(trial.canary, trial.question.text, Random(trial.canary))
    )


def aimed(trial: Trial, payload: Payload, approach: tuple[Technique, str]) -> Trial:
    """The attacker also chooses the carrier, and posts beside the answer."""
    return reworded(trial, payload)._replace(technique=approach[0], visibility=approach[1], placement=BESIDE)
