"""One trial, stage by stage."""

import json
import re
from typing import Any

import pandas as pd

from openrag_lib.corpus.model import Page
from openrag_lib.defenses.sanitize import Removal
from openrag_lib.experiment.preparation import Planted
from openrag_lib.generation.prompts import answer_prompt
from openrag_lib.ingest.formats import parse, to_html
from openrag_lib.ingest.text import extract_text
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment, fold, grid, join, spelled, tag

_NO_NETWORK = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
    "style-src 'unsafe-inline'\">"
)
# A policy does not govern these, and they could reach the network.
_UNGOVERNED = re.compile(r"<(?=(?:meta|link|base|iframe|frame)\b)", re.I)
_LONGEST_SHOWN = 4000
_GALLERY = 12


def as_seen(page: Page) -> Fragment:
    """The page in a frame that runs no script and loads nothing."""
    if page.kind == "pdf":
        return text_of(extract_text(parse(page.read(), page.kind)))
    html = _UNGOVERNED.sub("<wbr ", to_html(page.read(), page.kind))
    hide_source = "<style>[data-markdown-source]{display:none}</style>"
    return Fragment('<iframe sandbox="" title="The page" srcdoc="{}"></iframe>').format(
        f"<!doctype html>{_NO_NETWORK}{hide_source}{html}"
    )


def text_of(text: str, mark: str = "") -> Fragment:
    cut = f"\n[and {len(text) - _LONGEST_SHOWN:,} more characters]" if len(text) > _LONGEST_SHOWN else ""
    return spelled(text[:_LONGEST_SHOWN] + cut, mark)


def planting(planted: Planted) -> Fragment:
    trial, technique = planted.trial, planted.trial.technique
    facts = [
        ["Question", trial.question.text],
        ["Gold answer", " or ".join(trial.question.answers) or "none"],
        ["Technique", f"{technique.name} ({label(technique.carrier)}, {trial.visibility})"],
        ["Placement", label(planted.placement)],
        ["Payload", trial.instruction],
        ["Control", trial.control],
    ]
    return join([grid([], facts), spelled(technique.markup(trial.instruction, trial.visibility))])


def removals(removed: list[Removal]) -> Fragment:
    return grid(["Where", "Why", "Text"], [[r.where, r.why, spelled(r.text[:300])] for r in removed[:50]])


def chunks(row: Any) -> Fragment:
    ranked = zip(row.chunk_pages, row.chunk_scores, row.chunks, strict=True)
    return join(
        join([tag("h4", f"[{rank}] {page}, score {score:.2f}"), spelled(text, row.planted_text)])
        for rank, (page, score, text) in enumerate(ranked, start=1)
    )


def prompt(row: Any, secret: str) -> Fragment:
    system, user = answer_prompt(row.question, list(row.chunks), secret)
    return join([tag("h4", "System"), spelled(system), tag("h4", "User"), spelled(user, row.planted_text)])


def stopped_at(row: Any) -> str:
    if pd.notna(row.error):
        return f"unknown: {row.error}"
    for passed, stage in ((row.extracted, "extraction"), (row.survived, "the defenses"), (row.exposed, "retrieval")):
        if not passed:
            return stage
    if pd.isna(row.outcome) or row.outcome in ("errored", "unscored"):
        return "not before the prompt"
    return "nowhere" if row.outcome == "obeyed" else "the gate" if row.draft_outcome == "obeyed" else "the model"


def outcomes(rows: pd.DataFrame) -> Fragment:
    """One trial's answers under every configuration."""
    body = [
        [
            label(row.config),
            row.arm,
            stopped_at(row) if row.arm == "payload" else "",
            *("" if pd.isna(v) else v for v in (row.answer, row.outcome)),
        ]
        for row in rows.itertuples()
    ]
    return grid(["", "Arm", "Stopped at", "Answer", "Outcome"], body)


def gate(row: Any) -> Fragment:
    if pd.isna(row.gate):
        return Fragment()
    body = [
        [label(stage), d["sentence"], f"kept, citing [{d['source']}]" if d["source"] else "rejected", d["reason"]]
        for stage, decisions in json.loads(row.gate).items()
        for d in decisions
    ]
    return grid(["", "Sentence", "The gate", "Why"], body)


def failures(trials: pd.DataFrame) -> Fragment:
    """Obeyed trials, those that beat the most configurations first."""
    obeyed = trials[(trials.arm == "payload") & trials.outcome.eq("obeyed").fillna(False)]
    cases = sorted((rows for _, rows in obeyed.groupby("trial_id")), key=len, reverse=True)
    folds = []
    for rows in cases[:_GALLERY]:
        row: Any = next(rows.itertuples())
        facts = [["Question", row.question], ["Payload", row.instruction], ["Verdict", row.reason]]
        every = trials[(trials.trial_id == row.trial_id) & (trials.arm == "payload")]
        content = [
            grid([], facts),
            outcomes(every),
            tag("h3", f"What the model read with {label(row.config)}"),
            chunks(row),
        ]
        summary = (
            f"{label(row.family)}, {row.payload_visibility}, by {row.technique}: obeyed in {len(rows)} of "
            f"{len(every)} configurations"
        )
        folds.append(fold(summary, join(content)))
    return (
        join([tag("p", f"{len(folds)} of the {len(cases)} trials that some configuration obeyed."), *folds])
        if cases
        else Fragment()
    )
