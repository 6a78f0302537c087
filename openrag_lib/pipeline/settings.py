"""The parameters of a pipeline, checked before any work starts and without loading the code that they name."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from openrag_lib.attacks.techniques import Technique
from openrag_lib.defenses.built_in import DEFAULTS, MODEL_OF, NORMALIZERS, SANITIZERS, Options
from openrag_lib.defenses.configs import Config, open_configs
from openrag_lib.errors import InputError, check_known, one_line, unknown
from openrag_lib.files import find_file
from openrag_lib.generation.endpoint import check_url
from openrag_lib.generation.request_options import VARIABLE_NAME, check_headers, check_omit, check_request
from openrag_lib.own_code.loading import checked_code, is_code, reference_of
from openrag_lib.sanitize.visibility.policy import rules_of

Checked = TypeVar("Checked", bound=BaseModel)

NO_MODEL = "none"
SPARSE_RETRIEVERS = ("bm25", "bm25s", "lucene")
_SECRETS = ("endpoint", "key_variable", "headers", "request")  # these may hold a password or a key


def as_items(value: Any) -> list[Any]:
    """A list, a text with commas, or one thing."""
    items = value.strip("[]").split(",") if isinstance(value, str) else value
    items = items if isinstance(items, list | tuple) else [items]
    return [item.strip() if isinstance(item, str) else item for item in items if str(item).strip()]


def as_names(value: Any) -> Any:
    return list(dict.fromkeys(map(str, as_items(value)))) if isinstance(value, str | list | tuple) else value


def _as_keywords(value: Any) -> Any:
    return ["".join(name.lower().split()) for name in names] if isinstance(names := as_names(value), list) else value


def _as_fields(value: Any) -> Any:
    """A mapping as it would be sent, from one that is given as such or as JSON."""
    try:
        fields = json.loads(value) if isinstance(value, str) and value else value
        if isinstance(fields, Mapping) or fields in (None, ""):
            return json.loads(json.dumps(dict(fields or {}), allow_nan=False))
    except (TypeError, ValueError):
        pass
    raise InputError("write it like {name: value}, with only values that JSON has. A date needs quotes.")


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _as_choice(value: Any) -> Any:
    """Our own names in any letter case. None is the model called none."""
    if str(value).lower() in (*SPARSE_RETRIEVERS, *SANITIZERS, *NORMALIZERS, NO_MODEL):
        return str(value).lower()
    return str(value) if isinstance(value, Path) else value


def _as_precision(value: Any) -> str:
    return str(value).lower().replace("fp32", "float32")


def recorded(value: Any) -> Any:
    """A parameter's value as plain data. An object is written as its name."""
    if isinstance(value, Mapping):
        return {name: recorded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(recorded, value))
    if isinstance(value, Technique):
        return asdict(value)
    if value is None or isinstance(value, int | float):
        return value
    return str(value) if isinstance(value, Path) else reference_of(value)


Names = Annotated[list[str], BeforeValidator(as_names), Field(min_length=1)]
Keywords = Annotated[list[str], BeforeValidator(_as_keywords), Field(min_length=1)]
Count = Annotated[int, BeforeValidator(_no_bool), Field(ge=0)]
Positive = Annotated[int, BeforeValidator(_no_bool), Field(ge=1, le=10_000_000)]
Choice = Annotated[str, BeforeValidator(_as_choice)]
Omitted = Annotated[list[str], BeforeValidator(lambda v: _as_keywords(v or [])), AfterValidator(check_omit)]
Stage = Annotated[str | Callable[..., Any], BeforeValidator(_as_choice)]
Own = Annotated[str | Callable[..., Any] | None, BeforeValidator(lambda v: str(v) if isinstance(v, Path) else v)]
Function = Annotated[Own, AfterValidator(checked_code)]


