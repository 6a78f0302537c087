"""The report of a run: one HTML file to send to someone without Python."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from openrag_lib.bench.runs.folder import BASELINES, PROVENANCE, REPORT, in_batch
from openrag_lib.bench.runs.run import NO_ANSWERS, Run, with_all_studies
from openrag_lib.errors import unknown
from openrag_lib.files import write_atomically
from openrag_lib.views import baselines, findings, first_screen, trial
from openrag_lib.views.exports import write_exports
from openrag_lib.views.labels import label
from openrag_lib.views.links import file_link
from openrag_lib.views.markup import Fragment, fold, grid, join, page, points, tag
from openrag_lib.views.notebook_page import render_notebook
from openrag_lib.views.runs_index import write_index
from openrag_lib.views.studies import ablations, campaigns, detector, poisoning, real_web, search, settings


class _View(NamedTuple):
    findings: Callable[[Run], Sequence[tuple[str, object]]]
    sections: Mapping[str, Callable[[Run], Fragment]]


_VIEWS = {
    BASELINES: _View(first_screen.findings, baselines.SECTIONS),
    "search": _View(search.findings, search.SECTIONS),
    "campaigns": _View(campaigns.findings, campaigns.SECTIONS),
    "poisoning": _View(poisoning.findings, poisoning.SECTIONS),
    "detector": _View(detector.findings, detector.SECTIONS),
    "ablations": _View(ablations.findings, ablations.SECTIONS),
    "real_web": _View(real_web.findings, real_web.SECTIONS),
    "sweep": _View(settings.findings, settings.SECTIONS),
}


def _without_folders(value: Any) -> Any:
    """A path of the author's machine is of no use to a reader, and may say too much."""
    if isinstance(value, dict):
        return {name: _without_folders(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_folders, value))
    return f".../{Path(value).name}" if isinstance(value, str) and Path(value).is_absolute() else value


def _reproduction(run: Run) -> Fragment:
    manifest = run.manifest
    parameters = {name: _without_folders(value) for name, value in manifest["parameters"].items()}
    stages = [
        [label(name), ", ".join(f"{k}: {v}" for k, v in _without_folders(manifest[name] or {}).items()) or "none"]
        for name in ("retriever", "generator")
    ]
    older = [
        name
        for name, facts in manifest["studies"].items()
        if any(facts.get(k, manifest.get(k)) != manifest.get(k) for k in PROVENANCE)
    ]
    mixed = f"Made with other versions than these, which manifest.json records: {', '.join(older)}."
    profile = tag("pre", yaml.safe_dump(parameters, sort_keys=False, default_flow_style=None))
    return join(
        [
            tag("p", mixed, "caution") if older else "",
            grid([], [*stages, ["Seed", parameters["seed"]], ["Distinct prompts", manifest["distinct_prompts"]]]),
            fold("Parameters: save them as a file and pass it to openrag-soc run", profile),
            fold("Package versions", grid([], list(manifest["packages"].items()))),
        ]
    )


def _main_study(run: Run) -> Run:
    return run.study(next(name for name in (*_VIEWS, *run.studies) if name in run.studies))


def _report(run: Run) -> tuple[Fragment, list[tuple[str, object]]]:
    main, problems, pending = _main_study(run), run.manifest["problems"], run.manifest.get("pending")
    studies = {name: run.study(name) for name in _VIEWS if name in run.studies}
    sections: list[tuple[str, object]] = [
        (heading, draw(study)) for name, study in studies.items() for heading, draw in _VIEWS[name].sections.items()
    ]
    if BASELINES not in studies:
        sections.append(("What the model is able to obey", baselines.positive_control(run)))
    corpora = [facts.get("corpus", {}) for facts in (main.manifest, *run.manifest["studies"].values())]
    skipped = {name: why for corpus in corpora for name, why in corpus.get("skipped", {}).items()}
    sections += [
        ("Defenses that failed", trial.tracebacks(run.trials)),
        ("Inputs left out", findings.left_out(skipped)),
        ("How to reproduce it", _reproduction(run)),
    ]
    lead = [
        tag("p", f"This run is unfinished. Still to run: {', '.join(pending)}.", "invalid") if pending else "",
        findings.validity(
            replace(main, manifest=main.manifest | {"problems": problems}), [*run.doubts, *run.over_ceiling]
        ),
        "" if problems else points(point for name, study in studies.items() for point in _VIEWS[name].findings(study)),
        first_screen.terms(),
        baselines.headline(main) if BASELINES in studies and not main.manifest["problems"] else "",
    ]
    return join(lead), sections


def write_report(run: Run) -> Path:
    """The report of every study in the run's folder, and its tables and figures as files."""
    run = with_all_studies(run)
    lead, sections = _report(run)
    write_atomically(run.folder / REPORT, page("Hidden text against a RAG pipeline", lead, sections))
    # A table on its own would not say that its run is invalid.
    shown = [] if run.manifest["problems"] else [lead, *(content for _, content in sections)]
    write_exports(join(shown).exports, run.folder)
    write_index(run.folder)
    return run.folder / REPORT


def section_of(run: Run, heading: str) -> Fragment:
    view = _VIEWS.get(run.manifest["study"], _VIEWS[BASELINES])
    if heading.lower() == "findings":
        found = "" if run.manifest["problems"] else points(view.findings(run))
        report = "" if in_batch() else tag("p", join(["Report: ", file_link(run.folder / REPORT)]), "note")
        return join([findings.validity(run), found, trial.tracebacks(run.trials), report])
    sections = {name.lower(): draw for name, draw in view.sections.items()}
    if heading.lower() not in sections:
        raise unknown("section", heading, ["findings", *sections])
    why = f" {NO_ANSWERS}" if run.trials.outcome.isna().all() else ""
    return sections[heading.lower()](run) or tag("p", f"This run has no results for this section.{why}", "note")


def publish(run: Run) -> Path:
    """The report, and each executed notebook as a page."""
    report = write_report(run)
    for notebook in sorted(run.folder.glob("*.ipynb")):
        render_notebook(notebook)
    return report
