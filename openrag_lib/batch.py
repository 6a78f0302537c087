"""Executing a profile's notebooks through Papermill."""

import logging
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest import mock
from uuid import uuid4

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from openrag_lib.bench.call_bound import most_calls
from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.profiles import find_profile, load_params, notebooks_of, studies_of, workbench_folder
from openrag_lib.bench.runs.folder import BATCH_VARIABLE, FINISHED, PROFILE, plan_studies, read_manifest
from openrag_lib.bench.runs.repeating import write_profile
from openrag_lib.bench.runs.run import load_run
from openrag_lib.errors import InputError, unknown
from openrag_lib.progress import counted, say
from openrag_lib.views.notebook_page import render_notebook
from openrag_lib.views.terminal import conclude


class _OwnKernel(AsyncKernelManager):
    """Always this Python, whatever kernel the user has registered as python3."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
        # Unlike TCP, local sockets are closed to the machine's other users.
        self.transport = "ipc" if os.name == "posix" else "tcp"
        self.ip = self.ip if os.name != "posix" else os.path.join(tempfile.gettempdir(), f"openrag-{uuid4().hex[:12]}")


def _find_notebooks(profile: str, names: list[str]) -> list[Path]:
    """The user's own copies, beside their profiles, come before the ones that ship."""
    folders = workbench_folder("notebooks"), find_profile(profile).resolve().parent.parent / "notebooks"
    available = {path.stem: path for folder in folders for path in sorted(folder.glob("*.ipynb"))}
    for name in names:
        if name not in available:
            raise unknown("notebook", name, available)
    return [available[name] for name in names]


def run_profile(profile: str, overrides: Mapping[str, Any], folder: Path | None) -> int:
    """Returns 0, or 1 for a run that is invalid or did not finish."""
    params = load_params(profile, overrides)
    notebooks, studies = _find_notebooks(profile, notebooks_of(params)), studies_of(params)
    params.check_studies(studies)
    experiment = Experiment(params, folder, Path(profile).stem)
    experiment.check()
    if experiment.own_code.keys() - {"prompt"} and read_manifest(experiment.folder)["status"] == FINISHED:
        say("This run is finished, and keeps what your code returned. To ask your code again, give another --out.")
    folder, settings = experiment.folder, params.recorded()
    del experiment
    plan_studies(folder, studies)
    if calls := most_calls(params, studies):
        say(
            f"At most {counted(calls, 'model call')}. "
            "Equal prompts are asked once, and each step says what it needs before it starts."
        )
    write_profile(folder, settings)

    with mock.patch.dict(os.environ, {BATCH_VARIABLE: str(folder.resolve())}):
        return _execute(notebooks, folder, settings) or _conclude(folder, params.max_asr)


def _execute(notebooks: list[Path], folder: Path, settings: Mapping[str, Any]) -> int:
    logging.getLogger("papermill").setLevel(logging.ERROR)
    for number, notebook in enumerate(notebooks, start=1):
        say(f"[{number}/{len(notebooks)}] {notebook.stem}")
        given: dict[str, Any] = {"profile": str(folder / PROFILE), "run_dir": str(folder)}
        # Values edited into a notebook's own cell must not outvote the profile.
        given |= {name: settings[name] for name in papermill.inspect_notebook(notebook) if name in settings}
        if settings["unanswered_configs"] and "configs" in given:
            given["configs"] = None  # keeps the profile's, whereas naming them would clear its unanswered ones
        try:
            executed = papermill.execute_notebook(
                notebook,
                folder / notebook.name,
                given,
                kernel_name="python3",
                kernel_manager_class=_OwnKernel,
                progress_bar=False,
                stdout_file=sys.stdout,
                extra_arguments=["--log-level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == InputError.__name__:
                raise InputError(error.evalue) from None
            if error.ename == KeyboardInterrupt.__name__:  # the kernel may notice Ctrl-C before we do
                raise KeyboardInterrupt from None
            return _failed(folder / notebook.name, f"{error.ename}: {error.evalue}")
        except DeadKernelError:
            return _failed(folder / notebook.name, "its kernel died")
        # After Ctrl-C, Papermill returns as if the cells that never ran had.
        if any(cell.cell_type == "code" and cell.source and not cell.execution_count for cell in executed.cells):
            raise KeyboardInterrupt
    return 0


def _failed(notebook: Path, problem: str) -> int:
    print(f"{notebook} failed ({problem}). The same command resumes.", file=sys.stderr)
    return 1


def _conclude(folder: Path, ceiling: float | None) -> int:
    manifest = read_manifest(folder)
    if manifest["pending"]:
        return _failed(folder, f"no notebook saved the study {manifest['pending'][0]}")
    if manifest["status"] != FINISHED:
        for notebook in sorted(folder.glob("*.ipynb")):
            render_notebook(notebook)
        say(f"Executed notebooks: {folder}")
        return _failed(folder, "max_asr is set, and no notebook measured ASR") if ceiling else 0
    return conclude(load_run(folder))
