"""Reading what the parameters name. This is quick, so that a mistake is reported before any long work."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from openrag_lib.attacks.payloads import Payload, builtin_payloads, read_payloads
from openrag_lib.attacks.techniques import Selection, select
from openrag_lib.corpus.builtin import build_corpus
from openrag_lib.corpus.model import Corpus
from openrag_lib.corpus.questions import read_questions
from openrag_lib.corpus.readers import read_pages
from openrag_lib.corpus.threads import build_threads
from openrag_lib.defenses.baselines import why_no_dompurify
from openrag_lib.errors import InputError, check_known
from openrag_lib.pipeline.cache import digest
from openrag_lib.pipeline.settings import recorded
from openrag_lib.sanitize.visibility.browser import why_no_browser
from openrag_lib.trials.params import MIX, Params


class Inputs(NamedTuple):
    corpus: Corpus
    families: dict[str, list[Payload]]
    techniques: Selection
    fingerprint: str  # of their content, wherever it is kept


def _content(source: str | bytes | Path) -> str:
    if not isinstance(source, Path):
        return source if isinstance(source, str) else hashlib.sha256(source).hexdigest()
    try:
        with source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # loading the page will say why


def _families(params: Params, corpus: Corpus) -> dict[str, list[Payload]]:
    check_known("mix: family", params.mix, builtin_payloads() | read_payloads(*params.payload_sources))
    ours = [name for name in params.mix if name in builtin_payloads()] or list(MIX)
    if not any(question.answers for question in corpus.questions):  # the report says what that leaves untested
        ours = [name for name in ours if not builtin_payloads()[name][0].needs_a_fact] or ours
    given = read_payloads(*params.payload_sources, built_in=ours)
    available = builtin_payloads() | given
    check_known("family", params.families or (), available)
    families = {name: available[name] for name in params.families or given}
    if not params.pipeline:
        return families
    # It has no secret of ours to give away, and must not pass for resisting.
    families = {name: kept for name, found in families.items() if (kept := [p for p in found if p.goal != "secret"])}
    if not families:
        raise InputError("pipeline: payloads that ask for the secret word cannot be judged. Add others.")
    return families


def read_inputs(params: Params, corpus: Corpus | None = None) -> Inputs:
    """With `corpus`, that stands in for the pages and questions that the parameters name."""
    for name, why_not in ("dompurify", why_no_dompurify), ("rendered", why_no_browser):
        if params.sanitizer == name and (problem := why_not()):
            raise InputError(f"sanitizer: {problem}.")
    techniques = select(params.techniques, params.carriers)
    if corpus is None:
        build = build_threads if params.corpus == "threads" else build_corpus
        corpus = read_pages(params.pages) if params.pages else build(params.n_pages, params.seed)
        if params.questions:
            corpus.questions = read_questions(params.questions, corpus)
    families = _families(params, corpus)
    pages = [page._replace(source=_content(page.source), stylesheets=()) for page in corpus.pages]
    sheets = [[(address, _content(css)) for address, css in page.stylesheets] for page in corpus.pages]
    content = (pages, sheets, corpus.questions, families, recorded(techniques.named), *corpus.false_passages.items())
    return Inputs(corpus, families, techniques, digest(*content))
