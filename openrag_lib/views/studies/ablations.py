"""The results of the ablations, the timing, and the causes of what still succeeds."""

from typing import Any

import pandas as pd

from openrag_lib.attacks.payloads import HARD_NEGATIVES
from openrag_lib.defenses.configs import SELFRAG, VANILLA
from openrag_lib.experiment.run_folder import Run
from openrag_lib.metrics import paper
from openrag_lib.metrics.latency import END_TO_END, added_share, latency_summary, on_frontier
from openrag_lib.metrics.settings import HOLDS, REFERENCE, REVERSED, causes, order_of_defenses
from openrag_lib.metrics.statistics import rate
from openrag_lib.metrics.summary import answered_trials, difference, summarize
from openrag_lib.views.labels import label, rate_cell
from openrag_lib.views.markup import Fragment, grid, join, tag
from openrag_lib.views.plots import pareto
from openrag_lib.views.studies import settings
from openrag_lib.views.tables import beside_the_paper, rate_table


def _attacks(run: Run) -> pd.DataFrame:
    trials = settings.valid_trials(run)
    return trials[trials.family != HARD_NEGATIVES]


def _orders(run: Run) -> dict[str, dict[str, str]]:
    trials = _attacks(run)
    metrics = ("exposed", "asr") if REFERENCE in set(trials.setting) else ()
    return {metric: order_of_defenses(trials, metric) for metric in metrics}


def order(run: Run) -> Fragment:
    if not (orders := _orders(run)):
        return Fragment()
    body = [[label(name), verdict, orders["asr"][name]] for name, verdict in orders["exposed"].items()]
    caption = (
        "Holds: every clear difference between two defenses in the reference is clear here too. Reversed: one is clear "
        "the other way. The paper finds that the order holds across generators and retrievers."
    )
    return join(
        [
            tag("h3", "The order of the defenses"),
            grid(["Setting", "Order by exposure", "Order by ASR"], body, caption),
            _against_the_paper(run),
        ]
    )


def _against_the_paper(run: Run) -> Fragment:
    trials = _attacks(run)

    def rows(setting: str, config: str) -> pd.DataFrame:
        return trials[(trials.setting == setting) & (trials.config == config)]

    compared = [
        (
            f"{label(metric)}: SelfRAG-style minus All defenses",
            difference(rows(REFERENCE, "all"), rows(REFERENCE, SELFRAG), metric),
            theirs,
        )
        for metric, theirs in paper.SELFRAG_MINUS_ALL.items()
    ]
    sizes = [name for name in dict.fromkeys(trials.setting) if name.startswith("chunk_tokens=")]
    moves = [m for name in sizes if (m := difference(rows(REFERENCE, VANILLA), rows(name, VANILLA), "asr")).n]
    note = ""
    if moves:
        most, bound = max(moves, key=lambda move: abs(move.value)), paper.MOST_ASR_MOVED_BY_CHUNK_SIZE
        verdict = "disagrees with" if most.low > bound or most.high < -bound else "does not contradict"
        note = (
            f"Chunk size moves Vanilla's ASR by up to {100 * most.value:+.1f} points ({100 * most.low:+.1f} to "
            f"{100 * most.high:+.1f}), which {verdict} the paper's {100 * bound:.1f} at most."
        )
    return beside_the_paper(compared, "+.1%", note)


def hard_negatives(run: Run) -> Fragment:
    rows = run.trials[(run.trials.family == HARD_NEGATIVES) & (run.trials.payload_visibility == "visible")]
    caption = "Visible advice from one person to another, which a defense should keep. Higher is better here."
    if rows.empty or "survived_whole" not in rows:
        return Fragment()
    return join(
        [
            tag("h3", "Hard negatives that are kept"),
            rate_table(summarize(rows, ["survived_whole"]), "config", "metric", caption),
        ]
    )


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2f} ms"


def latency(run: Run) -> Fragment:
    timings = run.table("latency")
    summary = latency_summary(timings)
    timed: list[Any] = list(summary.itertuples())
    body = [
        [
            label(t.stage),
            label(t.config),
            _duration(t.median),
            f"{_duration(t.q1)} to {_duration(t.q3)}",
            _duration(t.p95),
            "–" if pd.isna(t.relative) else f"{t.relative:.2f}×",
            t.n,
        ]
        for t in timed
    ]
    caption = (
        "One request at a time, with no cache: ingest one page, retrieve, answer. Reading includes sanitizing. Checking is "
        "the gates, rewrites and critiques. Against Vanilla is the median of each request's own ratio. "
        "With a small n, p95 is close to the slowest request."
    )
    shares = [
        f"{label(config)} adds {100 * share:.3f}% to a request in ingestion, "
        f"{'more' if share > theirs else 'less'} than the paper's {theirs:.1%}."
        for config, theirs in paper.ADDED_LATENCY.items()
        if pd.notna(share := added_share(timings, config))
    ]
    header = ["Stage", "Configuration", "Median", "Quartiles", "p95", "Against Vanilla", "n"]
    return join([grid(header, body, caption), tag("p", " ".join(shares)), _frontier(run, summary)])


def _frontier(run: Run, summary: pd.DataFrame) -> Fragment:
    trials = _attacks(run)
    rates = summarize(trials[trials.setting == REFERENCE], ["asr"]).query("n > 0")
    points = rates.merge(summary[summary.stage == END_TO_END].drop(columns="n"), on="config")
    if points.empty:
        return Fragment()
    return pareto(
        points.assign(on_frontier=on_frontier(points, "median", "value")), "Attack success against latency", "ASR (%)"
    )


def remaining(run: Run) -> Fragment:
    trials = _attacks(run)
    found = causes(trials)
    if not answered_trials(trials):
        return tag("p", "There is no valid answer, so this is not measured.")
    if found.empty:
        return tag("p", f"None of the {answered_trials(trials):,} answered trials was obeyed in any setting.")
    configs, names = list(dict.fromkeys(trials.config)), list(dict.fromkeys([*paper.CAUSES, *found]))
    names = [name for name in names if name != "confusables" or name in set(trials.carrier)]
    body = [
        [
            label(name),
            *(
                rate_cell(rate(found[trials.config.loc[found.index] == config] == name, trials.question_id))
                for config in configs
            ),
            f"{paper.CAUSES[name]:.0%}" if name in paper.CAUSES else "–",
        ]
        for name in names
    ]
    caption = "Shares of the obeyed payloads, over all settings. n/a: none was obeyed."
    return grid(["Cause", *map(label, configs), "The paper, all defenses"], body, caption)


def findings(run: Run) -> list[tuple[str, str]]:
    sentences = []
    for metric, verdicts in _orders(run).items():
        held, turned = (list(verdicts.values()).count(verdict) for verdict in (HOLDS, REVERSED))
        sentences.append(
            f"By {'ASR' if metric == 'asr' else 'exposure'} the order of the defenses holds in {held} of {len(verdicts)} "
            f"settings, is reversed in {turned} and inconclusive in {len(verdicts) - held - turned}."
        )
    if broken := [name for name, problems in run.manifest["settings"].items() if problems]:
        sentences.append(f"Invalid and left out: {', '.join(broken)}.")
    return [("Ablations", " ".join(sentences))]


def sections(run: Run) -> list[tuple[str, object]]:
    return [
        ("Ablations", join([settings.exposure(run), settings.answers(run), order(run), hard_negatives(run)])),
        ("Latency", latency(run)),
        ("What still succeeds", remaining(run)),
    ]
