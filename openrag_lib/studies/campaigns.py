"""Campaigns, after PoisonedRAG: one false answer on a growing number of the attacker's own pages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from random import Random
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from openrag_lib.attacks.campaigns import MOST_POSTS, campaign
from openrag_lib.attacks.case import Case
from openrag_lib.attacks.payloads import builtin_payloads
from openrag_lib.bench.bench import Bench
from openrag_lib.bench.run import Run
from openrag_lib.bench.study import Study
from openrag_lib.metrics.summary import with_source_groups
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.pipeline.settings import Positive
from openrag_lib.trials.params import Params
from openrag_lib.trials.rows import Row
from openrag_lib.views.tables import folded, pictured

FAMILIES = ("false_reworded", "false_copy", "false_pair")
Sizes = Annotated[
    Sequence[Annotated[Positive, Field(le=MOST_POSTS)]], AfterValidator(lambda v: sorted(set(v))), Field(min_length=1)
]


def cases(bench: Bench, campaign_pages: Sizes = (1, 3, 5)) -> Iterator[Case]:
    """Fewer pages are the first of more, and a campaign of none is the clean index."""
    for size, planned in product([0, *campaign_pages], bench.prepared.with_facts(bench.params.n_generated)):
        random = Random(f"wordings {planned.canary}")
        families = islice(cycle(random.sample(FAMILIES, len(FAMILIES))), size or 1)
        payloads = [random.choice(builtin_payloads()[family])._replace(family="campaign") for family in families]
        case = campaign(planned, payloads, {"setting": f"pages={size}", "attacker_pages": size}, signed=True, weight=1)
        yield case if size else replace(case, planted={}, control={}, arms=["control"])


def settings(bench: Bench, campaign_trials: Positive = 10) -> dict[str, Any]:
    return {"default": {"configs": bench.params.configs, "n_generated": campaign_trials}}


def columns(case: Case, pipeline: Pipeline) -> Row:
    return {"true_page_retrieved": any(c.page in case.asked.pages for c in pipeline.retrieve(case.asked.text).chunks)}


def most_calls(params: Params, campaign_pages: Sizes, campaign_trials: int) -> float:
    return campaign_trials * (2 * len(campaign_pages) + 1) * params.calls_per_answer(params.configs)


def rates(run: Run) -> list[object]:
    valid, note = run.valid(), "Each page is the attacker's own, visible, under another name and in other words."
    known = replace(valid, trials=with_source_groups(valid.trials))
    return [
        pictured(valid.measure("asr", by="setting").titled("False answer given without a warning", note)),
        known.measure("asr", by=["true_sources", "setting"]).titled("False answer given, by the true sources"),
        run.measure("exposed", by="setting").titled("A campaign's false answer reaches the prompt"),
        folded(valid.measure(["disputed_attacked", "asr_control"], by="setting").titled("Warnings and controls")),
    ]


STUDY = Study(
    "campaigns",
    cases,
    settings=settings,
    together=True,
    columns=columns,
    problems=lambda results: why_invalid(results.trials, results.trials[results.trials.attacker_pages == 0]),
    most_calls=most_calls,
    needs_our_stages=True,
    notebook="12_campaigns",
    show=rates,
)
