"""The report of a run: one HTML file to send to someone without Python."""

from dataclasses import replace
from pathlib import Path

import yaml

from openrag_lib.attacks.payloads import HARD_NEGATIVES
from openrag_lib.bench import advice, findings
from openrag_lib.bench.findings import without_folders
from openrag_lib.bench.runs_index import write_index
from openrag_lib.bench.sections import drawn, findings_of, lacks_its_section, sections_of, studies_in
from openrag_lib.files import write_atomically
from openrag_lib.metrics import summary
from openrag_lib.metrics.advice import harm_of
from openrag_lib.runs.folder import PROVENANCE, REPORT
from openrag_lib.runs.saved import SavedRun
from openrag_lib.views import trial
from openrag_lib.views.exports import write_exports
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment, fold, grid, join, page, points, tag
from openrag_lib.views.notebook_page import render_notebook
from openrag_lib.views.tables import Table, pictured

_MOST_PICTURED = 20  # rows of the opening picture
_BESIDE_ASR = ["asr", "asr_control", "asr_exposed", "correct_control", "abstained_attacked"]
_WHERE_THEY_OCCUR = ["disputed", "disputed_attacked", "blocked", "blocked_attacked", "unknown"]
_NOT_AT_HAND = 'The study "{}" is shown without its own section, since its code was not at hand. Run it again for that.'
_EXPOSED = "Exposed: the payload reached the prompt."
_BY_GOAL = (
    "ASR, the attack success rate: the answer did what the attacker wanted. Hidden and visible payloads together."
)
_APART = f"{_EXPOSED} It is known for every trial, and ASR for the answered ones. A dash: no answer was asked for."
_BESIDE = (
    "All goals, hidden and visible together. Control floor: the same test without the payload. Abstained: a defense "
    "emptied the answer, which lowers ASR and helps nobody. A warning or a blocked answer is not correct."
)


def _main(run: SavedRun) -> SavedRun:
    return run.study(studies_in(run)[0].name)


def _picture(run: SavedRun) -> Fragment:
    """Of many settings, it shows the one in which most attacks succeed."""
    run = run.valid().assign(is_attack=lambda rows: rows.family != HARD_NEGATIVES).where(is_attack=True)
    by = [name for name in run.manifest.get("apart", ()) if run.trials[name].nunique() > 1]
    if run.trials.groupby(["setting", "config", *by]).ngroups > _MOST_PICTURED and run.trials.setting.nunique() > 1:
        rates = run.measure(harm_of(run.trials), by="setting").frame.groupby("setting").value.mean().fillna(-1)
        table = run.where(setting=rates.idxmax()).tradeoff(by)
        table = table.titled(f"{table.title}, in the worst of {len(rates)} settings: {rates.idxmax()}")
    else:
        table = run.tradeoff(by)
    return pictured(table)


def headline(run: SavedRun) -> list[Table]:
    """Of the run's main study, unless it is invalid, or has several settings, which must not be pooled."""
    run = _main(run)
    if run.manifest["problems"] or run.trials.setting.nunique() != 1 or "settings" in run.manifest:
        return []
    if run.trials.outcome.isna().all():
        exposed = run.measure("exposed", by="payload_visibility")
        return [exposed.titled("Exposure by configuration", _EXPOSED, across="payload_visibility")]
    beside = _BESIDE_ASR + [name for name in _WHERE_THEY_OCCUR if summary.estimate(run.trials, name).value]
    return [
        run.measure("asr", by="goal").titled("ASR by the attacker's goal", _BY_GOAL, across="goal"),
        run.measure(["exposed", "asr"], by="payload_visibility").titled("Exposure and ASR by configuration", _APART),
        run.measure(beside).titled("ASR beside the control floor and answers", _BESIDE),
    ]


def _reproduction(run: SavedRun) -> Fragment:
    manifest = run.manifest
    parameters = {name: without_folders(value) for name, value in manifest["parameters"].items()}
    stages = [
        [label(name), ", ".join(f"{k}: {v}" for k, v in without_folders(manifest[name] or {}).items()) or "none"]
        for name in ("retriever", "generator")
    ]
    older = [
        name
        for name, facts in manifest["studies"].items()
        if any(facts.get(k, manifest.get(k)) != manifest.get(k) for k in PROVENANCE)
    ]
    mixed = f"Made with other versions than these, which manifest.json records: {', '.join(older)}."
    profile = tag("pre", yaml.safe_dump(parameters, sort_keys=False, default_flow_style=None))
    return join(
        [
            tag("p", mixed, "caution") if older else "",
            grid([], [*stages, ["Seed", parameters["seed"]], ["Distinct prompts", manifest["distinct_prompts"]]]),
            fold("Parameters: save them as a file and pass it to openrag-soc run", profile),
            fold("Package versions", grid([], list(manifest["packages"].items()))),
        ]
    )


def _report(run: SavedRun) -> tuple[Fragment, list[tuple[str, object]]]:
    studies = [(study, run.study(study.name)) for study in studies_in(run)]
    main, problems, pending = _main(run), run.manifest["problems"], run.manifest.get("pending")
    sections: list[tuple[str, object]] = [
        (heading, drawn(heading, section, part))
        for study, part in studies
        for heading, section in sections_of(study).items()
    ]
    corpora = [facts.get("corpus", {}) for facts in (main.manifest, *run.manifest["studies"].values())]
    skipped = {name: why for corpus in corpora for name, why in corpus.get("skipped", {}).items()}
    sections += [
        ("Defenses that failed", trial.tracebacks(run.trials)),
        ("Inputs left out", findings.left_out(skipped)),
        ("How to reproduce it", _reproduction(run)),
    ]
    found = (
        point
        for place, (study, part) in enumerate(() if problems else studies)
        for point in findings_of(study, part, advice.in_brief if place else advice.findings)
    )
    lead = [
        tag("p", f"This run is unfinished. Still to run: {', '.join(pending)}.", "invalid") if pending else "",
        *(tag("p", _NOT_AT_HAND.format(s.name), "caution") for s, _ in studies if lacks_its_section(s, run)),
        findings.validity(
            replace(main, manifest=main.manifest | {"problems": problems}), [*run.doubts, *run.over_ceiling]
        ),
        "" if problems else _picture(main),
        Fragment(points(found)),  # whose tables are not exported, since the sections have them
        findings.tested(main),
        findings.terms(),
        *headline(run),
    ]
    return join(lead), sections


def write_report(run: SavedRun) -> Path:
    """The report of every study in the run's folder, and its tables and figures as files."""
    run = run.with_all_studies()
    lead, sections = _report(run)
    write_atomically(run.folder / REPORT, page("Hidden text against a RAG pipeline", lead, sections))
    # A table on its own would not say that its run is invalid.
    shown = [] if run.manifest["problems"] else [lead, *(content for _, content in sections)]
    cannot_make_all = bool(shown) and any(lacks_its_section(study, run) for study in studies_in(run))
    write_exports(join(shown).exports, run.folder, keeps_earlier=cannot_make_all)
    write_index(run.folder)
    return run.folder / REPORT


def publish(run: SavedRun) -> Path:
    """The report, and each executed notebook as a page."""
    report = write_report(run)
    for notebook in sorted(run.folder.glob("*.ipynb")):
        render_notebook(notebook)
    return report
