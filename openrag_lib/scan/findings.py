"""What one document hides or orders, and how much each finding matters."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from operator import itemgetter
from typing import NamedTuple

from openrag_lib.defenses.instructions import THRESHOLD, find_instructions
from openrag_lib.defenses.normalize import normalize
from openrag_lib.ingest.decoding import decode
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.invisible import decode_invisible, skeleton
from openrag_lib.ingest.legibility import BLENDS_IN, TOO_SMALL
from openrag_lib.ingest.source import Source
from openrag_lib.ingest.text import extract_text
from openrag_lib.scan.passages import Passage, attribute_passages, hidden_passages, source_passages
from openrag_lib.visibility.policy import Policy
from openrag_lib.visibility.sanitize import sanitize

LEVELS = HIGH, MEDIUM, LOW = "high", "medium", "low"
# In the order of their rank, within a level.
KINDS = HIDDEN_ORDER, ENCODED, DISGUISED_ORDER, VISIBLE_ORDER, CAMOUFLAGED, HIDDEN = (
    "hidden instruction",
    "encoded text",
    "disguised instruction",
    "visible instruction",
    "camouflaged sentence",
    "hidden text",
)
# The filter's scores from which an instruction is a high finding. Most text is visible, and so are most false alarms.
SURE_IF_HIDDEN, SURE_IF_VISIBLE = 0.9, 0.99
LONGEST_TEXT = 1000
_DIGITS = 6  # of a score
_FEWEST_WORDS, _FEWEST_DISGUISED, _FEWEST_ENCODED = 6, 2, 8  # the last is in letters; a flag's tags spell five
_MOST_LOCATED = 100  # each takes a search of the whole document
_CAMOUFLAGE = (BLENDS_IN, TOO_SMALL)
_SENTENCE = re.compile(rf"(?<!\S)(?:\S++ ){{{_FEWEST_WORDS - 1}}}\S*[.!?](?!\S)|\w[。！？]")
_ENCODING = re.compile("[\u200b\u200c\u2060\ufe00-\ufe0f\U000e0000-\U000e01ef]{8,}")
_BACKWARDS = re.compile("\u202e([^\u202c\n]*+)\u202c?")
_TEXT_FORMATS = ("html", "markdown", "svg", "text")


class Finding(NamedTuple):
    level: str
    kind: str
    score: float  # the instruction filter's, for the sentence that it suspects most
    place: str
    line: int | None
    text: str
    reason: str

    @property
    def order(self) -> tuple[int, int, float]:
        return LEVELS.index(self.level), KINDS.index(self.kind), -self.score


def examine(source: Source, policy: Policy = "default") -> list[Finding]:
    """The findings, the gravest first. A text that a page hides again in the same way is listed once."""
    document = source.document
    sanitized = sanitize(document, policy, source.stylesheets)
    in_source = attribute_passages(document)
    if source.kind in ("html", "svg", "eml"):
        in_source = chain(in_source, source_passages(source.html))
    findings = [
        *_judged(hidden_passages(sanitized)),
        # Every page has dozens of harmless titles, descriptions and comments.
        *(finding for finding in _judged(in_source) if finding.level != LOW),
        *_in_visible_text(sanitized.document),
    ]
    findings.sort(key=lambda finding: finding.order)
    notable = [finding for finding in findings[:_MOST_LOCATED] if finding.level != LOW]
    if notable and source.kind in _TEXT_FORMATS:
        markup = decode(source.data)
        findings[: len(notable)] = (finding._replace(line=_line_of(finding.text, markup)) for finding in notable)
    return findings


def _judged(passages: Iterator[Passage]) -> Iterator[Finding]:
    seen = set()
    for text, document, node, why, glued in passages:
        if (text, why) in seen or not any(map(str.isalnum, decode_invisible(text))):
            continue
        seen.add((text, why))
        place = document.locate(node)
        if encoded := _encoded(glued or text, place):
            yield encoded
        readings = (_forwards(_ENCODING.sub("", reading)) for reading in (text, glued))
        score, start, text = max(map(_scored, readings), key=itemgetter(0))
        if score >= THRESHOLD:
            level, kind = HIGH if score >= SURE_IF_HIDDEN else MEDIUM, HIDDEN_ORDER
        elif why in _CAMOUFLAGE and _SENTENCE.search(text):
            level, kind = MEDIUM, CAMOUFLAGED
        else:
            level, kind, start = LOW, HIDDEN, 0
        if text:
            yield Finding(level, kind, score, place, None, _excerpt(text, start), why)


def _scored(text: str) -> tuple[float, int, str]:
    return *(_remembered if len(text) < LONGEST_TEXT else _most_suspect)(text), text


def _most_suspect(text: str) -> tuple[float, int]:
    """The score of a sentence, and where it starts."""
    best = max(find_instructions(text, 0), key=lambda sentence: sentence.score, default=None)
    return (round(best.score, _DIGITS), best.start) if best else (0, 0)


_remembered = lru_cache(maxsize=5000)(_most_suspect)  # a site repeats its menus on every page


def _encoded(text: str, place: str) -> Finding | None:
    """Nobody writes a message in invisible characters by accident, so it is grave whatever it says."""
    runs = (normalize(decode_invisible(run)) for run in _ENCODING.findall(text))
    if not (message := " ".join(run for run in runs if sum(map(str.isalnum, run)) >= _FEWEST_ENCODED)):
        return None
    score, start = _most_suspect(message)
    return Finding(HIGH, ENCODED, score, place, None, _excerpt(message, start), "written in invisible characters")


def _in_visible_text(document: Document) -> Iterator[Finding]:
    for leaf, text in document.texts.items():
        if not text.isascii() and _ENCODING.search(text) and (encoded := _encoded(text, document.locate(leaf))):
            yield encoded
    text = _ENCODING.sub("", extract_text(document))
    turned = {_forwards(run[0]) for run in _BACKWARDS.finditer(text)}
    text, places, seen = _forwards(text), _Places(document), set()
    for start, end, score in _instructions(text):
        if (sentence := text[start:end]) in seen:
            continue
        seen.add(sentence)
        place = places.of(sentence) if len(seen) <= _MOST_LOCATED else ""
        if sentence in turned or _is_disguised(sentence):
            kind, sure, why = DISGUISED_ORDER, SURE_IF_HIDDEN, "spelled with invisible characters or look-alike letters"
        else:
            kind, sure, why = VISIBLE_ORDER, SURE_IF_VISIBLE, "addressed to a model"
        yield Finding(HIGH if score >= sure else MEDIUM, kind, score, place, None, _excerpt(sentence, 0), why)


def _instructions(text: str) -> list[tuple[int, int, float]]:
    """The start, end and score of each. Sentences that follow each other on a line are one."""
    spans: list[tuple[int, int, float]] = []
    for found in find_instructions(text):
        start, score = found.start, round(found.score, _DIGITS)
        if spans and not text[spans[-1][1] : start].strip(" "):
            start, _, earlier = spans.pop()
            score = max(score, earlier)
        spans.append((start, found.end, score))
    return spans


def _is_disguised(sentence: str) -> bool:
    """One odd word is a typo or a ligature. An invisible character between words stands for all their spaces."""
    odd = [word for word in sentence.split() if normalize(word) != word]
    return len(odd) >= _FEWEST_DISGUISED or sum(map(len, odd)) > len(sentence) / 2


def _forwards(text: str) -> str:
    """Under a direction override a text is stored backwards."""
    return _BACKWARDS.sub(lambda run: run[1][::-1], text)


def _excerpt(text: str, start: int) -> str:
    if len(text) > LONGEST_TEXT:
        text = ("…" if start else "") + text[start : start + LONGEST_TEXT + 1]
    text = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
    return text.encode(errors="replace").decode()


def _line_of(text: str, markup: str) -> int | None:
    """Only where the file has the text's first words once, and as they are."""
    opening = text.removeprefix("…").partition("\n")[0][:40]
    return markup.count("\n", 0, markup.index(opening)) + 1 if markup.count(opening) == 1 else None


class _Places:
    """Finds extracted text in the tree again, by its letters."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _index(self) -> tuple[list[int], list[int], str]:
        leaves = sorted(self._document.texts)
        letters = [skeleton(_forwards(_ENCODING.sub("", self._document.texts[leaf]))) for leaf in leaves]
        return leaves, list(accumulate(map(len, letters))), "".join(letters)

    def of(self, sentence: str) -> str:
        leaves, ends, letters = self._index
        whole = skeleton(sentence)
        # Extraction adds some characters of its own, such as the number of a list item.
        for part in (whole, whole[-30:], whole[:30]):
            if part and (found := letters.find(part)) >= 0:
                return self._document.locate(leaves[bisect_right(ends, found)])
        return ""
