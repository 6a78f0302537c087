"""Finding and reading a profile: a YAML file of parameters."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from openrag_lib.bench.params import Params, with_dependents
from openrag_lib.bench.profile_values import read_profile, read_setting
from openrag_lib.bench.runs.folder import BASELINES
from openrag_lib.corpus.tables import read_text, without_fence
from openrag_lib.errors import InputError
from openrag_lib.pipeline.settings import NO_MODEL

_SWEEP = "09_sweep"
_STUDIES = {
    "02_baselines": BASELINES,
    "03_retrieval_poisoning": "poisoning",
    "04_detector_audit": "detector",
    "05_ablations": "ablations",
    "06_real_web_stress": "real_web",
    _SWEEP: "sweep",
    "11_attack_search": "search",
    "12_campaigns": "campaigns",
}


def workbench_folder(name: str) -> Path:
    """The notebooks or the profiles: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "workbench" / name if (package / "workbench").is_dir() else package.parent / name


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


def parse_settings(settings: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. Only a list or a mapping is read as YAML, so that a path is never mistaken for it."""
    parsed: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f'--set takes KEY=VALUE, not "{setting}".')
        parsed[key] = read_setting(key, value)
    return parsed


def load_params(profile: str | Path, overrides: Mapping[str, Any] | None = None) -> Params:
    path = find_profile(profile)
    given = read_profile(without_fence(read_text(path)), str(profile))
    if not isinstance(given, dict):
        raise InputError(f"{profile} must hold lines of the form `name: value`.")
    own, changes = ({str(key).lower(): value for key, value in source.items()} for source in (given, overrides or {}))
    try:
        params = Params.checked(own | with_dependents(changes))
        for cell in params.cells():
            params.changed(**cell)
        return params
    except InputError as error:
        raise InputError(f"{profile}: {error}") from None


def notebooks_of(params: Params) -> list[str]:
    names = [name.removesuffix(".ipynb") for name in params.notebooks]
    if params.grid and _SWEEP not in names:  # the grid's cells take the place of the one baseline run
        return [*(name for name in names if name not in Params.model_fields["notebooks"].default), _SWEEP]
    return names


def notebooks_for(params: Params, studies: Collection[str]) -> list[str]:
    """The notebooks that save these studies: the profile's own, if they do."""
    if set(studies_of(params)) == set(studies):
        return params.notebooks
    # Without its own notebook, a grid would take the place of the baselines.
    return [name for name, study in _STUDIES.items() if study in studies or (name == _SWEEP and params.grid)]


def studies_of(params: Params) -> list[str]:
    """Those that the profile's notebooks save."""
    studies = [_STUDIES[name] for name in notebooks_of(params) if name in _STUDIES]
    has_model = params.generator != NO_MODEL and params.n_generated and not params.pipeline
    return [*studies, "positive_control"] if BASELINES in studies and params.control_answers and has_model else studies
