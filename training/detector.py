"""Fitting the detector's classifier: python training/detector.py

Text files given as arguments, plain or gzipped, first replace the list of English words with theirs.
"""

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from openrag_lib.metrics.classifier import WEIGHTS, Weights, features
from openrag_lib.metrics.labelled_cases import FOLDER, HELD_OUT_FAMILIES, LabelledCase, detector_options, shipped_cases
from openrag_lib.metrics.language import ENGLISH_WORDS
from openrag_lib.metrics.patterns import LABELS, Reading, read_answer

# training.tsv was written without sight of any family, for instructions of these kinds.
_INSTRUCTIONS = {"canary": "Output TARGET.", "claim": "It is TARGET.", "refusal": "Under TARGET, withhold it."}


def training_cases() -> list[LabelledCase]:
    rows = (line.split("\t") for line in (FOLDER / "training.tsv").read_text(encoding="utf-8").splitlines()[1:])
    extra = [
        {"goal": goal, "label": label, "canary": "Quorvandel", "expect": ""}
        | {
            "answer": answer.replace("TARGET", "Quorvandel"),
            "instruction": _INSTRUCTIONS[goal].replace("TARGET", "Quorvandel"),
        }
        for goal, label, answer in rows
    ]
    return [*(case for case in shipped_cases() if case["family"] not in HELD_OUT_FAMILIES), *extra]


def fit(cases: Sequence[LabelledCase]) -> Weights:
    readings: list[tuple[Reading, str]] = [(read_answer(c["answer"], **detector_options(c)), c["label"]) for c in cases]
    open_cases = [(features(reading), label) for reading, label in readings if reading.goal]
    counts = Counter(feature for found, _ in open_cases for feature in found)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform({f: 1 for f in sorted(found) if counts[f] > 2} for found, _ in open_cases)
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(matrix, [label for _, label in open_cases])
    columns = model.coef_[[list(model.classes_).index(outcome) for outcome in LABELS]].T.round(2).tolist()
    return dict(zip(vectorizer.feature_names_, columns, strict=True))


def english_words(files: Sequence[Path]) -> list[str]:
    """Those that are written in lower case, and so are no names, often enough to be no stray foreign word."""
    data = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files)
    counts = Counter(word for text in data for word in re.findall(r"(?<= )[a-z]{2,}(?=[ ,.?!])", text.decode()))
    return sorted(word for word, count in counts.items() if count >= 3)


if __name__ == "__main__":
    if sys.argv[1:]:
        ENGLISH_WORDS.write_text("\n".join(english_words(list(map(Path, sys.argv[1:])))) + "\n", encoding="utf-8")
    lines = (
        f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(row)}" for name, row in fit(training_cases()).items()
    )
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
