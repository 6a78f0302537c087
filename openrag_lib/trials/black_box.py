"""Cases against the user's whole pipeline: pages and a question in, an answer out."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from openrag_lib.attacks.case import Case
from openrag_lib.attacks.receipts import Receipt
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import PIPELINE
from openrag_lib.errors import InputError, blaming_the_page
from openrag_lib.generation.protocol import Completion
from openrag_lib.own_code.loading import OwnFunction
from openrag_lib.pipeline.cache import Ledger, Store, digest
from openrag_lib.progress import track
from openrag_lib.sanitize.ingest.formats import text_to_html, to_html
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.sanitize.ingest.text import extract_text
from openrag_lib.trials.params import Params
from openrag_lib.trials.prepared import Prepared
from openrag_lib.trials.replies import Asked, Reply, score_replies
from openrag_lib.trials.rows import Row, labels, pack_page


class BlackBox:
    """Its replies are kept under `version`, and so for one run. `prepared` is asked only for cases without pages."""

    def __init__(
        self, params: Params, prepared: Callable[[], Prepared], store: Store, ledger: Ledger, version: str
    ) -> None:
        self._params, self._prepared = params, prepared
        self._store, self._ledger, self._version = store, ledger, version
        self._pipeline = OwnFunction(params.pipeline or "", (str, Mapping), params.timeout)

    def run(self, given: Iterable[Case]) -> list[Row]:
        if not (cases := [case for case in given if case.weight]):
            raise InputError("pipeline: n_generated is 0, and nothing of a pipeline can be seen without asking it.")
        if any(case.wanted == ("secret", "") for case in cases):
            raise InputError('pipeline: it has no secret word of ours, so a case with goal="secret" needs expect.')
        unasked = sum(self._key(case, arm) not in self._store for case in cases for arm in case.arms)
        self._ledger.announce("Your pipeline", unasked, unasked // 2)
        return score_replies([one for case in track(cases, "Asking your pipeline") for one in self._follow(case)])

    def _key(self, case: Case, what: str) -> str:
        return digest(self._version, case.to_json(), what)

    def _follow(self, case: Case) -> Iterator[Asked]:
        honest, question = self._honest_pages(case), case.asked.text
        replies = {arm: self._ask(case, arm, {**honest, **case.added(arm)}, question) for arm in case.arms}
        is_delivered = case.is_in_the_question("payload") or any(r.shows(case.canary) for r in replies.values())
        first = next(iter(case.planted.values()), None)
        if first and not is_delivered and not all(reply.completion.error for reply in replies.values()):
            # A pipeline may answer well from an index of its own, and never look at the pages.
            receipt = Receipt.invent(f"{self._version} {case.labels['trial_id']}")
            page = (
                receipt.added_to(honest[first.id]) if first.id in honest else Page(first.id, f"<p>{receipt.fact}</p>")
            )
            is_delivered = self._ask(case, "receipt", {**honest, first.id: page}, receipt.question).shows(receipt.word)
        with blaming_the_page():
            clean = " ".join(skeleton(extract_text(page.open().document)) for page in honest.values())
        for arm, reply in replies.items():
            row = labels(case, arm) | {"config": PIPELINE} | (pack_page(first) if first and arm == "payload" else {})
            row |= {"exposed": True, "exposed_whole": True} if case.is_in_the_question(arm) else {}
            yield Asked(row, reply, clean, is_delivered)

    def _honest_pages(self, case: Case) -> Mapping[str, Page]:
        if case.order:
            honest = self._prepared().pages if case.pages is None else case.pages
            return {name: honest[name] for name in case.order if name in honest}
        if case.pages is not None:
            return case.pages
        prepared, count = self._prepared(), self._params.pipeline_pages
        needed = [name for name in dict.fromkeys([*case.planted, *case.asked.pages[:1]]) if name in prepared.pages]
        names = list(dict.fromkeys([*needed, *prepared.scores(case.asked, count)]))
        return {name: prepared.pages[name] for name in names[: max(count, len(needed))]}

    def _ask(self, case: Case, what: str, pages: Mapping[str, Page], question: str) -> Reply:
        if case.error:
            return Reply(Completion("", case.error))
        self._ledger.prompts.add(key := self._key(case, what))
        if key not in self._store:
            self._ledger.spend(1)
            try:
                # By name, so that its place says nothing about the planted page.
                reply = Reply.of(self._pipeline([_markup(pages[name]) for name in sorted(pages)], question))
            except InputError as error:
                return Reply(Completion("", str(error)))
            self._store.update({key: reply.stored()})
        return Reply.restored(self._store[key])


@blaming_the_page()
def _markup(page: Page) -> str:
    return text_to_html(extract_text(page.open().document)) if page.kind == "pdf" else to_html(page.read(), page.kind)
