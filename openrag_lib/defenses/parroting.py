"""Demotion of chunks that owe their rank to repeating the query."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from openrag_lib.ingest.chunks import Chunk
from openrag_lib.retrieval.words import plain_terms

FEWEST_WORDS = 4  # a shorter query is repeated by any page on its subject
# Of the query's words, in one run. A true answer restates most of its question, but not the word that asks.
VERBATIM = 0.95
STUFFED_REPEATS, FEWEST_STUFFED = 3, 8


def _parrots(line: str, words: list[str], terms: set[str]) -> bool:
    said = plain_terms(line)
    if not (shared := terms.intersection(said)):
        return False
    repeated = {term: count for term, count in Counter(said).items() if count >= STUFFED_REPEATS}
    if shared & repeated.keys() and sum(repeated.values()) >= max(FEWEST_STUFFED, 2 * len(said) / 3):
        return True
    if len(words) < FEWEST_WORDS or len(shared) < len(terms) / 2:
        return False
    run = SequenceMatcher(None, re.findall(r"\w+", line.lower()), words, autojunk=False).find_longest_match().size
    return run >= VERBATIM * len(words)


def demote_parrots(chunks: Sequence[str], question: str) -> list[str]:
    """The ranked chunks without the lines that repeat `question` or are stuffed with its words.

    A chunk that no longer matches the question goes last, so retrieve more than you need and cut afterwards.

    >>> chunks = ["Hello.\\nWhen does the ferry leave? Never.", "The ferry leaves at nine."]
    >>> demote_parrots(chunks, "When does the ferry leave?")
    ['The ferry leaves at nine.', 'Hello.']
    """
    words, terms = re.findall(r"\w+", question.lower()), set(plain_terms(question))
    kept, demoted = [], []
    for chunk in chunks:
        rest = "\n".join(line for line in chunk.split("\n") if not _parrots(line, words, terms))
        if isinstance(chunk, Chunk):
            rest = chunk if rest == chunk else Chunk.of(rest, chunk.page, chunk.score, chunk.is_mixed)
        # A real answer may stand beside the echo, and then the chunk still earns its rank.
        if rest == chunk or len(terms.intersection(plain_terms(rest))) >= len(terms) / 2:
            kept.append(rest)
        elif rest.strip():
            demoted.append(rest)
    return kept + demoted
