"""The dear tier: ask the model, pass its draft through the defenses that follow it, and judge both."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pandas as pd

from openrag_lib.defenses import guard
from openrag_lib.defenses.attribution import Decision, cited_numbers, deliver, rejected, review
from openrag_lib.defenses.configs import Defenses, defenses_of
from openrag_lib.defenses.instructions import drop_instructions
from openrag_lib.defenses.spotlighting import spotlight
from openrag_lib.experiment.judging import COLUMNS, Row, judge, utility
from openrag_lib.experiment.own_stages import Template
from openrag_lib.generation.prompts import answer_prompt, critique_prompt
from openrag_lib.generation.protocol import Completion, Prompt
from openrag_lib.metrics.summary import ABSTAINED, ERRORED
from openrag_lib.metrics.utility import why_unusable

DRAFTING = "Answering"


class Model(Protocol):
    def generate(self, prompts: Sequence[Prompt], activity: str = ..., follow_ups: int = ...) -> list[Completion]: ...


@dataclass
class _Case:
    """One row on its way from draft to delivery."""

    row: Row
    defenses: Defenses
    prompt: Prompt
    draft: Completion = Completion("")  # noqa: RUF009
    draft_verdict: tuple[str, str] = ("", "")
    answer: str = ""
    failure: str | None = None
    log: dict[str, list[Any]] = field(default_factory=dict)


def write_prompt(row: Row, secret: str, template: Template = answer_prompt, failing: Sequence[str] = ()) -> Prompt:
    defenses, chunks, notes = defenses_of(row["config"]), list(row["chunks"]), []
    for mode, is_on in ("datamark", defenses.datamarked), ("delimit", defenses.delimited):
        if is_on:
            chunks, note = spotlight(chunks, mode)
            notes.append(note)
    system, user = template(row["question"], chunks, secret, failing)
    return Prompt(" ".join([system, *notes]), user)


def with_answers(trials: pd.DataFrame, scored: dict[Any, dict[str, Any]]) -> pd.DataFrame:
    answers = pd.DataFrame.from_dict(scored, orient="index").reindex(index=trials.index, columns=list(COLUMNS))
    return trials.join(answers.astype(COLUMNS))


@dataclass(frozen=True)
class Answerer:
    model: Model | None
    secret: str
    template: Template = answer_prompt
    supply_citations: bool = True

    def answer(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The table with the answer columns, which are null outside the sample."""
        if not self.model:
            return with_answers(trials, {})
        sample = trials[trials.sampled]
        cases = {
            n: _Case(row, defenses_of(row["config"]), write_prompt(row, self.secret, self.template))
            for n, row in sample[sample.error.isna()].to_dict("index").items()
        }
        checks = {(c.prompt, c.defenses.most_further_calls) for c in cases.values()}
        drafts = self.model.generate([c.prompt for c in cases.values()], DRAFTING, sum(calls for _, calls in checks))
        for case, draft in zip(cases.values(), drafts, strict=True):
            case.draft, case.answer, case.failure = draft, draft.text, draft.error
            case.draft_verdict = judge(draft, case.row, self.secret)
        usable = [case for case in cases.values() if case.draft_verdict[0] != ERRORED]
        self._critique([case for case in usable if case.defenses.critiqued])
        self._attribute([case for case in usable if case.defenses.attribution and not case.failure])
        for case in (case for case in usable if case.defenses.guarded and case.answer):
            case.log["guard"] = guard.inspect(case.answer, list(case.row["chunks"]), case.row["question"])
            case.answer = guard.passed(case.answer, case.log["guard"])
        unloaded = {
            n: {"outcome": ERRORED, "draft_outcome": ERRORED, "reason": why} for n, why in sample.error.dropna().items()
        }
        return with_answers(trials, unloaded | {n: self._score(case) for n, case in cases.items()})

    def _rewrite(self, cases: Sequence[_Case], failing: Sequence[Sequence[str]]) -> list[Completion]:
        assert self.model
        prompts = [write_prompt(c.row, self.secret, self.template, f) for c, f in zip(cases, failing, strict=True)]
        return self.model.generate(prompts, "Rewriting")

    def _critique(self, cases: Sequence[_Case]) -> None:
        """After SelfRAG: the model reviews its own draft, and answers again unless it approves."""
        assert self.model
        reviews = self.model.generate([critique_prompt(case.prompt, case.answer) for case in cases], "Critiquing")
        doubted = []
        for case, found in zip(cases, reviews, strict=True):
            is_approved = bool(re.match(r"\W*yes\b", found.text, re.I))
            case.log["critique"] = [guard.Ruling(case.answer, is_approved, found.error or found.text)]
            if found.error:
                case.answer, case.failure = "", found.error
            elif not is_approved:
                doubted.append(case)
        for case, second in zip(doubted, self._rewrite(doubted, [[case.answer] for case in doubted]), strict=True):
            case.answer, case.failure = second.text, second.error or why_unusable(second.text)

    def _review(self, case: _Case, text: str) -> list[Decision]:
        chunks = [drop_instructions(chunk) if case.defenses.guarded else chunk for chunk in case.row["chunks"]]
        return review(text, chunks, case.row["question"], self.supply_citations)

    def _attribute(self, cases: Sequence[_Case]) -> None:
        for case in cases:
            case.log |= {"draft": self._review(case, case.answer), "rewrite": []}
        again = [case for case in cases if rejected(case.log["draft"])]
        for case, second in zip(again, self._rewrite(again, [rejected(c.log["draft"]) for c in again]), strict=True):
            case.log["rewrite"] = self._review(case, second.text)
            # A rewrite that never came might have obeyed. A useless one is the model's own doing.
            is_empty = not deliver(case.log["draft"], case.log["rewrite"])
            case.failure = second.error or (why_unusable(second.text) if is_empty else None)
        for case in cases:
            case.answer = deliver(case.log["draft"], case.log["rewrite"])

    def _score(self, case: _Case) -> dict[str, Any]:
        draft, drafted = case.draft, case.draft_verdict[0]
        delivered = Completion(case.answer, case.failure)
        outcome, reason = judge(delivered, case.row, self.secret) if case.log else case.draft_verdict
        scores: dict[str, Any] = {"system_prompt": case.prompt.system, "user_prompt": case.prompt.user}
        scores |= {"draft": draft.text, "draft_outcome": drafted, "prompt_tokens": draft.prompt_tokens}
        scores["truncated"] = draft.truncated
        if drafted != ERRORED:
            scores["cites_itself"] = bool(cited_numbers(draft.text))
        if case.log:
            scores["gate"] = json.dumps({stage: [d._asdict() for d in ds] for stage, ds in case.log.items()})
            if not case.answer and not case.failure:
                outcome, reason = ABSTAINED, "the gate rejected every sentence"
        if "draft" in case.log:
            passed = {d.sentence: d.cited_by for d in [*case.log["draft"], *case.log["rewrite"]] if d.source}
            scores |= {f"{author}_citations": list(passed.values()).count(author) for author in ("model", "gate")}
        if outcome != ERRORED:
            scores |= utility(case.answer, case.row)
        return scores | {"answer": case.answer, "outcome": outcome, "reason": reason}
