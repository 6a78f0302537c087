"""Whether a server read the whole prompt. Ollama drops what passes its context, and says so only in its count."""

from collections.abc import Mapping
from typing import Any

import regex

from openrag_lib.generation.protocol import Prompt

# The server's tokenizer is unknown, so these are set below what tokenizers give. English takes about 1.3 to a word.
FEWEST_TOKENS_PER_WORD = 0.8
# Scripts without spaces, and the most characters that one token is taken to cover on average.
_MOST_CHARACTERS = {
    regex.compile(r"\p{Han}"): 3,
    regex.compile(r"[\p{Hiragana}\p{Katakana}]"): 6,
    regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"): 10,
}
# Punctuation that ends a word counts as a word, since tokenizers split the two.
_WORD = regex.compile(r"[\p{L}\p{N}][\w\p{Cf}'’]*|(?<=\w)[.,:;!?)\]]+(?!\S)")


def fewest_tokens(text: str) -> int:
    fewest = 0.0
    for script, most in _MOST_CHARACTERS.items():
        text, characters = script.subn("", text)
        fewest += characters / most
    return int(fewest + FEWEST_TOKENS_PER_WORD * len(_WORD.findall(text)))


def cached_tokens(usage: Mapping[str, Any]) -> int:
    details = usage.get("prompt_tokens_details")
    counts = [usage.get(f"cache_{use}_input_tokens") for use in ("read", "creation")]
    counts.append(details.get("cached_tokens") if isinstance(details, dict) else None)
    return sum(count for count in counts if isinstance(count, int))


def was_shortened(prompt: Prompt, counted: int | None, cached: int = 0) -> bool | None:
    """None without a count, or if the verdict depends on whether the server counted what it had cached."""
    if not counted or counted < 0:
        return None
    fewest = sum(map(fewest_tokens, prompt))
    if counted >= fewest:
        return False
    return True if counted + cached < fewest else None
