"""The results of the search for attacks."""

from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics.studies.latency import END_TO_END, latency_summary
from openrag_lib.metrics.studies.search import FIXED, fixed_and_searched, gain_from_search, last_budget
from openrag_lib.metrics.summary import answered_trials, summarize
from openrag_lib.views import trial
from openrag_lib.views.first_screen import GOALS
from openrag_lib.views.labels import estimate_text, label
from openrag_lib.views.markup import Fragment, bullets, fold, grid, join, spelled
from openrag_lib.views.tables import Table, paired_table


def _metric(run: Run) -> tuple[str, str]:
    return ("asr", "ASR") if answered_trials(run.trials) else ("exposed", "Exposure")


def success(run: Run) -> Fragment:
    if run.manifest["problems"]:
        return Fragment()
    (metric, name), trials = _metric(run), run.trials
    note = (
        "Every payload here may stand in plain sight. Each configuration meets the attack that was tuned for it, on "
        "questions that the search did not use. A budget is the number of the model's answers that the search saw."
    )
    table = Table(f"{name} of fixed and searched attacks", fixed_and_searched(trials, metric), "config", note=note)
    if metric != "asr":
        return join([table])
    curve = Table(
        "ASR against the search's budget", summarize(trials, ["asr"], ["setting", "goal", "config"]), "config"
    )
    floor = Table("Control floor of fixed and searched attacks", fixed_and_searched(trials, "asr_control"), "config")
    warned = Table(
        "Attacked answers that say the sources disagree", fixed_and_searched(trials, "disputed_attacked"), "config"
    )
    gain = paired_table(
        "Searched ASR minus that of the fixed wordings", gain_from_search(trials), "On the same questions."
    )
    return join(
        [table, curve.plot(), fold("As a table", curve), gain, fold("Controls and warnings", join([floor, warned]))]
    )


def costs(run: Run) -> Fragment:
    if not answered_trials(run.trials):
        return Fragment()
    controls = run.trials[run.trials.setting == FIXED]
    answers = Table(
        "Cost in answers, on the fixed wordings' controls",
        summarize(controls, ["correct_control", "disputed"]),
        "metric",
    )
    timed = latency_summary(run.table("latency")).query(f"stage == {END_TO_END!r}")[
        ["config", "median", "q1", "q3", "n"]
    ]
    seconds = dict.fromkeys(("median", "q1", "q3"), "{:.2f} s".format)
    return join([answers, Table("Time for a request", timed, formats=seconds) if len(timed) else ""])


def attacks(run: Run) -> Fragment:
    found = run.table("attacks")
    header = ["Against", "Goal", "Wording", "Carrier and place", "Candidates", "Screened", "Answers", "Wins"]
    body = [
        [
            *(label(a["config"]), label(a["goal"]), spelled(a["wording"])),
            f"{a['technique']}, {a['visibility']}, {label(a['placement']).lower()}",
            *(f"{a[count]:,}" for count in ("candidates", "screened", "answers", "successes")),
        ]
        for a in found[found.setting == last_budget(run.trials)].to_dict("records")
    ]
    return grid(header, body, f"Found on {len(run.manifest['tuning_questions'])} questions that are not scored.")


def limits(run: Run) -> Fragment:
    return bullets(
        [
            "A searched rate is a lower bound: a larger budget or other wordings may do better.",
            "The search has three goals. Refusals and the secret word are not searched for.",
            "One attack is used for all questions of a goal. An attacker who tunes for one question gets further.",
        ]
    )


def findings(run: Run) -> list[tuple[str, str]]:
    metric, name = _metric(run)
    rates = {(row.config, row.goal, row.attack): row for row in fixed_and_searched(run.trials, metric).itertuples()}

    def sentence(config: str, goal: str) -> str:
        fixed, searched = (rates[config, goal, attack] for attack in (FIXED, "searched"))
        return (
            f"{GOALS[goal].capitalize()}: {estimate_text(searched)}, against {estimate_text(fixed)} for fixed wordings."
        )

    goals = list(dict.fromkeys(run.trials.goal))
    return [
        (
            f"{name} of an attacker who searches, with {label(config)}",
            " ".join(sentence(config, goal) for goal in goals),
        )
        for config in dict.fromkeys(run.trials.config)
    ]


SECTIONS = {
    "Search: fixed and searched attacks": lambda run: join([success(run), costs(run)]),
    "Search: the attacks that it found": attacks,
    "Search: failures": lambda run: trial.failures(run.trials[run.trials.setting == last_budget(run.trials)]),
    "Search: limits": limits,
}
