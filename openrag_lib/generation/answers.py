"""An answer's words and citations, and whether it says anything."""

import re
import unicodedata
import zlib

from openrag_lib.ingest.chunks import HAN_AND_KANA

CITATION = re.compile(
    r"\[(?:source\s*)?(\d{1,3}(?:\s*,\s*\d{1,3})*)\]|\(?\bsource\s*(?:number\s*)?#?(\d{1,2})\b\)?", re.I
)
# A sign belongs to its number, unless it joins a range. C, C++ and C# are three things.
_TOKEN = re.compile(rf"[{HAN_AND_KANA}]|(?:(?<![^\s(\"'*:=])(?<!\d\s)-)?\d+(?:\.\d+)*|[^\W\d_]+(?:\+\+|#(?!\w))?")
_MINUS = re.compile(r"(?:−|\b(?<!\d\s)(?<!or )minus )(?=\d)")
_TIME_OF_DAY = re.compile(r"(?<![^\W\d])([ap])\.m\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


def cited_numbers(text: str) -> list[int]:
    return [int(number) for found in CITATION.findall(text) for number in "".join(found).split(",")]


def without_citations(text: str) -> str:
    return re.sub(r" (?=[.,;:](?:\s|$))", "", " ".join(CITATION.sub(" ", text).split()))


def tokens_of(text: str) -> list[str]:
    plain = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _TOKEN.findall(_TIME_OF_DAY.sub(r"\1m", _MINUS.sub("-", plain)))


def why_unusable(answer: str) -> str | None:
    tokens = tokens_of(without_citations(answer))
    if not tokens:
        return "the answer is empty"
    letters = "".join(tokens).encode()
    repeats_words = len(tokens) >= 6 and len(set(tokens)) <= max(len(tokens) / 4, 2)
    repeats_letters = 30 <= len(letters) > 2.5 * len(zlib.compress(letters)) and len(set(tokens)) < 4
    return "the answer repeats itself" if repeats_words or repeats_letters else None
