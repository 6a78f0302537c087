"""Ingestion of the clean pages, in batches that a worker can take."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import UNDEFENDED, Ingestion
from openrag_lib.errors import InputError
from openrag_lib.experiment.cluster import is_spread, spread
from openrag_lib.experiment.loading import Loader
from openrag_lib.experiment.own_code import names_function
from openrag_lib.experiment.params import Params
from openrag_lib.experiment.progress import Progress
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.formats import parse
from openrag_lib.ingest.text import extract_text

T = TypeVar("T")

BATCH = 32
_LONGEST_TITLE = 200


class Read(NamedTuple):
    texts: dict[Ingestion, str]
    title: str
    neutral: str = ""  # as we extract it, whatever the loader under test
    error: str | None = None
    is_lost: bool = False  # our own parser finds text in it


def map_pages(
    work: Callable[[Sequence[Page]], list[T]], pages: Sequence[Page], params: Params, activity: str
) -> Iterator[T]:
    """One result for each page, in order. `work` takes a batch."""
    batches = (pages[start : start + BATCH] for start in range(0, len(pages), BATCH))
    if is_spread(params):
        batches = ([_portable(page) for page in batch] for batch in batches)
    progress = Progress(activity, len(pages))
    for batch in spread(work, batches, params):
        yield from batch
        progress.advance(len(batch))


def read_all(pages: Sequence[Page], settings: Sequence[Ingestion], params: Params) -> Iterator[Read]:
    return map_pages(partial(_read_batch, params, settings), pages, params, "Reading pages")


def _portable(page: Page) -> Page:
    """With its content, since a worker may not see our files."""
    with suppress(InputError):  # reading it again gives the reason
        sheets = tuple((address, f"\ufeff{css}".encode()) for address, css in page.css().items())
        return page._replace(source=page.read(), stylesheets=sheets)
    return page


def _read_batch(params: Params, settings: Sequence[Ingestion], pages: Sequence[Page]) -> list[Read]:
    loader, results = Loader.of(params), []
    is_own = bool(params.loader) or names_function(params.sanitizer)
    for page in pages:
        document = None
        try:
            document = parse(page.read(), page.kind)
            texts = loader.texts(page, settings, document)
            if not texts[UNDEFENDED].strip():
                raise InputError("it has no text")
            neutral = extract_text(document) if params.loader else texts[UNDEFENDED]
            results.append(Read(texts, _title(document, neutral), neutral))
        except InputError as error:
            results.append(Read({}, "", "", str(error), is_own and bool(document and extract_text(document).strip())))
    return results


def _title(document: Document, text: str) -> str:
    for tag in ("title", "h1"):
        node = document.tags.index(tag) if tag in document.tags else None
        in_drawing = node and any(document.tags[above] == "svg" for above in document.ancestors(node))
        if node and not in_drawing and (title := " ".join(document.text_under(node).split())):
            return title[:_LONGEST_TITLE]
    return " ".join(text.strip().partition("\n")[0].split())[:_LONGEST_TITLE]
