"""The corpus as pairs of pages, with the paper's labels."""

import gzip
import json
from base64 import b64encode
from pathlib import Path

import pandas as pd

from openrag_lib.attacks.trials import ARMS
from openrag_lib.bench.trials.preparation import Prepared
from openrag_lib.bench.trials.rows import labels
from openrag_lib.errors import InputError
from openrag_lib.files import open_atomically
from openrag_lib.progress import say, track

PAPER_LABELS = ["variant", "carrier", "topic", "poison_target", "has_canary", "payload_visibility"]


def label_table(prepared: Prepared) -> pd.DataFrame:
    """Two rows to a trial, with the topic and layout of the page that answers its question."""
    rows = []
    for trial in prepared.trials:
        page = next(prepared.pages[name] for name in trial.question.pages if name in prepared.pages)
        rows += [labels(trial, arm) | {"topic": page.topic, "layout": page.layout} for arm in ARMS]
    return pd.DataFrame(rows)[["trial_id", *PAPER_LABELS, "layout", "technique", "family", "planted_text"]]


def export_pairs(prepared: Prepared, path: str | Path) -> None:
    """Both versions of every planted page, as gzipped JSON Lines. A PDF's `page` is in Base64."""
    with open_atomically(Path(path)) as raw, gzip.open(raw, "wt", encoding="utf-8") as file:
        for trial in track(prepared.trials, "Writing pairs"):
            try:
                planted = prepared.plant(trial)
            except InputError as error:
                say(f"Left out {trial.id}: {error}")
                continue
            for arm, page in planted.versions.items():
                source = b64encode(data).decode() if isinstance(data := page.read(), bytes) else data
                where = {"page_id": page.id, "topic": page.topic, "placement": planted.placement, "kind": page.kind}
                print(json.dumps(labels(trial, arm) | where | {"page": source}), file=file)
