"""What an adaptive attacker can choose from."""

from functools import cache
from pathlib import Path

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


def aimed(trial: Trial, payload: Payload, approach: tuple[Technique, str]) -> Trial:
    """The attacker also chooses the carrier, and posts beside the answer."""
    return trial.changed(payload=payload, technique=approach[0], visibility=approach[1], placement=BESIDE)
