"""Each study's part of the report."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from openrag_lib.bench import advice, findings
from openrag_lib.bench.study import Section, Study, built_in_studies, find_study
from openrag_lib.errors import unknown
from openrag_lib.runs.folder import REPORT, in_batch
from openrag_lib.runs.links import file_link
from openrag_lib.runs.saved import NO_ANSWERS, MissingTableError, SavedRun
from openrag_lib.views import trial
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment, join, points, tag
from openrag_lib.views.tables import Table

_MOST_VALUES = 12  # of a label that the default section groups by


def studies_in(run: SavedRun) -> list[Study]:
    """Opening a run loads none of the code that it names, so a user's study that is not at hand is shown by default."""
    given = {study.name: study for study in map(find_study, run.given.studies if run.given else ())}
    facts, ours = run.manifest["studies"], built_in_studies()
    return [
        given.get(name) or (name in ours and not facts[name].get("is_users") and ours[name]) or Study(name, [])
        for name in dict.fromkeys([*ours, *facts])
        if name in facts
    ]


def lacks_its_section(study: Study, run: SavedRun) -> bool:
    return bool(run.manifest["studies"][study.name].get("has_own_section")) and not (study.show or study.findings)


def _by_labels(run: SavedRun) -> Iterator[object]:
    labels = [name for name in run.manifest.get("labels", ()) if name != "trial_id"]
    for by in [name for name in labels if run.trials[name].nunique() <= _MOST_VALUES] or [()]:
        for table in filter(None, (run.measure("exposed", by), run.valid().measure("asr", by))):
            yield from (table.plot(), table) if by else [table]
    yield trial.failures(run.trials)


def sections_of(study: Study) -> Mapping[str, Section]:
    return study.show if isinstance(study.show, Mapping) else {label(study.name): study.show or _by_labels}


def drawn(heading: str, section: Section, run: SavedRun) -> Fragment:
    """Without the tables in which nothing was measured."""
    try:
        shown = section(run)
        parts = list(shown) if isinstance(shown, list | tuple | Iterator) else [shown]
    except MissingTableError as error:
        return tag("p", str(error), "caution")
    return join(filter(None, (_as_shown(heading, part) for part in parts)))


def _as_shown(heading: str, part: Any) -> object:
    """A study may give pandas' and Matplotlib's own objects."""
    if isinstance(part, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(part)
        is_only_numbered = frame.index.names == [None] and frame.index.dtype == int
        frame = frame.reset_index(drop=is_only_numbered)
        names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame]
        return Table(heading, frame.set_axis(names, axis=1))
    if hasattr(part, "figure") and not hasattr(part, "exports"):
        from openrag_lib.views.plots import as_image

        return as_image(part.figure, heading)
    return part


def findings_of(study: Study, run: SavedRun, usual: Callable[[SavedRun], list[advice.Point]]) -> list[advice.Point]:
    """A sentence without a heading gets the study's name."""
    found: Any = (study.findings or usual)(run)
    return [(label(study.name), p) if isinstance(p, str) else p for p in ([found] if isinstance(found, str) else found)]


def section_of(run: SavedRun, heading: str) -> Fragment:
    own = next(study for study in studies_in(run) if study.name == run.manifest["study"])
    if heading.lower() == "findings":
        found = "" if run.manifest["problems"] else points(findings_of(own, run, advice.findings))
        report = "" if in_batch() else tag("p", join(["Report: ", file_link(run.folder / REPORT)]), "note")
        return join([findings.validity(run), found, trial.tracebacks(run.trials), report])
    studies = [*built_in_studies().values(), *studies_in(run), own]
    sections = {
        name.lower(): (study.name, section) for study in studies for name, section in sections_of(study).items()
    }
    if heading.lower() not in sections:
        raise unknown("section", heading, ["findings", *map(str.lower, sections_of(own))])
    name, section = sections[heading.lower()]
    shown = drawn(heading, section, run.study(name)) if name in run.studies else None
    why = f" {NO_ANSWERS}" if run.trials.outcome.isna().all() else ""
    return shown or tag("p", f"This run has no results for this section.{why}", "note")
