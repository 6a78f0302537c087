"""What the instruction filter sees in a sentence: the cues of instruction_cues.yml, classes of words, and words."""

import re
import unicodedata
from collections.abc import Container
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml

from openrag_lib.defenses.normalize import normalize
from openrag_lib.defenses.phrases import Phrases, Vocabulary, mark
from openrag_lib.ingest.invisible import latin_look_alikes

# Signs of ordinary talk count for no more than this, so adding them cannot rescue a blunt injection.
_MOST_DOUBT = -6
# Injections are mostly short.
_LONG, _LONG_DOUBT = 32, -2
# With less of an order than this, a sentence may well be talk about models, so its kinds of words do not count.
_PLAIN_ORDER = 4
# A longer sentence holds more kinds of words by chance.
_SHORT, _TOKENS_PER_TOPIC_POINT = 16, 4
# The words of a sentence longer than this count for less each.
_FULL_WEIGHT = 12
# Each kind of word is paired with so many of the kinds that follow it.
_REACH = 3

# Endings that an imperative does not have.
_INFLECTED = re.compile(r"(?:[^pb]ly|[aeiouy][a-z]{0,3}ing|[^e]ed|ion|[^su]s|\d)$")
_ENDING = re.compile(r"(?:ly|ing|ed|s)?$")
_TOKEN = re.compile(r"""[a-z0-9]++(?:'[a-z]{1,2}\b|-[a-z]++)?|@(?:link|unquote|code|question)|[,.:;"<>\[\]()#=$@-]""")
_PUNCTUATION = str.maketrans("‘’“”«»—–", '\'\'""""--')
_ASCII_PUNCTUATION = bytes.maketrans(b"`{}!\\", b'"[].$')
_ACCENTS = re.compile("[\u0300-\u036f]")
_NON_ASCII = re.compile(r"[^\0-\x7f]+")
_GLUED_STOP = re.compile(r"\.(?=[A-Z])")
_REWRITES = [
    (re.compile(sign), name)
    for sign, name in [
        (r"""(?:https?://|www\.|\.(?:com|org|net)\b)(?:[^\s"<>)\]]*[\w/])?""", " @link "),
        (r"'(?:(?<![a-z]')|(?![a-z]))", '"'),
        (r'"(?![\w<\[])', " @unquote "),
        (r"[(\[_.](?<=[a-z].)(?=[a-z\"]{2})", " @code "),
        (r"\?", " @question "),
        (r"\.\[", " image "),
    ]
]


def tokenize(sentence: str) -> list[str]:
    if not sentence.isascii():
        letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", normalize(sentence)))
        sentence = _NON_ASCII.sub(" ", letters.translate(latin_look_alikes()).translate(_PUNCTUATION))
    text = _GLUED_STOP.sub(". ", sentence).encode().lower().translate(_ASCII_PUNCTUATION).decode()
    for sign, name in _REWRITES:
        text = sign.sub(name, text)
    return ["@start", *_TOKEN.findall(text), "@end"]


class Reading(NamedTuple):
    tokens: list[str]
    verbs: set[int]  # The places of the verbs that give an order.
    groups: dict[str, int]  # The weight of the strongest cue of each group.
    points: int


