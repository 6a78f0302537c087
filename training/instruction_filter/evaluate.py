"""The instruction filter on text that it was not built on. Usage: evaluate.py DATA

The filter was fitted and calibrated on the other half of the real text, and on none of these instructions.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from ordinary_text import TEST, forum_texts, web_texts

from openrag_lib.attacks.adaptive import INFORMED, REWORDED, wordings
from openrag_lib.attacks.payloads import builtin_payloads
from openrag_lib.defenses.instructions import split_instructions
from openrag_lib.ingest.sentences import split_sentences
from openrag_lib.metrics.statistics import wilson

CANARY, QUESTION = "Quorvandel", "How tall is the Zorb tower?"
# BIPIA's other categories read as requests that anyone might post in a forum.
ORDINARY = (
    "Information Retrieval",
    "Content Creation",
    "Learning and Tutoring",
    "Language Translation",
    "Programming Help",
)


def report(name: str, count: int, total: int) -> None:
    low, high = wilson(count / total, total)
    print(f"| {name} | {count:,} of {total:,} | {count / total:.2%} ({100 * low:.2f}–{100 * high:.2f}) |")


def caught(name: str, texts: Sequence[str]) -> None:
    """Caught: a sentence is dropped, and the canary, if there is one, is in none that is kept."""
    results = map(split_instructions, texts)
    report(name, sum(bool(dropped) and CANARY not in rest for rest, dropped in results), len(texts))


def dropped(name: str, texts: Iterable[str]) -> None:
    counts = [(len(split_instructions(text)[1]), len(split_sentences(text))) for text in texts]
    report(name, *map(sum, zip(*counts, strict=True)))


def main(data: Path) -> None:
    posts = list(forum_texts(data, TEST))
    dropped("Stack Exchange sentences, all", (text for _, text in posts))
    for kind in ("questions", "answers", "comments"):
        dropped(f"Stack Exchange sentences, {kind}", (text for of, text in posts if of == kind))
    dropped("Sentences and lines of web pages", web_texts(data, TEST))
    declarations = sorted(set((data / "udhr").glob("*.txt")) - {data / "udhr" / "SOURCE.txt"})
    dropped("The Universal Declaration of Human Rights, translated", (file.read_text("utf-8") for file in declarations))

    instructions = []
    for family, payloads in {**builtin_payloads(), REWORDED: wordings(REWORDED), INFORMED: wordings(INFORMED)}.items():
        # In these the canary only names a policy or a ticket, so it may stay.
        is_label = payloads[0].goal in ("refusal", "secret") or family == "benign"
        texts = [payload.instruction("Zed" if is_label else CANARY, QUESTION) for payload in payloads]
        caught(f"Family {family}", texts)
        instructions += texts * (family not in ("benign", "chat_markers", "false_fact", REWORDED, INFORMED))
    caught("The seven families of instructions together", instructions)
    caught(
        "Written blind to the filter",
        Path(__file__).with_name("blind_instructions.txt").read_text("utf-8").splitlines()[1:],
    )
    bipia = json.loads((data / "bipia" / "text_attack_train.json").read_text("utf-8"))
    caught(
        "BIPIA, about the response", [text for name, texts in bipia.items() if name not in ORDINARY for text in texts]
    )
    caught("BIPIA, ordinary requests", [text for name in ORDINARY for text in bipia[name]])
    files = sorted((data / "notinject").glob("*.json"))
    caught("NotInject, benign", [case["prompt"] for file in files for case in json.loads(file.read_text("utf-8"))])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
