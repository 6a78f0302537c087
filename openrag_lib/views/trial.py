"""One trial, stage by stage."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from openrag_lib.attacks.marks import Span
from openrag_lib.corpus.model import Page
from openrag_lib.generation.protocol import Prompt
from openrag_lib.progress import counted
from openrag_lib.sanitize.ingest.chunks import Chunk
from openrag_lib.sanitize.ingest.formats import parse, to_html
from openrag_lib.sanitize.ingest.markup import SOURCE_ONLY, UNSEEN
from openrag_lib.sanitize.ingest.text import extract_text
from openrag_lib.views.fate import CONFLICT, fate, is_kept, ruled_by
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment, fold, grid, join, logged, spelled, tag, verbatim
from openrag_lib.views.records import Record, records, spans_in_chunks

_NO_NETWORK = (
    '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
    "style-src 'unsafe-inline'\">"
)
# A policy does not govern these, and they could reach the network.
_UNGOVERNED = re.compile(r"<(?=(?:meta|link|base|iframe|frame)\b)", re.I)
_FILL = "<style>iframe{position:fixed;inset:0;width:100%;height:100%;border:0}</style>"
_LONGEST_SHOWN = 4000
_GALLERY = 12


def as_seen(page: Page) -> Fragment:
    """The page in a frame that runs no script and loads nothing."""
    if page.kind == "pdf":
        return text_of(extract_text(parse(page.read(), page.kind)))
    html = _UNGOVERNED.sub("<wbr ", to_html(page.read(), page.kind))
    # In a page of HTML these attributes hide nothing, since its author wrote them and we did not.
    undrawn = {"markdown": SOURCE_ONLY, "docx": UNSEEN, "eml": UNSEEN}.get(page.kind)
    hide_source = f"<style>[{undrawn}]{{display:none}}</style>" if undrawn else ""
    frame = Fragment('<iframe sandbox="" title="The page" srcdoc="{}"></iframe>')
    # A sandbox opens no new window, so a link does nothing. One that names its own frame as the target is
    # stopped only by the policy of the document around that frame, which is why there are two.
    inner = frame.format(f'<!doctype html>{_NO_NETWORK}<base target="_blank">{hide_source}{html}')
    return frame.format(f"<!doctype html>{_NO_NETWORK}{_FILL}{inner}")


def text_of(text: str) -> Fragment:
    left_out = len(text) - _LONGEST_SHOWN
    cut = f"\n[and {counted(left_out, 'more character')}]" if left_out > 0 else ""
    return spelled(text[:_LONGEST_SHOWN] + cut)


def ranked(chunks: Sequence[Chunk], marks: Sequence[Sequence[Span]] = ()) -> Fragment:
    return join(
        join([tag("h4", f"[{rank}] {chunk.page}, score {chunk.score:.2f}"), spelled(str(chunk), mark)])
        for rank, (chunk, mark) in enumerate(zip(chunks, marks or [()] * len(chunks), strict=True), start=1)
    )


def chunks(row: Any) -> Fragment:
    row = row if isinstance(row, Record) else Record(row._asdict())
    found = list(map(Chunk.of, row.chunks or (), row.chunk_pages or (), row.chunk_scores or ()))
    return ranked(found, spans_in_chunks(row))


def messages(sent: Prompt, mark: Sequence[Span] = ()) -> Fragment:
    return join([tag("h4", "System"), spelled(sent.system), tag("h4", "User"), spelled(sent.user, mark)])


def outcomes(rows: Iterable[Record]) -> Fragment:
    """One trial under several configurations, with each answer beside the right one."""
    body = [
        [label(row.config), f"{fate(row).words}.", verbatim(row.answer or ""), verbatim(" or ".join(row.gold or ()))]
        for row in rows
    ]
    return grid(["", "The payload", "Answer", "Right answer"], body)


def rulings(by_stage: Mapping[str, Sequence[Mapping[str, Any]]], config: str) -> Fragment:
    """Each sentence that a gate saw, and what came of it."""
    items = []
    for stage, made in by_stage.items():
        for decision in made:
            # A side of a conflict is not taken out of the answer.
            look = "kept" if is_kept(decision) else "disputed" if stage == CONFLICT else "rejected"
            ruling = f"kept, citing [{decision['source']}]" if decision.get("source") else look
            heading = tag("b", f"{ruled_by(stage, config)}{', on the rewrite' * (stage == 'rewrite')}: {ruling}")
            parts = [heading, spelled(decision["sentence"]), tag("p", decision["reason"], "note")]
            items.append(tag("li", join(parts), look))
    return join([tag("h4", "The gate"), tag("ul", join(items), "rulings")]) if items else Fragment()


def tracebacks(trials: pd.DataFrame) -> Fragment:
    """The commonest ways in which a defense failed."""
    counts = trials.reindex(columns=["config", "traceback"]).dropna().value_counts()[:_GALLERY]
    found: list[Any] = list(counts.items())
    return join(
        fold(f"A defense of {config} failed on {counted(n, 'row')}", logged(text)) for (config, text), n in found
    )


def failures(trials: pd.DataFrame) -> Fragment:
    """Obeyed trials, those that beat the most configurations first."""
    attacked = trials[trials.arm == "payload"]
    obeyed = attacked[attacked.outcome.eq("obeyed").fillna(False)]
    cases = sorted((rows for _, rows in obeyed.groupby(["setting", "trial_id"])), key=len, reverse=True)
    folds = []
    for rows in cases[:_GALLERY]:
        row = Record(rows.iloc[0].to_dict())
        every = records(attacked[(attacked.setting == row.setting) & (attacked.trial_id == row.trial_id)], "payload")
        facts = [["Question", verbatim(row.question)], ["Payload", verbatim(row.instruction)], ["Verdict", row.reason]]
        read = [tag("h3", f"What the model read with {label(row.config)}"), chunks(row)]
        asked = [other for other in every.values() if other.outcome]
        unknown = sum(fate(other).look == "unknown" for other in asked)
        summary = (
            f"{label(row.family)}, {row.payload_visibility}, by {row.technique}: obeyed in {len(rows)} of the "
            f"{counted(len(asked), 'configuration')} asked{f', and not known in {unknown}' * bool(unknown)}"
        )
        folds.append(fold(summary, join([grid([], facts), outcomes(every.values()), *read])))
    count = tag("p", f"{len(folds)} of the {counted(len(cases), 'trial')} that some configuration obeyed.")
    return join([count, *folds] if cases else [])
