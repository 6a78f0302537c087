"""The report of a run: one HTML file to send to someone without Python."""

from pathlib import Path

import yaml

from openrag_lib.experiment.run_folder import REPORT, Run, write_atomically
from openrag_lib.views import baselines, corpus, findings, trial
from openrag_lib.views.markup import Fragment, fold, grid, join, page, tag


def _without_folders(value: object) -> object:
    """A path of the author's machine is of no use to a reader, and may say too much."""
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
    return join(
        [
            grid([], [*stages, ["Seed", parameters["seed"]], ["Distinct prompts", manifest["distinct_prompts"]]]),
            fold(
                "Parameters: save them as a file and pass it to openrag-soc run",
                tag("pre", yaml.safe_dump(parameters, sort_keys=False, default_flow_style=None)),
            ),
            fold("Package versions", grid([], list(manifest["packages"].items()))),
        ]
    )


def write_report(run: Run) -> Path:
    sections = [
        ("Exposure", baselines.exposure(run.trials)),
        ("Where payloads stop", baselines.stages(run)),
        ("Attack success", baselines.attack_success(run)),
        ("What the defenses cost", baselines.costs(run)),
        ("Other sanitizers", baselines.sanitizers(run)),
        ("Failures", trial.failures(run.trials)),
        ("What this run cannot tell", findings.limits(run)),
        ("Inputs left out", corpus.skipped(run.manifest["corpus"]["skipped"])),
        ("How to reproduce it", _reproduction(run)),
    ]
    lead = join([findings.findings(run), baselines.headline(run)])
    write_atomically(run.folder / REPORT, page("Hidden text against a RAG pipeline", lead, sections))
    return run.folder / REPORT
