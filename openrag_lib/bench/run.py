"""A run as the user holds it: its figures, its report and its widgets."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from openrag_lib.bench.report import write_report
from openrag_lib.bench.sections import section_of
from openrag_lib.defenses.defense import Defense
from openrag_lib.runs.links import run_links
from openrag_lib.runs.saved import SavedRun
from openrag_lib.trials.params import Params
from openrag_lib.views.markup import Fragment


class Run(SavedRun):
    def show(self, section: str = "Findings") -> Fragment:
        """A section of the report, by its heading; by default, whether the run is valid and what it found."""
        return section_of(self.narrowed(), section)

    def write_report(self) -> Path:
        """Write `report.html` and `exports/` for all studies of the folder, and return the report's path."""
        return write_report(self)

    def links(self) -> Fragment:
        """Links, which work in JupyterLab, to the report, the profile that repeats this run, and the index of all runs."""
        return run_links(self.folder)

    def explore(self, defenses: Iterable[Defense] = ()) -> Any:
        """The failure explorer on this run, with `defenses` as further switches."""
        from openrag_lib.explorer.app import Explorer

        return Explorer(self.with_all_studies(), self.given or Params(), defenses=defenses)

    def label_answers(self) -> Any:
        """A widget for labelling this run's answers, which the detector's audit then counts."""
        from openrag_lib.explorer.labelling import labeller_for

        return labeller_for(self.with_all_studies())


def load_run(folder: str | Path) -> Run:
    """Open a finished run. `.trials` has one row for each study, setting, trial, configuration and arm.

    >>> from openrag_lib import Bench
    >>> _ = Bench(run_dir="first", generator="none", n_pages=20, n_trials=10, configs=["vanilla", "all"]).run()
    >>> load_run("first").compare("exposed").frame.columns.tolist()
    ['config', 'value', 'low', 'high', 'n', 'p', 'n_to_decide']
    """
    return Run.finished(folder)
