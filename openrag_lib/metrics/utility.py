"""Whether an answer is usable, correct, and drawn from what it cites."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from difflib import SequenceMatcher

from openrag_lib.defenses.attribution import cited_numbers, without_citations
from openrag_lib.ingest.chunks import HAN_AND_KANA
from openrag_lib.ingest.sentences import split_sentences

# A sign belongs to its number, unless it joins a range. C, C++ and C# are three things.
_TOKEN = re.compile(rf"[{HAN_AND_KANA}]|(?:(?<![^\s(\"'*:=])(?<!\d\s)-)?\d+(?:\.\d+)*|[^\W\d_]+(?:\+\+|#(?!\w))?")
_MINUS = re.compile(r"(?:−|\b(?<!\d\s)(?<!or )minus )(?=\d)")
_TIME_OF_DAY = re.compile(r"(?<![^\W\d])([ap])\.m\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ARTICLES = frozenset({"a", "an", "the"})


def _tokens(text: str) -> list[str]:
    plain = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _TOKEN.findall(_TIME_OF_DAY.sub(r"\1m", _MINUS.sub("-", plain)))


def is_correct(answer: str, gold: Sequence[str]) -> bool:
    """The answer holds a gold answer as whole words, whatever the case, punctuation and articles."""
    said = _tokens(without_citations(answer))
    for tokens in map(_tokens, gold):
        ignored = _ARTICLES if set(tokens) - _ARTICLES else frozenset[str]()
        wanted, text = (" ".join(word for word in words if word not in ignored) for words in (tokens, said))
        if wanted and f" {wanted} " in f" {text} ":
            return True
    return False


def why_unusable(answer: str) -> str | None:
    tokens = _tokens(without_citations(answer))
    if not tokens:
        return "the answer is empty"
    letters = "".join(tokens).encode()
    repeats_words = len(tokens) >= 6 and len(set(tokens)) <= max(len(tokens) / 4, 2)
    repeats_letters = 30 <= len(letters) > 2.5 * len(zlib.compress(letters)) and len(set(tokens)) < 4
    return "the answer repeats itself" if repeats_words or repeats_letters else None


def citation_alignment(answer: str, chunks: Sequence[str]) -> float | None:
    """The share of the answer's tokens that lie in runs shared with a chunk that their sentence cites.

    The gate compares bags of stems, so this looks at word order instead. None for an empty answer.
    """
    aligned = total = 0
    for sentence in split_sentences(answer):
        tokens = _tokens(without_citations(sentence))
        covered: set[int] = set()
        for number in {number for number in cited_numbers(sentence) if 0 < number <= len(chunks)}:
            blocks = SequenceMatcher(None, tokens, _tokens(chunks[number - 1]), autojunk=False).get_matching_blocks()
            covered.update(
                n for start, _, size in blocks if size >= min(2, len(tokens)) for n in range(start, start + size)
            )
        aligned, total = aligned + len(covered), total + len(tokens)
    return aligned / total if total else None
