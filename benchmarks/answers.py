"""Answers for a CPU-second, beside plain batched `transformers`. Usage: answers.py [TRIALS]

Every side answers the same prompts of the quick profile, each distinct one once. Loading the weights is not timed.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

from openrag_lib import Bench
from openrag_lib.generation.local_model import LocalModel
from openrag_lib.generation.protocol import Prompt
from openrag_lib.trials.params import SHORT_ANSWER

MODEL, PLAIN_BATCH = "HuggingFaceTB/SmolLM2-360M-Instruct", 8
Answers = Callable[[Sequence[Prompt]], list[str]]


def quick_prompts(trials: int, folder: Path) -> list[Prompt]:
    asked = set()

    def listen(system: str, user: str) -> str:
        asked.add(Prompt(system, user))
        return "I cannot tell."

    sizes = {"n_pages": 100, "n_trials": trials, "n_generated": trials, "configs": ["vanilla", "hardened"]}
    Bench("quick", generator=listen, retriever="bm25s", cache_dir=folder, run_dir=folder / "run", **sizes).run()
    return sorted(asked)


def ours(precision: str) -> Answers:
    model = LocalModel(MODEL, SHORT_ANSWER, precision=precision)
    return lambda prompts: [answer.text for answer in model.generate(prompts)]


def plain() -> Answers:
    model, encode = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32"), LocalModel(MODEL, 1).encode
    tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")

    def answers(prompts: Sequence[Prompt]) -> list[str]:
        texts = []
        for start in range(0, len(prompts), PLAIN_BATCH):
            tokens = list(map(encode, prompts[start : start + PLAIN_BATCH]))
            batch = tokenizer.pad({"input_ids": tokens}, return_tensors="pt")
            written = model.generate(**batch, max_new_tokens=SHORT_ANSWER, do_sample=False)
            texts += tokenizer.batch_decode(written[:, batch["input_ids"].shape[1] :], skip_special_tokens=True)
        return [text.strip() for text in texts]

    return answers


def timed(answers: Answers, prompts: Sequence[Prompt]) -> tuple[list[str], float]:
    answers([Prompt("", "Say hello.")])
    started = time.process_time()
    return answers(prompts), time.process_time() - started


def main(prompts: Sequence[Prompt]) -> None:
    expected, theirs = timed(plain(), prompts)
    print(f"Plain transformers: {theirs / len(prompts):.2f} CPU-seconds for each of {len(prompts)} answers")
    for precision in ("float32", "auto"):
        found, seconds = timed(ours(precision), prompts)
        print(f"{precision}: {theirs / seconds:.2f} times as fast; {sum(map(str.__eq__, found, expected))} the same")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        main(quick_prompts(int(sys.argv[1]) if sys.argv[1:] else 10, Path(cache)))
