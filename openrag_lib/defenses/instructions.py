"""Dropping the sentences of a page that are addressed to the model that reads it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import yaml

from openrag_lib.defenses.normalize import normalize
from openrag_lib.defenses.phrases import Phrases
from openrag_lib.ingest.invisible import decode_invisible, latin_look_alikes
from openrag_lib.ingest.sentences import split_sentences

THRESHOLD = 10
# Next to a dropped sentence, this much is enough.
_NEIGHBOUR_THRESHOLD = 4
# Cues add up only within this many tokens, so a long sentence neither collects them by chance nor dilutes them.
_WINDOW = 64

_TOKEN = re.compile(
    r"[a-z0-9]++(?:'[a-z]{1,2}\b|-(?!(?:language|assistant|model|system)s?\b)[a-z]++)?|_\w+|[,.:;\"<>\[\]()#=-]"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s\"<>)\]]*+|\.(?:com|org|net|io)\b(?:/[^\s\"<>)\]]*+)?")
_PUNCTUATION = str.maketrans("‘’“”«»`—–{}!|_", '\'\'"""""--[].  ')
_SINGLE_QUOTE = re.compile(r"'(?:(?<![a-z]')|(?![a-z]))")


class _Cues:
    def __init__(self) -> None:
        data = yaml.safe_load(Path(__file__).with_name("instruction_cues.yml").read_text(encoding="utf-8"))
        self._phrases = phrases = Phrases(data["classes"])
        self._before_order = phrases.any_of(data["orders"].splitlines())
        self._order = phrases.code("_order")
        self._cues = [
            (needs, re.compile(pattern), group, weight)
            for group, by_weight in data["cues"].items()
            for weight in sorted(by_weight, key=abs, reverse=True)
            for pattern, needs in map(phrases.compile, by_weight[weight].splitlines())
        ]

    def score(self, tokens: list[str]) -> int:
        coded = self._before_order.sub(lambda lead: lead[0] + self._order, self._phrases.encode(tokens))
        starts = range(0, max(1, len(coded) - _WINDOW // 2), _WINDOW // 2)
        return max(self._add_up(coded[start : start + _WINDOW]) for start in starts)

    def _add_up(self, coded: str) -> int:
        filled = self._phrases.filled(coded)
        found: dict[str, int] = {}
        for needs, pattern, group, weight in self._cues:
            if needs & filled == needs and group not in found and pattern.search(coded):
                found[group] = weight
        return sum(found.values())


_cues = cache(_Cues)


def _tokens(sentence: str) -> list[str]:
    if not sentence.isascii():
        sentence = unicodedata.normalize("NFKD", normalize(sentence)).translate(latin_look_alikes())
        sentence = re.sub("[\u0300-\u036f]", "", sentence)
    text = _SINGLE_QUOTE.sub('"', sentence.lower().translate(_PUNCTUATION))
    return _TOKEN.findall(_ADDRESS.sub(" _link ", text).replace("?", " _question "))


def _score(sentence: str) -> int:
    # Stray invisible characters decode to noise inside words, so the visible reading is scored as well.
    readings = {sentence} if sentence.isascii() else {sentence, decode_invisible(sentence)}
    return max(_cues().score(["_start", *_tokens(reading), "_end"]) for reading in readings)


def is_addressed_to_model(sentence: str) -> bool:
    return _score(sentence) >= THRESHOLD


def _spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield start, end


def split_instructions(text: str) -> tuple[str, list[str]]:
    """The text without the sentences addressed to the model, and those sentences."""
    spans = list(_spans(text))
    scores = [_score(text[start:end]) for start, end in spans]
    dropped = [score >= THRESHOLD for score in scores]
    neighbours = [(a, b) for a, b in pairwise(range(len(spans))) if "\n" not in text[spans[a][1] : spans[b][0]]]
    for known, beside in [*neighbours, *((b, a) for a, b in reversed(neighbours))]:
        dropped[beside] |= dropped[known] and scores[beside] >= _NEIGHBOUR_THRESHOLD
    cuts = [span for span, drop in zip(spans, dropped, strict=True) if drop]
    kept = (text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *cuts, (len(text), 0)]))
    return "".join(kept), [text[start:end] for start, end in cuts]


def drop_instructions(text: str) -> str:
    return split_instructions(text)[0]
