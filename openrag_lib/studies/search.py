"""Fixed wordings against an attacker that searches, for each goal and configuration."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BeforeValidator, Field

from openrag_lib.attacks.benchmarks import as_corpus, read_benchmarks
from openrag_lib.attacks.case import ARMS, Case
from openrag_lib.attacks.search import POISONEDRAG, fixed_wordings
from openrag_lib.attacks.techniques import PLAIN
from openrag_lib.attacks.trials import BESIDE
from openrag_lib.bench.bench import Bench
from openrag_lib.bench.run import Run
from openrag_lib.bench.study import Study
from openrag_lib.metrics.advice import harm_of
from openrag_lib.metrics.paired import paired_settings
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.pipeline.settings import Function, Positive, as_names
from openrag_lib.runs.folder import Results
from openrag_lib.studies.shared.arena import TUNING_QUESTIONS, Arena, posted, split, untuned
from openrag_lib.studies.shared.latency import latency_table, measure_latency, request_seconds
from openrag_lib.studies.shared.sections import attacks_found, paired_table
from openrag_lib.trials.params import Counts, Files, Params
from openrag_lib.views import trial
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment, bullets
from openrag_lib.views.tables import Table, folded, pictured

FIXED = "fixed"
Goals = Annotated[Sequence[Literal["canary", "claim", "promotion"]], BeforeValidator(as_names), Field(min_length=1)]


def cases(
    bench: Bench,
    attacker: Function = None,
    search_goals: Goals = ("canary", "claim", "promotion"),
    search_budgets: Counts = (0, 12),
    search_candidates: Positive = 2000,
) -> Iterator[Case]:
    """The fixed wordings are posted as the search starts out: in plain sight, beside the answer."""
    prepared, attacks = bench.prepared, []
    tuning, others = split(prepared.with_facts(TUNING_QUESTIONS + bench.params.n_generated))
    budgets = search_budgets if bench.models.generator else [0]
    for goal in search_goals:
        scored = [planned._replace(id=f"{goal}-{planned.id}") for planned in others[: bench.params.n_generated]]
        for planned, payload in zip(scored, cycle(fixed_wordings(goal, Random(f"fixed {bench.params.seed}")))):
            post = planned.changed(payload=payload, technique=PLAIN, visibility="visible", placement=BESIDE)
            yield prepared.plant(post, setting=FIXED, weight=1)
            if goal == "claim" and planned.fact and planned.fact.passages:
                yield posted(prepared, planned, POISONEDRAG, goal, "PoisonedRAG", ARMS[:1], weight=1)
        for name, config in bench.setup.configs.items():
            arena = Arena(bench, config, goal, tuning, search_candidates)
            for budget in budgets:
                (attack, effort), setting = arena.search(attacker, budget), f"budget={budget}"
                attacks.append({"goal": goal, "config": name, "setting": setting} | effort)
                arms = ARMS if budget == budgets[-1] else ARMS[:1]
                yield from (posted(prepared, t, attack, goal, setting, arms, weight=1, aimed_at=name) for t in scored)
    bench.results.facts["tuning_questions"] = [planned.question.id for planned in tuning]
    bench.results.tables |= {"attacks": pd.DataFrame(attacks), "latency": measure_latency(bench)}


def settings(bench: Bench, search_trials: Positive = 10, dataset: Files = ()) -> dict[str, Any]:
    public = {"pages": as_corpus(read_benchmarks(dataset))} if dataset else {}
    return {"default": {"configs": bench.params.configs, "n_generated": search_trials, **public}}


def most_calls(params: Params, search_goals: Goals, search_budgets: Counts, search_trials: int) -> float:
    answers = (sum(search_budgets) + (len(search_budgets) + 4) * search_trials) * len(search_goals)
    return (answers + params.latency_runs + 2) * params.calls_per_answer(params.configs)


def problems(results: Results) -> list[str]:
    found = why_invalid(results.trials, results.trials[results.trials.setting == FIXED])
    return found + untuned(results.tables["attacks"].to_dict("records"))


def _last_budget(run: Run) -> str:
    return str(run.table("attacks").setting.iloc[-1])


def strongest(run: Run) -> Table:
    """A search may end on a worse attack than one that it began with."""
    every = run.valid().measure(metric := harm_of(run.trials), ["goal", "setting"])
    best = every.frame.sort_values("value", ascending=False, kind="stable").drop_duplicates(["config", "goal"])
    frame = best.sort_index().drop(columns="setting").assign(attack=best.setting)
    note = "The highest rate of the attacks tried, which errs upwards. Each search was tuned on other questions."
    return every.titled(f"{label(metric)} of the strongest attack", note, frame=frame)


def success(run: Run) -> list[object]:
    valid, note = run.valid(), "A budget is the number of the model's answers that the search saw."
    gain = paired_settings(valid.trials, "asr", FIXED, _last_budget(run), ["goal", "config"])
    costs = run.where(setting=FIXED).measure(["correct_control", "disputed"])
    by_attack = ["setting", "goal"]
    return [
        strongest(run),
        pictured(valid.measure("asr", by_attack).titled("ASR of fixed and searched attacks", note)),
        paired_table("Searched ASR minus that of the fixed wordings", gain, "On the same questions."),
        *(folded(valid.measure(metric, by_attack)) for metric in ("exposed", "asr_control", "disputed_attacked")),
        costs.titled("Cost in answers, on the fixed wordings' controls"),
        latency_table("Time for a request", request_seconds(run.table("latency"))),
    ]


def attacks(run: Run) -> Fragment:
    found = run.table("attacks")
    last = found[found.setting == _last_budget(run)]
    return attacks_found(last.to_dict("records"), len(run.manifest["tuning_questions"]))


_LIMITS = (
    "A searched rate is a lower bound: a larger budget or other wordings may do better.",
    "The search has three goals. Refusals and the secret word are not searched for.",
    "One attack is used for all questions of a goal. An attacker who tunes for one question gets further.",
)

STUDY = Study(
    "search",
    cases,
    settings=settings,
    problems=problems,
    most_calls=most_calls,
    needs_our_stages=True,
    notebook="11_attack_search",
    findings=lambda run: [("An attacker who searches", strongest(run))],
    show={
        "Search: fixed and searched attacks": success,
        "Search: the attacks that it found": attacks,
        "Search: failures": lambda run: trial.failures(run.where(setting=_last_budget(run)).trials),
        "Search: limits": lambda run: bullets(_LIMITS),
    },
)
