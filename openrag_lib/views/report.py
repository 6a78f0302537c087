"""The report of a run: one HTML file to send to someone without Python."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from openrag_lib.experiment.progress import say
from openrag_lib.experiment.run_folder import BASELINES, PROVENANCE, REPORT, Run, in_batch, with_all_studies
from openrag_lib.files import write_atomically
from openrag_lib.views import baselines, corpus, findings, trial
from openrag_lib.views.exports import write_exports
from openrag_lib.views.markup import Fragment, fold, grid, join, page, points, tag
from openrag_lib.views.notebook_page import render_notebook
from openrag_lib.views.plots import DRAWN
from openrag_lib.views.studies import ablations, detector, poisoning, real_web, settings

_VIEWS: dict[str, Any] = {
    "poisoning": poisoning,
    "detector": detector,
    "ablations": ablations,
    "real_web": real_web,
    "sweep": settings,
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
        [
            name,
            ", ".join(f"{key}: {_without_folders(value)}" for key, value in (manifest[name.lower()] or {}).items())
            or "none",
        ]
        for name in ("Retriever", "Generator")
    ]
    older = [
        name
        for name, facts in manifest["studies"].items()
        if any(facts.get(k, manifest.get(k)) != manifest.get(k) for k in PROVENANCE)
    ]
    mixed = f"Made with other versions than these, which manifest.json records: {', '.join(older)}."
    return join(
        [
            tag("p", mixed, "caution") if older else "",
            grid([], [*stages, ["Seed", parameters["seed"]], ["Distinct prompts", manifest["distinct_prompts"]]]),
            fold(
                "Parameters: save them as a file and pass it to openrag-soc run",
                tag("pre", yaml.safe_dump(parameters, sort_keys=False, default_flow_style=None)),
            ),
            fold("Package versions", grid([], list(manifest["packages"].items()))),
        ]
    )


def _baseline_sections(run: Run) -> list[tuple[str, object]]:
    return [
        ("Exposure", baselines.exposure(run.trials)),
        ("Where payloads stop", "" if run.manifest["problems"] else baselines.stages(run)),
        ("Attack success", "" if run.manifest["problems"] else baselines.attack_success(run)),
        ("What the defenses cost", baselines.costs(run)),
        ("Other sanitizers", baselines.sanitizers(run)),
        ("Failures", trial.failures(run.trials)),
        ("What this run cannot tell", findings.limits(run)),
    ]


def _html(run: Run) -> str:
    main = run.study(next(name for name in (BASELINES, *_VIEWS, *run.studies) if name in run.studies))
    found = findings.baseline_points(main) if BASELINES in run.studies else []
    sections = _baseline_sections(main) if BASELINES in run.studies else []
    if "positive_control" in run.studies:
        sections.append(("What the model is able to obey", baselines.positive_control(run.study("positive_control"))))
    others: list[tuple[str, str]] = []
    for name in (name for name in _VIEWS if name in run.studies):
        others += _VIEWS[name].findings(run.study(name))
        sections += _VIEWS[name].sections(run.study(name))
    skipped = {
        k: why
        for facts in (main.manifest, *run.manifest["studies"].values())
        for k, why in facts.get("corpus", {}).get("skipped", {}).items()
    }
    sections += [("Inputs left out", corpus.skipped(skipped)), ("How to reproduce it", _reproduction(run))]
    problems, pending = run.manifest["problems"], run.manifest.get("pending")
    lead = [
        tag("p", f"This run is unfinished. Still to run: {', '.join(pending)}.", "invalid") if pending else "",
        findings.validity(replace(main, manifest=main.manifest | {"problems": problems})),
        "" if problems else points(found + others),
        baselines.headline(main) if found and not main.manifest["problems"] else "",
    ]
    return page("Hidden text against a RAG pipeline", join(lead), sections)


def write_report(run: Run) -> Path:
    """The report of every study in the run's folder."""
    write_atomically(run.folder / REPORT, _html(with_all_studies(run)))
    return run.folder / REPORT


def finish_notebook(run: Run) -> Fragment:
    """What the study found. Outside a batch, which does so once at its end, this also writes the report."""
    if not in_batch():
        say(f"Report: {_write_with_exports(with_all_studies(run))}")
    name = run.manifest["study"]
    found = findings.baseline_points(run) if name == BASELINES else _VIEWS[name].findings(run)
    return join([findings.validity(run), "" if run.manifest["problems"] else points(found)])


def _write_with_exports(run: Run) -> Path:
    figures: list[tuple[str, dict[str, bytes]]] = []
    token = DRAWN.set(figures)
    try:
        report = write_report(run)
    finally:
        DRAWN.reset(token)
    # A table on its own would not say that its run is invalid.
    is_valid = not run.manifest["problems"]
    write_exports(report.read_text(encoding="utf-8") * is_valid, figures * is_valid, run.folder)
    return report


def publish(run: Run) -> Path:
    """The report, its tables and figures as files, and each executed notebook as a page."""
    report = _write_with_exports(run)
    for notebook in sorted(run.folder.glob("*.ipynb")):
        render_notebook(notebook)
    return report
