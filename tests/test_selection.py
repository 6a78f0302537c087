"""Which techniques of the catalogue a run plants."""

import pytest

from openrag_lib import Technique
from openrag_lib.attacks import techniques
from openrag_lib.attacks.techniques import CARRIERS, PAPER_COUNTS, WAY_IN, catalogue, select

LATE = Technique("late-addition", "hidden_span", hidden="<p hidden>{text}</p>")


@pytest.fixture
def late_addition(monkeypatch):
    entries = techniques._entries() | {LATE: True}
    monkeypatch.setattr(techniques, "_entries", lambda: entries)
    for name in ("catalogue", "_planted_unasked"):
        monkeypatch.setattr(techniques, name, getattr(techniques, name).__wrapped__)


@pytest.mark.parametrize(
    ("asked", "is_planted"),
    [(None, False), (["builtin"], False), (["builtin", "late-addition"], True), (["everything"], True)],
)
def test_a_technique_on_request_is_planted_only_when_asked_for(late_addition, asked, is_planted):
    assert (LATE in select(asked, list(PAPER_COUNTS)).of("hidden_span", "hidden")) == is_planted


def test_a_users_technique_may_have_the_name_of_one_on_request(late_addition):
    mine = Technique(LATE.name, "mine", hidden="<i hidden>{text}</i>")
    assert select(["builtin", mine], ["hidden_span"]).named == (mine,)


def test_everything_is_every_carrier_but_the_ways_in():
    selection = select(["everything"], ["aria"])
    assert selection.carriers == list(CARRIERS)
    assert set(selection.named) == {technique for technique in catalogue() if technique.carrier != WAY_IN}
