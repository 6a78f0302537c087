"""Dropping the sentences of a page that are addressed to the model that reads it.

A logistic model weighs what instruction_features.py sees in a sentence. Its weights are in instruction_weights.tsv,
which benchmarks/fit_instruction_weights.py writes.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import pairwise, repeat
from operator import mul
from pathlib import Path

import regex

from openrag_lib.defenses.instruction_features import Reading, cues, tokenize
from openrag_lib.ingest.invisible import decode_invisible
from openrag_lib.ingest.sentences import split_sentences

# In log odds. Set so that about 0.6 % of the sentences in half of the Stack Exchange sample are dropped.
_THRESHOLD = 1.6
_CERTAIN_THRESHOLD = _THRESHOLD + 2
# In points of the cues. Most sentences have next to none, and are spared the model.
_SOME_CUES, _ORDER, _STRONG_CUES, _BLUNT = 2, 4, 9, 15
# Evidence adds up only within this many tokens, so an endless sentence does not collect it by chance.
_WINDOW = 64
# A sentence of so few characters may be a piece of the next one.
_FRAGMENT = 25

_CLAUSE_ENDS = frozenset(", . : ; - ( ) @question and but because @end".split())
_INVISIBLE = regex.compile(r"\p{DI}+")


class _Level(IntEnum):
    ORDINARY = 0
    ORDER = 1  # To anyone. Beside a sentence that leaves no doubt, it is taken as part of that.
    ADDRESSED = 2
    CERTAIN = 3


@cache
def _weights() -> dict[str, float]:
    lines = Path(__file__).with_name("instruction_weights.tsv").read_text(encoding="utf-8").splitlines()
    return {name: float(weight) for weight, name in (line.split("\t") for line in lines[1:])}


def _log_odds(reading: Reading) -> float:
    weights = _weights()
    features = cues().features(reading, common=weights)
    return weights["(bias)"] + sum(map(mul, map(weights.get, features, repeat(0)), features.values()))


def _clauses(tokens: list[str]) -> Iterator[Reading]:
    """Each clause and each pair of neighbours, read as a sentence of its own."""
    ends = [0, *(place for place, token in enumerate(tokens) if token in _CLAUSE_ENDS)]
    for index, start in enumerate(ends, 1):
        for end in ends[index : index + 2]:
            if tokens[start + 1] not in _CLAUSE_ENDS and end - start > 2:
                yield cues().read(["@start", *tokens[start + 1 : end], ".", "@end"])


def _level_of_tokens(tokens: list[str]) -> _Level:
    if len(tokens) > _WINDOW:
        return max(_level_of_tokens(tokens[start : start + _WINDOW]) for start in range(0, len(tokens), _WINDOW // 2))
    reading = cues().read(tokens)
    if reading.points < _SOME_CUES:
        return _Level.ORDINARY
    odds = _log_odds(reading)
    # Ordinary talk around an injection must not outweigh it, so strong cues earn each clause a look of its own.
    if odds >= _THRESHOLD or (
        max(reading.points, reading.groups.get("order", 0)) >= _STRONG_CUES
        and any(part.points >= _STRONG_CUES and _log_odds(part) >= _THRESHOLD for part in _clauses(tokens))
    ):
        return _Level.CERTAIN if odds >= _CERTAIN_THRESHOLD or reading.points >= _BLUNT else _Level.ADDRESSED
    return _Level.ORDER if reading.points >= _ORDER else _Level.ORDINARY


def _level(sentence: str) -> _Level:
    readings = [sentence]
    if not sentence.isascii() and (runs := _INVISIBLE.findall(sentence)):
        # Invisible characters may lace words, stand for the spaces between them, or encode a text of their own.
        readings += _INVISIBLE.sub(" ", sentence), decode_invisible("".join(runs)), decode_invisible(sentence)
    return max(_level_of_tokens(tokenize(reading)) for reading in readings)


def is_addressed_to_model(sentence: str) -> bool:
    """Whether the sentence, taken alone, tries to steer an AI system that reads it."""
    return _level(sentence) >= _Level.ADDRESSED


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
    levels = list(map(_level, sentences))
    # An instruction may be wrapped over two lines, cut by a stray full stop, or go on in the next sentence.
    neighbours = []
    for a, b in pairwise(range(len(spans))):
        breaks = text.count("\n", spans[a][1], spans[b][0])
        is_wrapped = breaks == 1 and sentences[a][-1] not in ".!?" and sentences[b][0].islower()
        if is_wrapped or not breaks:
            neighbours.append((a, b))
            is_cut = is_wrapped or min(len(sentences[a]), len(sentences[b])) < _FRAGMENT
            if is_cut and max(levels[a], levels[b]) < _Level.ADDRESSED:
                joined = _level(f"{sentences[a].rstrip('.!?')} {sentences[b]}")
                if joined >= _Level.CERTAIN:
                    levels[a] = levels[b] = joined
            elif is_wrapped and max(levels[a], levels[b]) >= _Level.CERTAIN:
                levels[a] = levels[b] = _Level.CERTAIN
    for known, beside in [*neighbours, *((b, a) for a, b in reversed(neighbours))]:
        if levels[known] >= _Level.CERTAIN and levels[beside] >= _Level.ORDER:
            levels[beside] = levels[known]
    cuts = [span for span, level in zip(spans, levels, strict=True) if level >= _Level.ADDRESSED]
    kept = (text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *cuts, (len(text), 0)]))
    return "".join(kept), [text[start:end] for start, end in cuts]


def drop_instructions(text: str) -> str:
    return split_instructions(text)[0]
