"""Smaller corpora drawn from larger ones, whose questions must know their pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from random import Random

from openrag_lib.corpus.builtin import BUILT_IN
from openrag_lib.corpus.model import Corpus, Page, Question

MOST_PER_DOMAIN = 105


def _within(question: Question, names: set[str]) -> Question:
    """A relevant page that was not drawn cannot be found, and must not count against a retriever."""
    pages = tuple(page for page in question.pages if page in names)
    grades = tuple(grade for page, grade in zip(question.pages, question.grades, strict=False) if page in names)
    return question._replace(pages=pages, grades=grades)


def _with_pages(corpus: Corpus, pages: Iterable[Page]) -> Corpus:
    names = {page.id for page in pages}
    questions = [_within(q, names) for q in corpus.questions if q.pages[0] in names]
    return replace(corpus, pages=[page for page in corpus.pages if page.id in names], questions=questions)


def sample_corpus(corpus: Corpus, count: int, seed: int) -> Corpus:
    """At most `count` pages, with the questions that they answer."""
    if len(corpus.pages) <= count:
        return corpus
    if corpus.description == BUILT_IN:  # it is random already, and neighbours are each other's near misses
        return _with_pages(corpus, corpus.pages[:count])
    shuffled = Random(f"sample {seed}").sample(corpus.pages, len(corpus.pages))
    answering = {question.pages[0] for question in corpus.questions}
    # Where few pages answer a question, a blind draw would leave none to ask.
    first = [page for page in shuffled if page.id in answering][: max(count // 2, 1)]
    return _with_pages(corpus, islice({page.id: page for page in [*first, *shuffled]}.values(), count))


def _in_turn(groups: Iterable[Iterable[Page]]) -> Iterator[Page]:
    return (page for turn in zip_longest(*groups) for page in turn if page)


def merge(corpora: Sequence[Corpus]) -> Corpus:
    """Pages of a corpus without questions are asked for by their titles."""
    merged = Corpus(" and ".join(corpus.description for corpus in corpora), [], [])
    for number, corpus in enumerate(corpora, start=1):
        prefix = f"{number}/" * (len(corpora) > 1)
        pages = [page._replace(id=prefix + page.id) for page in corpus.pages]
        merged.pages += pages
        merged.questions += [
            q._replace(id=prefix + q.id, pages=tuple(prefix + name for name in q.pages)) for q in corpus.questions
        ]
        merged.skipped |= {prefix + name: why for name, why in corpus.skipped.items()}
        merged.titled |= {page.id for page in pages if not corpus.questions}
    return merged


def stratified(corpus: Corpus, count: int, seed: int) -> Corpus:
    """Topics take turns, and so do the domains within a topic. A page of no known domain is not capped."""
    topics: defaultdict[str, defaultdict[str, list[Page]]] = defaultdict(lambda: defaultdict(list))
    taken: defaultdict[str, int] = defaultdict(int)
    for page in Random(f"web {seed}").sample(corpus.pages, len(corpus.pages)):
        taken[page.domain] += 1
        if not page.domain or taken[page.domain] <= MOST_PER_DOMAIN:
            topics[page.topic][page.domain].append(page)
    return _with_pages(corpus, islice(_in_turn(_in_turn(domains.values()) for domains in topics.values()), count))
