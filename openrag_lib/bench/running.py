"""From a study to its place in the run folder: each setting's cases go through the loop, and the rows are saved."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.attacks.case import Case
from openrag_lib.bench.making import Bench, check_same_cases, make_cases, settings_of
from openrag_lib.bench.profiles import write_profile
from openrag_lib.bench.setup import Setup
from openrag_lib.bench.study import Study, call, find_study
from openrag_lib.defenses.configs import VANILLA, Config, name_as_given
from openrag_lib.errors import InputError, check_known
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.own_code.loading import reference_of
from openrag_lib.pipeline.cache import Ledger, digest
from openrag_lib.pipeline.library import Library
from openrag_lib.progress import say, track
from openrag_lib.runs.folder import BASELINES, PROVENANCE, Results, in_batch, pass_over, read_manifest, save_study
from openrag_lib.trials.attention import UNREAD, reads_its_sources
from openrag_lib.trials.black_box import BlackBox
from openrag_lib.trials.loop import Loop, answer
from openrag_lib.trials.model_judge import decide_unjudged
from openrag_lib.trials.params import LONG_ANSWER, Params
from openrag_lib.trials.rows import Row, as_table, with_answers
from openrag_lib.views.labels import label


def run_study(study: Study, bench: Bench) -> None:
    """One of ours that has nothing to do is not saved."""
    settings = settings_of(study, bench)
    parts = list(_settings(study, bench, settings))
    results = Results(facts={name: fact for part in reversed(parts) for name, fact in part.facts.items()})
    for name in (name for name, fact in results.facts.items() if isinstance(fact, dict) and name != "corpus"):
        results.facts[name] = {key: value for part in parts for key, value in part.facts.get(name, {}).items()}
    for name in dict.fromkeys(name for part in parts for name in part.tables):
        results.tables[name] = pd.concat([p.tables[name] for p in parts if name in p.tables], ignore_index=True)
    if tables := list(_told_apart([part for part in parts if len(part.trials)])):
        results.trials = pd.concat(tables, ignore_index=True)
    elif not results.tables:
        if not study.is_ours:
            raise InputError(f'The study "{study.name}" has no cases.')
        return pass_over(bench.folder, study.name)
    prefix = "" if study.name == BASELINES else f"{label(study.name)}: "
    results.facts |= {"apart": study.apart} if study.apart else {}
    if not study.is_ours:  # whose cases the parameters do not tell
        inputs = digest(sorted({part.facts.get("cases", part.facts["inputs"]) for part in parts}))
        results.facts |= {"is_users": True, "inputs": inputs, "has_own_section": bool(study.show or study.findings)}
        results.facts["is_varied"] = study.together or any(settings.values())
    results.facts["problems"] = [prefix + problem for problem in (study.problems(results) if tables else ())]
    _save(study, results, bench)


def _told_apart(parts: Sequence[Results]) -> Iterator[pd.DataFrame]:
    """The cases of several settings may have one label `setting`, and must not be pooled under it."""
    names = [name for part in parts for name in part.trials.setting.unique()]
    for part in parts:
        setting = part.trials.setting
        is_shared = (setting != part.setting) & (len(set(names)) < len(names))
        yield part.trials.assign(setting=setting.mask(is_shared, f"{part.setting}, " + setting))


def _settings(study: Study, bench: Bench, settings: Mapping[str, Mapping[str, Any]]) -> Iterator[Results]:
    params, ledger = bench.params, bench.models.ledger
    if study.parallel and params.cluster.is_spread:
        # Workers cannot count together, so each setting gets an equal share of what the cap leaves.
        cap = None if ledger.left is None else ledger.left // len(settings)
        work = partial(_on_a_worker, type(bench), os.getcwd(), bench.folder, cap, study)
        given = [(name, params.changed(**changes, workers=1, scheduler=None)) for name, changes in settings.items()]
        for results, calls, prompts in params.cluster.map(work, given):
            check_same_cases(study, results, settings, bench.folder)
            ledger.calls, ledger.prompts = ledger.calls + calls, ledger.prompts | prompts
            yield results
        return
    for number, (name, changes) in enumerate(settings.items()):
        if len(settings) > 1:
            say(f"Setting {number + 1:,} of {len(settings):,}: {name}")
        variant = bench.variant(**changes) if changes else bench
        results = traced(study, variant, name)
        check_same_cases(study, results, settings, bench.folder)
        yield _answered(results, variant)


def _on_a_worker(
    bench_type: type, working_folder: str, folder: Path, cap: int | None, study: Study, setting: tuple[str, Params]
) -> tuple[Results, int, set[str]]:
    os.chdir(working_folder)  # a worker must see the same files under the same names
    bench = bench_type(Setup(setting[1]), run_dir=folder)
    bench.models.ledger = ledger = Ledger(cap)
    return _answered(traced(study, bench, setting[0]), bench), ledger.calls, ledger.prompts


def traced(study: Study, bench: Bench, setting: str = "default") -> Results:
    """One setting as far as the prompt. Nothing of a user's pipeline can be seen without its answers."""
    params, models = bench.params, bench.models
    results, given = make_cases(study, bench, setting)
    has_corpus = given is None or any(case.pages is None for case in given)
    loops = []  # which hold the indexes, for the notes to use too

    def trace() -> pd.DataFrame:
        cases = bench.cases() if given is None else track(given, "Planting and retrieving")
        if params.pipeline:  # every case costs two or three calls, so only the sample is run
            version = digest(bench.setup.own_code, models.attempt)
            rows = BlackBox(params, lambda: bench.prepared, models.store, models.ledger, version).run(cases)
            decide_unjudged(rows, models.judge)
        else:
            library = bench.prepared.library if has_corpus else Library([], params, models.store)
            loops.append(loop := Loop(library, bench.setup.configs.values(), study.together, study.columns))
            loop.read_ahead(given if given and params.cluster.is_spread else (), params)
            rows = loop.trace(cases)
        table = as_table(rows)
        table["sampled"] &= table.config.isin(list(map(name_as_given, params.configs)))
        table.attrs["corpus"] = bench.prepared.describe() if has_corpus else _own_pages(given or ())
        return table

    if given != []:
        key = digest([(case.to_json(), case.weight) for case in given or ()], study.together)
        table = trace() if params.pipeline or study.columns else bench.cached(f"rows {key}", trace)
        check_known("apart: label", study.apart, table.columns)
        results.facts["corpus"] = table.attrs.pop("corpus")
        results.trials = table.assign(setting=table.setting.replace("default", setting))
    if study.notes:
        call(study.notes, bench, params)
    return results


