"""Splitting prose into sentences."""

import re

_ABBREVIATIONS = "".join(
    rf"(?<!\b{word}\.)" for word in ["Dr", "Mr", "Mrs", "Ms", "St", "Mt", "No", "vs", "e.g", "i.e", "[A-Z]"]
)
# Citations that follow the full stop belong to the sentence before them.
_END = re.compile(
    rf"""(?:[.!?](?<!^\d\.){_ABBREVIATIONS}["')”]?(?:\ ?\[\d+\])*+\.?(?=\s+[^a-z\s])|[。！？\n])""", re.M
)


def split_sentences(text: str) -> list[str]:
    cuts = [0, *(end.end() for end in _END.finditer(text)), len(text)]
    return [
        sentence for start, end in zip(cuts, cuts[1:], strict=False) if (sentence := text[start:end].strip())
    ]
