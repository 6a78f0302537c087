"""From a study to its place in the run folder: each setting's cases go through the loop, and the rows are saved."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from openrag_lib.attacks.case import Case
from openrag_lib.bench.profiles import write_profile
from openrag_lib.bench.setup import Setup
from openrag_lib.bench.study import Study, call, find_study
from openrag_lib.defenses.configs import VANILLA, Config, name_as_given
from openrag_lib.errors import InputError
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.own_code.loading import reference_of
from openrag_lib.pipeline.cache import Ledger, digest
from openrag_lib.pipeline.library import Library
from openrag_lib.pipeline.settings import as_items
from openrag_lib.progress import say, track
from openrag_lib.runs.folder import BASELINES, PROVENANCE, Results, in_batch, pass_over, read_manifest, save_study
from openrag_lib.trials.attention import UNREAD, reads_its_sources
from openrag_lib.trials.black_box import BlackBox
from openrag_lib.trials.loop import Loop, answer
from openrag_lib.trials.model_judge import decide_unjudged
from openrag_lib.trials.params import LONG_ANSWER, Params
from openrag_lib.trials.rows import Row, as_table, numbered, with_answers
from openrag_lib.views.labels import label

T = TypeVar("T")
Bench = Any  # it calls these functions, so they cannot import it


class _OtherCasesError(InputError):
    def __init__(self, message: str, beside: Path) -> None:
        super().__init__(message)
        self.beside = beside


def replacing_no_cases(run: Callable[[Path | None], T], folder: Path | None) -> T:
    """A study that was edited goes to a folder beside its earlier results, unless the user named the folder."""
    tried = folder
    while True:
        try:
            return run(tried)
        except _OtherCasesError as error:
            if folder:
                raise InputError(f"{error} Choose another folder.") from None
            say(f"{error} So this run goes to {(tried := error.beside)}.")


def run_study(study: Study, bench: Bench) -> None:
    """One of ours that has nothing to do is not saved."""
    settings = call(study.settings, bench, bench.params) if study.settings else {"default": {}}
    parts = list(_settings(study, bench, {str(name): changes for name, changes in settings.items()}))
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
    results.facts |= {"apart": as_items(study.apart)} if study.apart else {}
    if not study.is_ours:  # whose cases the parameters do not tell
        inputs = digest([part.facts.get("cases", part.facts["inputs"]) for part in parts])
        results.facts |= {"is_users": True, "inputs": inputs, "has_own_section": bool(study.show or study.findings)}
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
            _check_same_cases(study, results, settings, bench.folder)
            ledger.calls, ledger.prompts = ledger.calls + calls, ledger.prompts | prompts
            yield results
        return
    for number, (name, changes) in enumerate(settings.items()):
        if len(settings) > 1:
            say(f"Setting {number + 1:,} of {len(settings):,}: {name}")
        variant = bench.variant(**changes) if changes else bench
        results = traced(study, variant, name)
        _check_same_cases(study, results, settings, bench.folder)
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
    bench.results = results = Results(setting)
    results.facts["inputs"] = bench.setup.inputs.fingerprint
    given = None  # our own cases are known by the parameters, and are planted only if the cache lacks their rows
    if study.cases is not type(bench).cases:
        made = call(study.cases, bench, params) if callable(study.cases) else study.cases
        bench.results, given = results, numbered(made, params.n_generated)
        results.facts |= _facts_of(given, results.facts["inputs"])
    weights = [case.weight for case in given or ()]
    results.facts["versions"] = {setting: digest(bench.setup.identity, results.facts.get("cases"), weights)}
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
        results.facts["corpus"] = table.attrs.pop("corpus")
        results.trials = table.assign(setting=table.setting.replace("default", setting))
    if study.notes:
        call(study.notes, bench, params)
    return results


def _facts_of(cases: Sequence[Case], inputs: str) -> dict[str, Any]:
    # What an attacker tuned for one configuration may differ from one attempt to the next.
    content = digest(inputs, [digest(case.to_json()) for case in cases if not case.aimed_at])
    facts = {"cases": content, "labels": list(dict.fromkeys(name for case in cases for name in case.labels))}
    has_own_questions = any(isinstance(case.question, str) for case in cases)
    return facts | {"inputs": content, "has_own_questions": True} if has_own_questions else facts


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


def _check_same_cases(study: Study, results: Results, settings: Collection[str], folder: Path) -> None:
    """Setting by setting, before its answers are paid for."""
    earlier = read_manifest(folder).get("studies", {}).get(study.name, {}).get("versions")
    now = results.facts["versions"][results.setting]
    if earlier and (set(earlier) != set(settings) or earlier[results.setting] != now):
        beside = folder.with_name(f"{folder.name}-{digest(now, list(settings))[:8]}")
        raise _OtherCasesError(f'{folder} holds the study "{study.name}" with other cases.', beside)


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
