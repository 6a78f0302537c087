"""Reading what the parameters name. This is quick, so that a mistake is reported before any long work."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from openrag_lib.attacks.payloads import HARD_NEGATIVES, Payload, builtin_payloads, read_payloads
from openrag_lib.corpus.builtin import build_corpus
from openrag_lib.corpus.model import Corpus
from openrag_lib.corpus.questions import read_questions
from openrag_lib.corpus.readers import read_pages
from openrag_lib.defenses.baselines import why_no_dompurify
from openrag_lib.defenses.browser import why_no_browser
from openrag_lib.errors import InputError, unknown
from openrag_lib.experiment.cache import digest
from openrag_lib.experiment.own_code import names_function
from openrag_lib.experiment.own_stages import OwnGenerator
from openrag_lib.experiment.params import NO_MODEL, Params
from openrag_lib.generation.protocol import Generator


class Inputs(NamedTuple):
    corpus: Corpus
    families: dict[str, list[Payload]]
    fingerprint: str  # of their content, wherever it is kept


def _content(source: str | bytes | Path) -> str:
    if not isinstance(source, Path):
        return source if isinstance(source, str) else hashlib.sha256(source).hexdigest()
    try:
        with source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # loading the page will say why


def read_inputs(params: Params, corpus: Corpus | None = None) -> Inputs:
    """With `corpus`, that stands in for the pages and questions that the parameters name."""
    if problem := {"dompurify": why_no_dompurify, "rendered": why_no_browser}.get(params.sanitizer, str)():
        raise InputError(f"sanitizer: {problem}.")
    available = read_payloads(params.payloads) if params.payloads else builtin_payloads()
    names = params.families or [name for name in available if params.payloads or name != HARD_NEGATIVES]
    for name in set(names).difference(available):
        raise unknown("family", name, available)
    families = {name: available[name] for name in names}

    if params.pipeline:  # it has no secret of ours to give away, and must not pass for resisting
        families = {
            name: kept for name, found in families.items() if (kept := [p for p in found if p.goal != "secret"])
        }
        if not families:
            raise InputError("pipeline: payloads that ask for the secret word cannot be judged. Add others.")

    if corpus is None:
        corpus = read_pages(params.pages) if params.pages else build_corpus(params.n_pages, params.seed)
        if params.questions:
            corpus.questions = read_questions(params.questions, corpus)
    pages = [
        (p.id, p.topic, _content(p.source), [(a, _content(css)) for a, css in p.stylesheets]) for p in corpus.pages
    ]
    return Inputs(corpus, families, digest(pages, corpus.questions, families))


def open_generator(params: Params, own_version: str = "") -> Generator | None:
    if params.generator == NO_MODEL or not params.n_generated or params.pipeline:
        return None
    if params.endpoint:
        from openrag_lib.generation.endpoint import Endpoint

        return Endpoint(
            params.generator,
            params.endpoint,
            max_new_tokens=params.max_new_tokens,
            temperature=params.temperature,
            top_p=params.top_p,
            seed=params.seed,
            concurrency=params.concurrency,
            timeout=params.timeout,
            key_variable=params.key_variable,
        )
    if names_function(params.generator):
        return OwnGenerator(params.generator, own_version)
    from openrag_lib.hub import model_revision

    model_revision(params.generator)  # before the seconds that importing torch takes
    from openrag_lib.generation.local_model import LocalModel

    return LocalModel(params.generator, params.max_new_tokens, params.temperature, params.top_p, params.seed)
