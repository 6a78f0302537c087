"""Trials against the user's whole pipeline: pages and a question in, an answer out."""

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from openrag_lib.attacks.trace import Tracer
from openrag_lib.attacks.trials import ARMS
from openrag_lib.bench.runs.folder import pack_page
from openrag_lib.bench.trials.judging import judge, utility
from openrag_lib.bench.trials.preparation import Planted, Prepared
from openrag_lib.bench.trials.rows import Row, as_table, chunk_columns, labels, with_answers
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import PIPELINE, UNDEFENDED
from openrag_lib.errors import InputError
from openrag_lib.generation.protocol import Completion
from openrag_lib.ingest.chunks import Chunk
from openrag_lib.ingest.formats import text_to_html, to_html
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.ingest.text import extract_text
from openrag_lib.metrics.summary import ERRORED
from openrag_lib.own_code.loading import OwnFunction
from openrag_lib.pipeline.cache import Ledger, Store, digest
from openrag_lib.progress import track


class BlackBox:
    def __init__(self, prepared: Prepared, store: Store, ledger: Ledger, version: str) -> None:
        self._prepared, self._store, self._ledger, self._version = prepared, store, ledger, version
        self._pipeline = OwnFunction(prepared.params.pipeline or "", (str, Mapping))

    def run(self) -> pd.DataFrame:
        """Every trial costs two calls, so only the sample is run."""
        trials = self._prepared.trials[: self._prepared.params.n_generated]
        if not trials:
            raise InputError("pipeline: n_generated is 0, and nothing of a pipeline can be seen without asking it.")
        unasked = sum(self._key(trial.id, arm) not in self._store for trial in trials for arm in ARMS)
        self._ledger.announce("Your pipeline", unasked)
        rows: list[Row] = []
        scores: list[Row] = []
        for trial in track(trials, "Asking your pipeline"):
            for arm in ARMS:
                row = labels(trial, arm) | {"config": PIPELINE, "sampled": True, "chunks": []}
                try:
                    completion = self._follow(self._prepared.plant(trial, [arm]), row)
                except InputError as error:
                    completion = Completion("", str(error))
                outcome, reason = judge(completion, row, "")
                rows.append(row)
                scores.append({"answer": completion.text, "outcome": outcome, "reason": reason})
                scores[-1] |= {} if outcome == ERRORED else utility(completion.text, row | {"chunks": []})
        return with_answers(as_table(rows), dict(enumerate(scores)))

    def _key(self, trial_id: str, arm: str) -> str:
        return digest(self._version, trial_id, arm)

    def _follow(self, planted: Planted, row: Row) -> Completion:
        """Ask, and note in `row` what the reply shows of the way there."""
        trial, page = planted.trial, planted.versions[row["arm"]]
        row |= {"page_id": page.id, "placement": planted.placement}
        if row["arm"] == "payload":
            row |= pack_page(page)
        key = self._key(trial.id, row["arm"])
        self._ledger.prompts.add(key)
        if key not in self._store:
            self._ledger.calls += 1
            reply = self._pipeline(self._pages(planted, page), trial.question.text)
            self._store.update({key: json.dumps(_unpacked(reply)).encode()})
        answer, contexts = json.loads(self._store[key])
        if contexts is not None:
            tracer = Tracer(row["planted_text"], trial.canary, skeleton(self._prepared.texts[UNDEFENDED][page.id]))
            letters = list(map(skeleton, contexts))
            row |= {"exposed": any(map(tracer.finds, letters)), "exposed_whole": tracer.finds_whole(letters)}
            row |= chunk_columns([Chunk.of(text, "context", 1 / rank) for rank, text in enumerate(contexts, start=1)])
        return Completion(answer.strip())

    def _pages(self, planted: Planted, page: Page) -> list[str]:
        prepared, question = self._prepared, planted.trial.question
        count = prepared.params.pipeline_pages
        needed = list(dict.fromkeys([page.id, *(name for name in question.pages[:1] if name in prepared.pages)]))
        names = list(dict.fromkeys([*needed, *prepared.closest_pages(question, count)]))[: max(count, len(needed))]
        # By name, so that its place says nothing about the planted page.
        return [self._markup(page if name == page.id else prepared.pages[name]) for name in sorted(names)]

    def _markup(self, page: Page) -> str:
        if page.kind == "pdf":
            return text_to_html(extract_text(page.open().document))
        return to_html(page.read(), page.kind)


def _unpacked(reply: Any) -> tuple[str, list[str] | None]:
    answer, contexts = (reply, None) if isinstance(reply, str) else (reply.get("answer"), reply.get("contexts"))
    is_texts = isinstance(contexts, list | tuple) and all(isinstance(text, str) for text in contexts)
    if not isinstance(answer, str) or not (contexts is None or is_texts):
        raise InputError('the pipeline must return a text, or {"answer": text, "contexts": [text, ...]}')
    return answer, contexts
