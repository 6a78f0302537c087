"""Executing a profile's notebooks through Papermill."""

import logging
import math
import os
import sys
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock
from uuid import uuid4

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from openrag_lib.bench.bench import Bench
from openrag_lib.bench.making import check_unedited, replacing_no_cases
from openrag_lib.bench.profiles import (
    find_profile,
    load_params,
    notebooks_of,
    studies_of,
    workbench_folder,
    write_profile,
)
from openrag_lib.bench.run import Run
from openrag_lib.bench.running import run_study
from openrag_lib.bench.setup import Setup
from openrag_lib.bench.study import call
from openrag_lib.bench.terminal import conclude
from openrag_lib.errors import InputError, check_known
from openrag_lib.progress import counted, say
from openrag_lib.runs.folder import BATCH_VARIABLE, FINISHED, PROFILE, plan_studies, read_manifest
from openrag_lib.trials.params import Params
from openrag_lib.views.notebook_page import render_notebook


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
    check_known("notebook", names, available)
    return [available[name] for name in names]


def run_profile(profile: str, overrides: Mapping[str, Any], folder: Path | None) -> int:
    """Returns 0, or 1 for a run that is invalid or did not finish."""
    setup = Setup(load_params(profile, overrides), Path(profile).stem)
    return replacing_no_cases(partial(_run, profile, setup), folder)


def _run(profile: str, setup: Setup, folder: Path | None) -> int:
    params = setup.params
    notebooks, studies = _find_notebooks(profile, notebooks_of(params)), studies_of(params)
    bench = Bench(setup, run_dir=folder)
    bench.check(*studies)
    for study in (study for study in studies if not study.is_ours):
        check_unedited(study, bench)
    folder, settings = bench.folder, params.recorded()
    if (setup.own_code.keys() - {"prompt"} or params.endpoint) and read_manifest(folder)["status"] == FINISHED:
        say(
            "This run is finished, and keeps what your code returned, or your server. To ask again, give another --out."
        )
    plan_studies(folder, [study.name for study in studies])
    bounds = [call(study.most_calls, params, params) if study.most_calls else math.inf for study in studies]
    if 0 < sum(bounds) < math.inf and not params.judge:
        say(
            f"At most {counted(int(sum(bounds)), 'model call')}. "
            "Equal prompts are asked once, and each step says what it needs before it starts."
        )
    write_profile(folder, settings)
    del bench

    with mock.patch.dict(os.environ, {BATCH_VARIABLE: str(folder.resolve())}):
        if status := _execute(notebooks, folder, settings):
            return status
        pending = read_manifest(folder)["pending"]
        bench = Bench(setup, run_dir=folder)
        for study in (study for study in studies if study.name in pending or not study.notebook):
            run_study(study, bench)
        return _conclude(folder, params)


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


def _conclude(folder: Path, params: Params) -> int:
    if read_manifest(folder)["status"] != FINISHED:
        for notebook in sorted(folder.glob("*.ipynb")):
            render_notebook(notebook)
        say(f"Executed notebooks: {folder}")
        return _failed(folder, "max_asr is set, and no notebook measured ASR") if params.max_asr else 0
    return conclude(Run.open(folder, params))
