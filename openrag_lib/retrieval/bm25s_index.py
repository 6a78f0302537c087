"""BM25 through bm25s, which needs no Java."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

from openrag_lib.ingest.chunks import HAN_AND_KANA
from openrag_lib.retrieval.bm25 import BM25Index
from openrag_lib.retrieval.protocol import Hit

# Chinese and Japanese are written without spaces, so each character is a term, as in Lucene.
_WORD = re.compile(rf"[{HAN_AND_KANA}]|[^\W{HAN_AND_KANA}]{{2,}}")
_STOPWORDS = frozenset(STOPWORDS_EN)
_STEMMER = Stemmer.Stemmer("english")


def analyze(text: str) -> list[str]:
    words = [word for word in _WORD.findall(text.lower()) if word not in _STOPWORDS]
    return list(map(sys.intern, _STEMMER.stemWords(words)))


@lru_cache(maxsize=60_000)
def _terms(text: str) -> Counter[str]:
    return Counter(analyze(text))


class Bm25sIndex(BM25Index):
    counts_empty_chunks = True

    def __init__(
        self, texts: Sequence[str], k1: float = 1.2, b: float = 0.75, base: "Bm25sIndex | None" = None
    ) -> None:
        super().__init__([*base.texts, *texts] if base else texts, k1, b)
        self._vocabulary: dict[str, int] = dict(base._vocabulary) if base else {}
        ids = [[self._vocabulary.setdefault(term, len(self._vocabulary)) for term in analyze(text)] for text in texts]
        self._ids: list[list[int]] = base._ids + ids if base else ids
        ids = self._ids
        self.chunk_count, self.term_count = len(ids), sum(map(len, ids))
        self._engine = bm25s.BM25(k1=k1, b=b, method="lucene")
        if self._vocabulary:
            self._engine.index((ids, self._vocabulary), create_empty_token=False, show_progress=False)

    def extended(self, texts: Sequence[str]) -> "Bm25sIndex":
        return Bm25sIndex(texts, self.k1, self.b, self)

    def terms(self, text: str) -> Counter[str]:
        return _terms(text)

    def document_frequency(self, term: str) -> int:
        if (column := self._vocabulary.get(term)) is None:
            return 0
        starts = self._engine.scores["indptr"]
        return int(starts[column + 1] - starts[column])

    def engine_search(self, query: str, k: int) -> list[Hit]:
        known = [term for term in analyze(query) if term in self._vocabulary]
        if not known:
            return []
        scores = self._engine.get_scores(known)
        # The engine's own top-k pads with chunks that score 0 and breaks ties arbitrarily.
        matching = np.flatnonzero(scores > 0)
        if len(matching) > k:
            matching = matching[scores[matching] >= np.partition(scores[matching], -k)[-k]]
        top = matching[np.argsort(-scores[matching], kind="stable")[:k]]
        return list(map(Hit, top.tolist(), scores[top].tolist()))
