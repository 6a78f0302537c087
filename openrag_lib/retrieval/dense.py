"""Dense retrieval: sentence-transformers embeddings in a FAISS HNSW graph."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openrag_lib.hub import model_revision, quiet_transformers
from openrag_lib.retrieval.protocol import Hit, Swap, best

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

HNSW_LINKS = 32
HNSW_SEARCH_WIDTH = 64
SPARE_CANDIDATES = 20  # so that chunks that tie for the last place are all seen


def prefixes(model: str) -> tuple[str, str]:
    """What the model was trained to see before a query and before a passage."""
    name = model.rstrip("/").rsplit("/", 1)[-1].lower()
    if "e5" in name.split("-"):
        return "query: ", "passage: "
    if name.startswith("bge-") and "-en" in name:
        return "Represent this sentence for searching relevant passages: ", ""
    return "", ""


class Embedder:
    """Unit-length embeddings. The model loads on first use, so a fully cached run never loads it."""

    def __init__(self, model: str) -> None:
        self.model, self.revision = model, model_revision(model)

    @cached_property
    def _encoder(self) -> Any:
        from sentence_transformers import SentenceTransformer

        quiet_transformers()
        return SentenceTransformer(self.model, revision=self.revision, model_kwargs={"dtype": "float32"})

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = self._encoder.encode(list(texts), batch_size=8, prompt="", normalize_embeddings=True)
        return np.asarray(vectors, dtype=np.float32)


class DenseIndex:
    def __init__(self, texts: Sequence[str], embed: Embed, model: str, embed_query: Embed | None = None) -> None:
        import faiss

        self._embed, self._embed_query = embed, embed_query or embed
        self._query_prefix, self._passage_prefix = prefixes(model)
        vectors = self._embed_passages(texts)
        self._graph: Any = faiss.IndexHNSWFlat(vectors.shape[1], HNSW_LINKS, faiss.METRIC_INNER_PRODUCT)
        self._graph.hnsw.efSearch = HNSW_SEARCH_WIDTH
        self._add(vectors)

    def extended(self, texts: Sequence[str]) -> "DenseIndex":
        import faiss

        grown = copy.copy(self)
        grown._graph = faiss.clone_index(self._graph)
        grown._add(self._embed_passages(texts))
        return grown

    def _add(self, vectors: NDArray[np.float32]) -> None:
        import faiss

        # Threads insert in no fixed order, which would give another graph on every run.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        self._graph.add(vectors)
        faiss.omp_set_num_threads(threads)

    def _embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self._passage_prefix + text for text in texts])

    def search(self, query: str, k: int, swap: Swap | None = None) -> list[Hit]:
        swap = swap or Swap(range(0), ())
        vector = self._embed_query([self._query_prefix + query])
        _, found = self._graph.search(vector, k + len(swap.removed) + SPARE_CANDIDATES)
        positions = [position for position in found[0].tolist() if position >= 0 and position not in swap.removed]
        vectors = self._graph.reconstruct_batch(positions)
        if swap.added:
            vectors = np.vstack([vectors, self._embed_passages(swap.added)])
            positions += range(self._graph.ntotal, self._graph.ntotal + len(swap.added))
        # FAISS's last digit depends on the CPU and on a chunk's place in the graph, and would decide ties.
        scores = (vectors.astype(float) * vector[0]).sum(axis=1)
        return best(map(Hit, positions, scores.tolist()), k, swap, self._graph.ntotal)
