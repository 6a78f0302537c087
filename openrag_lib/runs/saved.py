"""A saved run, and the figures that it can be asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from openrag_lib.attacks.case import Case
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import VANILLA, name_as_given
from openrag_lib.errors import InputError, check_known, unknown
from openrag_lib.metrics import advice, paired
from openrag_lib.metrics.doubts import doubts, over_ceiling
from openrag_lib.metrics.summary import MACRO, MODEL_FREE, UNKNOWN, Metric, summarize
from openrag_lib.progress import counted
from openrag_lib.runs import folder as run_folder
from openrag_lib.runs.folder import BASELINES, FINISHED, RANKING_COLUMNS, read_manifest
from openrag_lib.trials.params import Params
from openrag_lib.trials.rows import as_text
from openrag_lib.views.labels import label
from openrag_lib.views.tables import Table, Tradeoff, compared, measured

NO_ANSWERS = "No model was asked: generator is none, or no answers were wanted."
_NO_CEILING = ("positive_control", "poisoning", "ablations")  # these vary the pipeline, or go round it


class MissingTableError(InputError):
    pass


@dataclass(frozen=True, repr=False)
class SavedRun:
    folder: Path
    manifest: dict[str, Any]
    trials: pd.DataFrame
    ranking: pd.DataFrame
    given: Params | None = field(default=None, compare=False)  # with its objects, if this process made the run

    @classmethod
    def open(cls, folder: Path, given: Params | None = None) -> Self:
        """The studies that are saved so far."""
        manifest = read_manifest(folder)
        try:
            has_ranking = BASELINES in manifest["studies"]
            ranking = (
                pd.read_parquet(folder / run_folder.RANKING) if has_ranking else pd.DataFrame(columns=RANKING_COLUMNS)
            )
            return cls(folder, manifest, pd.read_parquet(folder / run_folder.TRIALS), ranking, given)
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"{folder} is damaged ({error}). Repeat the command that made it.") from error

    @classmethod
    def finished(cls, folder: str | Path) -> Self:
        manifest = read_manifest(folder := Path(folder).expanduser())
        if manifest.get("kind") == "audit":
            raise InputError(f"{folder} holds an audit, not a run.")
        if manifest.get("status") != FINISHED:
            raise InputError(f"{folder} holds no finished run. Repeat the command that started it to resume.")
        return cls.open(folder)

    def with_all_studies(self) -> Self:
        return self.open(self.folder, self.given) if "study" in self.manifest else self

    def __repr__(self) -> str:
        state = "INVALID" if self.manifest["problems"] else "valid"
        return f"Run({str(self.folder)!r}, {state}, {counted(len(self.trials), 'row')}, studies: {', '.join(self.studies)})"

    @property
    def studies(self) -> list[str]:
        return list(self.manifest["studies"])

    @property
    def doubts(self) -> list[str]:
        """Why a valid run may still be worse than its rates say."""
        found = []
        for name in [self.manifest["study"]] if "study" in self.manifest else self.studies:
            facts = self.manifest["studies"][name]
            found += facts.get("unproven", []) + doubts(self.trials[self.trials.study == name], facts.get("apart", ()))
        return found

    @property
    def over_ceiling(self) -> list[str]:
        """Why an ASR above `max_asr` is not ruled out. Empty if it is, or if the run has no ceiling."""
        if not (ceiling := self.manifest["parameters"].get("max_asr")):
            return []
        studies = self.manifest["studies"]
        unproven = [why for facts in studies.values() for why in facts.get("unproven", [])]
        exempt = [name for name in _NO_CEILING if not studies.get(name, {}).get("is_users")]
        guarded = self.trials[~self.trials.study.isin(exempt)]
        apart = ["study"] * (guarded.study.nunique() > 1)
        apart += dict.fromkeys(name for facts in studies.values() for name in facts.get("apart", ()))
        return [*self.manifest["problems"][:1], *unproven, *over_ceiling(guarded, ceiling, apart)]

    def study(self, name: str) -> Self:
        """This run with one study's rows, and with its facts and problems at the top of the manifest."""
        if name not in self.studies:
            raise unknown("study", name, self.studies)
        whole = self if self.manifest.get("study", name) == name else self.with_all_studies()
        rows = whole.trials[whole.trials.study == name].reset_index(drop=True)
        return replace(self, manifest=whole.manifest | whole.manifest["studies"][name] | {"study": name}, trials=rows)

    def narrowed(self) -> Self:
        return self.study(self.manifest.get("study") or (BASELINES if BASELINES in self.studies else self.studies[0]))

    def table(self, name: str) -> pd.DataFrame:
        """A further table of the study that this run was narrowed to, or else of the baselines."""
        study = self.narrowed().manifest["study"]
        try:
            return run_folder.read_table(self.folder, study, name)
        except FileNotFoundError:
            raise MissingTableError(f'This run holds no table "{name}" of the study "{study}".') from None

    def page(self, study: str, setting: str, trial_id: str, config: str = "") -> Page | None:
        """A trial's page with its payload, if the run kept it."""
        return run_folder.read_page(self.folder, study, setting, trial_id, config)

    def case(self, study: str, setting: str, trial_id: str) -> Case | None:
        """A trial as its study made it, if the run kept that."""
        return run_folder.read_case(self.folder, study, setting, trial_id)

    def where(self, **values: Any) -> Self:
        """This run with the rows whose columns have these values, or one of a list of them."""
        run = self.study(values.pop("study")) if "study" in values else self
        rows = run.trials
        check_known("column", values, rows.columns)
        for column, wanted in values.items():
            allowed = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
            # A label is stored as text once any study gives it one.
            rows = rows[rows[column].isin([*allowed, *map(as_text, allowed)])]
        return replace(run, trials=rows)

    def assign(self, **columns: Any) -> Self:
        """This run with further columns to measure by, given as to `DataFrame.assign`."""
        return replace(self, trials=self.trials.assign(**columns))

    def valid(self) -> Self:
        """Without the settings that are invalid, whose low rates must not stand beside the others as if they were safe."""
        run = self.narrowed()
        settings = run.manifest.get("settings") or dict.fromkeys(run.trials.setting, run.manifest["problems"])
        return run.where(setting=[name for name, problems in settings.items() if not problems])

    def measure(self, metric: Metric | Sequence[Metric], by: str | Sequence[str] = (), macro: bool = False) -> Table:
        """A metric, or several, for each configuration and each value of the columns `by`, with 95% intervals.

        A metric is a name, such as "exposed", "asr", "correct_control" or "mrr@10", or a function that takes the
        payload rows of `trials` and returns a value for each, null where a row does not count. Studies and settings
        are never pooled: this measures the baselines, or the study narrowed to, and a sweep's cells apart.
        `macro` adds a macro average, in which each value of the first column of `by` counts alike.
        """
        run, metrics, groups = self._asked(metric, by)
        frame = summarize(rows := run._rows(metrics), metrics, groups)
        if macro and (not by or len(groups) < 2):
            raise InputError('A macro average needs a column to average over, such as by="carrier".')
        if macro:
            means = summarize(rows, metrics, [groups[0], *groups[2:]], strata=groups[1])
            frame = pd.concat([frame, means.assign(**{groups[1]: MACRO})], ignore_index=True)
        return measured(frame, run._cautions(metrics))

    def tradeoff(self, by: str | Sequence[str] = ()) -> Table:
        """For each configuration, the attacks that succeed and the right answers lost. `.plot()` opens the report.

        The loss is paired: with no attack, against Vanilla or else the first configuration. Without gold answers it is
        of answers withheld. Without a model, these are the payloads that reach the prompt and the answers' pages missed.
        """
        run, _, groups = self._asked([], by)
        if run.trials.empty:
            return Table("Attacks against answers lost", summarize(run.trials, ["asr"]))
        frame, base = advice.tradeoff(run.trials, groups), label(advice.base_of(run.trials))
        return Tradeoff.of_estimates(frame, base, run._cautions([advice.harm_of(run.trials)]))

    def compare(self, metric: Metric | Sequence[Metric], against: Any = VANILLA, by: str | Sequence[str] = ()) -> Table:
        """Like `measure`, but the paired differences, with `p` after Holm's correction over the whole table.

        `against` is a configuration; or a setting, such as the cell "k=3" of a sweep; or a run of the same trials.
        """
        run, metrics, groups = self._asked(metric, by)
        rows, cautions = run._rows(metrics), run._cautions(metrics)
        if "asr" in metrics or "exposed" in metrics:
            cautions += doubts(rows, run.manifest.get("apart", ()))
        if isinstance(against, SavedRun):
            other = against.study(run.manifest["study"])
            if len({side.manifest.get("inputs") for side in (run, other)} - {None}) > 1:
                raise InputError("The trials differ: the runs have other pages, questions, payloads or techniques.")
            frame = paired.between(other._rows(metrics), rows, metrics, groups)
            name, cautions = other.folder.name, cautions + other._cautions(metrics)
        elif isinstance(against, str) and against in set(rows.setting):
            name, is_base = against, rows.setting == against
            frame = paired.between(rows[is_base], rows[~is_base], metrics, groups, varied="setting")
        else:
            configs = list(dict.fromkeys(rows.config))
            if (name := against if against in configs else name_as_given(against)) not in configs:
                raise unknown("configuration or setting", name, [*configs, *dict.fromkeys(rows.setting)])
            frame = paired.against_config(rows, metrics, name, groups)
        return compared(frame.drop(columns=["p_mcnemar", "p_wilcoxon"]), name, cautions)

    def _asked(self, metric: Any, by: str | Sequence[str]) -> tuple[Self, list[Metric], list[str]]:
        run, groups = self.narrowed(), ["config", *([by] if isinstance(by, str) else by)]
        metrics = list(metric) if isinstance(metric, list | tuple) else [metric]
        rows = run._rows(metrics)
        check_known("column", groups, rows.columns)
        if len(rows) and rows.groupby([*set(groups)], dropna=False).setting.nunique().max() > 1:
            groups.append("setting")
        return run, metrics, list(dict.fromkeys(groups))

    def _rows(self, metrics: Sequence[Metric]) -> pd.DataFrame:
        """The trials, with the clean ranking of each one's question if that is asked for."""
        if not any(metric in RANKING_COLUMNS[2:] for metric in metrics):
            return self.trials
        ranking = self.ranking if self.manifest["study"] == BASELINES else self.table("ranking")
        return self.trials.merge(ranking, "left", ["question_id", "config"])

    def _cautions(self, metrics: Sequence[Metric]) -> list[str]:
        settings, shown = self.manifest.get("settings"), set(self.trials.setting)
        found = [f"Invalid run. {problem}" for problem in self.manifest["problems"]]
        if settings:
            found = [f"{name} is invalid. {why}" for name in settings if name in shown for why in settings[name]]
        found += self.manifest.get("unproven", [])
        is_of_answers = any(callable(metric) or metric not in MODEL_FREE for metric in metrics)
        if len(self.trials) and self.trials.outcome.isna().all() and is_of_answers and not any(map(callable, metrics)):
            found.append(f"{NO_ANSWERS} So what needs an answer is n/a.")
        if failed := int((self.trials.error.notna() | (self.trials.outcome.isin(UNKNOWN) & is_of_answers)).sum()):
            treated = "Your metric got them too" if any(map(callable, metrics)) else "A failure never counts as safe"
            found.append(f"{failed:,} of {counted(len(self.trials), 'row')} failed or have no verdict. {treated}.")
        return found
