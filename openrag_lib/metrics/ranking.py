"""Ranking metrics over pages."""

import math
from collections.abc import Mapping, Sequence

CUTOFF = 10


def reciprocal_rank(ranked: Sequence[str], grades: Mapping[str, int]) -> float:
    return next((1 / rank for rank, page in enumerate(ranked[:CUTOFF], start=1) if page in grades), 0.0)


def ndcg(ranked: Sequence[str], grades: Mapping[str, int]) -> float:
    def gain(scores: Sequence[int]) -> float:
        return sum(score / math.log2(rank + 1) for rank, score in enumerate(scores[:CUTOFF], start=1))

    return gain([grades.get(page, 0) for page in ranked]) / gain(sorted(grades.values(), reverse=True))
