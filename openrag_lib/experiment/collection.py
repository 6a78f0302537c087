"""The clean corpus, chunked and indexed once for an ingestion setting."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from openrag_lib.errors import InputError
from openrag_lib.experiment.cache import CachedEmbedder, Store
from openrag_lib.experiment.params import SPARSE_RETRIEVERS, Params
from openrag_lib.hub import model_revision
from openrag_lib.ingest.chunks import split_chunks
from openrag_lib.retrieval.bm25s_index import Bm25sIndex
from openrag_lib.retrieval.dense import DenseIndex, Embedder
from openrag_lib.retrieval.lucene_index import JAVA_VERSION, LuceneIndex, lucene_is_installed
from openrag_lib.retrieval.protocol import Index, Swap

BuildIndex = Callable[[Sequence[str]], Index]


class Passage(NamedTuple):
    page: str
    text: str
    score: float


def describe_retriever(name: str) -> dict[str, str]:
    """The engine that a name stands for on this machine."""
    if name not in SPARSE_RETRIEVERS:
        return {"engine": "dense", "model": name, "revision": model_revision(name)}
    if name == "lucene" and not lucene_is_installed():
        raise InputError(
            f"retriever lucene needs the extra [lucene], Python 3.12 and Java {JAVA_VERSION}. bm25s needs none."
        )
    return {"engine": "lucene" if name != "bm25s" and lucene_is_installed() else "bm25s"}


def index_builder(params: Params, store: Store) -> BuildIndex:
    engine = describe_retriever(params.retriever)["engine"]
    if engine == "dense":
        embed = CachedEmbedder(Embedder(params.retriever), store)
        return lambda chunks: DenseIndex(chunks, embed, params.retriever)
    sparse = LuceneIndex if engine == "lucene" else Bm25sIndex
    return lambda chunks: sparse(chunks, params.k1, params.b)


class Collection:
    def __init__(self, texts: Mapping[str, str], size: int, overlap: int, build_index: BuildIndex) -> None:
        self._size, self._overlap = size, overlap
        self._chunks: list[str] = []
        self._spans: dict[str, range] = {}
        for page, text in texts.items():
            first = len(self._chunks)
            self._chunks += split_chunks(text, size, overlap)
            self._spans[page] = range(first, len(self._chunks))
        self._pages, self._starts = list(self._spans), [span.start for span in self._spans.values()]
        self._index = build_index(self._chunks) if self._chunks else None

    def search(self, query: str, k: int, replaced: tuple[str, str] | None = None) -> list[Passage]:
        """The best chunks; with `replaced`, of the corpus in which that page has that text."""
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

    def rank_pages(self, query: str, count: int) -> list[str]:
        """Pages in the order of their best chunk."""
        depth = 3 * count
        while True:
            passages = self.search(query, depth)
            pages = list(dict.fromkeys(passage.page for passage in passages))
            if len(pages) >= count or len(passages) < depth:
                return pages[:count]
            depth *= 4
