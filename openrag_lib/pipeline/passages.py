"""Passages from the user's own retriever: texts, or a framework's documents."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from openrag_lib.corpus.addresses import domain_of
from openrag_lib.corpus.model import Page
from openrag_lib.errors import InputError
from openrag_lib.sanitize.ingest.chunks import Chunk

_NAMING = ("source", "url", "file_path", "file_name")  # the keys under which loaders put where a document is from


def _chunk(passage: Any, rank: int) -> Chunk:
    """LangChain's documents have `page_content`, and LlamaIndex's `get_content`."""
    text = passage.get_content() if hasattr(passage, "get_content") else getattr(passage, "page_content", passage)
    if not isinstance(text, str):
        raise InputError(
            f"passages: number {rank} is {type(passage).__name__}. Give texts, or LangChain's or LlamaIndex's documents."
        )
    metadata = getattr(passage, "metadata", None) or {}
    source = next(filter(None, map(metadata.get, _NAMING)), None) or getattr(passage, "page", "") or f"passage {rank}"
    return Chunk.of(text, str(source), getattr(passage, "score", None) or 1 / rank)


def as_chunks(passages: Iterable[Any]) -> list[Chunk]:
    if (
        isinstance(passages, str | bytes | Mapping)
        or hasattr(passages, "metadata")
        or not isinstance(passages, Iterable)
    ):
        raise InputError("passages: give a list, best first, also of one passage.")
    return [_chunk(passage, rank) for rank, passage in enumerate(passages, start=1)]


def as_pages(chunks: Iterable[Chunk]) -> dict[str, Page]:
    """The passages of one source are one page, so that they count as one voice."""
    texts: dict[str, list[str]] = {}
    for chunk in chunks:
        texts.setdefault(chunk.page, []).append(chunk)
    return {name: Page(name, "\n\n".join(parts), "text", domain=_host(name)) for name, parts in texts.items()}


def _host(source: str) -> str:
    with suppress(ValueError):
        return domain_of(source)
    return ""
