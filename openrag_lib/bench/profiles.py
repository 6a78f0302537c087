"""Finding and reading a profile: a YAML file of parameters."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, create_model

from openrag_lib.bench.profile_values import Unread, profile_text, read_setting, read_yaml
from openrag_lib.bench.study import Study, built_in_studies, find_study
from openrag_lib.corpus.tables import read_text, without_fence
from openrag_lib.errors import InputError, check_known
from openrag_lib.files import write_atomically
from openrag_lib.own_code.loading import MAIN
from openrag_lib.pipeline.settings import as_items, checked, recorded
from openrag_lib.runs.folder import PROFILE
from openrag_lib.trials.params import Params, with_dependents

_STRICT = ConfigDict(allow_inf_nan=False, validate_default=True, arbitrary_types_allowed=True)
# A recorded profile that begins so has key_variable: OPENAI_API_KEY written out, though nobody named it.
_RECORDED_WITH_KEY = "# To repeat this run, give this file to"
_HOW = "# To repeat this run, call `openrag-soc run` with this file, in the folder where the run was made.\n"
_OBJECTS = f"# First save each object named {MAIN}:NAME in a file, and write FILE.py:NAME in its place.\n"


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
    """KEY=VALUE pairs, as overrides for `load_params`."""
    parsed: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f'--set takes KEY=VALUE, not "{setting}".')
        parsed[key] = Unread(value)
    return parsed


def _read(profile: str | Path | None, of_studies: Mapping[str, Any] = {}) -> dict[str, Any]:
    text = without_fence(read_text(find_profile(profile))) if profile else "{}"
    given = read_yaml(text, str(profile), "", of_studies)
    if not isinstance(given, dict):
        raise InputError(f"{profile} must hold lines of the form `name: value`.")
    if text.startswith(_RECORDED_WITH_KEY) and given.get("key_variable") == "OPENAI_API_KEY":
        del given["key_variable"]
    return {str(key).lower(): value for key, value in given.items()}


def _of_studies(named: Any) -> dict[str, Any]:
    """The parameters of our studies, and of those that `studies` names."""
    studies = [*built_in_studies().values(), *map(find_study, as_items(named or []))]
    fields = (field for study in studies for field in study.parameters.items())
    return {name: field for name, field in fields if name not in Params.model_fields}


def check_defaults(study: Study, params: Params) -> None:
    """A name has one value in a run, so an argument that shares it would not get the default that it states."""
    defaults = {name: default for name, (_, default) in _of_studies(params.studies).items()} | dict(Params())
    for name, (_, default) in study.parameters.items():
        if recorded(defaults.get(name, default)) != recorded(default):
            raise InputError(
                f'The study "{study.name}" has a parameter {name}, and so has the run or another study, with another '
                "default. Rename it, or give it no default to take that value."
            )


def parameter_names(studies: Any = None, profile: str | Path | None = None) -> list[str]:
    core = [name for name in Params.model_fields if name != "of_studies"]
    return [*core, *_of_studies(studies or _read(profile).get("studies"))]


def _given(profile: str | Path | None, overrides: Mapping[str, Any], of_studies: Mapping[str, Any]) -> dict[str, Any]:
    read = {
        n: read_setting(n, value, of_studies) if isinstance(value, Unread) else value for n, value in overrides.items()
    }
    given = _read(profile, of_studies) | with_dependents(read)
    if "notebooks" in overrides and "studies" not in overrides:
        given.pop("studies", None)
    return given


def load_params(profile: str | Path | None, overrides: Mapping[str, Any] | None = None) -> Params:
    overrides = {str(key).lower(): value for key, value in (overrides or {}).items()}
    studies = _given(profile, overrides, {}).get("studies")  # whose parameters say how the rest is read
    try:
        fields = _of_studies(studies)
        given = _given(profile, overrides, {name: kind for name, (kind, _) in fields.items()})
        check_known("parameter", given, [*parameter_names(studies), "or one of a study that studies names"])
        theirs = checked(
            create_model("Studies", __config__=_STRICT, **fields), {n: given[n] for n in fields if n in given}
        )
        params = Params.checked(
            {n: value for n, value in given.items() if n not in fields} | {"of_studies": dict(theirs)}
        )
        for cell in params.cells():
            params.changed(**cell)
        return params
    except InputError as error:
        raise InputError(f"{profile}: {error}") from None


def notebooks_of(params: Params) -> list[str]:
    """With `studies`, theirs. A grid's cells take the place of the one baseline run."""
    if params.studies:
        return list(dict.fromkeys(filter(None, (study.notebook for study in studies_of(params)))))
    names, sweep = [name.removesuffix(".ipynb") for name in params.notebooks], find_study("sweep").notebook
    if params.grid and sweep not in names:
        return [*(name for name in names if name not in Params.model_fields["notebooks"].default), sweep]
    return names


def studies_of(params: Params) -> list[Study]:
    """Those that `studies` names, or else those that the profile's notebooks run."""
    if params.studies:
        return list(map(find_study, params.studies))
    return [study for name in notebooks_of(params) for study in built_in_studies().values() if study.notebook == name]


def write_profile(folder: Path, settings: Mapping[str, Any]) -> None:
    """So that one command repeats the run."""
    text = profile_text(settings)
    write_atomically(folder / PROFILE, _HOW + (_OBJECTS if f"{MAIN}:" in text else "") + text)
