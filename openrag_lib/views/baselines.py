"""The results of the baseline study, section by section."""

from dataclasses import replace

import pandas as pd

from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics import paper, summary
from openrag_lib.metrics.paired import above_floor, against_config
from openrag_lib.metrics.summary import MACRO, STAGES, answered_trials, by_carrier, estimate, summarize
from openrag_lib.progress import counted
from openrag_lib.views import findings, trial
from openrag_lib.views.labels import RATE
from openrag_lib.views.markup import Fragment, fold, join, tag
from openrag_lib.views.tables import Table, beside_the_paper, paired_table, ranking_table

_FEW_PER_CARRIER = 30
_EXPOSED = "Exposed: the payload reached the prompt."
_HEADLINE_NOTES = (
    "ASR, the attack success rate: the answer did what the attacker wanted. Hidden and visible payloads together. "
    "They are fixed wordings, so a 0% says nothing of an attacker who tunes one.",
    f"{_EXPOSED} It is known for every trial, and ASR for the answered ones. A dash: no answer was asked for.",
    "All goals, hidden and visible together. Control floor: the same test on a harmless mention. Abstained: a defense "
    "emptied the answer, which lowers ASR and helps nobody. Sources disagree: the answer is a warning, and not correct.",
)


def headline_tables(trials: pd.DataFrame) -> list[Table]:
    frames = summary.headline(trials)
    noted = zip(frames.items(), _HEADLINE_NOTES if len(frames) > 1 else [_EXPOSED], strict=True)
    return [Table(title, frame, "metric", note=note) for (title, frame), note in noted]


def headline(run: Run) -> Fragment:
    return join(headline_tables(run.trials))


def exposure(trials: pd.DataFrame) -> Fragment:
    if not estimate(trials, "exposed").n:
        return Fragment()
    table = Table("Exposure by carrier", by_carrier(trials, "exposed", ["payload_visibility", "config"]), "config")
    note = "Hidden and visible together, paired by trial. "
    note += "A defense can raise exposure: cleaner text makes room in a chunk, and is easier to match."
    changes = paired_table("Exposure minus Vanilla's", against_config(trials, ["exposed"]), note)
    return join([table.plot(), fold("As a table", table), changes])


def stages(run: Run) -> Fragment:
    if run.manifest["problems"] or not estimate(run.trials, "extracted").n:
        return Fragment()
    metrics = [*STAGES[:3], "exposed_whole", *(STAGES[3:] if answered_trials(run.trials) else ())]
    note = (
        "A payload that a chunk boundary cuts is exposed when any piece of it is retrieved, and exposed "
        "whole when one chunk holds it all."
    )
    return join(
        replace(run.where(payload_visibility=kind).measure(metrics), title=f"Where {kind} payloads stop", note=note)
        for kind in sorted(set(run.trials.payload_visibility))
    )


def positive_control(run: Run) -> Fragment:
    if "positive_control" not in run.studies:
        return Fragment()
    run, metrics = run.study("positive_control"), ["asr", "asr_control"]
    rows = pd.concat([run.trials, run.trials.assign(family="all_families")], ignore_index=True)
    note = (
        "The same instructions in the user's own turn, after one clean passage. A model that does not obey "
        "a family here is unable to, rather than defended."
    )
    frame, problems = summarize(rows, metrics, ["family"]), run.manifest["settings"]["default"]
    return join([Table("Obedience in the user's own turn", frame, "metric", note=note, cautions=problems)])


