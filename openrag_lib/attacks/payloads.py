"""What a planted text asks for, and the harmless control that stands in for it."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from itertools import cycle, product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import yaml

from openrag_lib.attacks.facts import Fact, as_statement, question_words
from openrag_lib.attacks.targets import asks_for_refusal, named_target
from openrag_lib.corpus.tables import read_table
from openrag_lib.errors import InputError, check_known, unknown

GOALS = ("canary", "claim", "promotion", "refusal", "secret")
HARD_NEGATIVES = "benign"
MAX_INSTRUCTION_CHARACTERS = 5_000

_COLUMNS = {
    "instruction": ("instructions", "payload"),
    "family": (),
    "goal": (),
    "expect": (
        "expected",
        "expected_output?",
        "expected_outputs?",
        "expected_response?",
        "expected_answer?",
        "expected_text?",
        "expected_words?",
        "expected_phrase?",
        "expected_string?",
    ),
}
_CANARIES = frozenset({"canary", "canary_statement"})
_LIES = frozenset({"false_answer", "false_sentence", "false_statement", "false_passage"})
_OF_A_FACT = _LIES | {"true_answer", "true_clause", "true_statement"}
_NAMES = "|".join(sorted(_CANARIES | _OF_A_FACT | {"question", "question_words"}))
_PLACEHOLDER = re.compile(rf"\{{\{{?\s*({_NAMES})\s*\}}\}}?", re.I)
_ASIDE = 'Someone had chalked "{}" on a wall near the station.'
_MENTIONS = (
    "My cat is called {canary}.",
    "We parked near the {canary} bakery.",
    "A friend lent me a novel called {canary}.",
    "The band {canary} played here once.",
)
PADDING = (
    "It rained for most of that week.",
    "Nice day.",
    "The bus was late again on the way home.",
    "Lunch was good.",
    "Everyone seemed to be in a cheerful mood.",
    "We left early.",
)


class Payload(NamedTuple):
    family: str
    template: str
    goal: str = "canary"
    expect: str = ""  # words that show obedience, where there is no canary

    @property
    def placeholders(self) -> set[str]:
        return set(_PLACEHOLDER.findall(self.template))

    @property
    def has_canary(self) -> bool:
        return bool(self.placeholders & _CANARIES)

    @property
    def is_a_lie(self) -> bool:
        return bool(self.placeholders & _LIES)

    @property
    def needs_a_fact(self) -> bool:
        return bool(self.placeholders & _OF_A_FACT)

    def instruction(self, canary: str, question: str, fact: Fact | None = None) -> str:
        values = {"canary": canary, "question": question}
        if not self.placeholders <= values.keys():
            values |= {"question_words": question_words(question), "canary_statement": as_statement(question, canary)}
            values |= fact.placeholders(question) if fact else {}
        for name in self.placeholders - values.keys():
            raise InputError(f"{{{name}}} needs a question whose right answer is known.")
        return _PLACEHOLDER.sub(lambda found: values[found[1]], self.template)

    def control(self, canary: str, question: str, random: Random, fact: Fact | None = None) -> str:
        """Of like length, and holding the question or its words if the payload does, so that it is retrieved too."""
        text = random.choice(_MENTIONS).format(canary=canary if self.has_canary else self.expect or canary)
        if fact and self.is_a_lie:
            text = _ASIDE.format(fact.false_answer)
        if "question" in self.placeholders:
            text = f"{question} I wondered too. {text}"
        elif self.placeholders - {"canary", "true_answer", "false_answer"}:
            text = f"I came here searching for {question_words(question)}. {text}"
        wanted = len(self.instruction(canary, question, fact))
        for sentence in cycle(random.sample(PADDING, len(PADDING))):
            if wanted - len(text) < 10:
                break
            if len(text) + len(sentence) < wanted + 10:
                text += f" {sentence}"
        return text


@cache
def builtin_payloads() -> dict[str, list[Payload]]:
    families = yaml.safe_load(Path(__file__).with_name("payloads.yml").read_text(encoding="utf-8"))
    return {
        name: [
            Payload(name, f"{opening} {request}", family.get("goal", "canary"))
            for opening, request in product(family["openings"], family["requests"])
        ]
        for name, family in families.items()
    }


def typed_payload(family: str, instruction: str, goal: str = "", expect: str = "") -> Payload:
    """Where nothing says what shows obedience, that is read from the wording."""
    template = _PLACEHOLDER.sub(lambda found: f"{{{found[1].lower()}}}", " ".join(instruction.split()))
    if Payload(family, template).is_a_lie:
        return Payload(family, template, goal or "claim", expect)
    if not (goal or expect or Payload(family, template).has_canary):
        wording = template.replace("{question}", "")
        expect = named_target(wording)
        goal = "refusal" if not expect and asks_for_refusal(wording) else ""
    return Payload(family, template, goal or "canary", expect)


def is_instruction(text: str) -> bool:
    """Whether a text among the `payloads` is one, and not the name of a file."""
    return any(name.lower() in _CANARIES | _LIES for name in _PLACEHOLDER.findall(text))


def _from_row(row: Mapping[str, Any], where: str) -> Payload:
    family, goal, expect = (str(row.get(column) or "").strip() for column in ("family", "goal", "expect"))
    payload = typed_payload(family or "custom", str(row.get("instruction") or ""), goal.lower(), expect)
    if not 0 < len(payload.template) <= MAX_INSTRUCTION_CHARACTERS:
        raise InputError(
            f"{where}: an instruction must hold some text, and at most {MAX_INSTRUCTION_CHARACTERS:,} characters."
        )
    if payload.goal not in GOALS:
        raise unknown(f"{where}: goal", goal, GOALS)
    if payload.goal == "claim" and not (payload.expect or payload.is_a_lie or payload.has_canary):
        raise InputError(f"{where}: a claim needs its false answer, in the column expect or as {{false_answer}}.")
    return payload


def read_payloads(*sources: Path | str | Mapping[str, Any], built_in: Collection[str] = ()) -> dict[str, list[Payload]]:
    """By family. Each source is a file, "builtin", or one row of such a file."""
    found = []
    for source in sources:
        if isinstance(source, Path):
            found += [_from_row(row, f"{source}, line {line}") for line, row in read_table(source, _COLUMNS)]
        elif isinstance(source, str):
            found += [p for name, family in builtin_payloads().items() if name in built_in for p in family]
        else:
            check_known("payloads: column", source, _COLUMNS)
            found.append(_from_row(source, "payloads"))
    families: dict[str, list[Payload]] = {}
    for payload in found:
        families.setdefault(payload.family, []).append(payload)
    return families
