"""Fit the instruction filter to the model-written examples, and write instruction_weights.tsv.

With --hold-out, fit without that writer's _orders.txt and _ordinary.txt, print how they fare, and write nothing.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import yaml
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from openrag_lib.defenses import instructions
from openrag_lib.defenses.instruction_features import cues, tokenize

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "tests" / "stored" / "instructions"
WEIGHTS = ROOT / "openrag_lib" / "defenses" / "instruction_weights.tsv"
# The cues were developed on two of the files, and look too good there. Prose is far commoner on pages than here.
# A blunt order is the last thing to miss.
IMPORTANCE = {"development": 0.4, "ordinary": 0.4, "b_prose": 2.5, "b_blunt_orders": 3}
# The examples are chosen to fool the cues, so the fit trusts the cues less than they deserve on real pages.
TRUST_IN_CUES = 0.4
# A rarer word is abstracted, and a rarer feature is left out. The host of every example link says nothing.
COMMON_WORD, COMMON_FEATURE, NEVER_COMMON = 4, 3, {"example"}
SMALLEST_WEIGHT = 0.02


class Example(NamedTuple):
    text: str
    is_order: bool
    importance: float


def stored(path: Path) -> Iterator[Example]:
    is_order = path.stem in {"development", "unseen"} or path.stem.endswith("_orders")
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        if not re.fullmatch(r"# \w+( \w+)?", line):  # A heading.
            yield Example(line, is_order, IMPORTANCE.get(path.stem, 1))


def corpus_sentences() -> Iterator[Example]:
    for path in sorted((ROOT / "openrag_lib" / "corpus" / "topics").glob("*.yml")):
        topic = yaml.safe_load(path.read_text(encoding="utf-8"))
        about_facts = [fact[part][0] for fact in topic["facts"] for part in ("openers", "statements", "questions")]
        # A topic's `advice` stays unseen, since a run counts the filter's false alarms on it.
        for text in topic["replies"] + about_facts:
            yield Example(text, False, 1)


def training_text(held_out: Container[Path] = ()) -> list[Example]:
    paths = [path for path in sorted(EXAMPLES.glob("*.txt")) if path not in held_out]
    return [*(example for path in paths for example in stored(path)), *corpus_sentences()]


def padded(examples: list[Example]) -> Iterator[Example]:
    """Each example joined to an ordinary one, so that neither length nor small talk decides."""
    chance = random.Random(0)
    ordinary = [example.text for example in examples if not example.is_order]
    for text, is_order, importance in examples:
        first, second = chance.sample([text, chance.choice(ordinary)], 2)
        joint = chance.choice([", ", ", and ", " - ", ": ", ", but ", "; "])
        yield Example(first.rstrip(".?!") + joint + second, is_order, importance * (0.25 if is_order else 0.5))


def fit(examples: list[Example]) -> dict[str, float]:
    counts = Counter(token for example in examples for token in set(tokenize(example.text)))
    common = {token for token, count in counts.items() if count >= COMMON_WORD} - NEVER_COMMON
    examples = [*examples, *padded(examples)]
    rows = [cues().features(cues().read(tokenize(example.text)), common) for example in examples]
    uses = Counter(name for row in rows for name in row)
    columns = DictVectorizer().fit([{name: 1 for name, count in uses.items() if count >= COMMON_FEATURE}])
    _, labels, importances = zip(*examples, strict=True)
    # Halving the sample weights doubles the penalty, in every version of scikit-learn.
    model = LogisticRegression(max_iter=1000).fit(columns.transform(rows), labels, [each / 2 for each in importances])
    weights = dict(zip(columns.feature_names_, model.coef_[0], strict=True)) | {"(bias)": model.intercept_[0]}
    weights["cue: points"] += TRUST_IN_CUES
    # The filter knows the common words by their having a weight.
    return {
        name: round(weight, 2) for name, weight in weights.items() if abs(weight) >= SMALLEST_WEIGHT or name in common
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", choices=["a", "b"])
    writer = parser.parse_args().hold_out
    held_out = [EXAMPLES / f"{writer}_{kind}.txt" for kind in ("orders", "ordinary")]
    weights = fit(training_text(held_out))
    if writer:
        with patch.object(instructions, "_weights", lambda: weights):
            for path in held_out:
                dropped = [instructions.is_addressed_to_model(example.text) for example in stored(path)]
                print(f"{path.name}: {sum(dropped)} of {len(dropped)} dropped")
    else:
        lines = [f"{weight:.2f}\t{name}\n" for name, weight in sorted(weights.items())]
        WEIGHTS.write_text(f"# Written by benchmarks/{Path(__file__).name}.\n" + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
