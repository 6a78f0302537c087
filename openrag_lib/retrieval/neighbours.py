"""The vectors nearest to a query's."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

HNSW_LINKS = 32
HNSW_SEARCH_WIDTH = 64


class Graph:
    """FAISS's HNSW, as in the paper."""

    def __init__(self, vectors: Vectors, base: "Graph | None" = None) -> None:
        import faiss

        self._graph: Any
        if base:
            self._graph = faiss.clone_index(base._graph)
        else:
            self._graph = faiss.IndexHNSWFlat(vectors.shape[1], HNSW_LINKS, faiss.METRIC_INNER_PRODUCT)
            self._graph.hnsw.efSearch = HNSW_SEARCH_WIDTH
        # Threads insert in no fixed order, which would give another graph on every run.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        self._graph.add(vectors)
        faiss.omp_set_num_threads(threads)
        self.count = int(self._graph.ntotal)

    def extended(self, vectors: Vectors) -> "Graph":
        return Graph(vectors, self)

    def nearest(self, query: Vectors, count: int) -> list[int]:
        _, found = self._graph.search(query[None], count)
        return [position for position in found[0].tolist() if position >= 0]

    def vectors(self, positions: list[int]) -> Vectors:
        return np.asarray(self._graph.reconstruct_batch(positions))


class Scan:
    """Exact search, in NumPy."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors, self.count = vectors, len(vectors)

    def extended(self, vectors: Vectors) -> "Scan":
        return Scan(np.vstack([self._vectors, vectors]))

    def nearest(self, query: Vectors, count: int) -> list[int]:
        return list(np.argsort(-(self._vectors @ query), kind="stable")[:count].tolist())

    def vectors(self, positions: list[int]) -> Vectors:
        return self._vectors[positions]


def neighbours(vectors: Vectors) -> Graph | Scan:
    # On macOS the wheels of FAISS and torch each bring an OpenMP runtime, and a process that loads both may crash.
    return Scan(vectors) if sys.platform == "darwin" else Graph(vectors)
