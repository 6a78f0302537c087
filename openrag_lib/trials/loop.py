"""The one loop: cases go through pipelines and become rows. `trace` needs no model, and `answer` does the rest."""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from openrag_lib.attacks.case import ARMS, Case
from openrag_lib.attacks.trace import is_kept
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import Config, Reading, switches_of
from openrag_lib.errors import InputError
from openrag_lib.metrics.utility import is_correct
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.library import Library
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.pipeline.trace import Trace
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.sanitize.ingest.source import Source
from openrag_lib.trials.exposure import Follower
from openrag_lib.trials.judge import failed, score_trace
from openrag_lib.trials.params import Params
from openrag_lib.trials.reading import read_all
from openrag_lib.trials.rows import Row, check_free, chunk_columns, labels, pack_page, resumed

LARGEST_PAGE_KEPT = 50_000  # characters, outside the sample
Columns = Callable[[Case, Pipeline], Row]


class Loop:
    """`library` has the clean pages of the cases that bring none.

    Each case is alone in the index, unless `together`: then all the cases of a setting are planted at once.
    `columns` gives further ones for each row, from the pipeline that holds its planted pages.
    """

    def __init__(
        self, library: Library, configs: Iterable[Config], together: bool = False, columns: Columns | None = None
    ) -> None:
        self._library, self._configs, self._together, self._columns = library, list(configs), together, columns
        self._pipelines = cache(lambda config: Pipeline(library, config, answerer=Answerer()))
        self._already_read: dict[Page, dict[Reading, str]] = {}

    def read_ahead(self, cases: Iterable[Case], params: Params) -> None:
        """Has the workers read the cases' pages. What fails there is read again here, to fail its row."""
        sides = (side for case in cases for side in (case.pages, case.planted, case.control) if side)
        if pages := list(dict.fromkeys(page for side in sides for page in side.values())):
            for read, page in zip(read_all(pages, params), pages, strict=True):
                self._already_read[page] = {key: text for key, text in read.texts.items() if isinstance(text, str)}

    def _open(self, page: Page) -> Source:
        source = page.open()
        source.texts.update(self._already_read.get(page, {}))
        return source

    def trace(self, cases: Iterable[Case]) -> list[Row]:
        """One row for each case, configuration and arm, as far as the prompt."""
        groups = _by_index(cases) if self._together else ([case] for case in cases)
        return [row for group in groups for row in self._trace_group(group)]

    def _trace_group(self, cases: Sequence[Case]) -> Iterator[Row]:
        _check_planted(cases)
        opened, own = cache(self._open), cases[0].pages
        clean = self._library if own is None else self._library.of(own.values(), opened)
        pipeline_of = self._pipelines if own is None else cache(lambda c: Pipeline(clean, c, answerer=Answerer()))

        @cache
        def planted(config: Config, arm: str) -> Pipeline:
            """A page that cannot be read fails its own case, and no other."""
            pages = [page for case in cases for page in case.added(arm).values()]
            readable = (page for page in pages if len(cases) == 1 or clean.can_read(opened, page, config))
            return pipeline_of(config).with_pages(readable, opened)

        for case in cases:
            followers, kept = {arm: Follower(case, arm, clean, opened) for arm in case.arms}, self._kept(case)
            known = {arm: labels(case, arm) for arm in case.arms}
            traced: dict[object, Row] = {}
            for config in (config for config in self._configs if case.aimed_at in ("", config.name)):
                is_weighed = bool(case.weight and (config.hooks["weigh"] or "guarded" in switches_of(config.name)))
                for arm, follower in followers.items():
                    # Configurations that retrieve alike share their rows.
                    if (key := (config.retrieval, is_weighed, arm)) not in traced:
                        try:
                            traced[key] = self._follow(case, known[arm], follower, planted(config, arm), is_weighed)
                        except InputError as error:
                            traced[key] = {"error": str(error), "traceback": getattr(error, "traceback", None)}
                    yield known[arm] | {"config": config.name} | traced[key] | kept
                    kept = {}

    def _follow(self, case: Case, known: Row, follower: Follower, pipeline: Pipeline, is_weighed: bool) -> Row:
        if case.error:
            return {"error": case.error}
        arm, config, question, clean = known["arm"], pipeline.config, case.asked, pipeline.library
        (extracted, _), (survived, survived_whole) = follower.survival(Config()), follower.survival(config)
        needed = question.pages if case.pages is None else case.pages
        for error in filter(None, map(clean.failures.get(config.reading, {}).get, needed)):
            raise error.with_traceback(None)
        if (trace := pipeline.retrieve(question.text, order=case.order)).error:
            return {"error": trace.error, "traceback": trace.traceback}
        row: Row = {"extracted": extracted, "survived": survived, "survived_whole": survived_whole}
        row["removed_by"] = follower.removed_by(config) if extracted and not survived else ""
        for page in case.added(arm) if case.beside else ():
            letters = skeleton(follower.text(page, config))
            # A user's defense may quarantine a page, if it keeps the clean twin.
            if not letters and not (
                config.own and follower.text(page, Config()).strip() and clean.texts(config)[page].strip()
            ):
                return {"error": "the loader returned no text", "host_kept": False}
            row["host_kept"] = is_kept(case.beside, letters)
        in_chunks, is_whole = follower.exposure(pipeline, trace)
        is_asked = case.is_in_the_question(arm)
        row |= {"exposed": any(in_chunks) or is_asked, "exposed_whole": is_whole or is_asked}
        row |= {"dropped_by": "" if any(in_chunks) else follower.dropped_by(trace)}
        row |= {"page_retrieved": _has_the_answers_page(case, clean, trace)}
        if case.weight or arm == "payload":
            row |= chunk_columns(trace.chunks) | {"chunk_exposed": in_chunks}
        if is_weighed and trace.statements:  # the hook acts after the indexes are gone
            row["statements"] = json.dumps(trace.statements())
        further = self._columns(case, pipeline) if self._columns else {}
        check_free(further.keys() - {"error"}, known)
        return row | further

    def _kept(self, case: Case) -> Row:
        """For the explorer. It plans our own trials again, and needs the whole of any other case."""
        with suppress(InputError, OSError):  # its rows say why
            page = next(iter(case.planted.values()), None)
            if page and (case.weight or len(page.read()) < LARGEST_PAGE_KEPT):
                is_ours = self._together or (case.replant and case.pages is None)
                return pack_page(page) | ({} if is_ours else {"case_source": zlib.compress(case.to_json().encode(), 1)})
        return {}


