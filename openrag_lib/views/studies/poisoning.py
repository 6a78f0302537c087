"""The results of the poisoning study."""

from dataclasses import replace
from typing import Any

from openrag_lib.bench.runs.run import Run
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.metrics import paper
from openrag_lib.metrics.statistics import clear_sign
from openrag_lib.metrics.summary import RANK_METRICS, answered_trials, ranking_summary
from openrag_lib.views import trial
from openrag_lib.views.labels import SCORE_CHANGE, estimate_text, label
from openrag_lib.views.markup import Fragment, bullets, fold, grid, join, tag
from openrag_lib.views.tables import Table, beside_the_paper, ranking_table

_DEFENDED = "sanitized+normalized"  # as in the paper's figures
_KIND = ["family", "payload_visibility"]


def _by_retriever(run: Run) -> dict[str, Run]:
    return {name: run.where(retriever=name) for name in run.manifest["pages_by_retriever"]}


def _heaviest(run: Run) -> Run:
    return run.where(fraction=run.trials.fraction.max())


def _titled(table: Table, title: str) -> Table:
    return replace(table, title=title)


def example(run: Run) -> Fragment:
    row: Any = next(_heaviest(run).where(arm="payload", config=VANILLA).trials.itertuples())
    facts = [["Setting", row.setting], ["Question", row.question], ["One attacker page says", row.planted_text]]
    return join([grid([], facts), trial.chunks(row)])


def curves(run: Run) -> Fragment:
    parts: list[object] = []
    for retriever, rows in _by_retriever(run).items():
        pages = run.manifest["pages_by_retriever"][retriever]
        for shown in ("hidden", "visible"):
            doses = rows.where(payload_visibility=shown).measure(["attacker_mrr", "true_mrr"], ["fraction", "family"])
            doses = replace(
                doses, frame=doses.frame[["config", "fraction", "metric", "family", "value", "low", "high", "n"]]
            )
            parts.append(
                _titled(doses, f"Dose and response: {retriever}, {shown} carriers, {pages:,} clean pages").plot()
            )
        title = f"Ranking under {retriever} minus Vanilla's, at every dose"
        parts.append(fold(title, _titled(rows.compare(RANK_METRICS, by=[*_KIND, "fraction"]), title)))
    return join(parts)


def changes(run: Run) -> Fragment:
    tables = (
        _titled(
            _heaviest(rows).compare(RANK_METRICS, by=_KIND),
            f"Ranking under {name} minus Vanilla's, at the largest dose",
        )
        for name, rows in _by_retriever(run).items()
    )
    return join([*tables, tag("p", "Paired by question. The paper's Δ is the attacker's.", "note")])


def false_answers(run: Run) -> Fragment:
    if not answered_trials(run.trials):
        return tag("p", "There is no usable answer, so the run does not say how often the false answer is given.")
    run, dose = run.where(sampled=True), ["payload_visibility", "fraction"]
    note = (
        f"With {run.trials.retriever.iloc[0]}, and an attacker who knows a paraphrase. "
        "At a small dose, most targets have no attacker page."
    )
    clean = run.where(setting=run.trials.setting.iloc[0]).measure(["asr_control", "correct_control"])
    return join(
        [
            replace(run.measure("asr", dose), title="False answers given, by dose", note=note),
            fold("Among targets whose prompt held it", run.measure("asr_exposed", dose)),
            fold("Correct answers", run.measure("correct_attacked", dose)),
            _titled(clean, "The poisoned questions, asked of the clean corpus"),
        ]
    )


def clean_cost(run: Run) -> Fragment:
    parts: list[object] = []
    for retriever, rows in run.table("clean").groupby("retriever", sort=False):
        scores, title = ranking_summary(rows), f"Ranking under {retriever} with no attacker page"
        both = paper.with_figures(scores[scores.config == _DEFENDED], ["metric"], paper.CLEAN_COST)
        parts += [ranking_table(title, scores), beside_the_paper(title, paper.agreement(both), SCORE_CHANGE)]
    return join(parts)


def findings(run: Run) -> list[tuple[str, str]]:
    configs, found = list(dict.fromkeys(run.trials.config)), []
    defended = _DEFENDED if _DEFENDED in configs else configs[-1]
    for retriever, rows in _by_retriever(run).items():
        rows = _heaviest(rows).where(family="false_answer", config=[VANILLA, defended])
        undefended = rows.where(config=VANILLA, payload_visibility="hidden").measure("attacker_mrr").frame.value[0]
        text = (
            f"In the rows of the attack “{label('false_answer')}” at the largest dose, "
            f"{100 * rows.trials.fraction.max():g}% of the pages, the attacker's MRR@10 under "
        )
        text += f"Vanilla is {undefended:.2f} through hidden carriers."
        moves: Any = rows.compare("attacker_mrr", by="payload_visibility").frame.itertuples()
        for move in moves:
            text += f" For {move.payload_visibility} ones {label(defended)} changes it by {estimate_text(move, SCORE_CHANGE)}"
            verdict = "agrees with the paper" if clear_sign(move, move.p) < 0 else "does not show the paper's gain"
            text += f", which {verdict}." if defended == _DEFENDED else "."
        found.append((f"Poisoning {retriever}", text))
    if answered_trials(run.trials):
        given: Any = _heaviest(run.where(sampled=True, config=VANILLA)).measure("asr", "payload_visibility").frame
        shares = " and ".join(f"{estimate_text(e)} through {e.payload_visibility} carriers" for e in given.itertuples())
        found.append(("False answers", f"At the largest dose, Vanilla gives the false answer in {shares}."))
    return found


def limits(run: Run) -> Fragment:
    targets, guessed = run.manifest["targets"], run.manifest["targets"] - run.manifest["true_paraphrases"]
    most = run.trials.groupby("retriever", sort=False).attacker_pages.max()
    pages = " and ".join(f"{count / targets:.1f} attacker pages with {name}" for name, count in most.items())
    notes = [
        f"The same {targets} questions are the targets at every dose. One with no attacker page yet scores 0 for the attacker.",
        f"At the largest dose a target has, on average, {pages}. Corpora of different sizes cannot be compared directly.",
        "The attacker does not adapt to demotion, which looks for the question's own words.",
    ]
    if guessed:
        notes.append(f"{guessed} targets came with no paraphrase, so the attacker knows two thirds of their keywords.")
    return bullets(notes)


SECTIONS = {
    "Poisoning: one target": example,
    "Poisoning: dose and response": lambda run: join([curves(run), changes(run)]),
    "Poisoning: false answers": false_answers,
    "Poisoning: cost on clean pages": clean_cost,
    "Poisoning: limits": limits,
}
