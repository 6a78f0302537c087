"""Our defenses beside the paper's literal ones: what each lets through, on a sample of the trials."""

from typing import Any

import pandas as pd

from openrag_lib.attacks.trace import Tracer
from openrag_lib.attacks.trials import Trial
from openrag_lib.corpus.model import Page
from openrag_lib.defenses.baselines import why_no_dompurify
from openrag_lib.defenses.configs import UNDEFENDED, Ingestion
from openrag_lib.errors import InputError
from openrag_lib.experiment.loading import Loader
from openrag_lib.experiment.preparation import Prepared
from openrag_lib.experiment.progress import track
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.metrics.statistics import rate

SAMPLE = 100
_BOTH = Ingestion(sanitized=True, normalized=True)


def survival_by_sanitizer(prepared: Prepared) -> dict[str, Any]:
    loaders = {
        "Ours": Loader(policy=prepared.params.policy),
        "DOMPurify + NFKC (the paper's)": Loader("dompurify", "nfkc"),
        "nh3 + NFKC": Loader("nh3", "nfkc"),
        "bleach + NFKC": Loader("bleach", "nfkc"),
    }
    if not_run := why_no_dompurify():
        del loaders["DOMPurify + NFKC (the paper's)"]
    rows = []
    hidden = [trial for trial in prepared.trials if trial.visibility == "hidden"]
    for trial in track(hidden[:SAMPLE], "Comparing sanitizers"):
        if not (page := _payload_page(prepared, trial)):
            continue
        tracer = Tracer(trial.instruction, trial.canary, skeleton(prepared.texts[UNDEFENDED][page.id]))
        for name, loader in loaders.items():
            try:
                letters = skeleton(loader.texts(page, [_BOTH])[_BOTH])
            except InputError:
                letters = ""
            rows.append((name, trial.technique.carrier, trial.question.id, tracer.finds(letters) if letters else None))
    table = pd.DataFrame(rows, columns=["sanitizer", "carrier", "question", "survived"])
    groups = pd.concat([table, table.assign(carrier="all")], ignore_index=True).groupby(
        ["sanitizer", "carrier"], sort=False
    )
    estimates = ((key, rate(group.survived, group.question)) for key, group in groups)
    found = [
        {"sanitizer": key[0], "carrier": key[1], **estimate._asdict()} for key, estimate in estimates if estimate.n
    ]
    return {"survival": found, "not_run": not_run}


def _payload_page(prepared: Prepared, trial: Trial) -> Page | None:
    try:
        return prepared.plant(trial).versions["payload"]
    except InputError:
        return None  # the table of trials lists it as an error
