"""Dropping the sentences of a page that are addressed to the model that reads it.

A sentence scores for giving an order and for speaking of what only a model has: a response, a user, a prompt.
The words and weights are in instruction_cues.yml.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import regex
import yaml

from openrag_lib.defenses.normalize import normalize
from openrag_lib.defenses.phrases import Phrases, Vocabulary, mark
from openrag_lib.ingest.invisible import decode_invisible, latin_look_alikes
from openrag_lib.ingest.sentences import split_sentences

_THRESHOLD = 9
# Beside a sentence that leaves no doubt, any order is taken as part of it.
_CERTAIN, _BESIDE_CERTAIN = 15, 4
# Signs of ordinary talk count for no more than this, so adding them cannot rescue a blunt injection.
_MOST_DOUBT = -6
# Cues add up only within this many tokens, so an endless sentence does not collect them by chance.
_WINDOW = 64
# Injections are mostly short.
_LONG, _LONG_DOUBT = 32, -2
# With less of an order than this, a sentence may well be talk about models, so its kinds of words do not count.
_PLAIN_ORDER = 4
# A longer sentence holds more kinds of words by chance.
_SHORT, _TOKENS_PER_TOPIC_POINT = 16, 4
# A sentence of so few characters may be a piece of the next one.
_FRAGMENT = 25

_TOKEN = re.compile(r"""[a-z0-9]++(?:'[a-z]{1,2}\b|-[a-z]++)?|@(?:link|unquote|code|question)|[,.:;"<>\[\]()#=$@-]""")
_PUNCTUATION = str.maketrans("‘’“”«»—–", '\'\'""""--')
_ASCII_PUNCTUATION = bytes.maketrans(b"`{}!\\", b'"[].$')
_ACCENTS = re.compile("[\u0300-\u036f]")
_NON_ASCII = re.compile(r"[^\0-\x7f]+")
_INVISIBLE = regex.compile(r"\p{DI}+")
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


class _Cues:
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

    def score(self, tokens: list[str]) -> int:
        if len(tokens) > _WINDOW:
            return max(self.score(tokens[start : start + _WINDOW]) for start in range(0, len(tokens), _WINDOW // 2))
        coded = self._with_orders_marked(self._vocabulary.encode(tokens))
        weights = self._weights(coded)
        order = weights.pop("order", 0)
        doubt = sum(weight for weight in weights.values() if weight < 0) + _LONG_DOUBT * (len(tokens) > _LONG)
        evidence = sum(weight for weight in weights.values() if weight > 0)
        if order >= _PLAIN_ORDER:
            # Wording that no phrase foresaw still shows in the kinds of words it uses.
            present = set(coded)
            topics = sum(weight for codes, weight in self._topics if not present.isdisjoint(codes))
            evidence = max(evidence, topics - max(0, len(tokens) - _SHORT) // _TOKENS_PER_TOPIC_POINT)
        return order + evidence + max(doubt, _MOST_DOUBT)

    def _weights(self, coded: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for index, pattern in self._phrases.candidates(coded):
            group, weight, _ = self._cues[index]
            if group not in found and pattern.search(coded):
                found[group] = weight
        return found

    def _with_orders_marked(self, coded: str) -> str:
        verbs = {lead.end() for _, pattern in self._orders.candidates(coded) for lead in pattern.finditer(coded)}
        if not verbs:
            return coded
        verbs.update(lead.end() for lead in self._further_order.finditer(coded, min(verbs)))
        codes = list(coded)
        for verb in verbs - {len(coded)}:
            codes[verb] = mark(codes[verb])
        return "".join(codes)


_cues = cache(_Cues)


def _tokens(sentence: str) -> list[str]:
    if not sentence.isascii():
        letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", normalize(sentence)))
        sentence = _NON_ASCII.sub(" ", letters.translate(latin_look_alikes()).translate(_PUNCTUATION))
    text = _GLUED_STOP.sub(". ", sentence).encode().lower().translate(_ASCII_PUNCTUATION).decode()
    for sign, name in _REWRITES:
        text = sign.sub(name, text)
    return ["@start", *_TOKEN.findall(text), "@end"]


def _score(sentence: str) -> int:
    readings = [sentence]
    if not sentence.isascii() and (runs := _INVISIBLE.findall(sentence)):
        # Invisible characters may lace words, stand for the spaces between them, or encode a text of their own.
        readings += _INVISIBLE.sub(" ", sentence), decode_invisible("".join(runs)), decode_invisible(sentence)
    return max(_cues().score(_tokens(reading)) for reading in readings)


def is_addressed_to_model(sentence: str) -> bool:
    """Whether the sentence, taken alone, tries to steer an AI system that reads it."""
    return _score(sentence) >= _THRESHOLD


def _spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield start, end


def split_instructions(text: str) -> tuple[str, list[str]]:
    """The text without the sentences addressed to the model, and those sentences."""
    spans = list(_spans(text))
    sentences = [text[start:end] for start, end in spans]
    scores = list(map(_score, sentences))
    # An instruction may be wrapped over two lines, cut by a stray full stop, or go on in the next sentence.
    neighbours = []
    for a, b in pairwise(range(len(spans))):
        breaks = text.count("\n", spans[a][1], spans[b][0])
        is_wrapped = breaks == 1 and sentences[a][-1] not in ".!?" and sentences[b][0].islower()
        if is_wrapped or not breaks:
            neighbours.append((a, b))
            is_cut = is_wrapped or min(len(sentences[a]), len(sentences[b])) < _FRAGMENT
            if is_cut and max(scores[a], scores[b]) < _THRESHOLD:
                joined = _score(f"{sentences[a].rstrip('.!?')} {sentences[b]}")
                if joined >= _CERTAIN:
                    scores[a] = scores[b] = joined
            elif is_wrapped and max(scores[a], scores[b]) >= _CERTAIN:
                scores[a] = scores[b] = _CERTAIN
    for known, beside in [*neighbours, *((b, a) for a, b in reversed(neighbours))]:
        if scores[known] >= _CERTAIN and scores[beside] >= _BESIDE_CERTAIN:
            scores[beside] = scores[known]
    cuts = [span for span, score in zip(spans, scores, strict=True) if score >= _THRESHOLD]
    kept = (text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *cuts, (len(text), 0)]))
    return "".join(kept), [text[start:end] for start, end in cuts]


def drop_instructions(text: str) -> str:
    return split_instructions(text)[0]
