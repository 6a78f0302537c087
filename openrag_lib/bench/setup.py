"""What a run is of: its parameters, the content of its files, and the versions of the user's code."""

from pathlib import Path
from typing import Any

from openrag_lib.corpus.model import Corpus
from openrag_lib.errors import InputError
from openrag_lib.own_code.fingerprint import UNKNOWN
from openrag_lib.own_code.loading import is_code, reference_of, version_of
from openrag_lib.pipeline.cache import digest
from openrag_lib.pipeline.engines import OF_THE_MODEL, describe_retriever
from openrag_lib.runs.folder import OUTPUTS, read_manifest
from openrag_lib.runs.provenance import package_versions, source_digest
from openrag_lib.trials.inputs import read_inputs
from openrag_lib.trials.model_judge import is_on_endpoint
from openrag_lib.trials.params import OPERATIONAL, OWN_STAGES, Params

_NAMED_BY_CONTENT = {"pages", "questions", "payloads", "techniques"}
_AFTER_RETRIEVAL = {*OF_THE_MODEL, "prompt", "short_answers", "judge", "reuse_answers"} - {"seed"}


class Setup:
    """Making one checks the parameters and reads the files, and does no long work. `corpus` stands in for the pages."""

    def __init__(self, params: Params, name: str = "run", corpus: Corpus | None = None) -> None:
        self.params, self.name, self.corpus = params, name, corpus
        self.retriever, self.inputs = describe_retriever(params.retriever), read_inputs(params, corpus)
        self.configs = params.open_configs(params.traced_configs)
        in_any_study = params.open_configs([*params.traced_configs, *params.study_configs]).values()
        self.own_defenses = {name: given for config in in_any_study for name, given in config.own.items()}
        self.own_code = {stage: version_of(code) for stage, code in self._own_stages().items()}
        self.own_code |= {f"defense {name}": version_of(given) for name, given in self.own_defenses.items()}
        self._settings = {k: v for k, v in params.recorded().items() if k not in OPERATIONAL | _NAMED_BY_CONTENT}
        # With "builtin" or without it, the same list of techniques plants other trials.
        if not self.inputs.techniques.whole_carriers:
            self._settings["carriers"] = []
        # Code that cannot be known has another version every time, so that nothing of it is reused.
        knowable = {name: UNKNOWN if found.startswith(UNKNOWN) else found for name, found in self.own_code.items()}
        self.identity, versioned = (
            digest(self._settings, self.retriever, self.inputs.fingerprint, code) for code in (knowable, self.own_code)
        )
        self.folder = OUTPUTS / f"{name}-{versioned[:8]}"

    def _own_stages(self) -> dict[str, Any]:
        given = {stage: getattr(self.params, stage) for stage in OWN_STAGES} | self.params.of_studies
        if self.params.endpoint and isinstance(given["generator"], str):
            del given["generator"]  # such as llama3:latest
        if is_on_endpoint(self.params):
            del given["judge"]
        return {stage: code for stage, code in given.items() if is_code(code) or (code and stage == "prompt")}

    @property
    def has_own_code_before_the_prompt(self) -> bool:
        return bool(self.own_code.keys() - _AFTER_RETRIEVAL - self.params.of_studies.keys())

    @property
    def before_the_prompt(self) -> str:
        """A digest of all that decides what is retrieved, but for the user's code."""
        later, corpus = {*_AFTER_RETRIEVAL, *self.params.of_studies}, self.inputs.corpus
        settings = {name: value for name, value in self._settings.items() if name not in later}
        inputs = self.inputs.fingerprint, corpus.description, corpus.skipped, sorted(corpus.titled)
        return digest(settings, self.retriever, inputs, source_digest(), package_versions())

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

    def check_is_of(self, folder: Path) -> None:
        """Refuse to write over another run."""
        if (earlier := read_manifest(folder)).get("identity") != self.identity:
            now, then = self.params.recorded(), earlier.get("parameters", {})
            changed = [name for name in (*self._settings, "techniques") if name in then and then[name] != now[name]]
            what = ", ".join(changed[:8]) or "the content of the inputs, your code, the search engine or our release"
            raise InputError(f"{folder} holds a run that differs in {what}. Choose another folder.")