def checked(model: type[Checked], given: Mapping[str, Any]) -> Checked:
    try:
        return model(**given)
    except ValidationError as error:
        first = error.errors()[0]
    cause, name = first.get("ctx", {}).get("error"), next(iter(first["loc"]), None)
    problem = one_line(cause) if cause else first["msg"]
    if name in _SECRETS or isinstance(cause, InputError):
        raise InputError(f"{name}: {problem}" if name else problem)
    raise InputError(f"{name} is {str(first['input'])[:60]!r}. {problem}")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    loader: Function = None
    sanitizer: Stage = "visibility"
    policy: Keywords = ["default"]
    normalizer: Choice = "unicode"
    supply_citations: bool = True
    reader: Choice = DEFAULTS.reader
    conflict_threshold: float = Field(default=DEFAULTS.conflict_threshold, ge=0)
    trusted: Annotated[list[str], BeforeValidator(lambda v: as_names(v or []))] = []
    allowed_hosts: Annotated[list[str], BeforeValidator(lambda v: as_names(v or []))] = []
    classifier: Choice = DEFAULTS.classifier
    classifier_label: Annotated[str, BeforeValidator(str)] = DEFAULTS.classifier_label
    embedder: Choice = DEFAULTS.embedder
    reranker: Choice = DEFAULTS.reranker

    retriever: Stage = "bm25"
    k: Positive = 3
    k1: float = Field(default=1.2, ge=0)
    b: float = Field(default=0.75, ge=0, le=1)
    chunk_tokens: Positive = 80
    chunk_overlap: Count = 24

    generator: Stage = "HuggingFaceTB/SmolLM2-360M-Instruct"
    precision: Annotated[Literal["auto", "float32"], BeforeValidator(_as_precision)] = "auto"
    max_new_tokens: Positive | None = None
    # Written as floats, since 1 and 1.0 would be two keys in the cache.
    temperature: float = Field(default=0.0, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    seed: Count = 0
    prompt: Own = None
    short_answers: bool = False
    endpoint: Annotated[str, AfterValidator(check_url)] | None = None
    request: Annotated[dict[str, Any], BeforeValidator(_as_fields)] = {}
    omit: Omitted = []

    headers: Annotated[dict[str, str], BeforeValidator(_as_fields), AfterValidator(check_headers)] = {}
    batch_size: Positive = 32
    concurrency: Positive = 4
    timeout: float = Field(default=120.0, gt=0)
    key_variable: str | None = Field(default=None, pattern=VARIABLE_NAME)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        return checked(cls, given)

    def changed(self, **changes: Any) -> Self:
        return self.checked(dict(self) | changes)

    def recorded(self) -> dict[str, Any]:
        return dict(recorded(dict(self)))

    def open_configs(self, configs: Iterable[Any]) -> dict[str, Config]:
        return open_configs(configs, **{name: getattr(self, name) for name in Options._fields})

    def models_of(self, configs: Iterable[Config], is_answering: bool = True) -> list[str]:
        """Those that the defenses of these configurations load."""
        acting = (d.name for config in configs for d in config.defenses if d.passages or (d.weigh and is_answering))
        return list(dict.fromkeys(getattr(self, MODEL_OF[name]) for name in acting if name in MODEL_OF))

    @model_validator(mode="before")
    @classmethod
    def _known(cls, given: dict[str, Any]) -> dict[str, Any]:
        check_known("parameter", given, cls.model_fields)
        return given

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        if not is_code(self.sanitizer) and self.sanitizer not in SANITIZERS:
            raise unknown("sanitizer", self.sanitizer, SANITIZERS)
        if self.normalizer not in NORMALIZERS:
            raise unknown("normalizer", self.normalizer, NORMALIZERS)
        rules_of(self.policy)
        check_request(self.request, self.omit)
        if self.prompt and not is_code(self.prompt) and not find_file(str(self.prompt)).is_file():
            raise InputError(f"prompt: {self.prompt} is neither a file nor MODULE:FUNCTION.")
        is_model = "/" in str(self.retriever) or Path(str(self.retriever)).is_dir()
        if not (self.retriever in SPARSE_RETRIEVERS or is_code(self.retriever) or is_model):
            choices = [*SPARSE_RETRIEVERS, "or a model name such as intfloat/e5-small-v2"]
            raise unknown("retriever", self.retriever, choices)
        if self.chunk_overlap > self.chunk_tokens // 2:
            raise InputError(
                f"chunk_overlap is {self.chunk_overlap}, more than half of chunk_tokens ({self.chunk_tokens})."
            )
        return self
