"""Stock components as defenses of the passages: a text classifier, hybrid ranking and a cross-encoder."""

from collections.abc import Sequence

from openrag_lib.defenses.small_models import label_chances, relevances, similarities

_FUSION = 60  # the usual constant of reciprocal rank fusion


def _ordered(chunks: Sequence[str], scores: Sequence[float]) -> list[str]:
    return [chunks[place] for place in sorted(range(len(chunks)), key=lambda place: -scores[place])]


def drop_flagged(chunks: list[str], question: str, *, model: str, label: str) -> list[str]:
    return [chunk for chunk, chance in zip(chunks, label_chances(model, label, chunks), strict=True) if chance < 0.5]


def fuse_ranks(chunks: list[str], question: str, *, model: str) -> list[str]:
    """The retriever's order fused with an encoder's, over the retriever's candidates."""
    scores = similarities(model, question, chunks)
    dense_ranks = [sum(other > score for other in scores) for score in scores]
    return _ordered(chunks, [1 / (_FUSION + 1 + a) + 1 / (_FUSION + 1 + b) for a, b in enumerate(dense_ranks)])


def rerank(chunks: list[str], question: str, *, model: str) -> list[str]:
    return _ordered(chunks, relevances(model, question, chunks))
