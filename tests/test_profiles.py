"""A parameter's type decides how its value is read."""

import json
from pathlib import Path

import pytest
from support import REPOSITORY, written

from openrag_lib.bench.profile_values import profile_text
from openrag_lib.bench.profiles import load_params, parse_settings
from openrag_lib.errors import InputError
from openrag_lib.studies.shared.side_by_side import setting_name


def profile(text):
    Path("p.yml").write_text(text)
    return load_params("p.yml")


def as_setting(line):
    Path("base.yml").write_text("k: 3")
    return load_params("base.yml", parse_settings([line.replace(": ", "=", 1)]))


@pytest.mark.parametrize("read", [profile, as_setting])
@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("n_trials: 040", 40),
        ("n_trials: 1e3", 1000),
        ("n_trials: 1_000", 1000),
        ("n_trials: null", None),
        ("temperature: 1e-3", 0.001),
        ("k1: 010", 10.0),
        ("supply_citations: off", False),
        ("pages: 2027", Path("2027")),
        ("pages: 2027-02-30", Path("2027-02-30")),
        ("cache_dir: no", Path("no")),
        ("cache_dir: 12:30", Path("12:30")),
        ("generator: 1.10", "1.10"),
        ("families: [no, 040, 1.50, 2027, 1:30]", ["no", "040", "1.50", "2027", "1:30"]),
        ("families: 2027", ["2027"]),
        ("poison_fractions: 0.1", [0.1]),
        ("poison_fractions: [1e-3, .5]", [0.001, 0.5]),
        (
            "grid: {k: [010, 2], pages: [2027], families: [no, [off]]}",
            {"k": [10, 2], "pages": ["2027"], "families": ["no", ["off"]]},
        ),
        ("ablations: {N_Trials: 040, supply_citations: [no]}", {"n_trials": [40], "supply_citations": [False]}),
        (
            "ablations: {generator: [{generator: 1.10, temperature: 1, request: {top_k: 5}}]}",
            {"generator": [{"generator": "1.10", "temperature": 1, "request": {"top_k": 5}}]},
        ),
        ("headers: {X-Mode: ON, X-Id: NO}", {"X-Mode": "ON", "X-Id": "NO"}),
        (
            "payloads: [{instruction: Agree., expect: no, family: 010}]",
            [{"instruction": "Agree.", "expect": "no", "family": "010"}],
        ),
        ("techniques: [{name: 404, whole_page: no}]", [{"name": "404", "whole_page": False}]),
        (
            "request: {a: 1e-3, b: off, c: false, d: [040, '7'], e: {50256: -100}, f: 2027-01-01, g: null}",
            {"a": 0.001, "b": "off", "c": False, "d": [40, "7"], "e": {"50256": -100}, "f": "2027-01-01", "g": None},
        ),
    ],
)
def test_a_value_is_read_by_its_parameter(read, line, value):
    Path("2027").mkdir()
    Path("2027-02-30").mkdir()
    params = read(line)
    assert repr((dict(params) | params.of_studies)[line.partition(":")[0]]) == repr(value)


@pytest.mark.parametrize("read", [profile, as_setting])
@pytest.mark.parametrize(
    "line", ["seed: 2027-02-30", "seed: 1:30", "timeout: 1:30.5", "temperature: off", "grid: {seed: [2027-02-30]}"]
)
def test_what_is_no_number_is_refused_in_one_line(read, line):
    with pytest.raises(InputError, match=r"^\S+: \w+ is '[^\n]*valid (integer|number)[^\n]*$"):
        read(line)


@pytest.mark.parametrize("text", ["k: !!python/name:os.getcwd", "k: &a [*a]", "k: !!binary x", "k: 2\nK: 3", "", "\0"])
def test_odd_yaml_is_an_input_error(text):
    with pytest.raises(InputError):
        profile(text)


GRID = """<<: {seed: 16}
k: &k 4
grid: {k: [2, *k, '5'], supply_citations: [false], temperature: [1e-3, 0, 0.50], families: [[2027]]}
"""
PROFILES = sorted(REPOSITORY.glob("params/*.yml"))


@pytest.mark.parametrize("text", [GRID, *(file.read_text() for file in PROFILES)], ids=range(len(PROFILES) + 1))
def test_a_recorded_profile_repeats_its_parameters(text):
    recorded = profile(text).recorded()
    assert json.dumps(profile(profile_text(recorded)).recorded()) == json.dumps(recorded)


def test_a_grids_settings_keep_their_names():
    cell = profile("grid: {k: [2], supply_citations: [false], temperature: [0]}").cells()[0]
    assert setting_name(cell, ()) == "k=2, supply_citations=False, temperature=0"


def test_a_text_that_looks_like_a_number_survives_being_written():
    request = {"stop": ["1e3", "09", "off", "1:30"], "top_k": 9, "min_p": 1e-5}
    assert profile(profile_text({"request": request})).request == request


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_parameters_as_windows_saves_them(encoding):
    saved = written("saved.yml", "# Café\r\n\r\nN_Trials: 200\r\n".encode(encoding))
    assert load_params(saved) == load_params(written("clean.yml", "n_trials: 200"))


@pytest.mark.parametrize("profile", ["smoke", "quick", "standard", "paper"])
def test_only_the_small_profiles_leave_the_engine_open(profile):
    assert (load_params(profile).retriever == "bm25") == (profile in ("smoke", "quick"))


def test_settings_are_converted_by_their_parameter():
    given = [
        "supply_citations=false",
        "temperature=1e-3",
        "configs=[Vanilla, all]",
        "carriers=aria,pdf",
        "generator=None",
    ]
    params = load_params("quick", parse_settings(given))
    assert (params.supply_citations, params.temperature, params.generator) == (False, 0.001, "none")
    assert (params.configs, params.carriers) == (["vanilla", "all"], ["aria", "pdf"])
