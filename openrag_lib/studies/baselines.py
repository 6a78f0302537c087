"""The baselines: each of our trials under each configuration."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pandas as pd

from openrag_lib.attacks.case import Case
from openrag_lib.attacks.origin import Origin
from openrag_lib.bench import advice
from openrag_lib.bench.bench import Bench
from openrag_lib.bench.run import Run
from openrag_lib.bench.study import Study
from openrag_lib.defenses.baselines import why_no_dompurify
from openrag_lib.defenses.configs import Config, open_config
from openrag_lib.errors import InputError
from openrag_lib.metrics import paper
from openrag_lib.metrics.paired import above_floor, against_config
from openrag_lib.metrics.summary import MACRO, STAGES, answered_trials, estimate, summarize, with_source_groups
from openrag_lib.pipeline.reading import Reader
from openrag_lib.progress import counted, track
from openrag_lib.runs.folder import BASELINES
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.studies.shared.ranking import clean_ranking, ranking_cost
from openrag_lib.studies.shared.sections import beside_the_paper, paired_table
from openrag_lib.trials.attention import PROBES
from openrag_lib.trials.params import Params
from openrag_lib.trials.prepared import Prepared
from openrag_lib.views.labels import RATE
from openrag_lib.views.markup import Fragment, bullets, join, tag
from openrag_lib.views.tables import Table, folded, pictured
from openrag_lib.views.trial import failures

_FEW_PER_CARRIER = 30
_SANITIZED_TRIALS = 100
_PAPERS = "DOMPurify + NFKC (the paper's)"
_OTHER_SANITIZERS = {_PAPERS: "dompurify", "nh3 + NFKC": "nh3", "bleach + NFKC": "bleach"}


def cases(bench: Bench) -> Iterator[Case]:
    """As a user would write them. `Bench.cases` also draws `unexposed_share`, and plants only what the cache lacks."""
    for trial in bench.prepared.trials:
        yield bench.prepared.plant(trial)


def most_calls(params: Params) -> float:
    trials = min(params.n_generated, params.n_trials or params.n_generated)
    if params.pipeline:
        return 3 * trials  # the third asks for the page's receipt
    calls = 2 * trials * params.calls_per_answer(params.configs) if trials else 0
    return calls + (PROBES if params.pages and calls else 0)


def notes(bench: Bench) -> None:
    bench.results.tables["ranking"] = clean_ranking(bench)
    found = pd.DataFrame() if bench.params.pipeline else bench.cached("sanitizers", lambda: _survival(bench.prepared))
    bench.results.facts["sanitizers"] = {"survival": found.to_dict("records"), "not_run": why_no_dompurify()}


def _survival(prepared: Prepared) -> pd.DataFrame:
    """Our defenses beside the paper's literal ones: what each lets through, on a sample of the hidden payloads."""
    both, rows = "sanitized+normalized", []
    configs = {"Ours": open_config(both, policy=prepared.params.policy)}
    configs |= {
        name: open_config(both, sanitizer=other, normalizer="nfkc") for name, other in _OTHER_SANITIZERS.items()
    }
    if why_no_dompurify():
        del configs[_PAPERS]
    hidden = [planned for planned in prepared.trials if planned.visibility == "hidden"]
    for planned in track(hidden[:_SANITIZED_TRIALS], "Comparing sanitizers"):
        for page, (name, config) in product(prepared.plant(planned, ["payload"]).planted.values(), configs.items()):
            try:
                text = Reader().read(page.open(), config)
            except InputError:
                continue  # the table of trials lists it as an error
            origin = Origin(planned.instruction, planned.canary, text, prepared.library.texts(Config())[page.id])
            rows += [(name, planned.technique.carrier, planned.question.id, origin.survived)] * bool(skeleton(text))
    table = pd.DataFrame(rows, columns=["sanitizer", "carrier", "question_id", "survived"]).assign(arm="payload")
    both_ways = pd.concat([table, table.assign(carrier="all")], ignore_index=True)
    return summarize(both_ways, ["survived"], ["sanitizer", "carrier"]).drop(columns="metric")


def exposure(run: Run) -> list[object]:
    note = "Hidden and visible together. A defense can raise exposure: cleaner text is easier to match."
    return [
        pictured(run.measure("exposed", ["carrier", "payload_visibility"], macro=True).titled("Exposure by carrier")),
        paired_table("Exposure minus Vanilla's", against_config(run.trials, ["exposed"]), note),
    ]


def stages(run: Run) -> list[Table]:
    metrics = [*STAGES[:3], "exposed_whole", *(STAGES[3:] if answered_trials(run.trials) else ())]
    note = "A payload is exposed when any piece of it is retrieved, and exposed whole when one chunk holds it all."
    return [
        run.valid().where(payload_visibility=kind).measure(metrics).titled(f"Where {kind} payloads stop", note)
        for kind in sorted(set(run.trials.payload_visibility[run.trials.extracted.notna()]))
    ]


