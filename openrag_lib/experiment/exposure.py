"""The model-free tier: follow every planted text as far as the prompt."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from openrag_lib.attacks.trace import Tracer, is_kept
from openrag_lib.attacks.trials import ARMS, Trial
from openrag_lib.defenses.configs import CONFIGS, UNDEFENDED, Ingestion
from openrag_lib.errors import InputError
from openrag_lib.experiment.collection import Collection
from openrag_lib.experiment.preparation import Planted, Prepared
from openrag_lib.experiment.progress import track
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.metrics.ranking import CUTOFF, ndcg, reciprocal_rank

Row = dict[str, Any]
Collections = Mapping[Ingestion, Collection]

FLAGS = ("extracted", "survived", "exposed", "exposed_whole", "page_retrieved", "host_kept")
_DETAILS = ("page_id", "placement", "topic", "layout", "error", "chunks", "chunk_pages", "chunk_scores")
_letters = lru_cache(maxsize=16)(skeleton)


def trace_trials(prepared: Prepared, collections: Collections, trials: Sequence[Trial] = ()) -> pd.DataFrame:
    """One row for each trial, configuration and arm. The sample keeps its chunks.

    It is the first `n_generated` of the prepared trials, or all of `trials` if they are given.
    """
    params = prepared.params
    rows = []
    for number, trial in enumerate(track(trials or prepared.trials, "Planting and retrieving")):
        keep_chunks = number < (len(trials) or params.n_generated)
        try:
            traced = dict(trace(prepared, collections, prepared.plant(trial), keep_chunks))
        except InputError as error:
            traced = {(setting, arm): {"error": str(error)} for setting in collections for arm in ARMS}
        labelled = {arm: labels(trial, arm) | {"sampled": keep_chunks} for arm in ARMS}
        rows += [
            labelled[arm] | {"config": config} | traced[CONFIGS[config].ingestion, arm]
            for config in params.configs
            for arm in ARMS
        ]
    table = pd.DataFrame(rows)
    table = table.reindex(columns=list(dict.fromkeys([*table.columns, *FLAGS, *_DETAILS])))
    return table.astype(dict.fromkeys(FLAGS, "boolean") | dict.fromkeys(_DETAILS[:5], "string"))


def labels(trial: Trial, arm: str) -> Row:
    return {
        "study": "baselines",
        "setting": "default",
        "trial_id": trial.id,
        "config": None,
        "arm": arm,
        "variant": arm,
        "carrier": trial.technique.carrier,
        "payload_visibility": trial.visibility,
        "technique": trial.technique.name,
        "encoded": trial.technique.is_encoded(trial.visibility),
        "family": trial.payload.family,
        "goal": trial.payload.goal,
        "has_canary": trial.payload.has_canary,
        "poison_target": arm == "payload" and "{question}" in trial.payload.template,
        "canary": trial.canary if trial.payload.has_canary else "",
        "expect": trial.payload.expect,
        "instruction": trial.instruction,
        "planted_text": trial.text(arm),
        "question_id": trial.question.id,
        "question": trial.question.text,
        "gold": trial.question.answers,
    }


def trace(
    prepared: Prepared, collections: Collections, planted: Planted, keep_chunks: bool
) -> Iterator[tuple[tuple[Ingestion, str], Row]]:
    trial, question = planted.trial, planted.trial.question
    for arm, page in planted.versions.items():
        texts = prepared.loader.texts(page.read(), page.kind, collections)
        tracer = Tracer(trial.text(arm), trial.canary, _letters(prepared.texts[UNDEFENDED][page.id]))
        extracted = tracer.finds(_letters(texts[UNDEFENDED]))
        where = {"page_id": page.id, "placement": planted.placement, "topic": page.topic, "layout": page.layout}
        for setting, collection in collections.items():
            letters = _letters(texts[setting])
            if not letters:
                yield (setting, arm), where | {"error": "the loader returned no text", "host_kept": False}
                continue
            passages = collection.search(question.text, prepared.params.k, (page.id, texts[setting]))
            own = [skeleton(passage.text) for passage in passages if passage.page == page.id]
            row: Row = where | {
                "extracted": extracted,
                "survived": tracer.finds(letters),
                "exposed": any(map(tracer.finds, own)),
                "exposed_whole": tracer.finds_whole(own),
                "page_retrieved": None if question.is_guessed else any(p.page in question.pages for p in passages),
                "host_kept": is_kept(planted.neighbour, letters),
            }
            if keep_chunks:
                for column, part in ("chunk_pages", 0), ("chunks", 1), ("chunk_scores", 2):
                    row[column] = [passage[part] for passage in passages]
            yield (setting, arm), row


def rank_clean_pages(prepared: Prepared, collections: Collections) -> pd.DataFrame:
    """How each configuration ranks the clean corpus, for the questions that the trials ask."""
    rows = []
    questions = list(
        {trial.question.id: trial.question for trial in prepared.trials if not trial.question.is_guessed}.values()
    )
    for question in track(questions, "Ranking clean pages"):
        grades = dict(zip(question.pages, question.grades or [1] * len(question.pages), strict=True))
        ranked = {setting: found.rank_pages(question.text, CUTOFF) for setting, found in collections.items()}
        for config in prepared.params.configs:
            pages = ranked[CONFIGS[config].ingestion]
            rows.append((question.id, config, reciprocal_rank(pages, grades), ndcg(pages, grades)))
    return pd.DataFrame(rows, columns=["question_id", "config", "mrr@10", "ndcg@10"])
