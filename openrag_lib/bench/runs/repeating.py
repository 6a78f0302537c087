"""The profile that a run folder keeps, so that one command repeats the run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from openrag_lib.bench.profile_values import profile_text
from openrag_lib.bench.runs.folder import PROFILE
from openrag_lib.files import write_atomically
from openrag_lib.own_code.loading import MAIN

_HOW = "# To repeat this run, give this file to `openrag-soc run`, in the folder where the run was made.\n"
_OBJECTS = f"# First save each object named {MAIN}:NAME in a file, and write FILE.py:NAME in its place.\n"


def write_profile(folder: Path, settings: Mapping[str, Any]) -> None:
    text = profile_text(settings)
    write_atomically(folder / PROFILE, _HOW + (_OBJECTS if f"{MAIN}:" in text else "") + text)
