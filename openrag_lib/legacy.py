"""All that exists only for the notebooks that earlier releases' `openrag-soc init` copied. Nothing else imports it.

Each of them imports from `openrag_lib.experiment` before it uses any of this, and that calls `install`.
"""

import json
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from openrag_lib.attacks.techniques import CARRIERS, PAPER_COUNTS
from openrag_lib.attacks.trials import Trial
from openrag_lib.bench import experiment
from openrag_lib.bench.notebook import enter_workbench
from openrag_lib.bench.params import Params
from openrag_lib.bench.profiles import load_params
from openrag_lib.bench.runs.folder import in_batch
from openrag_lib.bench.runs.run import Run
from openrag_lib.bench.trials.answers import resumed
from openrag_lib.bench.trials.exposure import trace_trials
from openrag_lib.bench.trials.preparation import Planted, Prepared
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.configs import UNDEFENDED, Config, open_config
from openrag_lib.generation.protocol import Prompt
from openrag_lib.metrics.summary import by_visibility
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.reading import Reader
from openrag_lib.views import findings, trial
from openrag_lib.views.markup import Fragment, bullets, fold, grid, join, spelled
from openrag_lib.views.tables import Table

_STUDIES = ("ablations", "detector_audit", "poisoning", "positive_control", "real_web", "sweep")
_MOVED = {
    "audit": "bench.audit.loaders",
    "pairs": "bench.trials.pairs",
    "params": "bench.params",
    "profiles": "bench.profiles",
    "run_folder": "bench.runs.run",
    "studies": "bench.studies",
    **{f"studies.{name}": f"bench.studies.{name}" for name in _STUDIES},
}


class _Loader(Reader):
    def texts(self, page: Page, _: Iterable[object]) -> dict[object, str]:
        return {UNDEFENDED: self.read(page.open(), Config())}


class Experiment(experiment.Experiment):
    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any], **fixed: Any) -> "Experiment":
        enter_workbench()
        # These notebooks import a module `corpus`, which has since become the name of a parameter too.
        given = {name: variables.get(name) for name in Params.model_fields}
        overrides = {name: value for name, value in given.items() if not isinstance(value, ModuleType | None)}
        profile, folder = variables["profile"], variables.get("run_dir")
        return cls(load_params(profile, overrides | fixed), folder and Path(folder), Path(profile).stem)

    def example(self) -> Planted:
        vars(self.prepared)["loader"] = _Loader(self.params.loader)
        return self.prepared.example()

    def exposure(self) -> pd.DataFrame:
        self.check()
        return self.traced.trials

    def follow(self, followed: Trial) -> pd.DataFrame:
        return self.answer(trace_trials(self.prepared, self.pipelines(), [followed]))


def _prompt(row: Any, secret: str) -> Fragment:
    if pd.notna(row.user_prompt):
        return trial.messages(Prompt(row.system_prompt, row.user_prompt), row.planted_text)
    trace = resumed(row._asdict(), open_config(row.config))
    return trial.messages(Answerer(secret=secret).write(trace, trace.chunks), row.planted_text)


def _finish_notebook(run: Run) -> Fragment:
    if not in_batch():
        run.write_report()
    return run.show()


def _carrier_counts(pairs: pd.DataFrame) -> Table:
    pairs = pairs[pairs.variant == "payload"]
    return Table("Pairs", pd.crosstab(pairs.carrier, pairs.payload_visibility, margins=True).reset_index())


def _variety(pairs: pd.DataFrame) -> Fragment:
    counts = (
        pairs[pairs.variant == "payload"][name].value_counts() for name in ("topic", "layout", "family", "technique")
    )
    return join(fold(f"{found.index.name}: {len(found)} kinds", grid([], list(found.items()))) for found in counts)


def _summary(prepared: Prepared) -> Fragment:
    planned = (
        f"{len(prepared.trials):,} pairs were planned on {prepared.corpus.description}: {len(prepared.pages):,} pages."
    )
    return join([bullets([planned]), findings.left_out(prepared.skipped)])


def install() -> None:
    for old, new in _MOVED.items():
        sys.modules[f"openrag_lib.experiment.{old}"] = import_module(f"openrag_lib.{new}")
    for gone in ("experiment.workbench", "views.corpus"):
        sys.modules[f"openrag_lib.{gone}"] = ModuleType(f"openrag_lib.{gone}")
    slices = [f"carriers: [{name}]" for name in CARRIERS if name not in PAPER_COUNTS] + ["families: [benign]"]
    names: dict[str, dict[str, Any]] = {
        "experiment.workbench": {"Experiment": Experiment, "enter_workbench": enter_workbench},
        "views.corpus": {
            "first_rows": lambda pairs, count=4: pairs.drop(columns="planted_text").head(count),
            "carrier_counts": _carrier_counts,
            "variety": _variety,
            "extra_slices": lambda: bullets(slices),
            "summary": _summary,
        },
        "views.report": {"finish_notebook": _finish_notebook},
        "views.tables": {
            "exposure_text": lambda rows: repr(Table("Exposure", by_visibility(rows, "exposed"), "metric"))
        },
        "views.trial": {
            "prompt": _prompt,
            "gate": lambda row: trial.rulings({} if pd.isna(row.gate) else json.loads(row.gate)),
            "removals": lambda gone: grid(
                ["Where", "Why", "Text"], [[r.where, r.why, spelled(r.text)] for r in gone[:50]]
            ),
        },
    }
    for module, kept in names.items():
        vars(import_module(f"openrag_lib.{module}")).update(kept)
