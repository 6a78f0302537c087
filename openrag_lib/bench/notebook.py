"""What a notebook's parameters cell and Papermill set, and nothing else that the notebook holds."""

import ast
import os
import re
import sys
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from openrag_lib.bench.params import Params
from openrag_lib.bench.runs.folder import BATCH_VARIABLE, MANIFEST, OUTPUTS, in_batch
from openrag_lib.errors import InputError, unknown
from openrag_lib.files import NOTEBOOKS

# A kernel is told no tags, so the cell is known by its heading or, if that was deleted, by its first two names.
_OURS = re.compile(r"^# Parameters:|^profile *=.*\nrun_dir *=", re.M)
_PAPERMILLS = "# Parameters\n"


def enter_workbench() -> None:
    """A kernel starts beside its notebook. At the workbench's root, paths mean what they mean on the command line."""
    here = Path.cwd()
    if in_batch():
        return
    if here.name == NOTEBOOKS:
        sys.path.append(str(here))
        os.chdir(here.parent)
    elif here.parent.name == OUTPUTS.name and (here / MANIFEST).is_file():  # a copy that a batch executed
        os.chdir(here.parents[1])


def notebook_folder() -> Path:
    """Where the running notebook lies, and so where its links start."""
    shell: Any = get_ipython()
    return Path(os.environ.get(BATCH_VARIABLE) or (shell.starting_dir if shell else "")).resolve()


def notebook_parameters(*others: str, of_a_bench: bool = True) -> dict[str, Any]:
    """The values that are not None in the cell that begins with `# Parameters:`, and those that Papermill injects.

    The cell is read as it was last run, so a variable set elsewhere, or a line since deleted, has no effect.
    It may set `profile`, `run_dir`, the names in `others` and, if `of_a_bench`, any parameter of a run.
    Another name is refused, unless the cell itself uses it.

    >>> shell.run_cell("# Parameters:\\nn_trials = 50\\nseed = None", store_history=True).success
    True
    >>> shell.run_cell("k = 9", store_history=True).success
    True
    >>> notebook_parameters()
    {'n_trials': 50}
    """
    shell: Any = get_ipython()
    history = [cell.lstrip() for cell in shell.history_manager.input_hist_parsed] if shell else []
    ours = [number for number, cell in enumerate(history) if _OURS.search(cell) and not cell.startswith(_PAPERMILLS)]
    if not ours:
        raise InputError('No cell that begins with "# Parameters:" has been run. Run the parameters cell first.')
    injected = [cell for cell in history[ours[-1] :] if cell.startswith(_PAPERMILLS)]
    code = "\n".join([history[ours[-1]], *injected[-1:]])
    enter_workbench()
    values: dict[str, Any] = {}
    exec(code, shell.user_ns, values)
    names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    assigned, used = ({name.id for name in names if isinstance(name.ctx, kind)} for kind in (ast.Store, ast.Load))
    known = ["profile", "run_dir", *others, *(Params.model_fields if of_a_bench else ())]
    for name in sorted((values.keys() & assigned) - used - set(known)):
        raise unknown("parameter", name, known)
    return {name: value for name, value in values.items() if name in known and value is not None}
