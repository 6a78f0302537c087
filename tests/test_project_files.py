"""Files that repeat or point to what others say stay in step with them."""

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


def test_every_link_within_the_manual_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall("^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("packaging/*/*.md")]:
        prose = re.sub("(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
