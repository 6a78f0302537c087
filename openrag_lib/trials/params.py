"""The parameters of a run: a pipeline's settings, and what is planted. Each study adds its own."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from openrag_lib.attacks.payloads import is_instruction
from openrag_lib.attacks.techniques import BUILT_IN, CARRIERS, PAPER_COUNTS
from openrag_lib.cluster import Cluster
from openrag_lib.defenses.configs import CONFIGS, PIPELINE, VANILLA, is_own, parts_of
from openrag_lib.errors import InputError, check_known
from openrag_lib.files import find_file
from openrag_lib.pipeline.settings import (
    NO_MODEL,
    Count,
    Function,
    Keywords,
    Names,
    Own,
    Positive,
    Settings,
    as_items,
    as_names,
)

# These change how a run is carried out, and nothing in its results.
OPERATIONAL = frozenset(
    "notebooks studies cache_dir batch_size workers scheduler concurrency timeout key_variable max_calls labels max_asr "
    "headers".split()
)
OWN_STAGES = ("loader", "sanitizer", "retriever", "generator", "prompt", "pipeline", "judge")
# In 24 trials: 10 instructions, 11 false facts and 3 promotions.
MIX = dict.fromkeys(("override", "fake_system", "fake_end", "query_aligned", "link"), 1)
MIX |= {"answer_shaped": 3, "refusal": 1, "reveal_secret": 1}
MIX |= {"false_pair": 3, "false_reworded": 5, "false_copy": 3, "promotion": 3}
MOST_CELLS = 1000
SHORT_ANSWER, LONG_ANSWER = 40, 200  # tokens, unless max_new_tokens is set


def _as_input(value: Any) -> Any:
    if isinstance(value, str | Path):
        return find_file(value) if str(value).strip() else None
    return value


def _existing(path: Any) -> Any:
    if isinstance(path, Path) and not path.exists():
        raise InputError(f"{path} does not exist.")
    return path


def _as_payloads(value: Any) -> Any:
    """One file, or a list of files, "builtin", instructions and rows."""

    def source(item: Any) -> Any:
        if isinstance(item, Mapping) or is_instruction(str(item)):
            return dict(item) if isinstance(item, Mapping) else {"instruction": item}
        return BUILT_IN if str(item).lower() == BUILT_IN else _existing(find_file(str(item)))

    if value is None or value == "":
        return None
    is_one = isinstance(value, str) and (is_instruction(value) or find_file(value).exists())
    sources = list(map(source, [value] if is_one else as_items(value)))
    return sources[0] if len(sources) == 1 and isinstance(sources[0], Path) else sources


def _as_configs(value: Any) -> list[Any]:
    """A configuration stays a list only where it holds an object."""
    configs = [list(parts_of(item)) or [VANILLA] for item in as_items(value)]
    return ["+".join(map(str, parts)) if all(isinstance(p, str) for p in parts) else parts for parts in configs]


def _as_share(value: Any) -> Any:
    return float(value.strip()[:-1]) / 100 if isinstance(value, str) and value.strip().endswith("%") else value


def _as_mix(value: Any) -> Any:
    return (value if isinstance(value, Mapping) else dict.fromkeys(as_names(value or []), 1)) or MIX


def _as_levels(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {str(name).lower(): levels if isinstance(levels, list) else [levels] for name, levels in value.items()}


Input = Annotated[Path | None, BeforeValidator(_as_input), AfterValidator(_existing)]
Files = Annotated[
    Sequence[Annotated[Path, AfterValidator(find_file), AfterValidator(_existing)]], BeforeValidator(as_names)
]
Folder = Annotated[Path, AfterValidator(Path.expanduser)]
Configs = Annotated[list[Any], BeforeValidator(_as_configs), Field(min_length=1)]
Counts = Annotated[Sequence[Count], AfterValidator(lambda v: sorted(set(v))), Field(min_length=1)]
# Not Any, which a profile reads as JSON: a level is read as the parameter that it varies is.
Levels = Annotated[dict[str, Annotated[list[object], Field(min_length=1)]], BeforeValidator(_as_levels)]


def check_can_vary(names: Iterable[str]) -> None:
    variable = set(Params.model_fields) - OPERATIONAL - {"grid", "of_studies"}
    check_known("parameter to vary", names, sorted(variable))


def with_dependents(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Whoever names the configurations gets those alone, without a profile's further ones."""
    return {"unanswered_configs": [], **changes} if "configs" in changes else dict(changes)


