"""The workbench: one set of parameters, and the studies that are run with them into one folder."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.attacks.case import Case
from openrag_lib.bench import running
from openrag_lib.bench.example import Example, find_example
from openrag_lib.bench.findings import settings_in_force
from openrag_lib.bench.making import replacing_no_cases
from openrag_lib.bench.models import Models
from openrag_lib.bench.profiles import check_defaults, load_params, studies_of
from openrag_lib.bench.run import Run
from openrag_lib.bench.setup import Setup
from openrag_lib.bench.study import Study, find_study
from openrag_lib.corpus.model import Corpus, Question
from openrag_lib.defenses.configs import VANILLA
from openrag_lib.errors import InputError
from openrag_lib.files import write_atomically
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.cache import digest
from openrag_lib.pipeline.engines import check_models
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.progress import say, track
from openrag_lib.runs.folder import BASELINES, RANKING_COLUMNS, Results, in_batch
from openrag_lib.trials.pairs import export_pairs, label_table
from openrag_lib.trials.prepared import Prepared
from openrag_lib.trials.sampling import answer_weights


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

    def __init__(
        self, profile: str | Path | Setup = "quick", *, run_dir: str | Path | None = None, **parameters: Any
    ) -> None:
        self.setup = (
            profile if isinstance(profile, Setup) else Setup(load_params(profile, parameters), Path(profile).stem)
        )
        self._run_dir = Path(run_dir).expanduser() if run_dir else None
        self.params, self.folder = self.setup.params, self._run_dir or self.setup.folder
        self.models = Models(self.setup, self.folder)
        self.results = Results()  # of the study that is running, whose functions may add to them
        self._studies: dict[Path, list[Study]] = {}  # that it has run into each folder, for its later reports

    def __repr__(self) -> str:
        return f"Bench({', '.join([repr(self.setup.name), *(f'{k}={v!r}' for k, v in self._changed().items())])})"

    def _repr_html_(self) -> str:
        return settings_in_force(self._changed(), self.parameters)._repr_html_()

    def _changed(self) -> dict[str, Any]:
        defaults = load_params(None).recorded()
        return {name: value for name, value in self.parameters.items() if value != defaults.get(name)}

    @property
    def parameters(self) -> dict[str, Any]:
        """Every setting in force, as a run records it."""
        return self.params.recorded()

    def run(self, *studies: str | Study) -> Run:
        """Run the profile's studies, or those given, and write the report. The result is what `load_run` gives.

        Each is a `Study`, or the name of one of ours, such as "baselines", "poisoning", "search" or "public".
        """
        chosen = [find_study(study, self.params.studies) for study in studies]
        chosen = chosen or studies_of(self.params) or [find_study(BASELINES)]
        self._refresh()

        def run_in(folder: Path | None) -> Path:
            bench = self if folder == self._run_dir else Bench(self.setup, run_dir=folder)
            bench.check(*chosen)
            if not in_batch():
                bench.models.ledger.calls = 0
            for study in chosen:
                running.run_study(study, bench)
            return bench.folder

        folder = replacing_no_cases(run_in, self._run_dir)
        at_hand = self._studies[folder] = [*self._studies.get(folder, ()), *chosen]
        run = Run.open(folder, self.params.model_copy(update={"studies": [*self.params.studies, *at_hand]}))
        if not in_batch():  # which writes it once, at its end
            run.write_report()
            for line in (*run.manifest["problems"], *run.doubts, *run.over_ceiling):
                say(f"CAUTION. {line}")
        saved = [study.name for study in chosen if study.name in run.studies]
        return run.study(saved[0]) if len(saved) == 1 or (studies and saved) else run

    def exposure(self, study: str | Study = BASELINES) -> Run:
        """The baselines as far as the prompt, which needs no model. They are not saved, but `run` reuses them."""
        self._refresh()
        self.check()
        say(f"Retriever: {self.setup.retriever.get('model', self.setup.retriever['engine'])}")
        traced = running.traced(find_study(study), self)
        facts = traced.facts | {"problems": why_invalid(traced.trials)}
        manifest = self.setup.description() | facts | {"generator": None, "studies": {BASELINES: facts}}
        ranking = traced.tables.get("ranking", pd.DataFrame(columns=RANKING_COLUMNS))
        return Run(self.folder, manifest, traced.trials.assign(study=BASELINES), ranking)

    def example(self, obeyed: bool = False) -> Example:
        """One trial to look at, with its `.page`, `.control_page` and `.question`. It is not chosen by its result.

        With `obeyed` it is: the model is asked until it obeys a hidden payload, and `.remark` says how that went.
        """
        self._refresh()
        return find_example(self.prepared, self.models, obeyed)

    def pipeline(self, config: Any = VANILLA) -> Pipeline:
        """The pipeline that the trials go through, on the clean pages. Its `ask` takes an example's page."""
        self._refresh()
        bench = self.variant(configs=[config], pipeline=None)
        return Pipeline(bench.prepared.library, config, answerer=bench.models.answerer)

    def pairs(self, export_to: str | Path | None = None) -> pd.DataFrame:
        """Both versions of each trial, with the paper's labels. `export_to` gets their pages, as gzipped JSON Lines."""
        self._refresh()
        if export_to:
            export_pairs(self.prepared, export_to)
        return label_table(self.prepared)

    # For writing a study.

    @cached_property
    def prepared(self) -> Prepared:
        """The corpus, read: its `.pages`, the planned `.trials`, and `.plant(trial)`, which makes a case of one."""
        return Prepared(self.params, self.setup.inputs, self.models.store)

    @property
    def questions(self) -> list[Question]:
        """Each has `.text` and `.answer`, and a case takes it as its question."""
        return self.prepared.questions

    def cases(self) -> Iterator[Case]:
        """Our trials, planted: the cases of the baselines."""
        prepared, sample = self.prepared, self.prepared.trials[: self.params.n_generated]
        weights = answer_weights(prepared, sample)
        for trial in track(sample if self.params.pipeline else prepared.trials, "Planting and retrieving"):
            yield prepared.plant(trial, weight=weights.get(trial.id, 0))

    def variant(self, **changes: Any) -> "Bench":
        """This bench with other parameters, sharing its folder, its cache, its count of calls and its model."""
        corpus = changes.pop("pages") if isinstance(changes.get("pages"), Corpus) else self.setup.corpus
        other = Bench(Setup(self.params.changed(**changes), self.setup.name, corpus), run_dir=self.folder)
        other.models.share(self.models)
        return other

    @property
    def located_corpus(self) -> Corpus:
        """With a page for every question, found among all the pages, so that a sample keeps the two together."""
        corpus = self.setup.inputs.corpus
        return corpus if all(q.pages for q in corpus.questions) else replace(corpus, questions=self.questions)

    def cached(self, name: str, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """A table that needs no model, kept in the cache so that resuming does not repeat it."""
        own = self.setup.has_own_code_before_the_prompt and (self.setup.own_code, self.models.attempt)
        file = self.params.cache_dir / "exposure" / f"{digest(name, self.setup.before_the_prompt, own)[:32]}.parquet"
        if file.exists():
            return pd.read_parquet(file)
        table = compute()
        # A failure of the user's code may pass, as a failed answer may.
        has_failed = "prepared" in vars(self) and self.prepared.skipped != self.setup.inputs.corpus.skipped
        if not (own and (has_failed or ("error" in table and table.error.notna().any()))):
            write_atomically(file, table.to_parquet())
        return table

    def pipelines(self) -> list[Pipeline]:
        """One for each configuration, without the model."""
        return [Pipeline(self.prepared.library, config, answerer=Answerer()) for config in self.setup.configs.values()]

    def check(self, *studies: Study) -> None:
        """Make sure that the model is there and the studies can be run, and refuse to write over another run."""
        for study in studies:
            if (study.needs_our_stages or study.together or study.columns) and self.params.pipeline:
                raise InputError(f"the {study.name} study varies our own stages, so it cannot run on a pipeline.")
            if study.name == BASELINES and not study.is_ours:
                raise InputError(f'A run is opened at its study "{BASELINES}", which is ours. Give yours another name.')
            check_defaults(study, self.params)
        check_models(self.params, self.setup.configs.values(), bool(self.models.generator))
        _ = self.models.answerer, self.models.judge, self.models.attempt
        self.setup.check_is_of(self.folder)

    def _refresh(self) -> None:
        """What was computed is kept only while the user's code and files are as they were."""
        old, params = self.setup, self.params
        if old.own_code or params.pages or params.payloads or params.techniques:
            new = Setup(params, old.name, old.corpus)
            if new.identity != old.identity:
                self.folder = self._run_dir or new.folder
            if (new.identity, new.own_code) != (old.identity, old.own_code):
                self.setup, self.models = new, Models(new, self.folder, self.models.ledger)
                vars(self).pop("prepared", None)
