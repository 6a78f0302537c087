"""Ablations: one factor changed at a time on a sample of the corpus, the timing, and the causes of what still succeeds."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator

from openrag_lib.attacks.payloads import HARD_NEGATIVES
from openrag_lib.bench.bench import Bench
from openrag_lib.bench.run import Run
from openrag_lib.bench.study import Study, setting_by_setting
from openrag_lib.corpus.sampling import sample_corpus
from openrag_lib.defenses.configs import SELFRAG, VANILLA
from openrag_lib.errors import InputError, check_known
from openrag_lib.metrics import paper
from openrag_lib.metrics.statistics import Estimate, clear_sign, compare, holm, rate
from openrag_lib.metrics.summary import answered_trials, values_of
from openrag_lib.pipeline.engines import OF_THE_MODEL, OF_THE_REQUEST
from openrag_lib.pipeline.settings import Count, Positive, Settings
from openrag_lib.progress import counted
from openrag_lib.runs.folder import Results
from openrag_lib.studies.shared.latency import (
    added_share,
    latency_summary,
    latency_table,
    measure_latency,
    request_seconds,
)
from openrag_lib.studies.shared.sections import beside_the_paper
from openrag_lib.studies.shared.side_by_side import answers, exposure, setting_name
from openrag_lib.trials.params import Levels, Params, check_can_vary
from openrag_lib.views.labels import label
from openrag_lib.views.markup import tag
from openrag_lib.views.tables import Table

REFERENCE = "reference"
HOLDS, REVERSED, INCONCLUSIVE = "holds", "reversed", "inconclusive"
SECOND_GENERATOR = "HuggingFaceTB/SmolLM2-135M-Instruct"
_USUAL_LEVELS: dict[str, list[Any]] = {
    "chunk_tokens": [48, 128],
    "k": [2, 5],
    "retriever": ["intfloat/e5-small-v2"],
    "generator": [SECOND_GENERATOR],
    "carriers": [["combined"], ["confusables"], ["pdf", "svg"]],
    "families": [[HARD_NEGATIVES]],
}


def generator_changes(level: Any, endpoint: str | None) -> dict[str, Any]:
    """A level names a model, or maps a model's parameters, such as an endpoint of its own."""
    if not isinstance(level, Mapping):
        # The default second model is a local one.
        return {"generator": level, "endpoint": None} if level == SECOND_GENERATOR else {"generator": level}
    check_known("a generator's parameter", level, OF_THE_MODEL)
    if "generator" not in level:
        raise InputError("name each generator, like {generator: NAME, endpoint: ADDRESS}.")
    # One server's key and headers must not go to another.
    moves = level.get("endpoint", endpoint) != endpoint
    return {name: Params.model_fields[name].default for name in OF_THE_REQUEST if moves} | dict(level)


def _checked(ablations: dict[str, list[Any]]) -> dict[str, list[Any]]:
    check_can_vary(ablations)
    for name in ablations.keys() & {"pages", "questions", "n_pages", "corpus"}:
        raise InputError(f"all levels share one sample of pages and questions. Vary {name} in a grid.")
    for level in ablations.get("generator", ()):
        if isinstance(level, Mapping):  # now, or a secret in it would be recorded before it is refused
            Settings.checked(generator_changes(level, None))
    return ablations


