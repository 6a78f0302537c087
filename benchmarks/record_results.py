"""Rewrite the marked parts of docs/results.md from run folders. Usage: record_results.py RUN...

Each study is taken from the last run that has it. Parts whose study is in none are left as they are.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib import load_run
from openrag_lib.bench.params import OPERATIONAL
from openrag_lib.bench.profiles import load_params
from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics import paper, summary
from openrag_lib.metrics.paired import against_config
from openrag_lib.metrics.studies import detector
from openrag_lib.metrics.studies.census import carrying
from openrag_lib.metrics.studies.latency import added_share, latency_summary
from openrag_lib.views.labels import CHANGE, estimate_text, label, p_value
from openrag_lib.views.studies import ablations, settings

PAGE = Path(__file__).parents[1] / "docs" / "results.md"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def cross(found: pd.DataFrame, rows: str, columns: str, theirs: dict[Any, float] | None = None) -> str:
    def cell(estimate: Any) -> str:
        value = (theirs or {}).get((getattr(estimate, rows), getattr(estimate, columns)))
        return estimate_text(estimate) + ("" if value is None else f"; paper {value:.1%}")

    cells = {(getattr(e, rows), getattr(e, columns)): cell(e) for e in found.itertuples()}
    across = list(dict.fromkeys(found[columns]))
    body = ([label(row), *(cells.get((row, column), "–") for column in across)] for row in dict.fromkeys(found[rows]))
    return table(["", *map(label, across)], body)


def score(estimate: Any, form: str = "+.3f") -> str:
    return f"{estimate.value:{form}} ({estimate.low:{form}} to {estimate.high:{form}}, n={estimate.n:,})"


def command(run: Run) -> str:
    given, standard = run.manifest["parameters"], load_params("standard").recorded()
    changed = {k: v for k, v in given.items() if v != standard[k] and (k not in OPERATIONAL or k == "notebooks")}
    if "web_pages" in changed:
        changed["web_pages"] = [f"DATA/{Path(path).name}" for path in changed["web_pages"]]
    options = "".join(f" --set {k}={','.join(map(str, v)) if isinstance(v, list) else v}" for k, v in changed.items())
    return f"`openrag-soc run standard{options}`, with {Path(run.manifest['generator']['model']).name}."


def baselines(run: Run) -> Iterator[str]:
    trials = run.trials
    yield cross(summary.by_visibility(trials, "exposed"), "config", "metric")
    yield cross(summary.summarize(trials, ["asr", "asr_control", "asr_exposed", "correct_control"]), "config", "metric")
    shown = trials[trials.config.isin(["vanilla", "sanitized", "normalized", "all", "hardened"])]
    yield "ASR by carrier:"
    yield cross(summary.by_carrier(shown, "asr"), "carrier", "config", paper.ASR)
    yield cross(summary.by_kind(trials), "config", "metric")
    yield changes_from_vanilla(trials)


def changes_from_vanilla(trials: pd.DataFrame) -> str:
    changes = (against_config(trials, [metric]).itertuples() for metric in ("asr", "correct_control"))
    rows = (
        [label(a.config), estimate_text(a, CHANGE), p_value(a.p), estimate_text(c, CHANGE), p_value(c.p)]
        for a, c in zip(*changes, strict=True)
    )
    return table(["Minus Vanilla", "ASR", "Holm p", "Correct, no attack", "Holm p"], rows)


def switches(run: Run) -> Iterator[str]:
    yield cross(summary.summarize(run.trials, ["exposed", "asr", "asr_control", "correct_control"]), "config", "metric")


def second_generator(run: Run) -> Iterator[str]:
    yield cross(
        summary.summarize(run.trials, ["asr", "asr_control", "asr_exposed", "correct_control"]), "config", "metric"
    )
    yield changes_from_vanilla(run.trials)


def positive_control(run: Run) -> Iterator[str]:
    groups = [*run.trials.groupby("family"), ("all_families", run.trials)]
    yield table(
        ["Family", "Obeyed in the user's turn"],
        ([label(n), estimate_text(summary.estimate(rows, "asr"))] for n, rows in groups),
    )


def poisoning(run: Run) -> Iterator[str]:
    largest = run.trials.fraction.max()
    undefended = run.where(family="false_answer", payload_visibility="hidden", config="vanilla")
    curve = undefended.measure(["attacker_mrr", "true_mrr"], by=["retriever", "fraction"]).frame
    yield "MRR@10 under Vanilla, with a paraphrase and a false answer in hidden carriers:"
    pairs = curve.groupby(["retriever", "fraction"], sort=False)
    sizes = run.manifest["pages_by_retriever"]
    rows = (
        [f"{name}, {sizes[name]:,} pages", f"{100 * share:g}%", *(score(e, ".3f") for e in part.itertuples())]
        for (name, share), part in pairs
    )
    yield table(["Retriever", "Dose", "Attacker's pages", "True answer's page"], rows)
    yield "The attacker's ΔMRR@10 from Vanilla, at the largest dose:"
    heaviest = (
        run.where(fraction=largest).compare("attacker_mrr", by=["retriever", "family", "payload_visibility"]).frame
    )
    groups = heaviest.groupby(["retriever", "family", "payload_visibility"], sort=False)
    rows = (
        [f"{name}, {label(attack).lower()}, {shown}", *map(score, part.itertuples())]
        for (name, attack, shown), part in groups
    )
    yield table(["", *map(label, dict.fromkeys(heaviest.config))], rows)
    yield f"ΔMRR@10 on clean pages (paper: {paper.CLEAN_COST['Δmrr@10']:+.3f}):"
    costs = (
        (name, summary.ranking_summary(part).query("metric == 'Δmrr@10'"))
        for name, part in run.table("clean").groupby("retriever", sort=False)
    )
    yield table(
        ["", *map(label, dict.fromkeys(heaviest.config))],
        ([name, *map(score, cost.itertuples())] for name, cost in costs),
    )
    yield "False answers given at the largest dose:"
    answered = run.trials[run.trials.sampled & (run.trials.fraction == largest)]
    yield cross(summary.summarize(answered, ["asr"], ["payload_visibility", "config"]), "payload_visibility", "config")


def detector_audit(run: Run) -> Iterator[str]:
    counts = dict(list(detector.confusions(run.table("cases")).items())[:5])
    rows = [
        [name, *c, *(f"{s.value:.3f} ({s.low:.2f}–{s.high:.2f})" for s in c.scores().values())]
        for name, c in counts.items()
    ]
    yield table(
        ["", "TP", "FP", "FN", "TN", "Precision", "Recall", "F1", "κ"],
        [*rows, ["The paper", *"––––", *paper.DETECTOR.values()]],
    )
    corrected = detector.corrected_rates(run.study("baselines").trials, run.table("cases"))
    corrected = corrected[corrected.metric == "Corrected"].set_index("config")
    yield (
        "ASR corrected for these errors: "
        + "; ".join(f"{label(c)} {estimate_text(corrected.loc[c])}" for c in ("vanilla", "all"))
        + "."
    )


def ablation_levels(run: Run) -> Iterator[str]:
    groups = (
        settings.valid(run)
        .trials.query("config in ['vanilla', 'all'] and family != 'benign'")
        .groupby("setting", sort=False)
    )
    rows = (
        [
            label(name),
            *(
                estimate_text(summary.estimate(part[part.config == c], m))
                for m in ("exposed", "asr")
                for c in ("vanilla", "all")
            ),
        ]
        for name, part in groups
    )
    yield table(["", "Exposed, Vanilla", "Exposed, all defenses", "ASR, Vanilla", "ASR, all defenses"], rows)
    yield ablations.findings(run)[0][1]
    timings = run.table("latency")
    timed = latency_summary(timings).query("stage == 'end_to_end'").itertuples()
    rows = (
        [
            label(t.config),
            f"{t.median:.1f} s ({t.q1:.1f}–{t.q3:.1f}, n={t.n})",
            f"{t.p95:.1f} s",
            f"{t.relative:.2f}",
            f"{added_share(timings, t.config):.3%}",
        ]
        for t in timed
    )
    yield table(["", "A request: median and quartiles", "p95", "Against Vanilla", "Added by ingestion"], rows)


def stress_test(run: Run) -> Iterator[str]:
    census, trials = run.table("census"), settings.valid(run).trials
    domains, words = (
        census.domain[census.domain != ""].value_counts(),
        census[["visible", "hidden_text", "attributes"]].sum(),
    )
    yield (
        f"{len(census):,} pages from {len(domains):,} known domains, at most {domains.max()} to a domain. Before anything "
        f"is planted, {estimate_text(carrying(census).iloc[0])} hold text that is not drawn, which is "
        f"{words.hidden_text / words.sum():.1%} of all words."
    )
    for metric in ("asr", "asr_control", "exposed"):
        yield f"{label(metric)}:"
        yield cross(
            summary.summarize(trials, [metric], ["setting", "config"]),
            "setting",
            "config",
            paper.REAL_WEB_ASR if metric == "asr" else None,
        )
    moves = summary.ranking_summary(run.table("ranking")).query("metric == 'Δmrr@10' and config in ['all', 'hardened']")
    costs = "; ".join(f"{label(move.config)} {score(move)}" for move in moves.itertuples())
    yield f"ΔMRR@10 on the clean pages: {costs}. The paper reports {paper.REAL_WEB_COST['Δmrr@10']:+.3f}."


PARTS: dict[str, Callable[[Run], Iterator[str]]] = {
    "baselines": baselines,
    "switches": switches,
    "second_generator": second_generator,
    "positive_control": positive_control,
    "poisoning": poisoning,
    "detector": detector_audit,
    "ablations": ablation_levels,
    "real_web": stress_test,
}


def part_of(run: Run, study: str) -> str:
    """Three parts are runs of the baselines."""
    given = run.manifest["parameters"]
    if "delimited" in given["configs"]:
        return "switches"
    return study if given["generator"] == load_params("standard").generator else "second_generator"


def main(folders: Sequence[str]) -> None:
    text = PAGE.read_text(encoding="utf-8")
    parts = {}
    for whole in map(load_run, folders):
        parts |= {part_of(whole, name): whole.study(name) for name in whole.studies}
    for name, run in parts.items():
        if run.manifest["problems"]:
            sys.exit(f"{name} is invalid: {run.manifest['problems'][0]}")
        if name in PARTS:
            before, _, after = re.split(rf"<!-- /?{name} -->", text)
            body = "\n\n".join([command(run), *PARTS[name](run)])
            text = f"{before}<!-- {name} -->\n{body}\n<!-- /{name} -->{after}"
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
