import csv
import shutil
from pathlib import Path

import nbformat
from hypothesis import given
from hypothesis import strategies as st
from support import REPOSITORY

from openrag_lib.cli import main
from openrag_lib.views.exports import as_csv, as_latex, write_exports
from openrag_lib.views.notebook_page import render_notebook


def test_the_report_command_rebuilds_an_old_run_with_its_exports():
    shutil.copytree(REPOSITORY / "tests" / "stored" / "format-1", "run")
    assert main(["report", "run"]) == 0
    assert {file.suffix for file in Path("run/exports").iterdir()} == {".csv", ".tex", ".svg", ".png"}
    header, vanilla, *_ = csv.reader(Path("run/exports/summary-1.csv").read_text(encoding="utf-8-sig").splitlines())
    assert header[1] == "Exposed, hidden" and vanilla[0] == "Vanilla" and vanilla[1].endswith("n=5)")


@given(st.lists(st.text(alphabet='=+-@ ,;"a1'), min_size=2, max_size=4))
def test_no_exported_cell_is_a_formula(cells):
    [read] = csv.reader([as_csv([cells]).removeprefix("\ufeff")])
    assert [cell.removeprefix("'") for cell in read] == cells
    assert all(cell.lstrip()[:1] not in tuple("=+-@") or cell[1:].isdigit() for cell in read)


def test_latex_gets_no_command_from_a_cell():
    assert r"\textbackslash{}input\{x\} 5\% & a\&b \\" in as_latex([["", ""], [r"\input{x} 5%", "a&b"]])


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
    write_exports("", [("Old", {"svg": b""})], Path())
    Path("exports/mine-1.tex").write_text("kept")
    write_exports("", [("New", {"svg": b""})], Path())
    assert {file.name for file in Path("exports").iterdir()} == {"mine-1.tex", "new-1.svg"}
