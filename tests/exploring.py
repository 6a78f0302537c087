"""A small stored run, and an explorer on it that needs no browser."""

import json
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import pytest
from support import Scripted, small_bench

from openrag_lib import load_run
from openrag_lib.explorer.app import Explorer
from openrag_lib.explorer.replay import Stored
from openrag_lib.trials.params import Params

OWN = Params(generator="none", retriever="bm25s")
SMALL = {"n_pages": 12, "n_trials": 10, "n_generated": 4, "configs": ["vanilla", "sanitized", "attribution"]}
OPEN_GENERATOR = "openrag_lib.explorer.opened_run.open_generator"
FIRST = Stored("baselines", "default", "trial-00001")


def parrot(prompt):
    return "The sources say so."


@cache
def _made(temporary):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(mkdtemp(dir=temporary))
        return small_bench(Scripted(parrot), **SMALL).run().folder.resolve()


def copy_of_a_run(tmp_path_factory):
    folder = Path(shutil.copytree(_made(tmp_path_factory.getbasetemp()), "outputs/run"))
    edit_parameters(folder, generator="scripted/model")
    return folder


def edit_parameters(folder, **changes):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["parameters"] |= changes
    (folder / "manifest.json").write_text(json.dumps(manifest))


def opened(folder):
    explorer = Explorer(load_run(folder), OWN)
    explorer.inspector.jobs.wait()
    return explorer


def shown(explorer):
    explorer.inspector.jobs.wait()
    return "".join(widget.value for widget in (explorer.inspector.summary, *explorer.inspector.panels))


def is_offered(button):
    return button.layout.display != "none"


def tried(folder, reply=None, **fields):
    """An explorer whose scratch pad has tried these fields, and with `reply` has generated."""
    Path("mine.py").write_text(f"def answer(system, user):\n    return {reply!r} if 'Say' in user else 'It is 14.'\n")
    edit_parameters(folder, generator="mine.py:answer")
    explorer = opened(folder)
    explorer.tabs.selected_index = 1
    for name, value in fields.items():
        getattr(explorer.scratch_pad, name).value = value
    explorer.scratch_pad.start.click()
    if reply:
        explorer.inspector.generate.click()
    explorer.inspector.jobs.wait()
    return explorer
