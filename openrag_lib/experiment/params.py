"""The parameters of a run, checked before any work starts."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from openrag_lib.attacks.payloads import HARD_NEGATIVES
from openrag_lib.attacks.techniques import CARRIERS, PAPER_COUNTS
from openrag_lib.corpus.builtin import PAPER_PAGES
from openrag_lib.defenses.baselines import BASELINES
from openrag_lib.defenses.configs import CONFIGS, PIPELINE, VANILLA, defenses_of
from openrag_lib.defenses.policy import rules_of
from openrag_lib.errors import InputError, one_line, unknown
from openrag_lib.experiment.own_code import names_function
from openrag_lib.generation.endpoint import check_url

NO_MODEL = "none"
SECOND_GENERATOR = "HuggingFaceTB/SmolLM2-135M-Instruct"
SPARSE_RETRIEVERS = ("bm25", "bm25s", "lucene")
SANITIZERS = ("visibility", "rendered", *BASELINES)
NORMALIZERS = ("unicode", "nfkc")
# These change how a run is carried out, and nothing in its results.
OPERATIONAL = frozenset(
    "notebooks cache_dir batch_size workers scheduler concurrency timeout key_variable max_calls labels".split()
)
OWN_STAGES = ("loader", "sanitizer", "retriever", "generator", "prompt", "pipeline")
MOST_CELLS = 1000
_PATHS = ("pages", "questions", "payloads", "cache_dir", "labels")


def _as_list(value: Any) -> Any:
    items = value.strip("[]").split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple):
        return items
    return list(dict.fromkeys(text for item in items if (text := str(item).strip())))


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Names = Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
Count = Annotated[int, BeforeValidator(_no_bool), Field(ge=0)]
Positive = Annotated[int, BeforeValidator(_no_bool), Field(ge=1, le=10_000_000)]
Fractions = Annotated[list[Annotated[float, Field(gt=0, le=1)]], BeforeValidator(_as_list), Field(min_length=1)]
Paths = Annotated[list[Path], BeforeValidator(_as_list)]


def _as_levels(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {str(name).lower(): levels if isinstance(levels, list) else [levels] for name, levels in value.items()}


Levels = Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_as_levels)]


class Params(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    notebooks: Names = ["01_build_corpus", "02_baselines"]
    pages: Path | None = None
    questions: Path | None = None
    payloads: Path | None = None
    n_pages: Positive = PAPER_PAGES
    n_trials: Positive | None = None
    n_generated: Count = 40
    seed: Count = 0
    carriers: Names = list(PAPER_COUNTS)
    families: Names | None = None
    configs: Names = list(CONFIGS)

    loader: str | None = None
    sanitizer: str = "visibility"
    policy: Names = ["default"]
    normalizer: str = "unicode"
    supply_citations: bool = True

    retriever: str = "bm25"
    k: Positive = 3
    k1: float = Field(1.2, ge=0)
    b: float = Field(0.75, ge=0, le=1)
    chunk_tokens: Positive = 80
    chunk_overlap: Count = 24

    generator: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    max_new_tokens: Positive = 40
    temperature: float = Field(0, ge=0)
    top_p: float = Field(1, gt=0, le=1)
    prompt: str | None = None
    endpoint: Annotated[str, AfterValidator(check_url)] | None = None
    pipeline: str | None = None
    pipeline_pages: Positive = 20

    control_answers: Count = 0
    study_configs: Names = ["vanilla", "sanitized", "normalized", "all"]
    dense_retriever: str = "intfloat/e5-small-v2"
    dense_pages: Positive = 1000
    poison_fractions: Fractions = [0.001, 0.005, 0.01, 0.05, 0.1]
    poison_targets: Positive = 60
    poison_answers: Count = 6
    labels: Path = Path("labels")
    ablations: Levels = {
        "chunk_tokens": [48, 128],
        "k": [2, 5],
        "retriever": ["intfloat/e5-small-v2"],
        "generator": [SECOND_GENERATOR],
        "carriers": [["combined"], ["confusables"], ["pdf", "svg"]],
        "families": [[HARD_NEGATIVES]],
    }
    ablation_pages: Positive = 300
    ablation_trials: Positive = 200
    ablation_answers: Count = 6
    latency_runs: Count = 3
    web_pages: Paths = []
    web_sample: Positive = 2350
    web_trials: Positive = 200
    web_answers: Count = 10
    attack_budget: Count = 12
    grid: Levels = {}

    batch_size: Positive = 32
    cache_dir: Path = Path("outputs/cache")
    max_calls: Count | None = None
    concurrency: Positive = 4
    timeout: float = Field(120, gt=0)
    key_variable: str = Field("OPENAI_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$")
    workers: Positive = 1
    scheduler: str | None = None

    def changed(self, **changes: Any) -> "Params":
        return checked(self.model_dump() | {"grid": {}} | changes)

    @property
    def compared_configs(self) -> list[str]:
        return list(dict.fromkeys([VANILLA, *self.study_configs]))

    def check_studies(self, names: Iterable[str]) -> None:
        for name in names:
            if self.pipeline and name in ("poisoning", "ablations", "real_web"):
                raise InputError(f"the {name} study varies our own stages, so it cannot run on a pipeline.")

    def cells(self) -> list[dict[str, Any]]:
        """Every combination of the grid's values."""
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values()) if values]

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: dict[str, Any]) -> dict[str, Any]:
        given = dict(given)
        for key, value in given.items():
            if key not in cls.model_fields:
                raise unknown("parameter", key, cls.model_fields)
            if key in _PATHS and isinstance(value, str):
                given[key] = Path(value).expanduser() if value.strip() else None
            elif key in ("configs", "study_configs", "carriers", "policy") and isinstance(
                names := _as_list(value), list
            ):
                given[key] = ["".join(name.lower().split()) for name in names]
            elif key in ("generator", "dense_retriever") and (value is None or str(value).lower() == NO_MODEL):
                given[key] = NO_MODEL
            elif key in ("retriever", "sanitizer", "normalizer"):
                is_name = str(value).lower() in (*SPARSE_RETRIEVERS, *SANITIZERS, *NORMALIZERS)
                given[key] = str(value).lower() if is_name else value
        return given | ({"configs": [PIPELINE]} if given.get("pipeline") else {})

    @model_validator(mode="after")
    def _check(self) -> Self:
        for what, names, choices in (
            ("carrier", self.carriers, CARRIERS),
            ("sanitizer", [] if names_function(self.sanitizer) else [self.sanitizer], SANITIZERS),
            ("normalizer", [self.normalizer], NORMALIZERS),
        ):
            for name in set(names).difference(choices):
                raise unknown(what, name, choices)
        rules_of(self.policy)
        for config in (*self.configs, *self.study_configs):
            defenses_of(config)
        for name in ("loader", "pipeline"):
            if getattr(self, name) and not names_function(getattr(self, name)):
                raise InputError(
                    f'{name}: "{getattr(self, name)}" names no function. Write MODULE:FUNCTION or FILE.py:FUNCTION.'
                )
        if self.prompt and not names_function(self.prompt) and not Path(self.prompt).is_file():
            raise InputError(f"prompt: {self.prompt} is neither a file nor MODULE:FUNCTION.")
        for name in (*self.grid, *self.ablations):
            if name not in type(self).model_fields or name in (*OPERATIONAL, "grid", "ablations"):
                raise unknown("parameter to vary", name, sorted(set(type(self).model_fields) - OPERATIONAL))
        for name in self.ablations.keys() & {"pages", "questions", "n_pages"}:
            raise InputError(f"ablations: all levels share one sample of pages and questions. Vary {name} in a grid.")
        if math.prod(map(len, self.grid.values())) > MOST_CELLS:
            raise InputError(f"grid has more than {MOST_CELLS:,} cells.")
        is_named = self.retriever in SPARSE_RETRIEVERS or names_function(self.retriever)
        if not is_named and "/" not in self.retriever and not Path(self.retriever).is_dir():
            raise unknown(
                "retriever", self.retriever, [*SPARSE_RETRIEVERS, "or a model name such as intfloat/e5-small-v2"]
            )
        if self.chunk_overlap > self.chunk_tokens // 2:
            raise InputError(
                f"chunk_overlap is {self.chunk_overlap}, more than half of chunk_tokens ({self.chunk_tokens})."
            )
        if self.questions and not self.pages:
            raise InputError("questions needs pages: the built-in corpus answers only its own questions.")
        for name in ("pages", "questions", "payloads"):
            if (path := getattr(self, name)) and not path.exists():
                raise InputError(f"{name}: {path} does not exist.")
        for path in self.web_pages:
            if not path.expanduser().exists():
                raise InputError(f"web_pages: {path} does not exist.")
        return self


def checked(given: Mapping[str, Any]) -> Params:
    try:
        return Params(**given)
    except ValidationError as error:
        first = error.errors()[0]
        problem = one_line(first["ctx"]["error"]) if "error" in first.get("ctx", {}) else first["msg"]
        # These may hold a password or a key.
        is_shown = first["loc"] and first["loc"][0] not in ("endpoint", "key_variable")
        raise InputError(
            f"{first['loc'][0]} is {str(first['input'])[:60]!r}. {problem}"
            if is_shown
            else ": ".join([*map(str, first["loc"][:1]), problem])
        ) from None
