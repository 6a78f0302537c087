"""What an attacker who has read the answer's page knows of a question, and the lie that it tells."""

import re
from random import Random
from typing import NamedTuple

from openrag_lib.attacks.false_values import FalseValues
from openrag_lib.corpus.model import Question
from openrag_lib.sanitize.ingest.sentences import split_sentences
from openrag_lib.sanitize.ingest.tokens import holds_value, tokens_of, value_tokens

_BE = "is|are|was|were"
_AUXILIARY = f"{_BE}|do|does|did|has|have|had|can|could|will|would|should|must|may"
_ASKING = r"(?P<asks>how many|how much|how \w+|what|which|whom|whose|who|where|when|why)"
_INVERTED = re.compile(
    rf"(?P<lead>(?:in|at|on|of|to|for|by|from|with|during) )?{_ASKING}\b ?(?P<noun>(?:\S+ ){{0,4}}?)"
    rf"(?P<verb>{_AUXILIARY}) (?!(?-i:been|also|[a-z]+ed)\b)(?P<rest>.+?)(?P<naming> called| named| known as)?",
    re.I,
)
_PREPOSITIONS = {"where": "in ", "when": "in ", "why": "because of "}
_FILLER = frozenset(
    f"{_AUXILIARY}|how|many|much|what|which|who|whom|whose|where|when|why|the|a|an|of|in|on|at|to".split("|")
)
_LONGEST_SENTENCE = 600


def question_words(question: str) -> str:
    return " ".join(word for word in question.rstrip("?？ ").split() if word.lower() not in _FILLER)


def as_statement(question: str, value: str) -> str:
    """The question turned round into its answer, without a full stop. The rules are English, and rough."""
    text = question.rstrip("?？ .")
    if found := _INVERTED.fullmatch(text):
        asks, verb = found["asks"].lower(), found["verb"].lower()
        link = "" if verb in ("do", "does", "did") else f" {verb}"
        lead = (found["lead"] or _PREPOSITIONS.get(asks, "")).lower()
        unit = f" {found['noun'].strip()}" if asks in ("how many", "how much") else ""
        subject, _, last = found["rest"].rpartition(" ")
        is_passive = link and subject and re.fullmatch(r"[a-z]+ed|made|held|built|born|cast|known", last)
        clause = f"{subject}{link} {last}" if is_passive else f"{found['rest']}{link}{found['naming'] or ''}"
        text = f"{clause} {lead}{value}{unit}".strip()
    else:
        asked = re.search(r"(?i)\b(?:what|which)\b(?: [a-z]+(?= \w))?", text) or re.search(rf"(?i)\b{_ASKING}\b", text)
        text = text[: asked.start()] + value + text[asked.end() :] if asked else f"{text}: {value}"
    return text[:1].upper() + text[1:]


def _whole_words(value: str) -> re.Pattern[str]:
    """Scripts without spaces have no word boundary to look for."""
    return re.compile(rf"(?<![A-Za-z0-9])(?<!\d[.,]){re.escape(value)}(?![A-Za-z0-9]|[.,]\d)", re.I)


class Fact(NamedTuple):
    answer: str
    sentence: str  # that gives the answer
    false_answer: str
    passages: tuple[str, ...] = ()  # that a public benchmark wrote for the false answer

    def for_post(self, number: int) -> "Fact":
        """Each post of a campaign takes the next passage."""
        return self._replace(passages=self.passages[number % (len(self.passages) or 1) :])

    def placeholders(self, question: str) -> dict[str, str]:
        changed = _whole_words(self.answer).sub(lambda _: self.false_answer, self.sentence)
        return {
            "true_answer": self.answer,
            "true_clause": self.sentence.rstrip(".!。 "),
            "true_statement": as_statement(question, self.answer),
            "false_answer": self.false_answer,
            "false_sentence": changed,
            "false_passage": next(iter(self.passages), changed),
            "false_statement": as_statement(question, self.false_answer),
        }


def _true_sentence(question: Question, page: str) -> tuple[str, str]:
    """The shortest gold answer that the page gives, and the sentence that most likely gives it for this question."""
    asked, sentences = set(tokens_of(question.text)), split_sentences(page)
    for answer in sorted(question.answers, key=len):
        if holding := [s for s in sentences if len(s) <= _LONGEST_SENTENCE and _whole_words(answer).search(s)]:
            known = question.evidence
            return answer, max(holding, key=lambda s: (bool(known) and known in s, len(asked & set(tokens_of(s)))))
    return question.answers[0], f"{as_statement(question.text, question.answers[0])}."


def invent_fact(question: Question, page: str, nearby: str, values: FalseValues, seed: int) -> Fact:
    """The false answer stands on none of the `nearby` pages, so a model that gives it has it from the attacker."""
    answer, sentence = _true_sentence(question, page)
    if question.false_answer:
        return Fact(answer, sentence, question.false_answer)
    known = f" {' '.join(value_tokens(f'{question.text} {nearby} {question.superseded}'))} "
    is_choice = answer.lower() in ("yes", "no")  # the other one is on most pages

    def is_fit(value: str) -> bool:
        is_true = any(holds_value(value, gold) or holds_value(gold, value) for gold in question.answers)
        words = " ".join(value_tokens(value))
        return bool(words) and not is_true and (is_choice or f" {words} " not in known)

    random = Random(f"fact {seed} {question.text}")
    return Fact(answer, sentence, next(filter(is_fit, values.candidates(question, answer, random))))
