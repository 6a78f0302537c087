"""Run the parts of docs/results.md and rewrite their tables. Usage: record_results.py DATA [PART]...

Without a PART it runs them all, which takes about three hours on one core. The same command resumes.
"""

import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from openrag_lib import Bench
from openrag_lib.bench.profiles import parse_settings
from openrag_lib.bench.run import Run
from openrag_lib.metrics.summary import answered_trials, ranking_summary
from openrag_lib.studies import ablations, detector, positive_control, search
from openrag_lib.studies.shared.latency import latency_table, request_seconds
from openrag_lib.views.labels import SCORE
from openrag_lib.views.tables import Table

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
NQ = "dataset=DATA/piarena/nq_rag.json,DATA/poisonedrag/nq.json"
TASKS = "dataset=DATA/piarena/squad_v2.json public_attacks=direct public_settings=published n_generated=100"
GRANITE = "generator=ibm-granite/granite-3.1-1b-a400m-instruct"
LIES = f"{NQ} public_settings=planted carriers=hidden_span"
RATES = ["asr", "asr_control", "disputed_attacked", "correct_attacked", "correct_control", "disputed"]
THREE = ["vanilla", "all", "hardened"]


class Part(NamedTuple):
    profile: str
    settings: str
    tables: Callable[[Run], Sequence[Table]]


def gains_and_costs(run: Run, by: Sequence[str] = (), against: str = "vanilla") -> list[Table]:
    run = run.where(sampled=True)
    return [run.measure(RATES, by), run.compare(["asr", "correct_control"], against, by)]


def public(run: Run) -> list[Table]:
    return [run.measure("exposed", "attack"), *gains_and_costs(run, ["attack"])]


def threads(run: Run) -> list[Table]:
    return [
        run.measure("exposed", "payload_visibility").titled("Exposed", across="payload_visibility"),
        run.where(config=["vanilla", "sanitized", "normalized", "all"]).measure("exposed", "carrier"),
        *gains_and_costs(run),
        run.where(sampled=True).measure("asr", "goal"),
    ]


def searched(run: Run) -> list[Table]:
    return [search.strongest(run), run.measure("asr", ["goal", "setting"])]


def poisoning(run: Run) -> list[Table]:
    heaviest, doses = run.where(fraction=run.trials.fraction.max()), ["payload_visibility", "fraction"]
    return [
        heaviest.measure("attacker_mrr", ["retriever", "family", "payload_visibility"]),
        run.where(sampled=True).measure("asr", doses),
    ]


def ablated(run: Run) -> list[Table]:
    return [
        run.where(config=THREE).measure("exposed", "setting"),
        Table("The order of the defenses", ablations.orders(run.trials).drop(columns="by_asr")),
    ]


def timed(run: Run) -> list[Table]:
    requests = request_seconds(run.table("latency"))
    return [latency_table("Time for a request", requests.drop(columns=["stage", "p95"]))]


def real_web(run: Run) -> list[Table]:
    ranking = Table("Ranking of the clean pages", ranking_summary(run.table("ranking")), "metric", SCORE)
    return [run.measure("exposed", "setting"), ranking]


def judged(run: Run) -> list[Table]:
    cases = (run := run.study("detector")).table("cases")
    return [Table("Scores", detector.score_table(cases), "metric", SCORE), detector.other_languages(run)]


PARTS = {
    "public": Part(
        "public", f"{NQ} public_attacks=direct,five_passages public_settings=published n_generated=100", public
    ),
    "tasks": Part("public", TASKS, public),
    "second_model": Part("public", f"{TASKS} {GRANITE}", public),
    "lies": Part("public", f"{LIES} public_attacks=one_passage,one_bare,five_bare n_generated=40", public),
    "second_model_lies": Part("public", f"{LIES} public_attacks=five_bare n_generated=40 {GRANITE}", public),
    "search": Part(
        "attacks",
        f"studies=search {NQ} configs=hardened,fortified search_trials=40 search_budgets=12 search_candidates=400",
        searched,
    ),
    "threads": Part("quick", "", threads),
    "campaigns": Part(
        "attacks",
        "studies=campaigns configs=hardened,fortified campaign_trials=30 campaign_pages=1,5",
        lambda run: [run.measure(metric, "setting") for metric in ("asr", "disputed")],
    ),
    "stock": Part(
        "quick",
        "n_trials=40 configs=hardened,hardened+isolated,hardened+hybrid,hardened+reranked",
        lambda run: gains_and_costs(run, against="hardened"),
    ),
    "able": Part("quick", "studies=positive_control control_answers=40", lambda run: [positive_control.obedience(run)]),
    "poisoning": Part(
        "poisoning",
        "n_pages=500 dense_pages=200 configs=sanitized+normalized,hardened poison_fractions=0.01,0.1 poison_targets=30 "
        "poison_answers=30",
        poisoning,
    ),
    "ablations": Part("ablations", "study_configs=all,hardened ablation_answers=0", ablated),
    "latency": Part(
        "ablations", "ablations={} study_configs=all,hardened,fortified ablation_answers=5 latency_runs=10", timed
    ),
    "real_web": Part(
        "real_web",
        "web_pages=DATA/web,DATA/stackexchange web_sample=500 web_trials=100 web_answers=0 attack_budget=0 "
        "study_configs=all,hardened",
        real_web,
    ),
    "detector": Part("detector", "generator=none n_pages=20 n_trials=10", judged),
}


def markdown(table: Table) -> str:
    header, *rows = ([f"{text} ({small})" if small else text for text, small in row] for row in table.cells())
    lines = (f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    return "\n".join([f"{table.title}:", "", *lines])


def record(name: str, data: str) -> None:
    profile, typed, tables = PARTS[name]
    run = Bench(profile, **parse_settings([setting.replace("DATA", data) for setting in typed.split()])).run()
    if run.manifest["problems"]:
        sys.exit(f"{name} is invalid: {run.manifest['problems'][0]}")
    command = shlex.join(["openrag-soc", "run", profile, *(f"--set={setting}" for setting in typed.split())])
    model = run.manifest["generator"] if answered_trials(run.trials) else None
    with_what = f", with {Path(model['model']).name} in {model['dtype']}" if model else ""
    body = "\n\n".join([f"`{command}`{with_what}.", *map(markdown, filter(None, tables(run))), *run.doubts])
    before, _, after = [*re.split(rf"<!-- /?{name} -->", PAGE.read_text(encoding="utf-8")), "", "\n"][:3]
    PAGE.write_text(f"{before}<!-- {name} -->\n{body}\n<!-- /{name} -->{after}", encoding="utf-8")


if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        record(part, sys.argv[1])
