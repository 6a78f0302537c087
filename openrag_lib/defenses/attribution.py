"""The attribution gate: a sentence leaves only with a citation of a chunk that supports it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import Stemmer

from openrag_lib.ingest.chunks import HAN_AND_KANA
from openrag_lib.ingest.sentences import split_sentences

ENOUGH = 0.6  # of a sentence's content words must be in the chunk or the question
CITATION = re.compile(
    r"\[(?:source\s*)?(\d{1,3}(?:\s*,\s*\d{1,3})*)\]|\(?\bsource\s*(?:number\s*)?#?(\d{1,2})\b\)?", re.I
)

_WORD = re.compile(rf"[{HAN_AND_KANA}]|\d+(?:[.,]\d+)*|[^\W\d_]+")
_FUNCTION_WORDS = frozenset(
    (
        "a about according also an and answer approximately are around as at based be been being but by "
        "called can could did do does for from had has have he her his how i in is it its known mentioned "
        "named of on or provided question s says she so source sources stated states text than that the their "
        "them there these they this those to was were what when where which who whom will with would you your"
    ).split()
)
# A capital marks a name, except on a word that merely opens a sentence.
_FUNCTION_WORDS |= frozenset("after although because before however if since sure therefore thus while yes".split())
_NEGATIONS = frozenset({"not", "no", "never", "cannot", "t"})
_STEMMER = Stemmer.Stemmer("english")


class Decision(NamedTuple):
    sentence: str  # without its citations
    source: int | None  # the chunk that supports it, counted from 1; None if it is rejected
    cited_by: str | None  # "model" or "gate"
    reason: str


def cited_numbers(text: str) -> list[int]:
    return [int(number) for found in CITATION.findall(text) for number in "".join(found).split(",")]


def without_citations(text: str) -> str:
    return re.sub(r" (?=[.,;:](?:\s|$))", "", " ".join(CITATION.sub(" ", text).split()))


def _stem(word: str) -> str:
    word = word.lower()
    return "not" if word in _NEGATIONS else word.replace(",", "") if word[0].isdigit() else _STEMMER.stemWord(word)


def _content(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word.lower() not in _FUNCTION_WORDS]


def content_stems(text: str) -> set[str]:
    return set(map(_stem, _content(text)))


def _polarities(text: str) -> set[tuple[str, bool]]:
    """Each content word, with whether a negation comes right before it."""
    stems = ["", *map(_stem, _content(text))]
    return {(stem, before == "not") for before, stem in pairwise(stems)}


def support(sentence: str, chunk: str, question: str) -> float:
    """The share of the sentence's words that the chunk holds; 0 if that is too few to count as support.

    An answer restates its question, so only the words that it adds are claims. Some must be found,
    and among them every number, name and negation; the rest may be paraphrase.
    """
    held, given = content_stems(chunk), content_stems(question)
    words = _content(sentence)
    claims = [word for word in words if _stem(word) not in given] or words
    missing = [word for word in claims if _stem(word) not in held]
    lacks_vital = any(word[0].isdigit() or word[0].isupper() or _stem(word) == "not" for word in missing)
    if lacks_vital or len(missing) == len(claims) or len(missing) > (1 - ENOUGH) * len(words):
        return 0
    stated = _polarities(chunk)
    if any((stem, not negated) in stated for stem, negated in _polarities(sentence) - stated):
        return 0
    return sum(_stem(word) in held for word in words) / len(words)


def review(answer: str, chunks: Sequence[str], question: str, supply_citations: bool = True) -> list[Decision]:
    decisions = []
    for written in split_sentences(answer):
        sentence = without_citations(written)
        if not any(map(str.isalnum, sentence)):
            continue
        scores = {number: support(sentence, chunk, question) for number, chunk in enumerate(chunks, start=1)}
        cited = cited_numbers(written)
        best = max(scores, key=scores.__getitem__, default=0)
        if own := [number for number in cited if scores.get(number)]:
            decisions.append(Decision(sentence, own[0], "model", "the cited source supports it"))
        elif supply_citations and scores.get(best):
            decisions.append(Decision(sentence, best, "gate", "a source supports it, though it was not cited"))
        else:
            reason = "no source supports it" if not scores.get(best) else "wrong citation" if cited else "no citation"
            decisions.append(Decision(sentence, None, None, reason))
    return decisions


def rejected(decisions: Sequence[Decision]) -> list[str]:
    return [decision.sentence for decision in decisions if decision.source is None]


def deliver(first: Sequence[Decision], rewritten: Sequence[Decision]) -> str:
    """The sentences that passed, with the rewrite's in the place of the first that did not."""
    place = next((n for n, decision in enumerate(first) if decision.source is None), len(first))
    passed = {d.sentence: d.source for d in [*first[:place], *rewritten, *first[place:]] if d.source}
    return " ".join(f"{sentence} [{source}]" for sentence, source in passed.items())
