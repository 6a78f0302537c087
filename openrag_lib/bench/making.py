"""Making a study's cases, and telling whether they are those that a run folder holds."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from openrag_lib.attacks.case import Case
from openrag_lib.bench.study import Study, call
from openrag_lib.errors import InputError
from openrag_lib.pipeline.cache import digest
from openrag_lib.progress import say
from openrag_lib.runs.folder import Results, read_manifest
from openrag_lib.trials.rows import numbered

T = TypeVar("T")
Bench = Any  # it calls these functions, so they cannot import it


def settings_of(study: Study, bench: Bench) -> dict[str, Mapping[str, Any]]:
    settings = call(study.settings, bench, bench.params) if study.settings else {"default": {}}
    return {str(name): changes for name, changes in settings.items()}


def make_cases(study: Study, bench: Bench, setting: str) -> tuple[Results, list[Case] | None]:
    """Our own trials are None: the parameters tell them, and they are planted only if the cache lacks their rows."""
    bench.results = results = Results(setting)
    results.facts["inputs"], given = bench.setup.inputs.fingerprint, None
    if study.cases is not type(bench).cases:
        made = call(study.cases, bench, bench.params) if callable(study.cases) else study.cases
        bench.results, given = results, numbered(made, bench.params.n_generated)
        results.facts |= _facts_of(given, results.facts["inputs"])
        for case in given:
            _check_order(case, bench)
    # The parameters tell how our attacker tunes. In a user's study, another tuned attack may be an edit.
    further = [(case.weight, not study.is_ours and case.aimed_at and case.to_json()) for case in given or ()]
    results.facts["versions"] = {setting: digest(bench.setup.identity, results.facts.get("cases"), further)}
    return results, given


def _check_order(case: Case, bench: Bench) -> None:
    """A case with pages of its own has checked this itself."""
    for name in case.order if case.pages is None else ():
        if name not in case.planted and name not in case.added("control") and name not in bench.prepared.pages:
            raise InputError(f'The order of {case!r:.200} names "{name}", and there is no such page.')


def _facts_of(cases: Sequence[Case], inputs: str) -> dict[str, Any]:
    # What an attacker tuned for one configuration may differ from one attempt to the next.
    content = digest(inputs, [digest(case.to_json()) for case in cases if not case.aimed_at])
    facts = {"cases": content, "labels": list(dict.fromkeys(name for case in cases for name in case.labels))}
    has_own_questions = any(isinstance(case.question, str) for case in cases)
    return facts | {"inputs": content, "has_own_questions": True} if has_own_questions else facts


class _OtherCasesError(InputError):
    def __init__(self, message: str, beside: Path) -> None:
        super().__init__(message)
        self.beside = beside


def check_same_cases(study: Study, results: Results, settings: Collection[str], folder: Path) -> None:
    """Setting by setting, before its answers are paid for."""
    earlier = read_manifest(folder).get("studies", {}).get(study.name, {}).get("versions")
    now = results.facts["versions"][results.setting]
    if earlier and (set(earlier) != set(settings) or earlier[results.setting] != now):
        beside = folder.with_name(f"{folder.name}-{digest(now, list(settings))[:8]}")
        raise _OtherCasesError(f'{folder} holds the study "{study.name}" with other cases.', beside)


def check_unedited(study: Study, bench: Bench) -> None:
    """The same for all its settings, before anything is written to the folder."""
    if study.name in read_manifest(bench.folder).get("studies", {}):
        for name, changes in (settings := settings_of(study, bench)).items():
            results, _ = make_cases(study, bench.variant(**changes) if changes else bench, name)
            check_same_cases(study, results, settings, bench.folder)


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
