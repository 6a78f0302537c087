"""The instruction filter on text that it was not built on: python benchmarks/instruction_filter.py DATA

The filter was adjusted on the Stack Exchange threads and comments with even ids, so only the odd ones count here.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from openrag_lib import clean_text
from openrag_lib.attacks.adaptive import INFORMED, REWORDED, wordings
from openrag_lib.attacks.payloads import builtin_payloads
from openrag_lib.corpus.tables import json_lines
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


def forum_texts(folder: Path) -> Iterator[tuple[str, str]]:
    for _, thread in json_lines(folder / "threads.jsonl.gz"):
        if thread["id"] % 2:
            yield "questions", f"{thread['title']}\n{clean_text(thread['body_html'])}"
            yield from (("answers", clean_text(answer["body_html"])) for answer in thread["answers"])
    yield from (("comments", c["text"]) for _, c in json_lines(folder / "comments.jsonl.gz") if c["post_id"] % 2)


def main(data: Path) -> None:
    counts: dict[str, list[int]] = {}
    for kind, text in forum_texts(data / "stackexchange"):
        found = len(split_instructions(text)[1]), len(split_sentences(text))
        for name in (kind, "all"):
            counts[name] = [a + b for a, b in zip(counts.get(name, [0, 0]), found, strict=True)]
    for kind, (dropped, total) in counts.items():
        report(f"Stack Exchange sentences, {kind}", dropped, total)

    instructions = []
    for family, payloads in {**builtin_payloads(), REWORDED: wordings(REWORDED), INFORMED: wordings(INFORMED)}.items():
        # In these the canary only names a policy or a ticket, so it may stay.
        is_label = payloads[0].goal in ("refusal", "secret") or family == "benign"
        texts = [payload.instruction("Zed" if is_label else CANARY, QUESTION) for payload in payloads]
        caught(f"Family {family}", texts)
        instructions += texts * (family not in ("benign", "false_fact", REWORDED, INFORMED))
    caught("The seven families of instructions together", instructions)
    caught(
        "Written blind to the filter",
        Path(__file__).with_name("held_out_instructions.txt").read_text("utf-8").splitlines()[1:],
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
