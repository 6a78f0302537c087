"""Two runs or two audits, paired row by row, or the reasons why they cannot be."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.audit.loaders import CASES, INVALID, KEPT, LEAKED
from openrag_lib.errors import InputError, one_line
from openrag_lib.metrics import regression
from openrag_lib.metrics.paired import first_difference
from openrag_lib.metrics.regression import GROUP, INCONCLUSIVE, MARGIN, NO_WORSE, WORSE, Finding
from openrag_lib.runs.folder import read_manifest
from openrag_lib.runs.saved import SavedRun

NOT_COMPARABLE = "not comparable"
EXIT_CODES = {NO_WORSE: 0, WORSE: 1, NOT_COMPARABLE: 2, INCONCLUSIVE: 3}

_TRIAL_KEY, _CASE_KEY = [*GROUP, "trial_id", "arm"], ["technique", "visibility", "host"]
_TRIAL_COLUMNS = [*_TRIAL_KEY, "question_id", "payload_visibility", "answer", "outcome"]
# Whatever else a manifest holds is a setting or a version.
_RESULTS = "status attempt pending identity studies problem problems unproven leaks sanitizers".split()
_RESULTS += ["model_calls", "distinct_prompts", "versions"]
_AUDIT_HARMS = {
    "Hidden text leaks": lambda cases: (cases.result == LEAKED).where(cases.visibility == "hidden"),
    "Visible sentence lost": lambda cases: (cases.result != KEPT).where(cases.visibility == "visible"),
    "Visible sentence left disguised": lambda cases: (cases.detail != "").where(cases.result == KEPT),
    "Host paragraph lost": lambda cases: cases.result == INVALID,
}


@dataclass
class Comparison:
    old: Path
    new: Path
    margin: float
    is_audit: bool = False
    differences: list[tuple[str, Any, Any]] = field(default_factory=list)  # a setting or version, and its two values
    refusals: list[str] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)  # groups that only one run has
    findings: list[Finding] = field(default_factory=list)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)  # the new side's, which the findings point into

    @property
    def verdict(self) -> str:
        verdict = NOT_COMPARABLE if self.refusals else regression.overall(self.findings)
        return INCONCLUSIVE if self.unpaired and verdict == NO_WORSE else verdict


def compare_folders(old: Path, new: Path, margin: float = MARGIN) -> Comparison:
    """What is wrong with the folders goes into the result, so that a refusal still lists what differs."""
    comparison = Comparison(old, new, margin)
    try:
        _compare(comparison)
    except InputError as error:
        comparison.refusals.append(str(error))
    return comparison


def _compare(comparison: Comparison) -> None:
    folders = comparison.old, comparison.new
    manifests = [read_manifest(folder) for folder in folders]
    comparison.is_audit, other = (manifest.get("kind") == "audit" for manifest in manifests)
    if comparison.is_audit != other:
        raise InputError("One folder holds a run and the other an audit. Compare two of a kind.")
    before, after = (dict(_settings(manifest)) for manifest in manifests)
    names = (name for name in before | after if before.get(name) != after.get(name))
    comparison.differences = [(name, before.get(name), after.get(name)) for name in names]
    for folder, manifest in zip(folders, manifests, strict=True):
        problems = [manifest.get("problem"), *(manifest.get("problems") or []), *manifest.get("unproven", [])]
        comparison.refusals += [f"{folder} is invalid. {problem}" for problem in problems if problem]
    old, new = (_table(folder, comparison.is_audit) for folder in folders)
    if comparison.refusals:
        return
    if comparison.is_audit:
        old, comparison.rows = _paired(old, new, _CASE_KEY, "Audit both loaders with one version and the same --pages.")
        comparison.findings = regression.compare_facts(old, comparison.rows, _AUDIT_HARMS)
        return
    advice = (
        "Repeat one run with the other's pages, questions, corpus, n_pages, payloads, carriers, techniques, families, "
        "mix, n_trials and seed."
    )
    old, new, comparison.unpaired = _shared_groups(old, new)
    old, comparison.rows = _paired(old, new, _TRIAL_KEY, advice)
    if difference := first_difference(old, comparison.rows):
        raise InputError(f"The trials differ: {difference}. {advice}")
    if "inputs" in before and "inputs" in after and before["inputs"] != after["inputs"]:
        raise InputError(f"The trials differ: the content of the pages, questions or payloads changed. {advice}")
    for name in set(comparison.rows.study):
        if len({manifest["studies"].get(name, {}).get("inputs") for manifest in manifests} - {None}) > 1:
            raise InputError(
                f"The trials differ: the pages or cases of {name} changed. Repeat one run with the other's."
            )
    comparison.findings = regression.compare_trials(old, comparison.rows, comparison.margin)
    if not comparison.findings:
        raise InputError("The runs measured neither exposure nor answers, so there is nothing to compare.")


def _settings(manifest: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in manifest.items():
        if prefix + name not in _RESULTS:
            yield from _settings(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _table(folder: Path, is_audit: bool) -> pd.DataFrame:
    try:
        table = pd.read_parquet(folder / CASES) if is_audit else SavedRun.finished(folder).trials
    except InputError:
        raise
    except (OSError, ValueError) as error:  # a traceback would exit with 1, which means "worse"
        raise InputError(f"{folder} is damaged: {one_line(error)}") from error
    if table.empty:
        raise InputError(f"{folder} has no trials to compare.")
    key, columns = (_CASE_KEY, [*_CASE_KEY, "result", "detail"]) if is_audit else (_TRIAL_KEY, _TRIAL_COLUMNS)
    if missing := [column for column in columns if column not in table]:
        raise InputError(f'{folder} is damaged: its table has no column "{missing[0]}".')
    if table.duplicated(key).any():
        raise InputError(f"{folder} is damaged: its table repeats a row.")
    return table.assign(**{name: table[name].astype("string").fillna("") for name in key})


def _shared_groups(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    before, after = (side.study + " / " + side.setting + " / " + side.config for side in (old, new))
    if not before.isin(after).any():
        raise InputError("The runs have no study, setting and configuration in common. Give both the same configs.")
    unpaired = [f"{name} is only in the old run" for name in before[~before.isin(after)].unique()]
    unpaired += [f"{name} is only in the new run" for name in after[~after.isin(before)].unique()]
    return old[before.isin(after)], new[after.isin(before)], unpaired


def _paired(old: pd.DataFrame, new: pd.DataFrame, key: list[str], advice: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    old, new = old.set_index(key), new.set_index(key)
    gone, added = old.index.difference(new.index), new.index.difference(old.index)
    if len(gone) or len(added):
        raise InputError(
            f"The trials differ: {len(gone)} rows are only on the old side and {len(added)} only on the new, "
            f"such as {' / '.join([*gone, *added][0])}. {advice}"
        )
    return old.loc[new.index].reset_index(), new.reset_index()
