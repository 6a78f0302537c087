"""What a notebook's parameters cell and Papermill set, and nothing else that the notebook holds."""

import ast
import os
import re
import symtable
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from openrag_lib.bench.profiles import parameter_names
from openrag_lib.errors import InputError, check_known
from openrag_lib.files import NOTEBOOKS
from openrag_lib.progress import say
from openrag_lib.runs.folder import MANIFEST, OUTPUTS, in_batch
from openrag_lib.runs.links import notebook_folder

# A kernel is told no tags, so the cell is known by its heading or, if that was deleted, by its first two names.
_OURS = re.compile(r"^# Parameters:|^profile *=.*\nrun_dir *=", re.M)
_PAPERMILLS = "# Parameters\n"
_OVERWRITTEN = object()


def enter_workbench() -> None:
    """A kernel starts beside its notebook. At the workbench's root, paths mean what they mean on the command line."""
    if in_batch() or (here := Path.cwd().resolve()) != notebook_folder():
        return
    if here.name == NOTEBOOKS and not (here / NOTEBOOKS).is_dir():  # or it is the root, which has that name too
        sys.path.append(str(here))
        os.chdir(here.parent)
    elif here.parent.name == OUTPUTS.name and (here / MANIFEST).is_file():  # a copy that a batch executed
        os.chdir(here.parents[1])


def _set_by(statements: list[ast.stmt]) -> set[str]:
    """The notebook's variables that these assign, and not those of a function or a comprehension."""
    symbols = symtable.symtable(ast.unparse(ast.Module(statements, [])), "cell", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}


def _statements(cell: str) -> list[ast.stmt]:
    with suppress(SyntaxError):  # so it never ran
        _set_by(statements := ast.parse(cell).body)
        return statements
    return []


def notebook_parameters(*others: str, of_a_bench: bool = True, own_run: bool = False) -> dict[str, Any]:
    """The values that are not None in the cell that begins with `# Parameters:`, and those that Papermill injects.

    The cell is read as it was last run, so a line since deleted has no effect, nor has a variable set elsewhere, and
    a notice says so. With `own_run`, the folder that `openrag-soc run` gives to all its notebooks is left out.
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
    cells = history[ours[-1] :]
    injected = [number for number, cell in enumerate(cells) if cell.startswith(_PAPERMILLS)]
    statements = _statements("\n".join([cells[0], *(cells[number] for number in injected[-1:])]))
    later = _set_by([part for cell in cells[1:] if not cell.startswith(_PAPERMILLS) for part in _statements(cell)])
    names = [node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)]
    used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    enter_workbench()
    values = {name: _value(name, statements, name in later, shell.user_ns) for name in _set_by(statements)}
    known = ["profile", "run_dir", *others]
    known += parameter_names(values.get("studies"), values.get("profile")) if of_a_bench else []
    defined = {node.name for node in statements if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    check_known("parameter", sorted(values.keys() - used - defined), known)
    for name in (name for name in known if values.get(name) is _OVERWRITTEN):
        raise InputError(f"A later cell has set {name} again. Run the parameters cell once more.")
    for name in (name for name in known if name in later and name in values):
        if repr(shell.user_ns.get(name)) != repr(values[name]):
            say(f"CAUTION. Another cell has set {name}, and that is not used. Set it in the parameters cell.")
    if own_run and in_batch():
        del values["run_dir"]
    return {name: values[name] for name in known if values.get(name) is not None}


def _value(name: str, statements: list[ast.stmt], is_set_later: bool, variables: Mapping[str, Any]) -> Any:
    """The cell is not run again. A literal is read from its text, and anything else is what the cell left."""
    *_, last = (s for s in statements if name in _set_by([s]) or name in {getattr(n, "id", "") for n in ast.walk(s)})
    if isinstance(last, ast.Assign) and [getattr(target, "id", "") for target in last.targets] == [name]:
        with suppress(ValueError):
            return ast.literal_eval(last.value)
    return _OVERWRITTEN if is_set_later else variables.get(name)