def _own_pages(cases: Sequence[Case]) -> dict[str, Any]:
    return {
        "description": "the cases' own pages",
        "pages": len({page for case in cases for page in (case.pages or {}).values()}),
        "questions": len({case.asked.id for case in cases}),
        "queries_are_titles": False,
        "guessed_pages": 0,
        "has_gold_answers": any(case.asked.answers for case in cases),
        "skipped": {},
    }


def _answered(results: Results, bench: Bench) -> Results:
    if bench.params.pipeline or results.trials.empty:
        return results
    # Nothing says that a study's own questions have short answers.
    needs_more = results.facts.get("has_own_questions") and not bench.params.max_new_tokens
    models = (bench.variant(max_new_tokens=LONG_ANSWER) if needs_more else bench).models
    configs = {VANILLA: Config()} | bench.setup.configs

    def judged(rows: list[Row]) -> list[Row]:
        decide_unjudged(rows := answer(rows, configs, models.answerer), models.judge)
        return rows

    results.trials = trials = with_answers(results.trials, judged)
    results.facts["max_new_tokens"] = models.answer_length
    # The built-in facts are invented, so there a correct answer is proof enough.
    is_open = bench.params.pages or results.facts.get("has_own_questions")
    is_open = is_open and models.generator and trials.sampled.any() and not why_invalid(trials)
    if is_open and not reads_its_sources(trials, models.answerer, models.ledger.left):
        results.facts["unproven"] = [UNREAD]
    return results


def _save(study: Study, results: Results, bench: Bench) -> None:
    params, generator, ledger = bench.params, bench.models.generator, bench.models.ledger
    bench.setup.check_is_of(bench.folder)
    description = bench.setup.description() | {"generator": dict(generator.identity) if generator else None}
    if params.pipeline:
        description["generator"] = {"model": Path(reference_of(params.pipeline)).name}
    results.facts |= {name: description[name] for name in PROVENANCE} | {"distinct_prompts": len(ledger.prompts)}
    ledger.prompts = set()
    if not in_batch():  # which has recorded its profile already
        facts = read_manifest(bench.folder).get("studies", {}) | {study.name: results.facts}
        named = {name: name for name in facts if not facts[name].get("is_users")}
        named |= {found.name: reference_of(g) for g in params.studies if not (found := find_study(g)).is_ours}
        description["parameters"]["studies"] = [named.get(name) or reference_of(Study(name, [])) for name in facts]
        write_profile(bench.folder, description["parameters"])
    save_study(bench.folder, study.name, results, description | {"model_calls": ledger.calls})
