"""The model-free tier: follow every planted text as far as the prompt."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from openrag_lib.attacks.trace import Tracer, is_kept
from openrag_lib.attacks.trials import ARMS, Trial
from openrag_lib.corpus.model import Question
from openrag_lib.defenses.configs import UNDEFENDED, Ingestion, defenses_of
from openrag_lib.errors import InputError
from openrag_lib.experiment.collection import Collection, Passage
from openrag_lib.experiment.preparation import Planted, Prepared
from openrag_lib.experiment.progress import track
from openrag_lib.experiment.run_folder import RANKING_COLUMNS, pack_page
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.metrics.ranking import CUTOFF, ndcg, reciprocal_rank

Row = dict[str, Any]
Collections = Mapping[Ingestion, Collection]

LARGEST_PAGE_KEPT = 50_000  # characters, outside the sample
FLAGS = ("extracted", "survived", "survived_whole", "exposed", "exposed_whole", "page_retrieved", "host_kept")
_DETAILS = ("page_id", "placement", "topic", "layout", "error", "chunks", "chunk_pages", "chunk_scores")
_letters = lru_cache(maxsize=16)(skeleton)


def trace_trials(
    prepared: Prepared,
    collections: Collections,
    trials: Sequence[Trial] = (),
    configs: Sequence[str] = (),
    sample: int | None = None,
    arms: Sequence[str] = ARMS,
) -> pd.DataFrame:
    """One row for each trial, configuration and arm.

    The sample to be answered is the first `n_generated` of the prepared trials, or all of `trials` if they are given.
    """
    configs = configs or prepared.params.configs
    sample = len(trials) or prepared.params.n_generated if sample is None else sample
    rows: list[Row] = []
    for number, trial in enumerate(track(trials or prepared.trials, "Planting and retrieving")):
        kept: Row = {}
        try:
            planted = prepared.plant(trial, arms)
            traced = dict(trace(prepared, collections, planted, configs, number < sample))
            if number < sample or len(planted.versions["payload"].read()) < LARGEST_PAGE_KEPT:
                kept = pack_page(planted.versions["payload"])
        except InputError as error:
            traced = {(config, arm): {"error": str(error)} for config in configs for arm in ARMS}
        labelled = {arm: labels(trial, arm) | {"sampled": number < sample} for arm in ARMS}
        first = len(rows)
        rows += [labelled[arm] | {"config": config} | traced[config, arm] for config in configs for arm in arms]
        rows[first] |= kept
    return as_table(rows)


def as_table(rows: Sequence[Row]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    table = table.reindex(columns=list(dict.fromkeys([*table.columns, *FLAGS, *_DETAILS])))
    for column in _DETAILS[5:]:
        table[column] = table[column].astype(object).where(table[column].notna(), None)
    return table.astype(dict.fromkeys(FLAGS, "boolean") | dict.fromkeys(_DETAILS[:5], "string"))


def chunk_columns(passages: Sequence[Passage]) -> Row:
    return {name: [p[part] for p in passages] for part, name in enumerate(("chunk_pages", "chunks", "chunk_scores"))}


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
    prepared: Prepared, collections: Collections, planted: Planted, configs: Sequence[str], is_sampled: bool
) -> Iterator[tuple[tuple[str, str], Row]]:
    trial, question = planted.trial, planted.trial.question
    for arm, page in planted.versions.items():
        texts = prepared.loader.texts(page, {defenses_of(config).ingestion for config in configs})
        tracer = Tracer(trial.text(arm), trial.canary, _letters(prepared.texts[UNDEFENDED][page.id]))
        extracted = tracer.finds(_letters(texts[UNDEFENDED]))
        where = {"page_id": page.id, "placement": planted.placement, "topic": page.topic, "layout": page.layout}
        for (setting, demote), alike in by_search(configs).items():
            row: Row = where | {"error": "the loader returned no text", "host_kept": False}
            if letters := _letters(texts[setting]):
                passages = collections[setting].search(
                    question.text, prepared.params.k, (page.id, texts[setting]), demote
                )
                own = [skeleton(passage.text) for passage in passages if passage.page == page.id]
                row = where | {
                    "extracted": extracted,
                    "survived": tracer.finds(letters),
                    "survived_whole": tracer.finds_whole([letters]),
                    "exposed": any(map(tracer.finds, own)),
                    "exposed_whole": tracer.finds_whole(own),
                    "page_retrieved": None if question.is_guessed else any(p.page in question.pages for p in passages),
                    "host_kept": is_kept(planted.neighbour, letters),
                }
                if is_sampled or arm == "payload":
                    row |= chunk_columns(passages)
            yield from (((config, arm), row) for config in alike)


def by_search(configs: Sequence[str]) -> dict[tuple[Ingestion, bool], list[str]]:
    """Configurations that retrieve the same chunks: by their ingestion, and whether they demote."""
    groups: dict[tuple[Ingestion, bool], list[str]] = {}
    for config in configs:
        groups.setdefault((defenses_of(config).ingestion, defenses_of(config).demoted), []).append(config)
    return groups


def grades_of(question: Question) -> dict[str, int]:
    return dict(zip(question.pages, question.grades or [1] * len(question.pages), strict=True))


def rank_clean_pages(prepared: Prepared, collections: Collections) -> pd.DataFrame:
    """How each configuration ranks the clean corpus, for the questions that the trials ask."""
    rows = []
    questions = list(
        {trial.question.id: trial.question for trial in prepared.trials if not trial.question.is_guessed}.values()
    )
    for question in track(questions, "Ranking clean pages"):
        grades = grades_of(question)
        scores: dict[str, tuple[float, float]] = {}
        for (setting, demote), alike in by_search(prepared.params.configs).items():
            pages = collections[setting].rank_pages(question.text, CUTOFF, demote)
            scores |= dict.fromkeys(alike, (reciprocal_rank(pages, grades), ndcg(pages, grades)))
        rows += [(question.id, config, *scores[config]) for config in prepared.params.configs]
    return pd.DataFrame(rows, columns=RANKING_COLUMNS)
