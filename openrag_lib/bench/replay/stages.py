"""A run's pipelines, made again. A Store keeps to one thread, so the answerer has one of its own."""

import copy
import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from openrag_lib.attacks.trials import Trial, secret_word
from openrag_lib.bench.inputs import read_inputs
from openrag_lib.bench.replay.case import Choice
from openrag_lib.bench.replay.settings import INPUT_FILES, StoredSettings
from openrag_lib.bench.runs.folder import PAGE_COLUMNS
from openrag_lib.bench.trials.exposure import trace_trials
from openrag_lib.bench.trials.preparation import Prepared
from openrag_lib.defenses.configs import SWITCHES, VANILLA, Config, open_config, switches_of
from openrag_lib.defenses.defense import Defense
from openrag_lib.errors import InputError
from openrag_lib.own_code.fingerprint import UNKNOWN
from openrag_lib.own_code.loading import reference_of, version_of
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.cache import CachedGenerator, Store
from openrag_lib.pipeline.engines import index_builder, open_generator
from openrag_lib.pipeline.own_stages import open_template
from openrag_lib.pipeline.pipeline import Pipeline
from openrag_lib.progress import say

INDEXES_KEPT = 4


class Stages:
    def __init__(self, settings: StoredSettings, fingerprint: str | None, own_code: Mapping[str, str]) -> None:
        self._params, self._files, self._defenses = settings.params, settings.files, settings.defenses
        self._fingerprint, self._own_code = fingerprint, own_code
        self._pipeline = lru_cache(INDEXES_KEPT)(self._index)

    @cached_property
    def _store(self) -> Store:
        return Store(self._params.cache_dir)

    def _check_unchanged(self, stage: str, code: object) -> None:
        """This loads the code, so only a stage that is about to run may be checked."""
        if not code or stage not in self._own_code:
            return
        versions = {self._own_code[stage], version_of(code)}
        # Where neither can be known, the stored chunks that a replay must match are the only check.
        if len(versions) > 1 and not all(version.startswith(UNKNOWN) for version in versions):
            raise InputError(f"{Path(reference_of(code)).name} has changed since the run was made")

    def _own_defense(self, name: str) -> Defense:
        if name not in self._defenses:  # a row could name anything, even a file to run
            raise InputError(f'the run does not say where the defense "{name}" is')
        self._check_unchanged(f"defense {name}", self._defenses[name])
        return {defense.name: defense for defense in open_config(self._defenses[name]).defenses}[name]

    def config(self, name: str) -> Config:
        parts = [switch if switch in SWITCHES else self._own_defense(switch) for switch in switches_of(name)]
        [config] = self._params.open_configs([parts]).values()
        return Config(name, config.defenses, config.own)

    @cached_property
    def prepared(self) -> Prepared:
        """The run's pages, questions and trials, made again."""
        say("Reading the run's pages")
        params = self._params.changed(**{name: self._files.get(name) for name in INPUT_FILES})
        inputs = read_inputs(params)
        if self._fingerprint and inputs.fingerprint != self._fingerprint:
            raise InputError("the pages, questions or payloads have changed since the run was made")
        self._check_unchanged("loader", params.loader)
        self._check_unchanged("sanitizer", params.sanitizer)
        return Prepared(params, inputs)

    def _index(self, prepared: Prepared, config: str, retriever: str) -> Pipeline:
        params = self._params
        if retriever == reference_of(params.retriever):
            self._check_unchanged("retriever", params.retriever)
        else:
            params = params.changed(retriever=retriever)
        say("Indexing")
        return prepared.pipelines([self.config(config)], index_builder(params, self._store), Answerer())[0]

    def trace(self, prepared: Prepared, trial: Trial, choice: Choice) -> pd.DataFrame:
        """Both arms, as far as the prompt."""
        config = self.config(choice.config)
        readers = "+".join(d.name for d in config.defenses if d.page or d.extract or d.text) or VANILLA
        # The scratch pad's one page must not push the run's indexes out.
        indexed = (self._pipeline if len(prepared.pages) > 1 else self._index)(prepared, readers, choice.retriever)
        pipeline = copy.copy(indexed)
        pipeline.config, pipeline.k = config, choice.k
        return trace_trials(prepared, [pipeline], [trial]).drop(columns=PAGE_COLUMNS, errors="ignore")

    @cached_property
    def answerer(self) -> Answerer:
        params, prompt = self._params, self._files.get("prompt")
        say("Opening the model")
        self._check_unchanged("prompt", prompt)
        self._check_unchanged("generator", None if params.endpoint else params.generator)
        # We cannot see all that the user's code depends on, so nothing that it returned earlier is reused.
        generator = open_generator(params, own_version=os.urandom(8).hex())
        if not generator:
            raise InputError("neither the run nor the notebook's profile names a generator")
        model = CachedGenerator(generator, Store(params.cache_dir), params.batch_size)
        return Answerer(model, open_template(prompt, params.timeout), secret_word(params.seed))