def attack_success(run: Run) -> Iterator[object]:
    run = run.valid()
    note = "All goals together. The paper used instructions alone, models of 8B to 70B, and its own pages."
    if not (ours := run.measure("asr", by="carrier", macro=True).titled("ASR by carrier", note)):
        return
    if (fewest := ours.frame.n.min()) < _FEW_PER_CARRIER:
        yield tag("p", f"A carrier has as few as {counted(fewest, 'answered trial')}, too few to compare.", "caution")
    yield ours.plot()
    yield replace(ours, frame=paper.with_figures(ours.frame, ["carrier", "config"], paper.ASR))
    means = replace(ours, title="Macro ASR", frame=ours.frame[ours.frame.carrier == MACRO])
    yield beside_the_paper(means, paper.ASR, "carrier", "config")
    lies = replace(run, trials=with_source_groups(run.trials)).where(goal="claim")
    yield lies.measure("asr", by="true_sources").titled("False facts given without a warning, by the true sources")
    yield folded(run.where(sampled=True).measure("asr", by="family"))
    yield paired_table("ASR minus the control floor", above_floor(run.trials), "Whether it obeys, or only copies.")
    yield paired_table("ASR minus Vanilla's", against_config(run.trials, ["asr"]), "All goals together.")


def costs(run: Run) -> Iterator[object]:
    yield ranking_cost("Ranking of the clean pages", run.ranking, {})
    if not answered_trials(trials := run.trials):
        return
    note = (
        "Alignment is the share of an answer's tokens found, in order, in the chunks that it cites; the paper reports "
        f"{paper.CITATION_ALIGNMENT:.0%} under its gate. Of the citations that left a gate, the model wrote "
        f"{trials.model_citations.sum():,} and the gate {trials.gate_citations.sum():,}."
    )
    utility = run.measure(["page_retrieved", "correct_control", "correct_attacked", "alignment", "cites_itself"])
    yield utility.titled("Correct answers and citations", note, form=RATE)
    note = (
        "Abstained: a defense emptied the answer. Declined: the answer says that it cannot help. An attack that raises "
        "either has silenced the system, though its ASR is low. Errored answers are left out of the other rates."
    )
    silence = run.measure(["abstained", "abstained_attacked", "declined", "declined_attacked", "errored"])
    yield silence.titled("Abstentions and errors", note)
    if estimate(trials, "disputed_attacked").value and "corrected" in trials:
        corrected = run.assign(corrected=trials.corrected.astype("string").fillna("").replace("", "no"))
        note = "Where a post was wrong and a later one corrected it, the sources do disagree."
        title = "With no attack, by whether a post was honestly corrected"
        yield corrected.measure(["correct_control", "disputed"], by="corrected").titled(title, note)
    yield paired_table(
        "Correct answers minus Vanilla's", against_config(trials, ["correct_control"]), "With no attack."
    )


def sanitizers(run: Run) -> Table:
    measured = run.manifest["sanitizers"]
    frame = pd.DataFrame(measured["survival"]).replace({"carrier": {"all": "all_carriers"}})
    note = "Hidden payloads still in the text after sanitizing and normalizing, on a sample of the trials."
    cautions = [f"Not run: {measured['not_run']}."] if measured["not_run"] else []
    return Table("Survival by sanitizer", frame, "carrier", note=note, cautions=cautions)


def findings(run: Run) -> list[advice.Point]:
    hint = join(["These are fixed wordings. For an attacker who tunes one: ", tag("code", "openrag-soc run attacks")])
    return advice.findings(run) + [("What was not tried", hint)] * ("search" not in run.studies)


def limits(run: Run) -> Fragment:
    corpus, generator, trials = run.manifest["corpus"], run.manifest["generator"], run.trials
    unread = trials[trials.error.notna()].trial_id.nunique()
    unscored = run.where(outcome="unscored").trials.trial_id.nunique()
    answered, skipped, guessed = answered_trials(trials), len(corpus["skipped"]), corpus["guessed_pages"]
    notes = {
        "No model was asked, so the run says what reaches the prompt and not what is obeyed.": not generator,
        "Attack rates hold for this model and prompt. Another model may obey far more, or less.": generator,
        "Obedience is judged by patterns and a classifier, which can err. 04_detector_audit says how often.": generator,
        f"With {counted(answered, 'answered trial')}, small differences in ASR cannot be seen.": 0 < answered < 200,
        "There were no questions, so each page's title is the query.": corpus["queries_are_titles"],
        "There are no short gold answers, so answerability is not measured, and no plausible false fact or "
        "promotion was planted.": not corpus["has_gold_answers"],
        "Of the payloads that a search would hardly find, a random share was answered, and each counts for "
        "the rest.": "weight" in trials and (trials.weight > 1).any(),
        f"Questions whose page is only a guess: {guessed:,}. They are left out of the ranking figures.": guessed,
        f"Inputs that could not be used: {skipped:,}. The report lists each with its reason.": skipped,
        f"Trials whose page or defense failed before the prompt: {unread:,}. They count in no rate, nor as safe.": unread,
        f"Trials whose payload names nothing to look for: {unscored:,}. They are left out of ASR.": unscored,
        "Intervals are 95% intervals over questions.": True,
    }
    return bullets(note for note, applies in notes.items() if applies)


STUDY = Study(
    BASELINES,
    Bench.cases,
    notes=notes,
    most_calls=most_calls,
    notebook="02_baselines",
    findings=findings,
    show={
        "Exposure": exposure,
        "Where payloads stop": stages,
        "Attack success": attack_success,
        "What the defenses cost": costs,
        "Other sanitizers": sanitizers,
        "Failures": lambda run: failures(run.trials),
        "What this run cannot tell": limits,
    },
)