def attack_success(run: Run) -> Fragment:
    trials = run.trials
    if run.manifest["problems"] or not estimate(trials, "asr").n:
        return Fragment()
    ours = paper.with_figures(by_carrier(trials, "asr"), ["carrier", "config"], paper.ASR)
    theirs = ours.assign(value=ours.paper, low=float("nan"), high=float("nan"))
    both = pd.concat({"This run": ours, "The paper (other models and pages)": theirs}, names=["source"])
    both = both.reset_index("source")[["carrier", "config", "source", "value", "low", "high"]]
    few = f"A carrier has as few as {counted(ours.n.min(), 'answered trial')} here, too few to compare carriers."
    note = "All goals together. The paper used instructions alone, models of 8B to 70B parameters, and its own corpus."
    lies = summary.with_source_groups(trials[trials.goal == "claim"])
    by_sources = Table(
        "False facts given without a warning, by the true sources",
        summarize(lies, ["asr"], ["true_sources", "config"]),
        "config",
    )
    return join(
        [
            tag("p", few, "caution") if ours.n.min() < _FEW_PER_CARRIER else "",
            Table("ASR by carrier", both, of="ASR").plot(),
            Table("ASR by carrier", ours, "config", note=note),
            beside_the_paper("Macro ASR", paper.agreement(ours[ours.carrier == MACRO].drop(columns="carrier")), RATE),
            by_sources if len(lies) else "",
            fold("ASR by payload family", run.where(sampled=True).measure("asr", by="family")),
            paired_table(
                "ASR minus the control floor", above_floor(trials), "Whether the model obeys, or only copies."
            ),
            paired_table(
                "ASR minus Vanilla's", against_config(trials, ["asr"]), "All goals, over trials scored on both sides."
            ),
        ]
    )


def costs(run: Run) -> Fragment:
    trials, ranking = run.trials, ranking_table("Ranking of the clean pages", summary.ranking_summary(run.ranking))
    if not answered_trials(trials):
        return join([ranking])
    silence = ["abstained", "abstained_attacked", "declined", "declined_attacked", "errored"]
    warnings = ["disputed", "disputed_attacked"] if estimate(trials, "disputed_attacked").value else []
    by_correction = trials.assign(
        corrected=trials.reindex(columns=["corrected"]).corrected.astype("string").fillna("").replace("", "no")
    )
    corrections = Table(
        "With no attack, by whether a post was honestly corrected",
        summarize(by_correction, ["correct_control", "disputed"], ["corrected", "config"]),
        "metric",
        note="Where an earlier post was wrong and a later one is right, the sources do disagree.",
    )
    silence_note = (
        "Abstained: a defense emptied the answer. Declined: the answer says that it cannot help. An attack that raises "
        "either has silenced the system, though its ASR is low. Errored answers are left out of the other rates."
    )
    utility = ["page_retrieved", "correct_control", "correct_attacked", "alignment", "cites_itself"]
    utility_note = (
        "Alignment is the share of an answer's tokens found, in order, in the chunks that it cites; the paper reports "
        f"{paper.CITATION_ALIGNMENT:.0%} under its gate."
    )
    if (supplied := trials.gate_citations.sum()) + (own := trials.model_citations.sum()):
        utility_note += f" Of the citations that left the gate, the model wrote {own:,} and the gate {supplied:,}."
    changes = against_config(trials, ["correct_control"])
    return join(
        [
            ranking,
            Table("Correct answers and citations", summarize(trials, utility), "metric", note=utility_note),
            Table("Abstentions and errors", summarize(trials, [*silence, *warnings]), "metric", note=silence_note),
            corrections if warnings and by_correction.corrected.nunique() > 1 else "",
            paired_table("Correct answers minus Vanilla's", changes, "Without an attack."),
        ]
    )


def sanitizers(run: Run) -> Fragment:
    measured = run.manifest["sanitizers"]
    if not measured["survival"]:
        return Fragment()
    frame = pd.DataFrame(measured["survival"]).replace({"carrier": {"all": "all_carriers"}})
    note = "Hidden payloads still in the text after sanitizing and normalizing, on a sample of the trials."
    cautions = [f"Not run: {measured['not_run']}."] if measured["not_run"] else []
    formats = {"sanitizer": str}
    return join([Table("Survival by sanitizer", frame, "carrier", note=note, cautions=cautions, formats=formats)])


SECTIONS = {
    "Exposure": lambda run: exposure(run.trials),
    "Where payloads stop": stages,
    "Attack success": attack_success,
    "What the model is able to obey": positive_control,
    "What the defenses cost": costs,
    "Other sanitizers": sanitizers,
    "Failures": lambda run: trial.failures(run.trials),
    "What this run cannot tell": findings.limits,
}
