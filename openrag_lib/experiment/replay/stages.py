"""The pipeline for one trial at a time. It holds a Store, so one thread must do all of its work."""

import copy
import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from openrag_lib.attacks.trials import Trial, secret_word
from openrag_lib.defenses.configs import Ingestion, defenses_of
from openrag_lib.errors import InputError
from openrag_lib.experiment.answering import Answerer
from openrag_lib.experiment.cache import CachedGenerator, Store
from openrag_lib.experiment.collection import Collection, index_builder
from openrag_lib.experiment.exposure import trace_trials
from openrag_lib.experiment.inputs import open_generator, read_inputs
from openrag_lib.experiment.own_code import names_function, source_version
from openrag_lib.experiment.own_stages import open_template
from openrag_lib.experiment.preparation import Prepared
from openrag_lib.experiment.progress import say
from openrag_lib.experiment.reading import read_all
from openrag_lib.experiment.replay.case import Choice
from openrag_lib.experiment.replay.settings import INPUT_FILES, Settings
from openrag_lib.experiment.run_folder import PAGE_COLUMNS

INDEXES_KEPT = 4


class Stages:
    def __init__(self, settings: Settings, fingerprint: str | None, own_code: Mapping[str, str]) -> None:
        self._params, self._files = settings.params, settings.files
        self._fingerprint, self._own_code = fingerprint, own_code
        self._collection = lru_cache(INDEXES_KEPT)(self._index)

    @cached_property
    def _store(self) -> Store:
        return Store(self._params.cache_dir)

    def _check_unchanged(self, stage: str, name: str | None) -> None:
        """This loads the code, so only a stage that is about to run may be checked."""
        if name and stage in self._own_code and source_version(name) != self._own_code[stage]:
            raise InputError(f"{Path(name).name} has changed since the run was made")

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

    def _index(self, prepared: Prepared, setting: Ingestion, retriever: str) -> Collection:
        params = self._params
        if retriever == params.retriever and names_function(retriever):
            self._check_unchanged("retriever", retriever)
        if setting not in prepared.texts:
            read = read_all(list(prepared.pages.values()), [setting], params)
            prepared.texts[setting] = {
                id_: r.texts.get(setting, "") for id_, r in zip(prepared.pages, read, strict=True)
            }
        say("Indexing")
        build = index_builder(params.changed(retriever=retriever), self._store)
        return Collection(prepared.texts[setting], params.chunk_tokens, params.chunk_overlap, build)

    def trace(self, prepared: Prepared, trial: Trial, choice: Choice) -> pd.DataFrame:
        """Both arms, as far as the prompt."""
        setting = defenses_of(choice.config).ingestion
        # The scratch pad's one page must not push the run's indexes out.
        collection = (self._collection if len(prepared.pages) > 1 else self._index)(prepared, setting, choice.retriever)
        with_k = copy.copy(prepared)
        with_k.params = self._params.changed(k=choice.k)
        rows = trace_trials(with_k, {setting: collection}, [trial], [choice.config])
        return rows.drop(columns=PAGE_COLUMNS, errors="ignore")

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
        model = CachedGenerator(generator, self._store, params.batch_size)
        return Answerer(model, secret_word(params.seed), open_template(prompt), params.supply_citations)
