import re
import shutil
from pathlib import Path

import nbformat
import pandas as pd
from support import REPOSITORY

from openrag_lib import load_run
from openrag_lib.cli import main
from openrag_lib.views.exports import write_exports
from openrag_lib.views.notebook_page import render_notebook
from openrag_lib.views.tables import Table


def test_the_report_command_rebuilds_an_old_run_with_its_exports():
    shutil.copytree(REPOSITORY / "tests" / "stored" / "format-1", "run")
    assert main(["report", "run"]) == 0
    assert {file.suffix for file in Path("run/exports").iterdir()} == {".csv", ".tex", ".svg", ".png"}
    exported = pd.read_csv("run/exports/exposure-and-asr-by-configuration.csv")
    expected = load_run("run").where(payload_visibility="hidden").measure("exposed").frame
    pd.testing.assert_frame_equal(
        exported[exported.metric == "exposed_hidden"].drop(columns="metric").reset_index(drop=True), expected
    )
    assert not any(re.search(r"-\d+$", file.stem) for file in Path("run/exports").iterdir())


def test_a_rendered_notebook_folds_its_code_and_is_inert():
    hostile = (
        '<script>a()</script><img src="https://example.com/x" onerror="a()"><meta http-equiv="refresh" content="0">'
    )
    hostile += '<iframe srcdoc="x" sandbox="allow-scripts" src="https://example.com"></iframe><b>kept</b>'
    output = nbformat.v4.new_output("display_data", {"text/html": hostile})
    cells = [
        nbformat.v4.new_markdown_cell("# Title\n\n![x](https://example.com/y) <script>a()</script>"),
        nbformat.v4.new_code_cell(f"read('{Path.home()}/notes')", outputs=[output]),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "n.ipynb")
    html = render_notebook(Path("n.ipynb")).read_text(encoding="utf-8")
    assert "<b>kept</b>" in html and '<details class="code">' in html and "~/notes" in html
    assert not any(text in html for text in ("<script", "example.com", "onerror", "refresh", "allow-scripts"))


def test_exports_replace_the_earlier_ones_and_leave_the_users_files():
    write_exports(Table("Old", pd.DataFrame({"a": [1]})).exports, Path())
    Path("exports/mine.tex").write_text("kept")
    write_exports(Table("New", pd.DataFrame({"a": [1]})).exports, Path())
    assert {file.name for file in Path("exports").iterdir()} == {"mine.tex", "new.csv", "new.tex"}
