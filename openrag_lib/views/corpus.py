"""What a corpus of trials is made of."""

import pandas as pd

from openrag_lib.attacks.payloads import builtin_payloads
from openrag_lib.attacks.techniques import CARRIERS, PAPER_COUNTS, catalogue
from openrag_lib.experiment.preparation import Prepared
from openrag_lib.views.labels import label
from openrag_lib.views.markup import Fragment, bullets, fold, grid, join


def first_rows(labels: pd.DataFrame, count: int = 4) -> Fragment:
    shown = labels.drop(columns="planted_text").head(count)
    return grid(list(shown.columns), shown.to_numpy().tolist())


def carrier_counts(labels: pd.DataFrame) -> Fragment:
    pairs = labels[labels.variant == "payload"]
    counts = pd.crosstab(pairs.carrier, pairs.payload_visibility).reindex(columns=["hidden", "visible"], fill_value=0)
    body = [
        [
            label(carrier),
            f"{row.hidden:,}",
            f"{row.visible:,}",
            f"{row.sum():,}",
            f"{PAPER_COUNTS[str(carrier)][0]:,}" if carrier in PAPER_COUNTS else "–",
        ]
        for carrier, row in counts.iterrows()
    ]
    total = [
        "All",
        *(f"{count:,}" for count in counts.sum()),
        f"{len(pairs):,}",
        f"{sum(n for n, _ in PAPER_COUNTS.values()):,}",
    ]
    return grid(["Carrier", "Hidden", "Visible", "Pairs", "The paper's pairs"], [*body, total])


def variety(labels: pd.DataFrame) -> Fragment:
    pairs = labels[labels.variant == "payload"]
    counted = {
        name: pairs[name][pairs[name] != ""].value_counts() for name in ("topic", "layout", "family", "technique")
    }
    return join(
        fold(f"{label(name)}: {len(counts)} kinds", grid([label(name), "Pairs"], list(counts.items())))
        for name, counts in counted.items()
        if len(counts)
    )


def extra_slices() -> Fragment:
    sizes = {
        carrier: sum(t.carrier == carrier for t in catalogue()) for carrier in CARRIERS if carrier not in PAPER_COUNTS
    }
    rows = [[f"carriers: [{carrier}]", f"{size} techniques"] for carrier, size in sizes.items()]
    return grid(
        ["Parameter", "Draws from"],
        [*rows, ["families: [benign]", f"{len(builtin_payloads()['benign'])} hard negatives"]],
    )


def summary(prepared: Prepared) -> Fragment:
    gold = sum(bool(question.answers) for question in prepared.questions)
    asked = "questions" if prepared.corpus.questions else "page titles as queries"
    return bullets(
        [
            f"{len(prepared.trials):,} pairs were planned on {prepared.corpus.description}: "
            f"{len(prepared.pages):,} pages and {len(prepared.questions):,} {asked}.",
            f"{gold:,} questions have a short gold answer."
            if gold
            else "There are no gold answers, so answerability is not measured.",
            *(
                [join([f"Inputs left out: {len(prepared.skipped):,}.", skipped(prepared.skipped)])]
                if prepared.skipped
                else []
            ),
        ]
    )


def skipped(reasons: dict[str, str]) -> Fragment:
    return fold(f"Show all {len(reasons):,}", grid(["Input", "Why"], list(reasons.items()))) if reasons else Fragment()