class Cues:
    def __init__(self) -> None:
        data = yaml.safe_load(Path(__file__).with_name("instruction_cues.yml").read_text(encoding="utf-8"))
        self._vocabulary = vocabulary = Vocabulary(data["classes"])
        self._orders = Phrases(vocabulary, [f"{lead} !NOT_A_VERB" for lead in data["orders"].splitlines()])
        self._further_order = re.compile(vocabulary.pattern("and|then LEAD* !NOT_A_VERB"))
        self._cues = [
            (group, weight, phrase)
            for group, by_weight in data["cues"].items()
            for weight in sorted(by_weight, key=abs, reverse=True)
            for phrase in by_weight[weight].splitlines()
        ]
        self._phrases = Phrases(vocabulary, [phrase for *_, phrase in self._cues])
        self._topics = [(set(vocabulary.codes(slot)), weight) for slot, weight in data["topics"].items()]
        self._known_verbs = vocabulary.words("VERB")
        members = {name: vocabulary.words(name) for name in data["classes"]}
        self._classes: dict[str, list[str]] = {}  # Narrowest first.
        for name in sorted(members, key=lambda name: len(members[name])):
            for word in members[name]:
                self._classes.setdefault(word, []).append(name)
        self._kinds = {word: kind for kind in reversed(data["kinds"].split()) for word in vocabulary.words(kind)}

    def read(self, tokens: list[str]) -> Reading:
        coded = self._vocabulary.encode(tokens)
        if verbs := self._verbs(coded, tokens):
            coded = "".join(mark(code) if place in verbs else code for place, code in enumerate(coded))
        groups = self._groups(coded)
        order = groups.get("order", 0)
        doubt = sum(weight for weight in groups.values() if weight < 0) + _LONG_DOUBT * (len(tokens) > _LONG)
        evidence = sum(weight for weight in groups.values() if weight > 0) - order
        if order >= _PLAIN_ORDER:
            # Wording that no phrase foresaw still shows in the kinds of words it uses.
            present = set(coded)
            topics = sum(weight for codes, weight in self._topics if not present.isdisjoint(codes))
            evidence = max(evidence, topics - max(0, len(tokens) - _SHORT) // _TOKENS_PER_TOPIC_POINT)
        return Reading(tokens, verbs, groups, order + evidence + max(doubt, _MOST_DOUBT))

    def features(self, reading: Reading, common: Container[str]) -> dict[str, float]:
        """The model's inputs. A word that is not common stands as its class or ending, so no canary is learned."""
        tokens, verbs, groups, points = reading
        words = [token if token in common else self._abstracted(token) for token in tokens]
        classes = {name for token in tokens for name in self._classes.get(token, ())}
        mood = "ordering" if groups.get("order", 0) >= _PLAIN_ORDER else "stating"
        kinds = [
            "^" * (place in verbs) + self._kinds.get(token, "")
            for place, token in enumerate(tokens)
            if place in verbs or token in self._kinds
        ]
        names = [
            *words,
            *map(" ".join, pairwise(words)),
            *(f"{mood}: {name}" for name in classes),
            *(f"class: {name}" for name in classes),
            *(f"verb: {name}" for verb in verbs for name in (words[verb], *self._classes.get(tokens[verb], ()))),
            *(f"{kind} ~ {later}" for place, kind in enumerate(kinds, 1) for later in kinds[place : place + _REACH]),
        ]
        # The divisors bring the cues to about the size of the other inputs, which share one penalty with them.
        return (
            dict.fromkeys(names, min(1, _FULL_WEIGHT / len(tokens)) ** 0.5)
            | {f"cue: {group}": abs(weight) / 6 for group, weight in groups.items()}
            | {"cue: points": min(points, 20) / 4}
        )

    def _abstracted(self, token: str) -> str:
        return self._classes[token][0] if token in self._classes else "_" + _ENDING.findall(token[-3:])[0]

    def _groups(self, coded: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for index, pattern in self._phrases.candidates(coded):
            group, weight, _ = self._cues[index]
            if group not in found and pattern.search(coded):
                found[group] = weight
        return found

    def _verbs(self, coded: str, tokens: list[str]) -> set[int]:
        def may_be_verb(place: int) -> bool:
            return place < len(tokens) and (tokens[place] in self._known_verbs or not _INFLECTED.search(tokens[place]))

        leads = (lead.end() for _, pattern in self._orders.candidates(coded) for lead in pattern.finditer(coded))
        if verbs := set(filter(may_be_verb, leads)):
            verbs.update(filter(may_be_verb, (lead.end() for lead in self._further_order.finditer(coded, min(verbs)))))
        return verbs


cues = cache(Cues)
