"""The settings of a run that anyone may have written. Nothing here opens, runs or calls what they name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from openrag_lib.errors import InputError
from openrag_lib.experiment.own_code import names_function
from openrag_lib.experiment.params import NO_MODEL, SPARSE_RETRIEVERS, Params, checked

INPUT_FILES = ("pages", "questions", "payloads")
_FILES = (*INPUT_FILES, "prompt")
_OF_THE_MODEL = ("generator", "endpoint", "key_variable", "max_new_tokens", "temperature", "top_p")
# Other studies' settings, and those that would start workers or reach a scheduler.
_UNUSED = ("notebooks", "web_pages", "labels", "grid", "ablations", "workers", "scheduler", "max_calls", "pipeline")
_OTHER_PROGRAMS = {"rendered": "run the pages' scripts in Chromium", "dompurify": "run DOMPurify in Node"}


@dataclass(frozen=True)
class Settings:
    params: Params  # without the files, which may have moved
    files: dict[str, str] = field(default_factory=dict)
    problem: str = ""  # why the run's own cannot be used, in which case these are the notebook's

    def to_read(self) -> list[str]:
        """What reading a page would do that the user has to ask for. The methods below say the same of later stages."""
        loader, sanitizer = self.params.loader, self.params.sanitizer
        acts = [f"run the code {name}" for name in (loader, sanitizer) if names_function(name)]
        return acts + ([_OTHER_PROGRAMS[sanitizer]] if sanitizer in _OTHER_PROGRAMS else [])

    def to_rebuild(self) -> list[str]:
        return [f"read {self.files[name]}" for name in INPUT_FILES if name in self.files]

    def to_retrieve(self, retriever: str) -> list[str]:
        if names_function(retriever):
            return [f"run the code {retriever}"]
        return [] if retriever in SPARSE_RETRIEVERS else [f"load {retriever} and embed every page"]

    def to_generate(self) -> list[str]:
        params, prompt = self.params, self.files.get("prompt")
        acts = [f"run the code {prompt}" if names_function(prompt) else f"read {prompt}"] if prompt else []
        if params.endpoint:
            return [*acts, f"call {params.endpoint} with the key in {params.key_variable}"]
        return [
            *acts,
            f"run the code {params.generator}" if names_function(params.generator) else f"load {params.generator}",
        ]


def _settings(given: Mapping[str, Any], own: Params, problem: str = "") -> Settings:
    kept = {name: value for name, value in given.items() if name not in (*_UNUSED, *_FILES)}
    if kept.get("generator") == NO_MODEL:
        kept |= {name: getattr(own, name) for name in _OF_THE_MODEL}
    params = checked(kept | {"cache_dir": own.cache_dir, "n_generated": 1})
    return Settings(params, {name: str(given[name]) for name in _FILES if given.get(name)}, problem)


def settings_of(manifest: Mapping[str, Any], own: Params) -> Settings:
    """`own` is the notebook's profile. It gives the cache, and a model to a run that had none."""
    try:
        given = dict(manifest["parameters"])
        if not given.get("pipeline"):
            if given.get("retriever") == "bm25":  # which engine that meant where the run was made
                given["retriever"] = manifest["retriever"]["engine"]
            return _settings(given, own)
        problem = "it comes from a pipeline whose stages cannot be seen or switched"
    except (InputError, KeyError, TypeError, ValueError) as error:
        problem = f"the run's parameters cannot be used here ({error})"
    return _settings(own.model_dump(mode="json"), own, problem)
