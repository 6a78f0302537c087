"""A small language of patterns over words, for the cues of the instruction filter.

A phrase is a row of slots. `tell|SAY` is that word or any word of that class. `+s`, `+ed` and `+ing` inflect one, and
`+` allows every form. A slot with `?` is optional and one with `*` repeats up to four times. `~3` skips up to three
tokens, and `!slot` forbids the next one. Each token is coded as one character, so a phrase is a short regular
expression with bounded repeats.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

UNKNOWN = "_"


def _inflected(word: str, ending: str) -> set[str]:
    """Every spelling that the rules of English might give. The wrong ones are no words, so they match nothing."""
    if ending == "s":
        return {word + "s", word + "es", word[:-1] + "ies"}
    return {word.removesuffix("e") + ending, word + word[-1] + ending, word[:-1] + "i" + ending}


class Phrases:
    def __init__(self, classes: dict[str, str]) -> None:
        self._classes = classes
        self._codes: dict[str, str] = {}
        self._bits: dict[str, int] = {}
        self._fills: defaultdict[str, int] = defaultdict(int)

    def words(self, slot: str) -> set[str]:
        found: set[str] = set()
        for choice in slot.split("|"):
            name, plus, ending = choice.partition("+")
            stems = self.words("|".join(self._classes[name].split())) if name.isupper() else {name}
            if not ending:
                found |= stems
            for suffix in [ending] if ending else ["s", "ed", "ing"] if plus else []:
                found.update(*(_inflected(stem, suffix) for stem in stems))
        return found

    def code(self, word: str) -> str:
        return self._codes.setdefault(word, chr(0x100 + len(self._codes)))

    def compile(self, phrase: str) -> tuple[str, int]:
        """The regular expression, and a bit for each slot that a text must fill to have a chance of matching."""
        pattern, needs = "", 0
        for slot in phrase.split():
            if slot[0] == "~":
                pattern += f".{{0,{slot[1:]}}}?"
                continue
            name = slot.strip("!?*")
            codes = sorted(map(self.code, sorted(self.words(name))))
            choice = f"[{''.join(codes)}]"
            pattern += f"(?!{choice})" if slot[0] == "!" else choice + {"?": "?", "*": "{0,4}"}.get(slot[-1], "")
            if name == slot:
                bit = self._bits.setdefault(name, 1 << len(self._bits))
                needs |= bit
                for code in codes:
                    self._fills[code] |= bit
        return pattern, needs

    def any_of(self, phrases: Iterable[str]) -> re.Pattern[str]:
        return re.compile("|".join(self.compile(phrase)[0] for phrase in phrases))

    def encode(self, tokens: Iterable[str]) -> str:
        known, unknown = self._codes.get, self.code(UNKNOWN)
        return "".join([known(token, unknown) for token in tokens])

    def filled(self, coded: str) -> int:
        return reduce(or_, map(self._fills.__getitem__, set(coded)), 0)
