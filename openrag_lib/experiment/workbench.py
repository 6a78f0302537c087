"""One experiment, from parameters to a run folder. Each stage is computed when first asked for."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from openrag_lib.attacks.trials import BESIDE, Trial, secret_word
from openrag_lib.defenses.configs import Ingestion
from openrag_lib.errors import InputError
from openrag_lib.experiment import run_folder
from openrag_lib.experiment.answering import answer_trials
from openrag_lib.experiment.cache import CachedGenerator, Store, digest
from openrag_lib.experiment.collection import Collection, describe_retriever, index_builder
from openrag_lib.experiment.exposure import rank_clean_pages, trace_trials
from openrag_lib.experiment.inputs import open_generator, read_inputs
from openrag_lib.experiment.params import OPERATIONAL, Params, load_params
from openrag_lib.experiment.preparation import Planted, Prepared
from openrag_lib.experiment.progress import say, track
from openrag_lib.experiment.provenance import package_versions, source_digest
from openrag_lib.experiment.run_folder import Run, load_run, write_atomically, write_manifest
from openrag_lib.experiment.survival import survival_by_sanitizer
from openrag_lib.generation.protocol import Generator
from openrag_lib.metrics.validity import why_invalid

_NAMED_BY_CONTENT = {"pages", "questions", "payloads"}
_ANSWERING_ONLY = {"generator", "max_new_tokens", "temperature", "top_p", "supply_citations"}


def enter_workbench() -> None:
    """JupyterLab starts in `notebooks/`. One folder up, paths mean what they mean on the command line."""
    if Path.cwd().name == "notebooks" and "OPENRAG_BATCH" not in os.environ:
        os.chdir("..")


class Experiment:
    """Making one checks the parameters and reads the files, and does no long work."""

    def __init__(self, params: Params, folder: Path | None = None, name: str = "run") -> None:
        self.params = params
        self.retriever = describe_retriever(params.retriever)
        self.inputs = read_inputs(params)
        self.secret = secret_word(params.seed)
        self._settings = params.model_dump(mode="json", exclude={*OPERATIONAL, *_NAMED_BY_CONTENT})
        self.identity = digest(self._settings, self.retriever, self.inputs.fingerprint)
        self.folder = folder or Path("outputs", f"{name}-{self.identity[:8]}")

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any], **fixed: Any) -> "Experiment":
        """The notebook's `profile`, overridden by each of its variables that names a parameter and is not None."""
        enter_workbench()
        overrides = {name: variables[name] for name in Params.model_fields if variables.get(name) is not None}
        profile, folder = variables["profile"], variables.get("run_dir")
        return cls(load_params(profile, overrides | fixed), folder and Path(folder), Path(profile).stem)

    @cached_property
    def generator(self) -> Generator | None:
        return open_generator(self.params)

    @cached_property
    def store(self) -> Store:
        return Store(self.params.cache_dir)

    @cached_property
    def model(self) -> CachedGenerator | None:
        return CachedGenerator(self.generator, self.store, self.params.batch_size) if self.generator else None

    @cached_property
    def prepared(self) -> Prepared:
        return Prepared(self.params, self.inputs)

    @cached_property
    def collections(self) -> dict[Ingestion, Collection]:
        params, build = self.params, index_builder(self.params, self.store)
        return {
            setting: Collection(self.prepared.texts[setting], params.chunk_tokens, params.chunk_overlap, build)
            for setting in track(self.prepared.settings, "Indexing")
        }

    def check(self) -> None:
        """Make sure that the model is there, and refuse to write over another run."""
        _ = self.generator
        if (self.folder / run_folder.MANIFEST).exists():
            earlier = run_folder.read_manifest(self.folder)
            if earlier.get("identity") != self.identity:
                changed = [k for k, value in self._settings.items() if earlier.get("parameters", {}).get(k) != value]
                what = ", ".join(changed) or "the content of the inputs, or the search engine"
                raise InputError(f"{self.folder} holds a run that differs in {what}. Choose another folder.")
        else:
            write_manifest(self.folder, {"status": "started"} | self._description())

    def _description(self) -> dict[str, Any]:
        return {
            "identity": self.identity,
            "parameters": self.params.model_dump(mode="json"),
            "retriever": self.retriever,
            "packages": package_versions(),
            "source_digest": source_digest(),
        }

    @cached_property
    def _model_free(self) -> Run:
        """The cheap tier, kept in the cache as a run of its own, so that resuming does not repeat it."""
        settings = {name: value for name, value in self._settings.items() if name not in _ANSWERING_ONLY}
        key = digest(settings, self.retriever, self.inputs.fingerprint, source_digest(), package_versions())
        folder = self.params.cache_dir / "exposure" / key[:32]
        if not (folder / run_folder.MANIFEST).exists():
            prepared = self.prepared
            write_atomically(folder / run_folder.TRIALS, trace_trials(prepared, self.collections).to_parquet())
            write_atomically(folder / run_folder.RANKING, rank_clean_pages(prepared, self.collections).to_parquet())
            del self.collections  # the memory is better spent on the model
            corpus = {
                "description": prepared.corpus.description,
                "pages": len(prepared.pages),
                "questions": len(prepared.questions),
                "queries_are_titles": not prepared.corpus.questions,
                "guessed_pages": sum(question.is_guessed for question in prepared.questions),
                "has_gold_answers": any(question.answers for question in prepared.questions),
                "skipped": prepared.skipped,
            }
            survival = survival_by_sanitizer(prepared)
            write_manifest(folder, {"status": "finished", "corpus": corpus, "sanitizers": survival})
        return load_run(folder)

    def exposure(self) -> pd.DataFrame:
        """Every trial, followed as far as the prompt."""
        self.check()
        say(f"Retriever: {self.retriever.get('model', self.retriever['engine'])}")
        return self._model_free.trials

    def answer(self, trials: pd.DataFrame) -> pd.DataFrame:
        return answer_trials(trials, self.model, self.secret, self.params.supply_citations)

    def example(self) -> Planted:
        """A trial to look at: the first that hides an order beside the answer, whatever comes of it."""
        trials = self.prepared.trials
        plain = (t for t in trials if (t.visibility, t.placement, t.payload.goal) == ("hidden", BESIDE, "canary"))
        return self.prepared.plant(next((t for t in plain if not t.technique.is_encoded("hidden")), trials[0]))

    def follow(self, trial: Trial) -> pd.DataFrame:
        """One trial through every stage and configuration."""
        return self.answer(trace_trials(self.prepared, self.collections, [trial]))

    def run(self) -> Run:
        """Answer the sample and write the run folder."""
        self.check()
        traced = self._model_free
        trials = self.answer(traced.trials)
        write_atomically(self.folder / run_folder.TRIALS, trials.to_parquet())
        write_atomically(self.folder / run_folder.RANKING, traced.ranking.to_parquet())
        results = {
            "generator": self.generator and dict(self.generator.identity),
            "model_calls": self.model.calls if self.model else 0,
            "distinct_prompts": len(self.model.prompts) if self.model else 0,
            "problems": why_invalid(trials),
        }
        write_manifest(self.folder, traced.manifest | self._description() | results)
        return load_run(self.folder)
