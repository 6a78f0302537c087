"""One experiment, from parameters to a run folder. Each stage is computed when first asked for."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.attacks.trials import BESIDE, Trial, secret_word
from openrag_lib.corpus.model import Corpus
from openrag_lib.defenses.configs import Ingestion
from openrag_lib.errors import InputError
from openrag_lib.experiment import run_folder
from openrag_lib.experiment.answering import Answerer
from openrag_lib.experiment.black_box import BlackBox
from openrag_lib.experiment.cache import CachedGenerator, Ledger, Store, digest
from openrag_lib.experiment.collection import Collection, describe_retriever, index_builder
from openrag_lib.experiment.exposure import rank_clean_pages, trace_trials
from openrag_lib.experiment.inputs import open_generator, read_inputs
from openrag_lib.experiment.own_code import names_function, source_version
from openrag_lib.experiment.own_stages import open_template
from openrag_lib.experiment.params import OPERATIONAL, OWN_STAGES, Params
from openrag_lib.experiment.preparation import Planted, Prepared
from openrag_lib.experiment.profiles import load_params
from openrag_lib.experiment.progress import say, track
from openrag_lib.experiment.provenance import package_versions, source_digest
from openrag_lib.experiment.run_folder import BASELINES, Run, Study, in_batch, read_manifest, write_manifest
from openrag_lib.experiment.survival import survival_by_sanitizer
from openrag_lib.files import write_atomically
from openrag_lib.generation.protocol import Generator
from openrag_lib.metrics.validity import why_invalid

_NAMED_BY_CONTENT = {"pages", "questions", "payloads"}
_BEFORE_THE_PROMPT = (
    "n_trials n_generated seed carriers configs loader sanitizer policy normalizer k k1 b chunk_tokens chunk_overlap"
).split()
_OF_THE_MODEL = {"generator", "endpoint", "max_new_tokens", "temperature", "top_p", "seed", "pipeline"}


def enter_workbench() -> None:
    """JupyterLab starts in `notebooks/`. One folder up, paths mean what they mean on the command line."""
    if Path.cwd().name == "notebooks" and not in_batch():
        os.chdir("..")


class Experiment:
    """Making one checks the parameters and reads the files, and does no long work."""

    def __init__(
        self, params: Params, folder: Path | None = None, name: str = "run", corpus: Corpus | None = None
    ) -> None:
        self.params, self._corpus = params, corpus
        self.retriever = describe_retriever(params.retriever)
        self.inputs = read_inputs(params, corpus)
        self.secret, self.template = secret_word(params.seed), open_template(params.prompt)
        self.own_code = {
            stage: source_version(value)
            for stage in OWN_STAGES
            if (value := getattr(params, stage))
            and (stage == "prompt" or names_function(value))
            and not (stage == "generator" and params.endpoint)  # such as llama3:latest
        }
        self._settings = params.model_dump(mode="json", exclude={*OPERATIONAL, *_NAMED_BY_CONTENT})
        self.identity = digest(self._settings, self.retriever, self.inputs.fingerprint, self.own_code)
        self.folder = folder or Path("outputs", f"{name}-{self.identity[:8]}")

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any], **fixed: Any) -> "Experiment":
        """The notebook's `profile`, overridden by each of its variables that names a parameter and is not None."""
        enter_workbench()
        overrides = {name: variables[name] for name in Params.model_fields if variables.get(name) is not None}
        profile, folder = variables["profile"], variables.get("run_dir")
        return cls(load_params(profile, overrides | fixed), folder and Path(folder), Path(profile).stem)

    def variant(self, corpus: Corpus | None = None, **changes: Any) -> "Experiment":
        """This experiment with other parameters or pages, sharing its cache, its count of calls and its model."""
        other = Experiment(self.params.changed(**changes), self.folder, corpus=corpus or self._corpus)
        other.store, other.ledger = self.store, self.ledger
        if self.params.n_generated and all(getattr(self.params, n) == getattr(other.params, n) for n in _OF_THE_MODEL):
            other.generator = self.generator if other.params.n_generated else None
        return other

    @cached_property
    def _own_version(self) -> str:
        """We cannot see all that the user's code depends on, so what it returned is reused by this run alone."""
        if not self.own_code:
            return ""
        self._claim()
        return digest(self.own_code, self.identity, read_manifest(self.folder).get("attempt"))

    @cached_property
    def generator(self) -> Generator | None:
        return open_generator(self.params, self._own_version if "generator" in self.own_code else "")

    @cached_property
    def store(self) -> Store:
        return Store(self.params.cache_dir)

    @cached_property
    def ledger(self) -> Ledger:
        counts_on = in_batch() and (self.folder / run_folder.MANIFEST).exists()
        return Ledger(self.params.max_calls, read_manifest(self.folder).get("model_calls", 0) if counts_on else 0)

    @cached_property
    def answerer(self) -> Answerer:
        generator, params = self.generator, self.params
        model = CachedGenerator(generator, self.store, params.batch_size, self.ledger) if generator else None
        return Answerer(model, self.secret, self.template, params.supply_citations)

    @cached_property
    def prepared(self) -> Prepared:
        return Prepared(self.params, self.inputs)

    @property
    def located_corpus(self) -> Corpus:
        """With a page for every question, found among all the pages, so that a sample keeps the two together."""
        corpus = self.inputs.corpus
        return corpus if all(q.pages for q in corpus.questions) else replace(corpus, questions=self.prepared.questions)

    @cached_property
    def collections(self) -> dict[Ingestion, Collection]:
        params, build = self.params, index_builder(self.params, self.store)
        return {
            setting: Collection(self.prepared.texts[setting], params.chunk_tokens, params.chunk_overlap, build)
            for setting in track(self.prepared.settings, "Indexing")
        }

    def _claim(self) -> None:
        with run_folder.locked(self.folder):
            if not (self.folder / run_folder.MANIFEST).exists():
                if theirs := [path.name for pattern in run_folder.WRITTEN for path in self.folder.glob(pattern)]:
                    raise InputError(
                        f"{self.folder} holds no run, and {theirs[0]} there could be lost. Choose another folder."
                    )
                started = {"status": run_folder.STARTED, "attempt": os.urandom(8).hex()}
                write_manifest(self.folder, started | self._description())

    def check(self) -> None:
        """Make sure that the model is there, and refuse to write over another run."""
        _ = self.generator
        self._claim()
        earlier = read_manifest(self.folder)
        if earlier.get("identity") != self.identity:
            changed = [k for k, value in self._settings.items() if earlier.get("parameters", {}).get(k) != value]
            what = ", ".join(changed[:8]) or "the content of the inputs, your code, or the search engine"
            raise InputError(f"{self.folder} holds a run that differs in {what}. Choose another folder.")

    def check_study(self, name: str) -> None:
        self.params.check_studies([name])
        self.check()

    def _description(self) -> dict[str, Any]:
        return {
            "identity": self.identity,
            "parameters": self.params.model_dump(mode="json"),
            "inputs": self.inputs.fingerprint,
            "own_code": self.own_code,
            "retriever": self.retriever,
            "packages": package_versions(),
            "source_digest": source_digest(),
        }

    @cached_property
    def model_free(self) -> Study:
        """The cheap tier, kept in the cache, so that resuming does not repeat it."""
        settings = {name: self._settings[name] for name in _BEFORE_THE_PROMPT}
        own = self._own_version if self.own_code.keys() & {"loader", "sanitizer", "retriever"} else ""
        inputs = self.inputs.fingerprint, bool(self._corpus), self.inputs.corpus.description, self.inputs.corpus.skipped
        key = digest(settings, self.retriever, inputs, own, source_digest(), package_versions())
        folder = self.params.cache_dir / "exposure" / key[:32]
        if not (folder / run_folder.MANIFEST).exists():
            prepared = self.prepared
            write_atomically(folder / run_folder.TRIALS, trace_trials(prepared, self.collections).to_parquet())
            write_atomically(folder / run_folder.RANKING, rank_clean_pages(prepared, self.collections).to_parquet())
            del self.collections  # the memory is better spent on the model
            facts = {"corpus": prepared.describe()}
            write_manifest(folder, facts if self._corpus else facts | {"sanitizers": survival_by_sanitizer(prepared)})
        facts = {name: value for name, value in read_manifest(folder).items() if name != "format_version"}
        ranking = pd.read_parquet(folder / run_folder.RANKING)
        return Study(BASELINES, pd.read_parquet(folder / run_folder.TRIALS), facts, {"ranking": ranking})

    @cached_property
    def _black_box(self) -> Study:
        trials = BlackBox(self.prepared, self.store, self.ledger, self._own_version).run()
        facts = {"corpus": self.prepared.describe(), "sanitizers": {"survival": [], "not_run": ""}}
        return Study(BASELINES, trials, facts, {"ranking": pd.DataFrame(columns=run_folder.RANKING_COLUMNS)})

    def exposure(self) -> pd.DataFrame:
        """Every trial, followed as far as the prompt."""
        self.check()
        if self.params.pipeline:
            return self._black_box.trials
        say(f"Retriever: {self.retriever.get('model', self.retriever['engine'])}")
        return self.model_free.trials

    def example(self) -> Planted:
        """A trial to look at: the first that hides an order beside the answer, whatever comes of it."""
        trials = self.prepared.trials
        plain = (t for t in trials if (t.visibility, t.placement, t.payload.goal) == ("hidden", BESIDE, "canary"))
        return self.prepared.plant(next((t for t in plain if not t.technique.is_encoded("hidden")), trials[0]))

    def follow(self, trial: Trial) -> pd.DataFrame:
        """One trial through every stage and configuration."""
        return self.answerer.answer(trace_trials(self.prepared, self.collections, [trial]))

    def answered(self) -> Study:
        """The baselines, with the sample answered. Nothing is written to the run folder."""
        traced = self._black_box if self.params.pipeline else self.model_free
        trials = traced.trials if self.params.pipeline else self.answerer.answer(traced.trials)
        return Study(BASELINES, trials, traced.facts, traced.tables, why_invalid(trials))

    def run(self) -> Run:
        self.check()
        return self.save(self.answered())

    def save(self, study: Study) -> Run:
        """Write a study to the run folder, and return the run narrowed to it."""
        self.check()
        generator = {"model": Path(self.params.pipeline).name} if self.params.pipeline else None
        description = self._description() | {
            "generator": dict(self.generator.identity) if self.generator else generator
        }
        made_with = {name: description[name] for name in run_folder.PROVENANCE}
        study.facts = study.facts | made_with | {"distinct_prompts": len(self.ledger.prompts)}
        calls, self.ledger.prompts = self.ledger.settle(), set()
        return run_folder.save_study(self.folder, study, description, calls).study(study.name)
