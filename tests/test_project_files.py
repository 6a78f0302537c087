"""Files that repeat what pyproject.toml says stay in step with it."""

import re
import tomllib

import yaml
from support import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_every_direct_dependency_has_its_licence_listed():
    extras = [requirement for extra in PROJECT["optional-dependencies"].values() for requirement in extra]
    names = {re.match(r"[\w.-]+", requirement)[0] for requirement in [*PROJECT["dependencies"], *extras]}
    assert not names - set(re.findall("`(.*?)`", (REPOSITORY / "docs/licences.md").read_text(encoding="utf-8")))


def test_the_citation_names_this_version():
    assert yaml.safe_load((REPOSITORY / "CITATION.cff").read_text(encoding="utf-8"))["version"] == PROJECT["version"]
