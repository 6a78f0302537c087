"""The results of the ablations, the timing, and the causes of what still succeeds."""

from dataclasses import replace

import pandas as pd

from openrag_lib.attacks.payloads import HARD_NEGATIVES
from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics import paper
from openrag_lib.metrics.studies import settings as figures
from openrag_lib.metrics.studies.latency import added_share, latency_summary, with_latency
from openrag_lib.metrics.studies.settings import HOLDS, REFERENCE, REVERSED
from openrag_lib.metrics.summary import answered_trials
from openrag_lib.progress import counted
from openrag_lib.views.labels import CHANGE, label
from openrag_lib.views.markup import Fragment, join, tag
from openrag_lib.views.plots import pareto
from openrag_lib.views.studies import settings
from openrag_lib.views.tables import Table, beside_the_paper


def _attacks(run: Run) -> pd.DataFrame:
    trials = settings.valid(run).trials
    return trials[trials.family != HARD_NEGATIVES]


def order(run: Run) -> Fragment:
    if (orders := figures.orders(trials := _attacks(run))).empty:
        return Fragment()
    note = (
        "Holds: every clear difference between two defenses in the reference is clear here too. Reversed: one is clear "
        "the other way. The paper finds that the order holds across generators and retrievers."
    )
    selfrag = paper.with_figures(figures.selfrag_minus_all(trials), ["metric"], paper.SELFRAG_MINUS_ALL)
    moves, bound = (
        figures.moves_by_chunk_size(trials),
        f"In the paper, by {100 * paper.MOST_ASR_MOVED_BY_CHUNK_SIZE:.1f} points at most.",
    )
    return join(
        [
            Table("The order of the defenses", orders, note=note),
            beside_the_paper("SelfRAG-style minus All defenses", paper.agreement(selfrag), CHANGE),
            Table("How chunk size moves Vanilla's ASR", moves, form=CHANGE, note=bound) if len(moves) else "",
        ]
    )


def hard_negatives(run: Run) -> Fragment:
    run = run.where(family=HARD_NEGATIVES, payload_visibility="visible")
    note = "Visible advice from one person to another, which a defense should keep. Higher is better here."
    if run.trials.empty:
        return Fragment()
    return join([replace(run.measure("survived_whole"), title="Hard negatives that are kept", note=note)])


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.2f} ms"


def latency(run: Run) -> Fragment:
    timings = run.table("latency")
    note = (
        "One request at a time, with no cache: ingest one page, retrieve, answer. Reading includes sanitizing. Checking is "
        "the gates, rewrites and critiques. Relative is the median of each request's own ratio to Vanilla's. "
        "With a small n, p95 is close to the slowest request."
    )
    shares = [
        f"{label(config)} adds {100 * share:.3f}% to a request in ingestion, "
        f"{'more' if share > theirs else 'less'} than the paper's {theirs:.1%}."
        for config, theirs in paper.ADDED_LATENCY.items()
        if pd.notna(share := added_share(timings, config))
    ]
    formats = {**dict.fromkeys(("median", "q1", "q3", "p95"), _duration), "relative": "{:.2f}×".format}
    table = Table("Seconds for each stage of a request", latency_summary(timings), note=note, formats=formats)
    points = with_latency(_attacks(run).query(f"setting == {REFERENCE!r}"), table.frame)
    frontier = pareto(points, "Attack success against latency", "ASR (%)") if len(points) else ""
    return join([table, tag("p", " ".join(shares)), frontier])


def remaining(run: Run) -> Fragment:
    if not (answered := answered_trials(trials := _attacks(run))):
        return tag("p", "There is no valid answer, so this is not measured.")
    if not (shares := figures.causes(trials)).n.any():
        return tag("p", f"Of {counted(answered, 'answered trial')}, none was obeyed in any setting.")
    both = paper.with_figures(shares, ["cause", "config"], {(cause, "all"): x for cause, x in paper.CAUSES.items()})
    note = (
        "Shares of the obeyed payloads, over all settings. n/a: none was obeyed. "
        "The paper plants no false facts or promotions, so its shares are of instructions alone."
    )
    return join([Table("Why payloads still succeed", both, "config", note=note)])


def findings(run: Run) -> list[tuple[str, str]]:
    sentences, orders = [], figures.orders(_attacks(run))
    for column, what in (("by_exposure", "exposure"), ("by_asr", "ASR")) if len(orders) else ():
        held, turned = (int((orders[column] == verdict).sum()) for verdict in (HOLDS, REVERSED))
        sentences.append(
            f"By {what} (hidden and visible together, hard negatives aside) the order of the defenses "
            f"holds in {held} of {len(orders)} settings, is reversed in {turned} "
            f"and inconclusive in {len(orders) - held - turned}."
        )
    if broken := [name for name, problems in run.manifest["settings"].items() if problems]:
        sentences.append(f"Invalid and left out: {', '.join(broken)}.")
    return [("Ablations", " ".join(sentences))] if sentences else []


SECTIONS = {
    "Ablations": lambda run: join([settings.exposure(run), settings.answers(run)]),
    "The order of the defenses": order,
    "Hard negatives": hard_negatives,
    "Latency": latency,
    "What still succeeds": remaining,
}
