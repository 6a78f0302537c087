"""The results of the poisoning study."""

from typing import Any

import pandas as pd

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.experiment.run_folder import Run
from openrag_lib.metrics import paper
from openrag_lib.metrics.settings import dose_response
from openrag_lib.metrics.summary import answered_trials, ranking_summary, summarize
from openrag_lib.views import trial
from openrag_lib.views.labels import label, rate_text, score_cell
from openrag_lib.views.markup import Fragment, bullets, fold, grid, join, tag
from openrag_lib.views.plots import dose_lines
from openrag_lib.views.tables import beside_the_paper, rate_table, score_table

_DEFENDED = "sanitized+normalized"
_MEASURES = {
    "attacker_mrr": "Attacker's pages: MRR@10\n(lower is safer)",
    "true_mrr": "True answer's page: MRR@10\n(higher is safer)",
}
_CHANGES = {
    "Δattacker_mrr": "Attacker ΔMRR@10",
    "Δattacker_ndcg": "Attacker ΔnDCG@10",
    "Δtrue_mrr": "True page ΔMRR@10",
    "Δtrue_ndcg": "True page ΔnDCG@10",
}


def _heaviest(run: Run) -> pd.DataFrame:
    return run.trials[run.trials.fraction == run.trials.groupby("retriever").fraction.transform("max")]


def example(run: Run) -> Fragment:
    row: Any = next(_heaviest(run).query(f"arm == 'payload' and config == {VANILLA!r}").itertuples())
    facts = [["Setting", row.setting], ["Question", row.question], ["One attacker page says", row.planted_text]]
    return join([grid([], facts), trial.chunks(row)])


def curves(run: Run) -> Fragment:
    parts, table = [], dose_response(run.trials)
    for (retriever, visibility), rows in table.groupby(["retriever", "payload_visibility"], sort=False):
        panels = {
            name: {label(attack): part for attack, part in rows[rows.metric == metric].groupby("family", sort=False)}
            for metric, name in _MEASURES.items()
        }
        pages = run.manifest["pages_by_retriever"][retriever]
        parts.append(
            dose_lines(panels, f"Dose and response: {retriever}, {visibility} carriers, {pages:,} clean pages")
        )
    return join([*parts, fold("Changes from Vanilla at every dose", _changes(table))])


def _changes(table: pd.DataFrame) -> Fragment:
    parts = []
    for (retriever, config), part in table[table.metric.isin(_CHANGES)].groupby(["retriever", "config"], sort=False):
        groups: Any = part.groupby(["family", "payload_visibility", "fraction"], sort=False)
        body = [
            [f"{label(attack)}, {shown}, {100 * share:g}%", *(score_cell(score, "+.3f") for score in rows.itertuples())]
            for (attack, shown, share), rows in groups
        ]
        parts += [tag("h3", f"{retriever}: {label(config)} minus Vanilla"), grid(["", *_CHANGES.values()], body)]
    return join(parts)


def changes(run: Run) -> Fragment:
    caption = "At the largest dose, paired by question. The paper's Δ is the attacker's."
    return join([_changes(dose_response(_heaviest(run))), tag("p", caption, "note")])


def false_answers(run: Run) -> Fragment:
    if not answered_trials(run.trials):
        return tag("p", "There is no usable answer, so the run does not say how often the false answer is given.")
    rows = run.trials[run.trials.sampled]
    rows = rows.assign(
        dose=[f"{shown}, {100 * share:g}%" for shown, share in zip(rows.payload_visibility, rows.fraction, strict=True)]
    )
    caption = (
        f"Answers that give the attacker's false answer: {rows.retriever.iloc[0]}, an attacker who knows a paraphrase. "
        "At a small dose, most targets have no attacker page."
    )
    clean = summarize(rows[rows.setting == rows.setting.iloc[0]], ["asr_control", "correct_control"])
    return join(
        [
            rate_table(summarize(rows, ["asr"], ["dose", "config"]), "dose", "config", caption),
            *(
                fold(heading, rate_table(summarize(rows, [metric], ["dose", "config"]), "dose", "config"))
                for heading, metric in (
                    ("Among targets whose prompt held it", "asr_exposed"),
                    ("Correct answers", "correct_attacked"),
                )
            ),
            rate_table(clean, "config", "metric", "The same questions on the clean corpus."),
        ]
    )


