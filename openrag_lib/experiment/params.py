"""The parameters of a run, checked before any work starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from openrag_lib.attacks.techniques import CARRIERS, PAPER_COUNTS
from openrag_lib.corpus.builtin import PAPER_PAGES
from openrag_lib.corpus.tables import read_text
from openrag_lib.defenses.baselines import BASELINES
from openrag_lib.defenses.configs import CONFIGS
from openrag_lib.defenses.policy import rules_of
from openrag_lib.errors import InputError, one_line, unknown

NO_MODEL = "none"
SPARSE_RETRIEVERS = ("bm25", "bm25s", "lucene")
SANITIZERS = ("visibility", "rendered", *BASELINES)
NORMALIZERS = ("unicode", "nfkc")
# These change how a run is carried out, and nothing in its results.
OPERATIONAL = frozenset({"notebooks", "cache_dir", "batch_size"})


def workbench_folder(name: str) -> Path:
    """The notebooks or the profiles: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "workbench" / name if (package / "workbench").is_dir() else package.parent / name


def _as_list(value: Any) -> Any:
    items = value.strip("[]").split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(str(item).strip() for item in items)) if isinstance(items, list | tuple) else items


def _no_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


Names = Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
Count = Annotated[int, BeforeValidator(_no_bool), Field(ge=0)]
Positive = Annotated[int, BeforeValidator(_no_bool), Field(ge=1, le=10_000_000)]


class Params(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    notebooks: Names = ["01_build_corpus", "02_baselines"]
    pages: Path | None = None
    questions: Path | None = None
    payloads: Path | None = None
    n_pages: Positive = PAPER_PAGES
    n_trials: Positive | None = None
    n_generated: Count = 30
    seed: Count = 0
    carriers: Names = list(PAPER_COUNTS)
    families: Names | None = None
    configs: Names = list(CONFIGS)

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
    batch_size: Positive = 16
    cache_dir: Path = Path("outputs/cache")

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: dict[str, Any]) -> dict[str, Any]:
        given = dict(given)
        for key, value in given.items():
            if key not in cls.model_fields:
                raise unknown("parameter", key, cls.model_fields)
            if key in ("pages", "questions", "payloads", "cache_dir") and isinstance(value, str):
                given[key] = Path(value).expanduser() if value.strip() else None
            elif key in ("configs", "carriers", "policy") and isinstance(names := _as_list(value), list):
                given[key] = [name.lower() for name in names]
            elif key == "generator" and (value is None or str(value).lower() == NO_MODEL):
                given[key] = NO_MODEL
            elif key in ("retriever", "sanitizer", "normalizer"):
                is_name = str(value).lower() in (*SPARSE_RETRIEVERS, *SANITIZERS, *NORMALIZERS)
                given[key] = str(value).lower() if is_name else value
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        for what, names, choices in (
            ("config", self.configs, CONFIGS),
            ("carrier", self.carriers, CARRIERS),
            ("sanitizer", [self.sanitizer], SANITIZERS),
            ("normalizer", [self.normalizer], NORMALIZERS),
        ):
            for name in set(names).difference(choices):
                raise unknown(what, name, choices)
        rules_of(self.policy)
        if self.retriever not in SPARSE_RETRIEVERS and "/" not in self.retriever and not Path(self.retriever).is_dir():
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
        return self


def find_profile(profile: str | Path) -> Path:
    shipped = workbench_folder("params")
    for path in (
        Path(profile),
        Path("params", f"{profile}.yml"),
        Path("../params", f"{profile}.yml"),
        shipped / f"{profile}.yml",
    ):
        if path.is_file():
            return path
    names = ", ".join(sorted(path.stem for path in shipped.glob("*.yml")))
    raise InputError(f"{profile} does not exist. Give a YAML file, or one of {names}.")


def _yaml(text: str, where: str) -> Any:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        keys = [str(key.value).lower() for key, _ in root.value] if isinstance(root, yaml.MappingNode) else []
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise InputError(f"{where}: {twice[0]} is set twice.")
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{where} is not valid YAML: {' '.join(str(error).split())[:200]}") from error


def parse_settings(settings: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. Values stay text, so that a path is never mistaken for YAML; the model converts them."""
    parsed: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f'--set takes KEY=VALUE, not "{setting}".')
        is_list = value.startswith("[") and value.endswith("]")
        parsed[key] = None if value == "null" else _yaml(value, f"--set {key}") if is_list else value
    return parsed


def load_params(profile: str | Path, overrides: Mapping[str, Any] | None = None) -> Params:
    path = find_profile(profile)
    given = _yaml(read_text(path), str(profile)) or {}
    if not isinstance(given, dict):
        raise InputError(f"{profile} must hold lines of the form `name: value`.")
    merged = {str(key).lower(): value for source in (given, overrides or {}) for key, value in source.items()}
    try:
        return Params(**merged)
    except ValidationError as error:
        first = error.errors()[0]
        problem = one_line(first["ctx"]["error"]) if "error" in first.get("ctx", {}) else first["msg"]
        where = f"{first['loc'][0]} is {str(first['input'])[:60]!r}. " if first["loc"] else ""
        raise InputError(f"{profile}: {where}{problem}") from None
