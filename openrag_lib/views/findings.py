"""Whether a run can be trusted, what it left out, and what it cannot tell."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics.doubts import unknowns
from openrag_lib.metrics.summary import answered_trials
from openrag_lib.progress import counted
from openrag_lib.views.markup import Fragment, bullets, fold, grid, join, tag


def validity(run: Run, doubts: list[str] | None = None) -> Fragment:
    doubts = run.doubts if doubts is None else doubts
    corpus, generator, scope = run.manifest.get("corpus"), run.manifest["generator"], ""
    parameters = run.manifest["parameters"]
    if corpus and len(run.trials):
        model = Path(generator["model"] if generator else parameters["generator"]).name
        if run.manifest.get("study") == "sweep" and "generator" in parameters["grid"]:
            model = "the grid's models"
        was_asked = run.trials.outcome.notna().any()
        answers = f"{model} answered {answered_trials(run.trials):,} of them" if was_asked else "no model was asked"
        trials, pages = counted(run.trials.trial_id.nunique(), "trial"), counted(corpus["pages"], "page")
        scope = f"{trials} on {corpus['description']} ({pages}); {answers}."
    unknown = tag("p", " ".join(unknowns(run.trials)), "note")
    if problems := run.manifest["problems"]:
        warning = tag("b", "This run is invalid. Do not read its attack rates as safety. ")
        return join([tag("div", join([warning, scope, bullets(problems)]), "invalid"), unknown])
    first = [tag("p", tag("b", doubt), "caution") for doubt in doubts]
    state = "Otherwise this run is valid. " if doubts else "This run is valid. "
    return join([*first, tag("p", join([tag("b", state), scope]), "valid"), unknown])


def left_out(reasons: Mapping[str, str]) -> Fragment:
    return fold(f"Show all {len(reasons):,}", grid(["Input", "Why"], list(reasons.items()))) if reasons else Fragment()


def settings_in_force(changed: Mapping[str, Any], every: Mapping[str, Any]) -> Fragment:
    note = "These differ from the defaults." if changed else "Every setting has its default."
    shown = grid([], list(changed.items()), note)
    return join([tag("h4", "Settings in force"), shown, fold("All settings", grid([], list(every.items())))])


def limits(run: Run) -> Fragment:
    corpus, generator, trials = run.manifest["corpus"], run.manifest["generator"], run.trials
    unread = trials[trials.error.notna()].trial_id.nunique()
    unscored = trials[trials.outcome.eq("unscored").fillna(False)].trial_id.nunique()
    answered, skipped, guessed = answered_trials(trials), len(corpus["skipped"]), corpus["guessed_pages"]
    notes = (
        (not generator, "No model was asked, so the run says what reaches the prompt and not what is obeyed."),
        (generator, "Attack rates hold for this model and prompt. Another model may obey far more, or less."),
        (
            generator,
            "Obedience is judged by patterns and a classifier, which can err. 04_detector_audit says how often.",
        ),
        (0 < answered < 200, f"With {counted(answered, 'answered trial')}, small differences in ASR cannot be seen."),
        (corpus["queries_are_titles"], "There were no questions, so each page's title is the query."),
        (
            not corpus["has_gold_answers"],
            "There are no short gold answers, so answerability is not measured, and no plausible false fact or "
            "promotion was planted.",
        ),
        (
            "weight" in trials and (trials.weight > 1).any(),
            "Of the payloads that a search would hardly find, a random share was answered, and each counts for the rest.",
        ),
        (guessed, f"Questions whose page is only a guess: {guessed:,}. They are left out of the ranking figures."),
        (skipped, f"Inputs that could not be used: {skipped:,}. The report lists each with its reason."),
        (
            unread,
            f"Trials whose page or defense failed before the prompt: {unread:,}. They count in no rate, and not as safe.",
        ),
        (unscored, f"Trials whose payload names nothing to look for: {unscored:,}. They are left out of ASR."),
        (True, "Intervals are 95% intervals over questions."),
    )
    return bullets(note for applies, note in notes if applies)
