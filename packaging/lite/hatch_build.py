"""Takes the library from the repository's root. A symbolic link would not survive a checkout on Windows."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "openrag_lib"


class IncludeLibrary(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        # A source distribution holds its own copy.
        source = here / LIBRARY if (here / LIBRARY).is_dir() else here.parents[1] / LIBRARY
        build_data["force_include"][str(source)] = LIBRARY
