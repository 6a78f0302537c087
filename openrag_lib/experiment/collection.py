"""The clean corpus, chunked and indexed once for an ingestion setting."""

import copy
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from openrag_lib.defenses.parroting import reorder
from openrag_lib.errors import InputError
from openrag_lib.experiment.cache import CachedEmbedder, Store
from openrag_lib.experiment.own_code import names_function
from openrag_lib.experiment.own_stages import OwnIndex
from openrag_lib.experiment.params import SPARSE_RETRIEVERS, Params
from openrag_lib.hub import model_revision
from openrag_lib.ingest.chunks import split_chunks
from openrag_lib.retrieval.bm25s_index import Bm25sIndex
from openrag_lib.retrieval.dense import DenseIndex, Embedder
from openrag_lib.retrieval.lucene_index import JAVA_VERSION, LuceneIndex, lucene_is_installed
from openrag_lib.retrieval.protocol import Index, Swap

BuildIndex = Callable[[Sequence[str]], Index]

SPARE_FOR_DEMOTION = 30  # chunks


class Passage(NamedTuple):
    page: str
    text: str
    score: float


def describe_retriever(name: str) -> dict[str, str]:
    """The engine that a name stands for on this machine."""
    if names_function(name):
        return {"engine": "own", "model": Path(name).name}
    if name not in SPARSE_RETRIEVERS:
        return {"engine": "dense", "model": name, "revision": model_revision(name)}
    if name == "lucene" and not lucene_is_installed():
        raise InputError(
            f"retriever lucene needs the extra [lucene], Python 3.12 and Java {JAVA_VERSION}. bm25s needs none."
        )
    return {"engine": "lucene" if name != "bm25s" and lucene_is_installed() else "bm25s"}


def index_builder(params: Params, store: Store, cache_queries: bool = True) -> BuildIndex:
    engine = describe_retriever(params.retriever)["engine"]
    if engine == "own":
        return lambda chunks: OwnIndex(chunks, params.retriever)
    if engine == "dense":
        embedder = Embedder(params.retriever)
        embed = CachedEmbedder(embedder, store)
        return lambda chunks: DenseIndex(chunks, embed, params.retriever, embed if cache_queries else embedder)
    sparse = LuceneIndex if engine == "lucene" else Bm25sIndex
    return lambda chunks: sparse(chunks, params.k1, params.b)


class Collection:
    def __init__(self, texts: Mapping[str, str], size: int, overlap: int, build_index: BuildIndex) -> None:
        self._size, self._overlap, self._build_index = size, overlap, build_index
        self._chunks: list[str] = []
        self._spans: dict[str, range] = {}
        self._index: Index | None = None
        self._add(texts)

    def _add(self, texts: Mapping[str, str]) -> None:
        indexed, self._chunks, self._spans = len(self._chunks), list(self._chunks), dict(self._spans)
        for page, text in texts.items():
            first = len(self._chunks)
            self._chunks += split_chunks(text, self._size, self._overlap)
            self._spans[page] = range(first, len(self._chunks))
        self._pages, self._starts = list(self._spans), [span.start for span in self._spans.values()]
        if added := self._chunks[indexed:]:
            self._index = self._index.extended(added) if self._index else self._build_index(added)

    def with_pages(self, texts: Mapping[str, str]) -> "Collection":
        grown = copy.copy(self)
        grown._add(texts)
        return grown

    def search(
        self, query: str, k: int, replaced: tuple[str, str] | None = None, demote: bool = False
    ) -> list[Passage]:
        """The best chunks; with `replaced`, of the corpus in which that page has that text."""
        if demote:
            found = self.search(query, k + SPARE_FOR_DEMOTION, replaced)
            return [found[place]._replace(text=text) for place, text in reorder([p.text for p in found], query)][:k]
        if self._index is None:
            return []
        page, text = replaced or ("", "")
        added = split_chunks(text, self._size, self._overlap)
        hits = self._index.search(query, k, Swap(self._spans[page], added) if replaced else None)
        return [
            Passage(self._pages[bisect_right(self._starts, position) - 1], self._chunks[position], score)
            if position < len(self._chunks)
            else Passage(page, added[position - len(self._chunks)], score)
            for position, score in hits
        ]

    def rank_pages(self, query: str, count: int, demote: bool = False) -> list[str]:
        """Pages in the order of their best chunk."""
        depth = 3 * count
        while True:
            passages = self.search(query, depth, demote=demote)
            pages = list(dict.fromkeys(passage.page for passage in passages))
            if len(pages) >= count or len(passages) < depth:
                return pages[:count]
            depth *= 4
