"""Links from a notebook to the files that it wrote. JupyterLab opens those that lie under its root."""

import os
from pathlib import Path
from urllib.parse import quote

from openrag_lib.bench.notebook import notebook_folder
from openrag_lib.bench.runs.folder import PROFILE, REPORT, in_batch
from openrag_lib.views.markup import Fragment, bullets, join, link
from openrag_lib.views.runs_index import INDEX_FOR_LAB, index_beside


def file_link(file: Path) -> Fragment:
    try:
        address = quote(Path(os.path.relpath(file.resolve(), notebook_folder())).as_posix())
    except ValueError:  # on another drive
        address = file.resolve().as_uri()
    return link(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file, address)


def run_links(folder: Path) -> Fragment:
    index = index_beside(folder)
    files = {
        "The report": folder / REPORT,
        "The profile that repeats this run": folder / PROFILE,
        "All runs": index.with_name(INDEX_FOR_LAB) if index and not in_batch() else index,
    }
    # A batch writes its report and the index after its notebooks have run.
    found = {name: file for name, file in files.items() if file and (in_batch() or file.exists())}
    return bullets(join([f"{name}: ", file_link(file)]) for name, file in found.items()) if found else Fragment()
