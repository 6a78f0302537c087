"""Which run to open."""

from contextlib import suppress
from pathlib import Path

from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.params import Params
from openrag_lib.bench.runs.folder import FINISHED, MANIFEST, OUTPUTS, STARTED, TRIALS, read_manifest
from openrag_lib.bench.runs.run import Run, load_run
from openrag_lib.errors import InputError


def finished_runs() -> list[Path]:
    """The runs in `outputs/`, the latest first."""
    found = []
    for trials in OUTPUTS.glob(f"*/{TRIALS}"):
        with suppress(InputError):
            if read_manifest(trials.parent).get("status") == FINISHED:
                found.append(trials.parent)
    return sorted(found, key=lambda folder: (folder / MANIFEST).stat().st_mtime_ns, reverse=True)


def _has_trials(run: Run) -> bool:
    return bool((run.trials.arm == "payload").any())


def open_run(folder: str | Path) -> Run:
    run = load_run(Path(folder).expanduser())
    if not _has_trials(run):
        raise InputError(f"{folder} holds no trials. Add 02_baselines to its notebooks and run it again.")
    return run


def _sample_run(cache_dir: Path) -> Run:
    """Kept in the cache, so that it never passes for the user's latest run."""
    experiment = Experiment(Params(n_pages=120, n_trials=60, retriever="bm25s", generator="none", cache_dir=cache_dir))
    experiment.folder = cache_dir / "samples" / f"sample-{experiment.identity[:8]}"
    return load_run(experiment.run().folder)


def first_run(folder: str | Path | None, cache_dir: Path) -> tuple[Run, str]:
    """The run in `folder`, or else the latest. Where there is none, a sample, and a sentence that says so."""
    if folder:
        folder = Path(folder).expanduser()
        if read_manifest(folder).get("status") != STARTED and _has_trials(run := load_run(folder)):
            return run, ""
        lack = f"{folder.name} holds no finished trials"
    else:
        for candidate in finished_runs():
            with suppress(InputError):
                return open_run(candidate), ""
        lack = f"There is no finished run in {OUTPUTS}/ yet"
    return _sample_run(cache_dir), f"{lack}, so this is a small sample made without a model."
