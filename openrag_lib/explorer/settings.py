"""The settings of a run that anyone may have written. Nothing here opens, runs or calls what they name."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from openrag_lib.attacks.techniques import BUILT_IN
from openrag_lib.defenses.built_in import built_in
from openrag_lib.defenses.configs import VANILLA, Config, Part, parts_of, switches_of
from openrag_lib.defenses.defense import Defense
from openrag_lib.errors import InputError
from openrag_lib.generation.credentials import key_variable_for
from openrag_lib.own_code.loading import names_function, reference_of
from openrag_lib.pipeline.engines import OF_THE_MODEL
from openrag_lib.pipeline.settings import NO_MODEL, SPARSE_RETRIEVERS
from openrag_lib.runs.saved import SavedRun
from openrag_lib.trials.params import SHORT_ANSWER, Params

INPUT_FILES = ("pages", "questions", "payloads")
_FILES = (*INPUT_FILES, "prompt")
_OF_THE_MODEL = [name for name in OF_THE_MODEL if name != "seed"]  # the seed also plans the trials
# Other studies' settings, and those that would start workers or reach a scheduler.
_UNUSED = "notebooks studies of_studies labels grid study_configs unanswered_configs workers scheduler max_calls pipeline".split()
_OTHER_PROGRAMS = {"rendered": "run the pages' scripts in Chromium", "dompurify": "run DOMPurify in Node"}


def _running(codes: Iterable[object]) -> list[str]:
    """An object was handed over in this process, and needs no leave."""
    return [f"run the code {code}" for code in codes if names_function(code)]


def _calling(params: Params) -> str:
    """A run can name any variable of the reader's environment, so each is shown, ahead of anything long."""
    key = key_variable_for(str(params.endpoint), params.key_variable)
    sent = [f"the key in {key}" if key else "no key"]
    sent += [f"the value of {variable} as the header {name}" for name, variable in params.headers.items()]
    sent += [f"no {name}" for name in params.omit]
    sent += [f"the fields {json.dumps(params.request)}"] if params.request else []
    return f"call {params.endpoint} with {', '.join(sent)}"


@dataclass(frozen=True)
class StoredSettings:
    params: Params  # without the files, which may have moved, and without the user's defenses
    files: dict[str, Any] = field(default_factory=dict)
    defenses: dict[str, Part] = field(default_factory=dict)  # the user's, by name
    problem: str = ""  # why the run's own cannot be used, in which case these are the notebook's

    def to_read(self, config: str) -> list[str]:
        """What reading a page would do that the user has to ask for. The methods below say the same of later stages."""
        loader, sanitizer = self.params.loader, self.params.sanitizer
        acts = _running([loader, sanitizer, *map(self.defenses.get, switches_of(config))])
        return acts + [act for name, act in _OTHER_PROGRAMS.items() if name == sanitizer]

    def to_rebuild(self) -> list[str]:
        files = _leaves([self.files[name] for name in INPUT_FILES if name in self.files])
        acts = [f"read {file}" for file in files if file != BUILT_IN and not isinstance(file, Mapping)]
        return acts + _running(_leaves(self.params.techniques))

    def to_retrieve(self, retriever: str) -> list[str]:
        if names_function(retriever):
            return _running([self.params.retriever])
        return [] if retriever in SPARSE_RETRIEVERS else [f"load {retriever} and embed every page"]

    def to_defend(self, config: str, is_answering: bool = False) -> list[str]:
        """The models of our own defenses, which the run's parameters name too."""
        ours = built_in()  # with its defaults, since opening the run's sanitizer may load code
        named = Config(config, tuple(ours[name] for name in switches_of(config) if name in ours))
        return [f"load {model}" for model in self.params.models_of([named], is_answering)]

    def to_generate(self) -> list[str]:
        generator, prompt = reference_of(self.params.generator), self.files.get("prompt")
        acts = _running([prompt]) or ([f"read {prompt}"] if isinstance(prompt, str) else [])
        if self.params.endpoint:
            return [*acts, _calling(self.params)]
        return acts + (_running([generator]) or [f"load {generator}"])


def _leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list | tuple) else [value]


def _settings(given: Mapping[str, Any], own: Params, defenses: dict[str, Part], problem: str = "") -> StoredSettings:
    kept = {name: value for name, value in given.items() if name in Params.model_fields.keys() - {*_UNUSED, *_FILES}}
    if kept.get("generator") == NO_MODEL:
        kept |= {name: getattr(own, name) for name in _OF_THE_MODEL}
    kept["max_new_tokens"] = kept.get("max_new_tokens") or SHORT_ANSWER
    params = Params.checked(kept | {"cache_dir": own.cache_dir, "n_generated": 1, "configs": [VANILLA]})
    return StoredSettings(params, {name: given[name] for name in _FILES if given.get(name)}, defenses, problem)


def settings_of(run: SavedRun, own: Params, extra: Iterable[Defense] = ()) -> StoredSettings:
    """`own` is the notebook's profile. It gives the cache, and a model to a run that had none."""
    at_hand = [*parts_of([run.given.traced_configs, run.given.study_configs] if run.given else []), *extra]
    defenses: dict[str, Part] = {part.name: part for part in at_hand if isinstance(part, Defense)}
    try:
        given = dict(run.given or run.manifest["parameters"])
        given["max_new_tokens"] = given.get("max_new_tokens") or run.manifest.get("max_new_tokens")
        if (run.manifest.get("generator") or {}).get("dtype") == "float32":  # whatever "auto" means here
            given["precision"] = "float32"
        if not given.get("pipeline"):
            if given.get("retriever") == "bm25":  # which engine that meant where the run was made
                given["retriever"] = run.manifest["retriever"]["engine"]
            named = {name: code for name, code in run.manifest.get("own_defenses", {}).items() if names_function(code)}
            return _settings(given, own, named | defenses)
        problem = "it comes from a pipeline whose stages cannot be seen or switched"
    except (InputError, AttributeError, KeyError, TypeError, ValueError) as error:
        problem = f"the run's parameters cannot be used here ({error})"
    return _settings(dict(own), own, defenses, problem)