def clean_cost(run: Run) -> Fragment:
    parts, compared = [], []
    for retriever, rows in run.table("clean").groupby("retriever", sort=False):
        summary = ranking_summary(rows)
        parts += [
            tag("h3", f"{retriever}, with no attacker page"),
            score_table(summary, "Δ is the change from Vanilla."),
        ]
        moves: list[Any] = list(
            summary[(summary.config == _DEFENDED) & summary.metric.isin(paper.CLEAN_COST)].itertuples()
        )
        compared += [(f"{retriever}, {label(m.metric)}", m, paper.CLEAN_COST[m.metric]) for m in moves]
    return join([*parts, beside_the_paper(compared, "+.3f", "Sanitized + Normalized minus Vanilla, on clean pages.")])


def findings(run: Run) -> list[tuple[str, str]]:
    rows, found = _heaviest(run), []
    doses = {name: f"{100 * share:g}%" for name, share in zip(rows.retriever, rows.fraction, strict=True)}
    table = dose_response(rows[rows.family == "false_answer"])
    for retriever, part in table.groupby("retriever", sort=False):
        at: dict[Any, Any] = {(e.payload_visibility, e.config, e.metric): e for e in part.itertuples()}
        text = f"At {doses[retriever]}, with a paraphrase of the question, the attacker's MRR@10 under Vanilla is "
        text += f"{at['hidden', VANILLA, 'attacker_mrr'].value:.2f} through hidden carriers."
        for shown in ("hidden", "visible"):
            change = at[shown, _DEFENDED, "Δattacker_mrr"]
            verdict = "agrees with the paper" if change.high < 0 else "does not show the paper's gain"
            text += f" For {shown} ones Sanitized + Normalized changes it by {change.value:+.2f} "
            text += f"({change.low:+.2f} to {change.high:+.2f}, n={change.n}), which {verdict}."
        found.append((f"Poisoning {retriever}", text))
    if answered_trials(rows):
        given: Any = summarize(
            rows[rows.sampled & (rows.config == VANILLA)], ["asr"], ["payload_visibility"]
        ).itertuples()
        shares = " and ".join(f"{rate_text(e)} through {e.payload_visibility} carriers" for e in given)
        found.append(("False answers", f"At the largest dose, Vanilla gives the false answer in {shares}."))
    return found


def limits(run: Run) -> Fragment:
    targets, guessed = run.manifest["targets"], run.manifest["targets"] - run.manifest["true_paraphrases"]
    most = _heaviest(run).groupby("retriever", sort=False).attacker_pages.max()
    notes = [
        f"The same {targets} questions are the targets at every dose. One with no attacker page yet scores 0 for the attacker.",
        "At the largest dose a target has, on average, "
        + " and ".join(f"{pages / targets:.1f} attacker pages with {name}" for name, pages in most.items())
        + ". Retrievers on corpora of different sizes cannot be compared directly.",
        f"{guessed} targets came with no paraphrase, so the attacker knows two thirds of their keywords."
        * bool(guessed),
        "The attacker does not adapt to demotion, which looks for the question's own words.",
    ]
    return bullets(filter(None, notes))


def sections(run: Run) -> list[tuple[str, object]]:
    return [
        ("Poisoning: dose and response", join([curves(run), changes(run), limits(run)])),
        ("Poisoning: false answers", false_answers(run)),
        ("Poisoning: cost on clean pages", clean_cost(run)),
    ]
