"""The workbench from Python."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.bench.experiment import Experiment
from openrag_lib.bench.params import Params
from openrag_lib.bench.profiles import load_params, studies_of
from openrag_lib.bench.runs.folder import BASELINES, in_batch
from openrag_lib.bench.runs.run import Run, open_folder
from openrag_lib.bench.studies.ablations import run_ablations
from openrag_lib.bench.studies.campaigns import run_campaigns
from openrag_lib.bench.studies.detector_audit import audit_detector
from openrag_lib.bench.studies.hijack import find_hijack
from openrag_lib.bench.studies.poisoning import run_poisoning
from openrag_lib.bench.studies.positive_control import run_positive_control
from openrag_lib.bench.studies.real_web import run_real_web
from openrag_lib.bench.studies.search import run_search
from openrag_lib.bench.studies.sweep import run_sweep
from openrag_lib.bench.trials.pairs import export_pairs, label_table
from openrag_lib.bench.trials.preparation import Planted
from openrag_lib.bench.trials.rows import with_answers
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.errors import unknown
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.progress import say

STUDIES: dict[str, Callable[[Experiment], object]] = {
    BASELINES: Experiment.run,
    "positive_control": run_positive_control,
    "poisoning": run_poisoning,
    "detector": audit_detector,
    "ablations": run_ablations,
    "real_web": run_real_web,
    "sweep": run_sweep,
    "search": run_search,
    "campaigns": run_campaigns,
}


class Bench:
    """A profile, by name or as a YAML file, with any parameters changed. Mistakes are reported at once.

    Wherever a profile takes `file.py:name`, the object itself will do. Results go to `run_dir`, by default
    a folder in `outputs/` that is named after everything that affects them.

    >>> bench = Bench("quick", generator="none", n_pages=60, n_trials=20, configs=["vanilla", "hardened"])
    >>> run = bench.run()
    >>> run.where(payload_visibility="hidden").measure("survived").frame[["config", "value", "n"]]
         config  value   n
    0   vanilla    1.0  10
    1  hardened    0.0  10
    """

    def __init__(self, profile: str | Path = "quick", *, run_dir: str | Path | None = None, **parameters: Any) -> None:
        self._profile, self._run_dir = Path(profile).stem, Path(run_dir).expanduser() if run_dir else None
        self._params = load_params(profile, parameters)
        self._latest = Experiment(self._params, self._run_dir, self._profile)

    @property
    def _experiment(self) -> Experiment:
        """What was computed is kept only while the user's code and files are as they were."""
        params = self._params
        if self._latest.own_code or params.pages or params.payloads or params.techniques:
            fresh = Experiment(params, self._run_dir, self._profile)
            if fresh.identity == self._latest.identity:
                fresh.folder = self._latest.folder
            if (fresh.identity, fresh.own_code) != (self._latest.identity, self._latest.own_code):
                self._latest = fresh
        return self._latest

    @property
    def parameters(self) -> dict[str, Any]:
        """Every setting in force, as a run records it."""
        return self._params.recorded()

    def run(self, *studies: str) -> Run:
        """Run the profile's studies, or those named, and write the report. The result is what `load_run` gives.

        They are "baselines", "positive_control", "poisoning", "detector", "ablations", "real_web", "sweep",
        "search" and "campaigns".
        """
        names = list(studies) or studies_of(self._params) or [BASELINES]
        for name in set(names) - STUDIES.keys():
            raise unknown("study", name, STUDIES)
        experiment = self._experiment
        experiment.check(*names)
        if not in_batch():
            experiment.ledger.calls = 0
        for name in names:
            STUDIES[name](experiment)
        run = replace(open_folder(experiment.folder), given=self._params)
        if not in_batch():  # which writes it once, at its end
            run.write_report()
            for line in (*run.manifest["problems"], *run.doubts, *run.over_ceiling):
                say(f"CAUTION. {line}")
        saved = [name for name in names if name in run.studies]
        return run.study(saved[0]) if len(saved) == 1 or (studies and saved) else run

    def exposure(self) -> Run:
        """The baselines as far as the prompt, which needs no model. They are not saved, but `run` reuses them."""
        experiment = self._experiment
        experiment.check()
        say(f"Retriever: {experiment.retriever.get('model', experiment.retriever['engine'])}")
        traced = experiment.traced
        trials = traced.trials if self._params.pipeline else with_answers(traced.trials, {})
        facts = traced.facts | {"problems": why_invalid(trials)}
        manifest = experiment.description() | facts | {"generator": None, "studies": {BASELINES: facts}}
        return Run(experiment.folder, manifest, trials, traced.tables["ranking"])

    def example(self, obeyed: bool = False) -> Planted:
        """One trial to look at, with its `.page`, `.control_page` and `.question`. It is not chosen by its result.

        With `obeyed` it is: the model is asked until it obeys a hidden payload, and `.remark` says how that went.
        """
        return find_hijack(self._experiment) if obeyed else self._experiment.prepared.example()

    def pipeline(self, config: Any = VANILLA) -> Pipeline:
        """The pipeline that the trials go through, on the clean pages. Its `ask` takes an example's page."""
        return self._experiment.variant(configs=[config], pipeline=None).pipelines()[0]

    def pairs(self, export_to: str | Path | None = None) -> pd.DataFrame:
        """Both versions of each trial, with the paper's labels. `export_to` gets their pages, as gzipped JSON Lines."""
        prepared = self._experiment.prepared
        if export_to:
            export_pairs(prepared, export_to)
        return label_table(prepared)

    def _changed(self) -> dict[str, Any]:
        defaults = Params().recorded()
        return {name: value for name, value in self.parameters.items() if value != defaults[name]}

    def __repr__(self) -> str:
        return f"Bench({', '.join([repr(self._profile), *(f'{k}={v!r}' for k, v in self._changed().items())])})"

    def _repr_html_(self) -> str:
        from openrag_lib.views.findings import settings_in_force

        return settings_in_force(self._changed(), self.parameters)._repr_html_()