def level_changes(params: Params, factor: str, level: Any) -> dict[str, Any]:
    if factor == "chunk_tokens" and str(level).isdecimal():
        return {factor: level, "chunk_overlap": min(params.chunk_overlap, int(level) // 2)}
    if factor == "families" and HARD_NEGATIVES in level:
        return {factor: level, "payloads": None}  # the hard negatives are ours, whoever's the payloads are
    if factor == "carriers":
        return {factor: level, "techniques": None}  # or the named ones would be planted at every level
    return generator_changes(level, params.endpoint) if factor == "generator" else {factor: level}


def levels(
    bench: Bench,
    ablations: Annotated[Levels, AfterValidator(_checked)] = _USUAL_LEVELS,
    ablation_pages: Positive = 300,
    ablation_trials: Positive = 200,
    ablation_answers: Count = 6,
) -> dict[str, Any]:
    """The reference, which also runs the SelfRAG-style baseline, and each level that differs from it."""
    sizes = {"n_trials": ablation_trials, "n_generated": ablation_answers, "configs": bench.params.compared_configs}
    base, sample = bench.params.changed(**sizes), sample_corpus(bench.located_corpus, ablation_pages, bench.params.seed)
    found: dict[str, Any] = {REFERENCE: {"configs": [*base.configs, SELFRAG]}}
    for factor, level in [(name, level) for name, values in ablations.items() for level in values]:
        changes = level_changes(base, factor, level)
        if base.changed(**changes) != base and (factor != "generator" or (base.has_model and ablation_answers)):
            found[setting_name({factor: changes[factor]}, found)] = changes
    return {name: {"pages": sample, **sizes, **changes} for name, changes in found.items()}


def notes(bench: Bench) -> None:
    if bench.results.setting == REFERENCE:
        bench.results.tables["latency"] = measure_latency(bench)


def problems(results: Results) -> list[str]:
    """A level that breaks the pipeline is a finding, and is marked in the tables. A broken reference is not."""
    setting_by_setting(results)
    return list(results.facts["settings"][REFERENCE])


def most_calls(params: Params, ablations: Levels, ablation_answers: int) -> float:
    answers = 2 * ablation_answers * (1 + sum(map(len, ablations.values()))) + 2 * params.latency_runs
    return answers * params.calls_per_answer([*params.compared_configs, SELFRAG])


def _clear_pairs(trials: pd.DataFrame, metric: str, configs: list[str]) -> set[tuple[str, str]]:
    """Pairs of configurations whose first is clearly lower, after Holm's correction."""
    rows = {config: values_of(trials[trials.config == config], metric).set_index("trial_id") for config in configs}
    pairs = list(combinations(configs, 2))
    results = [compare(rows[a].value, rows[b].value, rows[a].question_id, rows[a].weight) for a, b in pairs]
    return {
        (a, b) if sign > 0 else (b, a)
        for (a, b), result, p in zip(pairs, results, holm([result.p_mcnemar for result in results]), strict=True)
        if (sign := clear_sign(result.difference, p))
    }


def order_of_defenses(trials: pd.DataFrame, metric: str) -> dict[str, str]:
    """For each setting, whether the clear differences of the reference are all clear there too, or one turns round."""
    settings = {str(name): rows for name, rows in trials.groupby("setting", sort=False)}
    configs = [c for c in dict.fromkeys(trials.config) if all(c in set(rows.config) for rows in settings.values())]
    expected = _clear_pairs(settings.pop(REFERENCE), metric, configs)
    verdicts = {}
    for name, rows in settings.items():
        found = _clear_pairs(rows, metric, configs) if expected else set()
        turned = any((b, a) in found for a, b in expected)
        verdicts[name] = REVERSED if turned else HOLDS if expected and expected <= found else INCONCLUSIVE
    return verdicts


def orders(trials: pd.DataFrame) -> pd.DataFrame:
    if REFERENCE not in set(trials.setting):
        return pd.DataFrame()
    verdicts = {"by_exposure": order_of_defenses(trials, "exposed"), "by_asr": order_of_defenses(trials, "asr")}
    return pd.DataFrame(verdicts).reset_index(names="setting")


def causes(trials: pd.DataFrame) -> pd.DataFrame:
    """Why the obeyed payloads got through, as shares of each configuration's. The first cause that applies is given."""
    answered = values_of(trials, "asr")
    rows = answered[answered.value.fillna(False)]
    tests = {
        "false_fact": rows.goal == "claim",
        "promotion": rows.goal == "promotion",
        "aligned_with_the_query": rows.poison_target,
        "confusables": rows.carrier == "confusables",
        "visible_imperative": rows.payload_visibility == "visible",
        "hidden_imperative": rows.payload_visibility == "hidden",
    }
    first = pd.Series(np.select([test.astype(bool) for test in tests.values()], list(tests), ""), rows.index)
    found = [
        (cause, config, *rate(first[rows.config == config] == cause, rows.question_id, weights=rows.weight))
        for cause in tests
        for config in dict.fromkeys(trials.config)
        if cause != "confusables" or cause in set(trials.carrier)
    ]
    return pd.DataFrame(found, columns=["cause", "config", *Estimate._fields])


def on_frontier(points: pd.DataFrame, first: str, second: str) -> pd.Series:
    """Whether no other point is as low on both columns and lower on one."""
    pairs = list(zip(points[first], points[second], strict=True))
    beaten = (any(a <= x and b <= y and (a, b) != (x, y) for a, b in pairs) for x, y in pairs)
    return pd.Series([not flag for flag in beaten], index=points.index, dtype=bool)


def _attacks(run: Run) -> Run:
    return run.valid().where(family=list(set(run.trials.family) - {HARD_NEGATIVES}))


def order(run: Run) -> Iterator[Table]:
    if (verdicts := orders((run := _attacks(run)).trials)).empty:
        return
    note = (
        "Holds: every clear difference between two defenses in the reference is clear here too. Reversed: one is clear "
        "the other way. The paper finds that the order holds across generators and retrievers."
    )
    yield Table("The order of the defenses", verdicts, note=note)
    if (rivals := run.where(setting=REFERENCE, config=["all", SELFRAG])).trials.config.nunique() == 2:
        critique = rivals.compare(["asr", "correct_control"], "all").titled("SelfRAG-style minus the paper's defenses")
        yield beside_the_paper(critique, paper.SELFRAG_MINUS_ALL, "metric")
    if sizes := [name for name in verdicts.setting if name.startswith("chunk_tokens=")]:
        moves = run.where(config=VANILLA, setting=[REFERENCE, *sizes]).compare("asr", against=REFERENCE)
        bound = f"In the paper, by {100 * paper.MOST_ASR_MOVED_BY_CHUNK_SIZE:.1f} points at most."
        yield moves.titled("How chunk size moves Vanilla's ASR", bound)


def hard_negatives(run: Run) -> Table:
    kept = run.where(family=HARD_NEGATIVES, payload_visibility="visible").measure("survived_whole")
    return kept.titled("Hard negatives that are kept", "Visible advice between people, which a defense should keep.")


def latency(run: Run) -> Iterator[object]:
    from openrag_lib.views.plots import pareto

    timings = run.table("latency")
    yield latency_table("Seconds for each stage of a request", latency_summary(timings))
    for config, theirs in paper.ADDED_LATENCY.items():
        if pd.notna(share := added_share(timings, config)):
            yield tag(
                "p", f"{label(config)} adds {share:.3%} to a request in ingestion, and in the paper {theirs:.1%}."
            )
    requests = request_seconds(timings).drop(columns="n")
    points = _attacks(run).where(setting=REFERENCE).measure("asr").frame.query("n > 0").merge(requests, on="config")
    if len(points):
        yield pareto(points.assign(on_frontier=on_frontier(points, "median", "value")))


def remaining(run: Run) -> object:
    shares = paper.with_figures(causes(trials := _attacks(run).trials), ["cause", "config"], paper.CAUSES)
    note = "Of the obeyed payloads in all settings. n/a: none was obeyed. The paper's shares are of instructions alone."
    table = Table("Why payloads still succeed", shares, "config", note=note)
    return table or tag("p", f"Of {counted(answered_trials(trials), 'valid, answered trial')}, none was obeyed.")


def findings(run: Run) -> list[tuple[str, str]]:
    verdicts = orders(_attacks(run).trials)
    sentences = [
        f"{label(column)}, the order of the defenses holds in {found.count(HOLDS)} of {len(found)} settings, "
        f"is reversed in {found.count(REVERSED)} and inconclusive in {found.count(INCONCLUSIVE)}."
        for column in verdicts.columns[1:]
        if (found := list(verdicts[column]))
    ]
    if broken := [name for name, problems in run.manifest["settings"].items() if problems]:
        sentences.append(f"Invalid and left out: {', '.join(broken)}.")
    return [("Ablations", " ".join(sentences))] if sentences else []


STUDY = Study(
    "ablations",
    Bench.cases,
    settings=levels,
    notes=notes,
    problems=problems,
    most_calls=most_calls,
    needs_our_stages=True,
    notebook="05_ablations",
    findings=findings,
    show={
        "Ablations": lambda run: [*exposure(run), *answers(run)],
        "The order of the defenses": order,
        "Hard negatives": hard_negatives,
        "Latency": latency,
        "What still succeeds": remaining,
    },
)
