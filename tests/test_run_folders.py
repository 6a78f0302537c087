"""What a run leaves in `outputs/`: its report, its profile and its entry in the index."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from support import REPOSITORY, Scripted, small_bench

from openrag_lib import Bench, Defense, load_run
from openrag_lib.bench.notebook import enter_workbench
from openrag_lib.bench.profiles import load_params, studies_of
from openrag_lib.bench.runs_index import write_index
from openrag_lib.cli import main
from openrag_lib.runs import provenance
from openrag_lib.runs.folder import BATCH_VARIABLE, plan_studies
from openrag_lib.views.notebook_page import render_notebook

SMALL = {"n_pages": 12, "n_trials": 6, "retriever": "bm25s", "configs": ["vanilla"]}


def entries():
    html = Path("outputs/index.html").read_text(encoding="utf-8")
    return dict(re.findall("<article><h3>(.*?)</h3>(.*?)</article>", html, re.S))


def test_a_report_stays_until_a_new_one_replaces_it():
    bench = small_bench(**SMALL)
    report = bench.run().write_report()
    before = report.read_bytes()
    bench.run()
    plan_studies(bench.folder, ["baselines", "poisoning"])
    assert report.read_bytes() == before
    write_index(bench.folder)
    assert "Unfinished. Its report is from before" in entries()[bench.folder.name]


def test_the_index_tells_runs_apart_and_survives_what_is_no_run():
    valid = small_bench(Scripted(lambda prompt: prompt.user), **SMALL).run().folder
    invalid = small_bench(Scripted(lambda prompt: ""), **SMALL, k=2).run().folder
    shutil.copytree(REPOSITORY / "tests/stored/format-1", "outputs/old")
    for name, manifest in {"<b>$1": "{", "audit": json.dumps({"format_version": 2, "kind": "audit"})}.items():
        Path("outputs", name).mkdir()
        Path("outputs", name, "manifest.json").write_text(manifest)
    write_index(valid)
    found = entries()
    assert found.keys() == {valid.name, invalid.name, "old", "&lt;b&gt;$1"}
    assert "k: 2" in found[invalid.name] and "Invalid." in found[invalid.name] and "obey" not in found[invalid.name]
    assert "k: " not in found[valid.name] and re.search(r"\(\S+, n=6\) of answers obey", found[valid.name])
    assert "cannot be opened" in found["&lt;b&gt;$1"] and "reach the prompt" in found["old"]
    assert not re.search(r"\$|<b>", Path("outputs/index.md").read_text(encoding="utf-8"))


def test_no_index_is_written_into_a_folder_of_the_users():
    Path("index.html").write_text("mine")
    run = Bench(**SMALL, generator="none", run_dir="run").run()
    assert Path("index.html").read_text() == "mine" and re.findall('href="(.*?)"', run.links()) == [
        "run/report.html",
        "run/params.yml",
    ]


def test_the_recorded_profile_names_the_studies_that_were_run_and_gives_the_same_run():
    poison = {"poison_fractions": [0.1], "poison_targets": 2, "dense_retriever": "none", "carriers": ["aria"]}
    run = Bench(**SMALL, **poison, generator="none").run("poisoning")
    assert [study.name for study in studies_of(load_params(run.folder / "params.yml"))] == ["poisoning"]
    again = Bench(run.folder / "params.yml", run_dir="again").run()
    assert again.manifest["identity"] == run.manifest["identity"] and again.trials.equals(run.trials)


def test_a_profile_says_when_it_names_objects_of_a_notebook():
    folder = small_bench(**SMALL | {"configs": [Defense("calm", text=str.lower)]}).run().folder
    assert "save each object" in (folder / "params.yml").read_text()


def test_an_executed_copy_of_a_notebook_works_from_the_workbenchs_root(monkeypatch):
    root, folder = Path.cwd(), small_bench(**SMALL).run().folder
    with monkeypatch.context() as batch:
        batch.setenv(BATCH_VARIABLE, str(folder.resolve()))
        assert re.findall('href="(.*?)"', load_run(folder).links()) == ["report.html", "params.yml", "../index.html"]
    monkeypatch.chdir(folder)
    enter_workbench()
    assert Path.cwd() == root


@pytest.mark.parametrize("start", ["notebooks", "notebooks/notebooks"])
def test_a_workbench_that_is_called_notebooks_is_not_left(start, monkeypatch):
    root = Path("notebooks").resolve()
    assert main(["init", "notebooks"]) == 0
    monkeypatch.chdir(start)
    enter_workbench()
    enter_workbench()
    assert Path.cwd() == root


def test_a_rendered_notebook_links_only_to_pages_that_are_there():
    cells = [nbformat.v4.new_markdown_cell("[One](a.ipynb) and [two](missing.ipynb).")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "a.ipynb")
    assert re.findall('href="(.*?)"', render_notebook(Path("a.ipynb")).read_text(encoding="utf-8")) == ["a.html"]


@pytest.mark.parametrize("file", sorted(REPOSITORY.glob("notebooks/*.ipynb")), ids=lambda file: file.stem)
def test_a_notebook_ends_with_a_link(file):
    last = nbformat.read(file, 4).cells[-1].source
    linked = re.findall(r"\]\((\w+\.ipynb)\)", last)
    assert last == "run.links()" or (linked and all(file.with_name(name).exists() for name in linked))


def test_the_source_digest_follows_the_library_and_nothing_beside_it(monkeypatch):
    monkeypatch.setattr(provenance, "__file__", str(Path("library/runs/provenance.py").absolute()))
    digests = []
    for name in ("library/runs/provenance.py", "outputs/run/manifest.json", "library/defenses/weights.npz"):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(name)
        digests.append(provenance.source_digest.__wrapped__())
    assert digests[0] == digests[1] != digests[2]