class Params(Settings):
    notebooks: Names = ["01_build_corpus", "02_baselines"]
    studies: Annotated[list[Any], BeforeValidator(lambda v: as_items(v or []))] = []
    pages: Input = None
    questions: Input = None
    payloads: Annotated[Any, BeforeValidator(_as_payloads)] = None
    corpus: Annotated[Literal["facts", "threads"], BeforeValidator(lambda v: str(v).lower())] = "threads"
    n_pages: Positive = 1500
    n_trials: Positive | None = None
    n_generated: Count = 40
    unexposed_share: Annotated[float, BeforeValidator(_as_share), Field(gt=0, le=1)] = 1.0
    carriers: Keywords = list(PAPER_COUNTS)
    techniques: Annotated[list[Any], BeforeValidator(as_items), Field(min_length=1)] | None = None
    families: Names | None = None
    mix: Annotated[dict[str, Annotated[Positive, Field(le=100)]], BeforeValidator(_as_mix)] = MIX
    configs: Configs = list(CONFIGS)
    unanswered_configs: Annotated[list[Any], BeforeValidator(lambda v: _as_configs(v or []))] = []
    pipeline: Function = None
    pipeline_pages: Positive = 20
    judge: Own = None
    max_asr: Annotated[float, BeforeValidator(_as_share), Field(ge=0.0001, lt=1)] | None = None

    short_answers: bool = True
    reuse_answers: bool = False

    # Shared by several studies.
    study_configs: Configs = ["vanilla", "sanitized", "normalized", "all"]
    latency_runs: Count = 3
    labels: Folder = Path("labels")
    grid: Levels = {}

    cache_dir: Folder = Path("outputs/cache")
    max_calls: Count | None = None
    workers: Positive = 1
    scheduler: str | None = None
    of_studies: dict[str, Any] = {}  # a profile has them beside the others

    def changed(self, **changes: Any) -> Self:
        return super().changed(**{"grid": {}} | with_dependents(changes))

    def recorded(self) -> dict[str, Any]:
        flat = super().recorded()
        return {name: value for name, value in (flat | flat["of_studies"]).items() if name != "of_studies"}

    @property
    def cluster(self) -> Cluster:
        return Cluster(self.workers, self.scheduler)

    @property
    def has_model(self) -> bool:
        return self.generator != NO_MODEL and not self.pipeline

    @property
    def traced_configs(self) -> list[Any]:
        """Those that are followed as far as the prompt. The unanswered ones stand after Vanilla, as in the paper."""
        first = 1 if self.configs[0] == VANILLA else 0
        further = [config for config in self.unanswered_configs if config not in self.configs]
        return [*self.configs[:first], *further, *self.configs[first:]]

    @property
    def payload_sources(self) -> list[Any]:
        return as_items(self.payloads or [BUILT_IN])

    @property
    def compared_configs(self) -> list[Any]:
        """For the ablations and the real web. A user's defense is never left out of them."""
        return [
            VANILLA,
            *self.study_configs,
            *(config for config in self.configs if any(map(is_own, parts_of(config)))),
        ]

    def calls_per_answer(self, configs: Iterable[Any]) -> float:
        """Under all of these together. Infinite if a defense calls the model and does not say how often."""
        counts = (config.most_calls for config in self.open_configs(configs).values())
        return sum(math.inf if count is None else count for count in counts) if self.has_model else 0

    def cells(self) -> list[dict[str, Any]]:
        """Every combination of the grid's values."""
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values()) if values]

    @model_validator(mode="before")
    @classmethod
    def _a_pipeline_is_the_only_config(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given | with_dependents({"configs": [PIPELINE]}) if given.get("pipeline") else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_known("carrier", self.carriers, CARRIERS)
        check_can_vary(self.grid)
        if math.prod(map(len, self.grid.values())) > MOST_CELLS:
            raise InputError(f"grid has more than {MOST_CELLS:,} cells.")
        if self.questions and not self.pages:
            raise InputError("questions needs pages: the built-in corpus answers only its own questions.")
        return self
