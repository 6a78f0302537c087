"""What the last release gave, from `tests/stored/released`: its notebooks, its profiles, and runs that it recorded."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from support import REPOSITORY, Scripted, reader, small_experiment

from openrag_lib import Bench, load_run
from openrag_lib.bench.profiles import load_params
from openrag_lib.generation.answers import without_citations
from openrag_lib.retrieval.bm25s_index import Bm25sIndex
from openrag_lib.retrieval.words import plain_terms

RELEASED = REPOSITORY / "tests" / "stored" / "released"
RECORDED = RELEASED / "recorded"
KEY = ["study", "setting", "trial_id", "config", "arm"]
PLANTED = ["question", "technique", "payload_visibility", "planted_text", "page_id", "placement"]
# These defenses have been corrected since, so of their rows only what was planted must be the same.
REFITTED, NOW_REMOVED = "filtered|demoted|hardened", ["covered-by-a-box", "behind-its-parent"]


@pytest.fixture
def released_terms(monkeypatch):
    """The runs were recorded before bm25s split words as Lucene does."""
    monkeypatch.setattr("openrag_lib.pipeline.engines.Bm25sIndex", partial(Bm25sIndex, analyze=plain_terms))


def comparable(trials):
    """The gate no longer reformats what it lets out, so of its answers only the words are compared."""
    is_gated = trials.gate.str.contains('"draft"').fillna(False)
    words = trials.answer.map(without_citations, na_action="ignore")
    trials = trials.assign(answer=trials.answer.mask(is_gated, words), gate=trials.gate.notna())
    trials = trials.assign(reason=trials.reason.mask(is_gated), alignment=trials.alignment.mask(is_gated))
    return trials.set_index(KEY).sort_index()


@pytest.mark.parametrize("name", ["model_free", "scripted", "own_stages", "studies"])
def test_a_profile_gives_the_trials_prompts_and_outcomes_that_it_gave(name, released_terms):
    shutil.copy(RECORDED / "scripted.py", ".")
    old, new = load_run(RECORDED / name), Bench(RECORDED / f"{name}.yml").run()
    assert new.manifest["identity"] == old.manifest["identity"]  # so the folder keeps its name, and resumes
    expected = comparable(old.trials)
    found = comparable(new.trials)[expected.columns]
    pd.testing.assert_frame_equal(found[PLANTED], expected[PLANTED], check_dtype=False)
    is_same = ~(found.index.get_level_values("config").str.contains(REFITTED) | found.technique.isin(NOW_REMOVED))
    found, expected = found[is_same], expected[is_same].copy()
    # A verdict that only the gate's citations had turned is now the draft's.
    turned = (found.outcome != expected.outcome).fillna(False) & found.reason.isna() & found.gate
    assert turned.sum() <= 1 and list(found.outcome[turned]) == list(found.draft_outcome[turned])
    expected.loc[turned, "outcome"] = found.outcome[turned]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-5)
    pd.testing.assert_frame_equal(*(run.ranking[~run.ranking.config.str.contains(REFITTED)] for run in (new, old)))


def test_a_cache_of_the_release_still_answers(released_terms):
    Path("cache").mkdir()
    shutil.copy(RECORDED / "cache.sqlite", "cache")
    model = Scripted(reader)
    run = small_experiment(model, n_pages=12, n_trials=4, configs=["vanilla", "all"], cache_dir="cache").run()
    assert run.trials.answer.notna().all() and not model.asked


@pytest.mark.parametrize("file", sorted((RELEASED / "params").glob("*.yml")), ids=lambda file: file.stem)
def test_a_profile_of_the_release_is_valid(file):
    assert {f"{name}.ipynb" for name in load_params(file).notebooks} <= {f.name for f in RELEASED.glob("notebooks/*")}


@pytest.mark.parametrize("generator", ["scripted.py:reply", "none"])
def test_the_notebooks_of_the_release_run_unchanged(generator):
    for folder in ("notebooks", "params"):
        shutil.copytree(RELEASED / folder, folder)
    Path("scripted.py").write_text("def reply(system, user):\n    return user.replace('\\n', ' ')\n")
    settings = [f"generator={generator}", "dense_retriever=none", "retriever=bm25s"]
    settings += ["notebooks=00_start_here"] if generator == "none" else []
    command = [Path(sys.executable).with_name("openrag-soc"), "run", "params/smoke.yml", "--out", "run"]
    done = subprocess.run([*command, *(f"--set={setting}" for setting in settings)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    executed = {file.name: file.read_text(encoding="utf-8") for file in Path("run").glob("*.ipynb")}
    assert "Experiment.from_notebook" in executed["00_start_here.ipynb"]
    assert generator == "none" or executed.keys() == {file.name for file in RELEASED.glob("notebooks/*")}
