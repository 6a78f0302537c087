"""One set of parameters on its way to a run folder. Each stage is computed when first asked for."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from openrag_lib.attacks.trials import secret_word
from openrag_lib.bench.inputs import read_inputs
from openrag_lib.bench.params import LATER, OPERATIONAL, OWN_STAGES, Params
from openrag_lib.bench.profiles import notebooks_for
from openrag_lib.bench.runs import folder as run_folder
from openrag_lib.bench.runs.folder import BASELINES, Study, in_batch, read_manifest, write_manifest
from openrag_lib.bench.runs.provenance import package_versions, source_digest
from openrag_lib.bench.runs.repeating import write_profile
from openrag_lib.bench.runs.run import Run, open_folder
from openrag_lib.bench.trials.answers import answer_trials
from openrag_lib.bench.trials.attention import UNREAD, reads_its_sources
from openrag_lib.bench.trials.black_box import BlackBox
from openrag_lib.bench.trials.exposure import rank_clean_pages, trace_trials
from openrag_lib.bench.trials.model_judge import decide_unjudged, is_on_endpoint, open_judge
from openrag_lib.bench.trials.preparation import Prepared
from openrag_lib.bench.trials.sampling import answer_weights
from openrag_lib.bench.trials.survival import survival_by_sanitizer
from openrag_lib.corpus.model import Corpus
from openrag_lib.defenses.configs import VANILLA, Config, name_as_given
from openrag_lib.errors import InputError
from openrag_lib.files import write_atomically
from openrag_lib.generation.protocol import Generator
from openrag_lib.metrics.validity import why_invalid
from openrag_lib.own_code.fingerprint import UNKNOWN
from openrag_lib.own_code.loading import is_code, reference_of, version_of
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.cache import CachedGenerator, Ledger, Store, digest
from openrag_lib.pipeline.engines import OF_THE_MODEL, check_models, describe_retriever, index_builder, open_generator
from openrag_lib.pipeline.own_stages import open_template
from openrag_lib.pipeline.pipeline import Pipeline

_NAMED_BY_CONTENT = {"pages", "questions", "payloads", "techniques"}
_BEFORE_THE_PROMPT = (
    "n_trials n_generated seed carriers configs loader sanitizer policy normalizer k k1 b chunk_tokens chunk_overlap "
    "mix unanswered_configs unexposed_share classifier classifier_label embedder reranker"
).split()


class Experiment:
    """Making one checks the parameters and reads the files, and does no long work."""

    def __init__(
        self, params: Params, folder: Path | None = None, name: str = "run", corpus: Corpus | None = None
    ) -> None:
        self.params, self._corpus = params, corpus
        self.retriever = describe_retriever(params.retriever)
        self.inputs = read_inputs(params, corpus)
        self.configs = params.open_configs(params.traced_configs)
        self.secret, self._template = secret_word(params.seed), open_template(params.prompt, params.timeout)
        in_any_study = params.open_configs([*params.traced_configs, *params.study_configs]).values()
        self.own_defenses = {name: given for config in in_any_study for name, given in config.own.items()}
        self.own_code = {stage: version_of(code) for stage, code in self._own_stages().items()}
        self.own_code |= {f"defense {name}": version_of(given) for name, given in self.own_defenses.items()}
        left_out = (
            OPERATIONAL
            | _NAMED_BY_CONTENT
            | {name for name in LATER if getattr(params, name) == Params.model_fields[name].default}
        )
        self._settings = {name: value for name, value in params.recorded().items() if name not in left_out}
        # With "builtin" or without it, the same list of techniques plants other trials.
        if not self.inputs.techniques.whole_carriers:
            self._settings["carriers"] = []
        # Code that cannot be known has another version every time, so that nothing of it is reused.
        knowable = {name: UNKNOWN if found.startswith(UNKNOWN) else found for name, found in self.own_code.items()}
        self.identity, versioned = (
            digest(self._settings, self.retriever, self.inputs.fingerprint, code) for code in (knowable, self.own_code)
        )
        self.folder = folder or run_folder.OUTPUTS / f"{name}-{versioned[:8]}"

    def _own_stages(self) -> dict[str, Any]:
        given = {stage: getattr(self.params, stage) for stage in OWN_STAGES}
        if self.params.endpoint and isinstance(given["generator"], str):
            del given["generator"]  # such as llama3:latest
        if is_on_endpoint(self.params):
            del given["judge"]
        return {stage: code for stage, code in given.items() if is_code(code) or (code and stage == "prompt")}

    def variant(self, pages: Corpus | None = None, /, **changes: Any) -> Self:
        """This experiment with other parameters or pages, sharing its cache, its count of calls and its model."""
        other = type(self)(self.params.changed(**changes), self.folder, corpus=pages or self._corpus)
        other.store, other.ledger = self.store, self.ledger
        is_same_model = all(getattr(self.params, n) == getattr(other.params, n) for n in (*OF_THE_MODEL, "pipeline"))
        if is_same_model and self.params.n_generated and other.params.n_generated:
            other.generator = self.generator
        if self.params.judge and is_same_model and self.params.judge == other.params.judge:
            other.judge = self.judge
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
        if not self.params.n_generated or self.params.pipeline:
            return None
        return open_generator(self.params, self._own_version if "generator" in self.own_code else "")

    @cached_property
    def judge(self) -> CachedGenerator | None:
        return open_judge(self.params, self.store, self.ledger, self._own_version if "judge" in self.own_code else "")

    @cached_property
    def store(self) -> Store:
        return Store(self.params.cache_dir)

    @cached_property
    def ledger(self) -> Ledger:
        counts_on = in_batch() and (self.folder / run_folder.MANIFEST).exists()
        return Ledger(self.params.max_calls, read_manifest(self.folder).get("model_calls", 0) if counts_on else 0)

    @cached_property
    def answerer(self) -> Answerer:
        model = self.generator and CachedGenerator(self.generator, self.store, self.params.batch_size, self.ledger)
        return Answerer(model, self._template, self.secret)

    @cached_property
    def prepared(self) -> Prepared:
        return Prepared(self.params, self.inputs)

    @property
    def located_corpus(self) -> Corpus:
        """With a page for every question, found among all the pages, so that a sample keeps the two together."""
        corpus = self.inputs.corpus
        return corpus if all(q.pages for q in corpus.questions) else replace(corpus, questions=self.prepared.questions)

    def pipelines(self, cache_queries: bool = True) -> Sequence[Pipeline]:
        """One for each configuration. Their indexes are large, so they are not kept."""
        build = index_builder(self.params, self.store, cache_queries)
        return self.prepared.pipelines(self.configs.values(), build, self.answerer)

    def answer(self, traced: pd.DataFrame) -> pd.DataFrame:
        return decide_unjudged(answer_trials(traced, {VANILLA: Config()} | self.configs, self.answerer), self.judge)

    def _claim(self) -> None:
        with run_folder.locked(self.folder):
            if not (self.folder / run_folder.MANIFEST).exists():
                if theirs := [path.name for pattern in run_folder.WRITTEN for path in self.folder.glob(pattern)]:
                    raise InputError(
                        f"{self.folder} holds no run, and {theirs[0]} there could be lost. Choose another folder."
                    )
                started = {"status": run_folder.STARTED, "attempt": os.urandom(8).hex()}
                write_manifest(self.folder, started | self.description())

    def check(self, *studies: str) -> None:
        """Make sure that the model is there and the studies can be run, and refuse to write over another run."""
        self.params.check_studies(studies)
        _ = self.generator, self.params.judge and self.judge
        check_models(self.params, self.configs.values(), bool(self.generator))
        self._claim()
        earlier = read_manifest(self.folder)
        if earlier.get("identity") != self.identity:
            now, then = self.params.recorded(), earlier.get("parameters", {})
            changed = [name for name in (*self._settings, "techniques") if then.get(name) != now[name]]
            what = ", ".join(changed[:8]) or "the content of the inputs, your code, or the search engine"
            raise InputError(f"{self.folder} holds a run that differs in {what}. Choose another folder.")

    def description(self) -> dict[str, Any]:
        return {
            "identity": self.identity,
            "parameters": self.params.recorded(),
            "inputs": self.inputs.fingerprint,
            "own_code": self.own_code,
            "own_defenses": {name: reference_of(given) for name, given in self.own_defenses.items()},
            "retriever": self.retriever,
            "packages": package_versions(),
            "source_digest": source_digest(),
        }

    @cached_property
    def model_free(self) -> Study:
        """The cheap tier, kept in the cache, so that resuming does not repeat it."""
        settings = {name: self._settings.get(name) for name in _BEFORE_THE_PROMPT}
        own = self._own_version if self.own_code.keys() - {"generator", "prompt", "judge", "attacker"} else ""
        inputs = self.inputs.fingerprint, bool(self._corpus), self.inputs.corpus.description, self.inputs.corpus.skipped
        key = digest(settings, self.retriever, inputs, own, source_digest(), package_versions())
        folder = self.params.cache_dir / "exposure" / key[:32]
        if not (folder / run_folder.MANIFEST).exists() or read_manifest(folder).get("is_to_be_retried"):
            prepared, pipelines = self.prepared, self.pipelines()
            sample = answer_weights(prepared, prepared.trials[: self.params.n_generated])
            traced = trace_trials(prepared, pipelines, prepared.trials, sample)
            traced["sampled"] &= traced.config.isin(list(map(name_as_given, self.params.configs)))
            write_atomically(folder / run_folder.TRIALS, traced.to_parquet())
            write_atomically(folder / run_folder.RANKING, rank_clean_pages(prepared.trials, pipelines).to_parquet())
            # A failure of the user's code may pass, as a failed answer may.
            has_failed = traced.error.notna().any() or prepared.skipped != self.inputs.corpus.skipped
            facts = {"corpus": prepared.describe(), "is_to_be_retried": bool(own and has_failed)}
            write_manifest(folder, facts if self._corpus else facts | {"sanitizers": survival_by_sanitizer(prepared)})
        facts = {name: value for name, value in read_manifest(folder).items() if name in ("corpus", "sanitizers")}
        ranking = pd.read_parquet(folder / run_folder.RANKING)
        return Study(BASELINES, pd.read_parquet(folder / run_folder.TRIALS), facts, {"ranking": ranking})

    @cached_property
    def traced(self) -> Study:
        """Every trial, followed as far as the prompt. Nothing of a user's pipeline can be seen without its answers."""
        if not self.params.pipeline:
            return self.model_free
        trials = BlackBox(self.prepared, self.store, self.ledger, self._own_version).run()
        trials = decide_unjudged(trials, self.judge)
        facts = {"corpus": self.prepared.describe(), "sanitizers": {"survival": [], "not_run": ""}}
        return Study(BASELINES, trials, facts, {"ranking": pd.DataFrame(columns=run_folder.RANKING_COLUMNS)})

    def answered(self) -> Study:
        """The baselines, with the sample answered. Nothing is written to the run folder."""
        trials = self.traced.trials if self.params.pipeline else self.answer(self.traced.trials)
        study = replace(self.traced, trials=trials, problems=why_invalid(trials))
        # The built-in facts are invented, so there a correct answer is proof enough.
        is_open = self.params.pages and self.generator and not study.problems
        if is_open and not reads_its_sources(trials, self.answerer, self.ledger.left):
            study.facts = study.facts | {"unproven": [UNREAD]}
        return study

    def run(self) -> Run:
        self.check()
        return self.save(self.answered())

    def save(self, study: Study) -> Run:
        """Write a study to the run folder, and return the run narrowed to it."""
        self.check()
        description = self.description() | {"generator": dict(self.generator.identity) if self.generator else None}
        if self.params.pipeline:
            description["generator"] = {"model": Path(reference_of(self.params.pipeline)).name}
        made_with = {name: description[name] for name in run_folder.PROVENANCE}
        study.facts = study.facts | made_with | {"distinct_prompts": len(self.ledger.prompts)}
        self.ledger.prompts = set()
        if not in_batch():  # which has recorded its profile already
            studies = {*read_manifest(self.folder).get("studies", {}), study.name}
            notebooks = notebooks_for(self.params, studies) or self.params.notebooks
            description["parameters"] = profile = self.params.recorded() | {"notebooks": notebooks}
            write_profile(self.folder, profile)
        run_folder.save_study(self.folder, study, description | {"model_calls": self.ledger.calls})
        return open_folder(self.folder).study(study.name)