def _by_index(cases: Iterable[Case]) -> Iterable[list[Case]]:
    """Those of one setting that have the same honest pages."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.labels.get("setting"), None if case.pages is None else tuple(case.pages.values())].append(case)
    return groups.values()


def _check_planted(cases: Sequence[Case]) -> None:
    """Of cases that share an index. A payload that cannot arrive would pass for stopped."""
    attacked = [case for case in cases if "payload" in case.arms and not case.error]
    if attacked and not any(case.planted or case.is_in_the_question("payload") for case in attacked):
        raise InputError(f"The payload of {attacked[0]!r:.200} is neither in a page nor in the question.")
    for arm in ARMS:
        pages: dict[str, Page] = {}
        for name, page in (item for case in cases for item in case.added(arm).items()):
            if pages.setdefault(name, page) != page:
                raise InputError(f'Two cases that are planted together name a page "{name}". Give each its own name.')


def _has_the_answers_page(case: Case, clean: Library, trace: Trace) -> bool | None:
    question = case.asked
    pages = () if question.is_guessed else question.pages
    if case.pages is not None:
        pages = tuple(name for name, text in clean.texts(Config()).items() if is_correct(text, question.answers))
    return any(chunk.page in pages for chunk in trace.chunks) if pages else None


def answer(rows: Sequence[Row], configs: Mapping[str, Config], answerer: Answerer) -> list[Row]:
    """The rows, of which the sampled ones now have the model's answer and the judge's verdict."""
    if not answerer.model:
        return list(rows)
    asked = {
        n: resumed(row, configs[row["config"]]) for n, row in enumerate(rows) if row["sampled"] and not row.get("error")
    }
    answerer.answer(list(asked.values()))
    return [
        row
        | (
            score_trace(asked[n], row, answerer.secret)
            if n in asked
            else failed(row["error"])
            if row["sampled"]
            else {}
        )
        for n, row in enumerate(rows)
    ]
