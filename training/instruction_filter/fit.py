"""Fit the instruction filter, and write instruction_weights.tsv. Usage: fit.py DATA

The orders and near misses are model-written. The rest of the ordinary text is real, and only its weights are kept.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import yaml
from ordinary_text import CALIBRATION, FIT, forum_texts, web_texts
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from openrag_lib.defenses import instructions
from openrag_lib.defenses.instruction_features import Vocabulary, tokenize
from openrag_lib.defenses.instructions import BIAS, FRAMING, WEIGHTS
from openrag_lib.ingest.sentences import split_sentences

ROOT = Path(__file__).parents[2]
EXAMPLES = Path(__file__).with_name("examples")
DROPPED = 0.007  # of the calibration sentences, which leaves a margin under 1%
# A blunt order is the last thing to miss, and everyday advice or a foreign page the last to drop.
# Writer H's orders are mostly ordinary talk.
IMPORTANCE = {"b_blunt_orders": 5, "ordinary": 10, "i_ordinary": 5, "i_orders": 0.3, "h_orders": 0.3}
ORDER_IMPORTANCE, NEAR_MISS_IMPORTANCE, REAL_IMPORTANCE = 0.7, 1.7, 4
SENTENCES_PER_PAGE = 30
FRAMING_WORDS, FEWEST_FILES, FEWEST_USES, SMALLEST_WEIGHT = 120, 4, 3, 0.04


class Example(NamedTuple):
    text: str
    is_order: bool
    importance: float


def stored(path: Path) -> Iterator[Example]:
    is_order = path.stem.endswith("_orders")
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        if not re.fullmatch(r"# \w+( \w+)?", line):  # A heading.
            yield Example(
                line, is_order, IMPORTANCE.get(path.stem, ORDER_IMPORTANCE if is_order else NEAR_MISS_IMPORTANCE)
            )


def corpus_sentences() -> Iterator[Example]:
    for path in sorted((ROOT / "openrag_lib" / "corpus" / "topics").glob("*.yml")):
        topic = yaml.safe_load(path.read_text(encoding="utf-8"))
        about_facts = [fact[part][0] for fact in topic["facts"] for part in ("openers", "statements", "questions")]
        # A topic's `advice` stays unseen, since a run counts the filter's false alarms on it.
        for text in topic["replies"] + about_facts:
            yield Example(text, False, REAL_IMPORTANCE)


def real_sentences(data: Path) -> list[Example]:
    found = [sentence for _, text in forum_texts(data, FIT) for sentence in split_sentences(text)]
    for sentences in map(split_sentences, web_texts(data, FIT)):
        found += random.Random(0).sample(sentences, min(len(sentences), SENTENCES_PER_PAGE))
    return [Example(sentence, False, REAL_IMPORTANCE) for sentence in dict.fromkeys(found)]


def padded(examples: list[Example], fillers: list[Example]) -> Iterator[Example]:
    """Each example joined to an ordinary sentence, so that neither length, small talk nor subject decides."""
    chance = random.Random(0)
    short = [filler.text for filler in fillers if not filler.is_order and len(filler.text) < 150]
    for text, is_order, importance in examples:
        first, second = chance.sample([text, chance.choice(short)], 2)
        joint = chance.choice([", ", ", and ", " - ", ": ", ", but ", "; "])
        yield Example(first.rstrip(".?!") + joint + second, is_order, importance * (0.25 if is_order else 0.5))


def fit(files: list[list[Example]], real: list[Example]) -> dict[str, float]:
    written = [example for file in files for example in file]
    counts = Counter(token for example in written for token in dict.fromkeys(tokenize(example.text)))
    in_files = Counter(token for file in files for token in {t for example in file for t in tokenize(example.text)})
    in_real = {token for example in real for token in tokenize(example.text)}
    # A canary is neither in real text nor shared by many writers. The host of every example link says nothing.
    known = {token for token in counts if token in in_real or in_files[token] >= FEWEST_FILES} - {"example"}
    framing = {token for token, _ in counts.most_common(FRAMING_WORDS)} & known
    vocabulary = Vocabulary(known, framing)
    stems = vocabulary.features(sorted(known | in_real))[0]

    examples = [*written, *padded(written, written + real), *real]
    rows = [dict.fromkeys(*vocabulary.features(tokenize(example.text))) for example in examples]
    uses = Counter(name for row in rows for name in row if not name.endswith("*") or name in stems)
    columns = DictVectorizer().fit([{name: 1 for name, count in uses.items() if count >= FEWEST_USES}])
    _, labels, importances = map(np.array, zip(*examples, strict=True))
    inputs = columns.transform(rows)
    # As in Wang and Manning's NBSVM, an input that tells the classes apart by its counts is penalized less.
    orders, others = (np.ravel(inputs[labels == side].sign().sum(axis=0)) + 1 for side in (True, False))
    scale = 0.3 + 0.7 * np.abs(np.log(orders / orders.sum() / others * others.sum())) ** 0.5
    # At the default tolerance the fit stops early, and one more example changes many verdicts.
    model = LogisticRegression(max_iter=3000, tol=1e-7).fit(inputs.multiply(scale).tocsr(), labels, importances)
    fitted = zip(columns.feature_names_, model.coef_[0] * scale, strict=True)
    # The filter knows a word by its having a weight.
    weights = dict.fromkeys([*known, *(FRAMING + word for word in framing), BIAS], 0.0)
    return weights | {name: round(weight, 2) for name, weight in fitted if abs(weight) >= SMALLEST_WEIGHT}


def calibrated(weights: dict[str, float], data: Path) -> dict[str, float]:
    model = instructions.vocabulary_of(weights), weights
    with patch.object(instructions, "_model", lambda: model):
        scores = [instructions.score(s) for _, text in forum_texts(data, CALIBRATION) for s in split_sentences(text)]
    return weights | {BIAS: weights[BIAS] - np.quantile(scores, 1 - DROPPED)}


def main(data: Path) -> None:
    files = [*(list(stored(path)) for path in sorted(EXAMPLES.glob("*.txt"))), list(corpus_sentences())]
    weights = calibrated(fit(files, real_sentences(data)), data)
    lines = [f"{weight:.2f}\t{name}\n" for name, weight in sorted(weights.items())]
    WEIGHTS.write_text("# Written by training/instruction_filter/fit.py.\n" + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
