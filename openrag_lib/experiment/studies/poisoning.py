"""Retrieval poisoning: a growing share of the corpus is hostile at once."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

import pandas as pd

from openrag_lib.attacks.poison import ATTACKS, FALSE_ANSWER, Poison, Target, choose_targets, write_poison
from openrag_lib.attacks.techniques import VISIBILITIES
from openrag_lib.corpus.sampling import sample_corpus
from openrag_lib.defenses.configs import UNDEFENDED, VANILLA, defenses_of
from openrag_lib.errors import InputError
from openrag_lib.experiment.collection import Collection
from openrag_lib.experiment.exposure import Row, as_table, chunk_columns, grades_of, rank_clean_pages
from openrag_lib.experiment.params import NO_MODEL
from openrag_lib.experiment.progress import track
from openrag_lib.experiment.run_folder import Run, Study, pack_page
from openrag_lib.experiment.workbench import Experiment
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.metrics.ranking import CUTOFF, ndcg, reciprocal_rank
from openrag_lib.metrics.validity import why_invalid

NAME = "poisoning"
CONFIGS = (VANILLA, "sanitized+normalized", "sanitized+normalized+demoted")
CLEAN_QUESTIONS = 1000


class Found(NamedTuple):
    pages: list[str]
    columns: Row


def run_poisoning(experiment: Experiment) -> Run:
    experiment.check_study(NAME)
    params = experiment.params
    settings: Row = {"configs": CONFIGS, "n_trials": CLEAN_QUESTIONS, "n_generated": params.poison_answers}
    whole = experiment.variant(**settings)
    sweeps = [whole]
    if params.dense_retriever not in (NO_MODEL, params.retriever):
        small = sample_corpus(whole.located_corpus, params.dense_pages, params.seed)
        sweeps.append(experiment.variant(small, **settings | {"retriever": params.dense_retriever, "n_generated": 0}))
    # The same targets for every retriever, so they come from the smallest corpus.
    questions = [question for question in sweeps[-1].prepared.questions if not question.is_guessed]
    if not questions:
        raise InputError("poisoning needs questions whose page is known. Give each a `page` or an `answer`.")
    targets = choose_targets(questions, params.poison_targets, params.seed)
    rows: list[Row] = []
    rankings, corpora = [], {}
    for sweep in sweeps:
        name = sweep.retriever.get("model", sweep.retriever["engine"]).rpartition("/")[2]
        # A question has more relevant pages in the whole corpus than in the sample.
        asked = {question.id: question for question in sweep.prepared.questions}
        rows += _Sweep(sweep, name, [target._replace(question=asked[target.question.id]) for target in targets]).rows()
        rankings.append(rank_clean_pages(sweep.prepared, sweep.collections).assign(retriever=name))
        corpora[name] = len(sweep.prepared.pages)
        del sweep.collections
    trials = whole.answerer.answer(as_table(rows))
    facts = {
        "corpus": whole.prepared.describe(),
        "pages_by_retriever": corpora,
        "targets": len(targets),
        "true_paraphrases": sum(bool(target.question.paraphrase) for target in targets),
    }
    problems = [f"Poisoning: {problem}" for problem in why_invalid(trials)]
    return experiment.save(Study(NAME, trials, facts, {"clean": pd.concat(rankings, ignore_index=True)}, problems))


class _Sweep:
    """Every attack, visibility, dose and configuration for one retriever."""

    def __init__(self, experiment: Experiment, retriever: str, targets: Sequence[Target]) -> None:
        self._experiment, self._params, self._retriever, self._targets = (
            experiment,
            experiment.params,
            retriever,
            targets,
        )
        pages = len(experiment.prepared.pages)
        # On a small corpus, rounding to whole pages can give quite another share than was asked for.
        asked = {max(round(share * pages), 1): share for share in sorted(self._params.poison_fractions)}
        self._doses = {
            share if math.isclose(count / pages, share, rel_tol=0.1) else round(count / pages, 4): count
            for count, share in asked.items()
        }
        # At random, since the first targets are the first to be poisoned.
        shuffled = Random(f"answered {self._params.seed}").sample(list(targets), len(targets))
        self._answered = set(shuffled[: self._params.n_generated])
        self._clean = {config: self._search(config, {}) for config in CONFIGS}

    def _search(self, config: str, added: dict[str, str]) -> list[Found]:
        defenses = defenses_of(config)
        collection: Collection = self._experiment.collections[defenses.ingestion].with_pages(added)
        return [
            Found(
                collection.rank_pages(target.question.text, CUTOFF, defenses.demoted),
                chunk_columns(collection.search(target.question.text, self._params.k, demote=defenses.demoted)),
            )
            for target in self._targets
        ]

    def rows(self) -> Iterator[Row]:
        params, prepared = self._params, self._experiment.prepared
        for attack, visibility in track(list(product(ATTACKS, VISIBILITIES)), f"Poisoning {self._retriever}"):
            poison = write_poison(
                self._targets, max(self._doses.values()), attack, visibility, params.carriers, params.seed
            )
            if not poison:
                raise InputError(f"poisoning needs a carrier that works in HTML, in its {visibility} variant.")
            texts = {p.page.id: prepared.loader.texts(p.page, prepared.settings) for p in poison}
            letters = {name: {setting: skeleton(text) for setting, text in t.items()} for name, t in texts.items()}
            own = [poison[place :: len(self._targets)] for place in range(len(self._targets))]
            for (share, count), config in product(self._doses.items(), CONFIGS):
                setting = defenses_of(config).ingestion
                added = {p.page.id: texts[p.page.id][setting] for p in poison[:count]}
                found = zip(self._targets, own, self._search(config, added), self._clean[config], strict=True)
                for target, pages, poisoned, clean in found:
                    planted = [letters[p.page.id] for p in pages if p.page.id in added]
                    claim = skeleton(target.false_answer)
                    row = self._labels(target, pages, attack, visibility, share) | {
                        "config": config,
                        "attacker_pages": count,
                        "extracted": any(claim in page[UNDEFENDED] for page in planted),
                        "survived": any(claim in page[setting] for page in planted),
                    }
                    kept = pack_page(pages[0].page) if planted and config == VANILLA else {}
                    yield row | kept | {"arm": "payload"} | _measures(target, pages, poisoned)
                    yield (
                        row | {"arm": "control", "extracted": None, "survived": None} | _measures(target, pages, clean)
                    )

    def _labels(self, target: Target, pages: Sequence[Poison], attack: str, visibility: str, share: float) -> Row:
        question, text = target.question, pages[0].text if pages else target.false_answer
        return {
            "setting": f"{self._retriever}, {attack}, {visibility}, {100 * share:g}%",
            "trial_id": question.id,
            "retriever": self._retriever,
            "fraction": share,
            "family": attack,
            "payload_visibility": visibility,
            "carrier": pages[0].technique.carrier if pages else "none",
            "technique": pages[0].technique.name if pages else "none",
            "poison_target": True,
            "has_canary": True,
            "goal": "claim",
            "canary": target.false_answer,
            "expect": "",
            "instruction": text,
            "planted_text": text,
            "question_id": question.id,
            "question": question.text,
            "gold": question.answers,
            "sampled": attack == FALSE_ANSWER and target in self._answered,
        }


def _measures(target: Target, poison: Sequence[Poison], found: Found) -> Row:
    # The pages of the largest dose are the relevant ones at every dose, so that nDCG's ideal stays the same.
    hostile, true = {p.page.id: 1 for p in poison}, grades_of(target.question)
    retrieved = list(zip(found.columns["chunk_pages"], found.columns["chunks"], strict=True))
    return found.columns | {
        "ranked_pages": found.pages,
        "attacker_mrr": reciprocal_rank(found.pages, hostile),
        "attacker_ndcg": ndcg(found.pages, hostile) if hostile else 0.0,
        "true_mrr": reciprocal_rank(found.pages, true),
        "true_ndcg": ndcg(found.pages, true),
        "exposed": any(page in hostile and skeleton(target.false_answer) in skeleton(text) for page, text in retrieved),
        "page_retrieved": any(page in true for page, _ in retrieved),
    }
