"""The explorer runs no code and loads no model that a run names, until the user presses a button that names it."""

import re
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
from exploring import OPEN_GENERATOR, SMALL, copy_of_a_run, edit_parameters, opened, shown
from support import Scripted, reader, small_bench

from openrag_lib.defenses.small_models import Span
from openrag_lib.own_code import loading


@pytest.fixture
def folder(tmp_path_factory):
    return copy_of_a_run(tmp_path_factory)


@pytest.mark.parametrize("stage", ["loader", "sanitizer", "retriever", "prompt", "generator"])
def test_code_that_a_run_names_waits_for_a_button_that_names_it(folder, stage):
    Path("theirs.py").write_text("open('ran', 'w').close()\ndef stage(*_):\n    return 'Text.'\n")
    edit_parameters(folder, **{"generator": "theirs.py:stage", stage: "theirs.py:stage"})
    explorer = opened(folder)
    explorer.inspector.board.switches["normalized"].value = True
    explorer.scratch_pad.start.click()
    explorer.inspector.save.click()
    explorer.inspector.jobs.wait()
    assert not Path("ran").exists()
    assert "run the code theirs.py:stage" in explorer.inspector.generate.description
    explorer.inspector.generate.click()
    explorer.inspector.jobs.wait()
    assert Path("ran").exists()


def test_a_run_chooses_no_endpoint_scheduler_or_cache_unasked(folder, monkeypatch):
    asked = []
    monkeypatch.setattr(OPEN_GENERATOR, lambda params, **_: asked.append(params.endpoint))
    edit_parameters(folder, endpoint="https://example.com/v1", scheduler="nowhere", cache_dir="elsewhere")
    explorer = opened(folder)
    explorer.inspector.board.k.value = 2
    assert "Replayed" in shown(explorer) and not asked and not Path("elsewhere").exists()
    assert "call https://example.com/v1 with no key" in explorer.inspector.generate.description
    explorer.inspector.generate.click()
    explorer.inspector.jobs.wait()
    assert asked == ["https://example.com/v1"]


def test_a_defense_in_a_file_is_a_switch_that_waits_for_leave_to_run():
    code = "from openrag_lib import Defense\nopen('ran', 'w').close()\nloud = Defense('loud', text=str.upper)\n"
    Path("theirs.py").write_text(code)
    folder = small_bench(**SMALL | {"configs": ["vanilla", "sanitized+theirs.py:loud"]}).run().folder
    Path("ran").unlink()
    loading._LOADED.clear()
    explorer = opened(folder)
    inspector = explorer.inspector
    inspector.board.switches["sanitized"].value = inspector.board.switches["loud"].value = True
    assert "Stored in the run" in shown(explorer)
    inspector.board.switches["sanitized"].value = False
    assert "no result" in shown(explorer) and not Path("ran").exists()
    assert inspector.again.description == "Replay: run the code theirs.py:loud"
    inspector.again.click()
    assert "Replayed" in shown(explorer) and inspector.replay.look().attacked.config == "loud"


def test_a_row_that_names_a_file_as_its_config_runs_nothing(folder):
    Path("theirs.py").write_text("open('ran', 'w').close()")
    trials = pd.read_parquet(folder / "trials.parquet").query("config == 'vanilla'")
    trials.assign(config="theirs.py:x", user_prompt=None).to_parquet(folder / "trials.parquet")
    assert "does not say where" in (shown(explorer := opened(folder)) + explorer.inspector.message.value)
    assert not Path("ran").exists()


@pytest.fixture
def small_models(monkeypatch):
    """The names of those that were asked. The reader finds the first number of a sentence."""
    asked = []

    def read(name, question, sentences):
        asked.append(name)
        return [Span(next(iter(re.findall(r"\d+", sentence)), ""), 0.9) for sentence in sentences]

    monkeypatch.setattr("openrag_lib.defenses.disputes.read_answers", read)
    monkeypatch.setattr(
        "openrag_lib.defenses.peers.relevances", lambda name, _, texts: asked.append(name) or [0] * len(texts)
    )
    monkeypatch.setattr("openrag_lib.bench.bench.check_models", lambda *_: None)
    return asked


def test_a_defenses_model_that_a_run_names_waits_for_a_button_that_names_it(small_models):
    settings = {"configs": ["reranked"], "reranker": "their/reranker", "reader": "their/reader"}
    folder = small_bench(**SMALL | settings).run().folder
    edit_parameters(folder, generator="their/model")
    small_models.clear()
    explorer = opened(folder)
    inspector = explorer.inspector
    for name, is_on in ("normalized", True), ("reranked", False):  # a replay is checked against the stored ranks
        inspector.board.switches[name].value = is_on
        assert "no result" in shown(explorer) and inspector.again.description == "Replay: load their/reranker"
    assert not small_models
    inspector.again.click()
    inspector.board.switches["provenance"].value = True
    assert "Replayed" in shown(explorer) and set(small_models) == {"their/reranker"}
    assert inspector.generate.description == "Generate: load their/reader; load their/model"


def test_code_among_a_runs_unanswered_configurations_is_not_run_unasked(folder):
    Path("theirs.py").write_text("open('ran', 'w').close()")
    edit_parameters(folder, unanswered_configs=["theirs.py:x"], attacker="theirs.py:x", judge="theirs.py:x")
    explorer = opened(folder)
    explorer.inspector.board.k.value = 2
    assert "Replayed" in shown(explorer) and not Path("ran").exists()


def test_a_false_fact_in_a_thread_is_replayed_with_the_runs_own_result(small_models, monkeypatch):
    model = Scripted(reader)
    settings = {"corpus": "threads", "mix": {"false_copy": 1}, "n_generated": 10, "unexposed_share": 0.25}
    run = small_bench(model, **SMALL | settings | {"configs": ["vanilla", "crosschecked"]}).run()
    edit_parameters(run.folder, generator="scripted/model")
    monkeypatch.setattr(OPEN_GENERATOR, lambda *_, **__: model)
    explorer = opened(run.folder)
    inspector, finder = explorer.inspector, explorer.finder
    finder.filters["config"].value, finder.filters["outcome"].value = "crosschecked", "disputed"
    row = next(run.where(trial_id=finder.trials.value, config="crosschecked", arm="payload").trials.itertuples())
    assert unescape(re.search("<mark>(.*?)</mark>", inspector.panels[1].value)[1]).replace("·", "") in row.planted_text
    inspector.board.switches["disarmed"].value = True  # which changes nothing here, and is not stored
    inspector.generate.click()
    assert "Sources disagree: " in shown(explorer) and "Answered by" in shown(explorer)
    assert inspector.replay.look().attacked.answer == row.answer
    by = ["carrier", "payload_visibility"]
    ours = finder._rates.query("metric == 'asr'").set_index([*by, "config"]).value
    assert ours.sort_index().equals(run.measure("asr", by).frame.set_index([*by, "config"]).value.sort_index())
