"""BM25 with one page swapped, on top of an engine that indexed only the clean corpus.

Indexing every planted page beside the clean ones would change the document frequencies of exactly the
words that matter. Instead the engine proposes candidates, and they are scored together with the planted
chunks under the statistics that the swapped corpus would have.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from openrag_lib.retrieval.protocol import Hit, Swap, best

# One page moves the statistics very little, so no chunk from further down reaches the top.
SPARE_CANDIDATES = 20


class BM25Index(ABC):
    chunk_count: int
    term_count: int
    counts_empty_chunks: bool

    def __init__(self, texts: Sequence[str], k1: float, b: float) -> None:
        self.texts, self.k1, self.b = texts, k1, b
        self._ranked = lru_cache(maxsize=8)(self.engine_search)

    @abstractmethod
    def engine_search(self, query: str, k: int) -> list[Hit]: ...

    @abstractmethod
    def terms(self, text: str) -> Counter[str]: ...

    @abstractmethod
    def document_frequency(self, term: str) -> int: ...

    def stored_length(self, length: int) -> int:
        return length

    def search(self, query: str, k: int, swap: Swap | None = None) -> list[Hit]:
        if swap is None:
            return list(self._ranked(query, k))
        proposed = self._ranked(query, k + len(swap.removed) + SPARE_CANDIDATES)
        kept = [hit.position for hit in proposed if hit.position not in swap.removed]
        removed = [self.terms(self.texts[position]) for position in swap.removed]
        added = [self.terms(text) for text in swap.added]

        chunks = self.chunk_count + self._count(added) - self._count(removed)
        terms = self.term_count + sum(map(Counter.total, added)) - sum(map(Counter.total, removed))
        if not terms:
            return []
        weights = {}
        for term, repeats in self.terms(query).items():
            change = sum(term in chunk for chunk in added) - sum(term in chunk for chunk in removed)
            frequency = self.document_frequency(term) + change
            weights[term] = repeats * math.log(1 + (chunks - frequency + 0.5) / (frequency + 0.5))

        candidates = [(position, self.terms(self.texts[position])) for position in kept]
        candidates += enumerate(added, start=len(self.texts))
        hits = (Hit(position, self._score(chunk, weights, terms / chunks)) for position, chunk in candidates)
        return best((hit for hit in hits if hit.score > 0), k, swap, len(self.texts))

    def _count(self, chunks: list[Counter[str]]) -> int:
        return len(chunks) if self.counts_empty_chunks else sum(map(bool, chunks))

    def _score(self, chunk: Counter[str], weights: dict[str, float], mean_length: float) -> float:
        damping = self.k1 * (1 - self.b + self.b * self.stored_length(chunk.total()) / mean_length)
        return sum(w * chunk[term] / (chunk[term] + damping) for term, w in weights.items() if term in chunk)
