"""The lite distribution holds all of this source, but lacks the workbench's dependencies."""

from functools import cache


@cache
def is_lite() -> bool:
    from importlib.metadata import distributions

    return any(distributions(name="openrag-soc-lite")) and not any(distributions(name="openrag-soc"))


def needs_full_package(what: str) -> str:
    return (
        f"{what} needs the full package, and this is openrag-soc-lite. "
        "Run `pip uninstall openrag-soc-lite`, then `pip install .` in a clone of the repository."
    )
