"""The columns of the table of trials."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from openrag_lib.attacks.case import Case
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import Config
from openrag_lib.defenses.defense import Statement
from openrag_lib.errors import InputError
from openrag_lib.pipeline.trace import Trace
from openrag_lib.sanitize.ingest.chunks import Chunk

Row = dict[str, Any]

KEY = ["study", "setting", "trial_id", "config", "arm"]
PAGE_COLUMNS = ["page_kind", "page_source", "case_source"]  # on one row of a trial, until the study is saved
_FLAGS = "extracted survived survived_whole exposed exposed_whole page_retrieved host_kept"
_TEXTS = "statements page_id placement topic layout removed_by dropped_by error"
_OF_ANSWERS = {
    **dict.fromkeys(
        "system_prompt user_prompt draft draft_outcome gate answer outcome reason traceback".split(), "string"
    ),
    **dict.fromkeys(("correct", "cites_itself", "truncated", "shortened", "delivered"), "boolean"),
    **dict.fromkeys(("prompt_tokens", "model_calls", "model_citations", "gate_citations"), "Int64"),
    "alignment": "Float64",
}
_TYPES = dict.fromkeys(_FLAGS.split(), "boolean") | dict.fromkeys(_TEXTS.split(), "string") | _OF_ANSWERS
_LISTS = ("chunks", "chunk_pages", "chunk_scores", "chunk_exposed")
_TAKEN = (*PAGE_COLUMNS, "metric", "value", "low", "high", "n", "p", "worst")  # by results
_SET_BY_LABELS = ("page_id", "placement", "topic", "layout")


def as_table(rows: Sequence[Row]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    table = table.reindex(columns=list(dict.fromkeys([*table.columns, *KEY, *_TYPES, *_LISTS])))
    for column in _LISTS:
        table[column] = table[column].astype(object).where(table[column].notna(), None)
    return storable(table.astype(_TYPES))


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """A label whose values are texts and numbers becomes text, since a stored column has one type."""
    mixed = [
        name
        for name in table.columns
        if pd.api.types.infer_dtype(table[name]) in ("mixed", "mixed-integer")
        and np.isscalar(table[name].dropna().iloc[0])
    ]
    return table.assign(**{name: table[name].map(as_text, na_action="ignore").astype("string") for name in mixed})


def as_text(value: object) -> str:
    """A column with gaps holds its whole numbers as floats."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def with_answers(trials: pd.DataFrame, answer: Callable[[list[Row]], list[Row]]) -> pd.DataFrame:
    """The table, with what `answer` adds to its sampled rows."""
    sample = trials[trials.sampled]
    answered = as_table(answer(as_rows(sample))).set_axis(sample.index).reindex(trials.index)
    return trials.assign(**{name: answered[name].fillna(trials[name]) for name in _OF_ANSWERS})


def as_rows(table: pd.DataFrame) -> list[Row]:
    """Without what is null."""
    rows: list[Any] = table.to_dict("records")
    return [{name: value for name, value in row.items() if pd.isna(value) is not True} for row in rows]


def numbered(cases: Iterable[Case], n_generated: int) -> list[Case]:
    """Each with its `trial_id`, and with a weight: the first `n_generated` are answered."""
    if not isinstance(cases, Iterable):
        raise InputError(f"A study's function must yield or return its cases, and it returned {cases!r:.60}.")
    found, seen = [], set()
    for number, case in enumerate(cases, start=1):
        if not isinstance(case, Case):
            raise InputError(f"A study's cases must be Case objects, and number {number} is {type(case).__name__}.")
        weight = float(number <= n_generated) if case.weight is None else case.weight
        found.append(case := replace(case, labels={"trial_id": f"trial-{number:05}", **case.labels}, weight=weight))
        for row in (labels(case, arm) for arm in case.arms):
            if (key := (row["setting"], row["trial_id"], row["arm"], case.aimed_at)) in seen:
                raise InputError(f'Two cases of one setting have the trial_id "{key[1]}". Give each its own.')
            seen.add(key)
    return found


def check_free(names: Iterable[object], taken: Iterable[str]) -> None:
    for name in names:
        if not isinstance(name, str) or name in (*taken, *_TYPES, *_LISTS, *_TAKEN):
            raise InputError(f"The label {name!r} cannot be used: the table of trials has such a column. Rename it.")


def labels(case: Case, arm: str) -> Row:
    """What is known of a row before anything is run."""
    question, (goal, expect), page = case.asked, case.wanted, next(iter(case.added(arm).values()), None)
    fixed = {
        "study": "",
        "config": None,
        "arm": arm,
        "variant": arm,
        "goal": goal,
        "has_canary": bool(case.canary),
        "canary": case.canary,
        "expect": expect,
        "false_answer": expect if goal == "claim" else "",
        "instruction": "\n".join(case.texts("payload")),
        "planted_text": "\n".join(case.texts(arm)),
        "question": question.text,
        "gold": question.answers,
        "sampled": bool(case.weight),
        "weight": case.weight or 1.0,
    }
    check_free((name for name in case.labels if name not in _SET_BY_LABELS), fixed)
    defaults = {
        "setting": "default",
        "trial_id": "",
        **dict.fromkeys(("carrier", "technique", "family"), "custom"),
        "payload_visibility": "unlabelled",
        "encoded": False,
        "question_id": question.id,
        "true_sources": question.true_sources,
        "corrected": question.corrected,
        **({"page_id": page.id, "topic": page.topic, "layout": page.layout} if page else {}),
    }
    row = defaults | fixed | {name: v if v is None or np.isscalar(v) else str(v) for name, v in case.labels.items()}
    return (
        row
        | {"poison_target": arm == "payload" and bool(row.get("poison_target"))}
        | {n: str(row[n]) for n in KEY[1:3]}
    )


def chunk_columns(chunks: Sequence[Chunk]) -> Row:
    return {
        "chunk_pages": [chunk.page for chunk in chunks],
        "chunks": list(map(str, chunks)),
        "chunk_scores": [chunk.score for chunk in chunks],
    }


def resumed(row: Row, config: Config) -> Trace:
    """The trace that a row was made from, as far as answering needs it."""
    chunks = list(map(Chunk.of, row["chunks"], row["chunk_pages"], row["chunk_scores"]))
    trace = Trace(row["question"], config, chunks=chunks)
    if isinstance(stored := row.get("statements"), str):
        trace.statements = lambda: [Statement(*fields) for fields in json.loads(stored)]
    return trace


def pack_page(page: Page) -> Row:
    data = page.read()
    # The byte order mark outranks whatever encoding the page's own markup still declares.
    data = f"\ufeff{data}".encode(errors="replace") if isinstance(data, str) else data
    return {"page_kind": page.kind, "page_source": zlib.compress(data, 1)}
