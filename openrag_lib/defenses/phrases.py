"""A small language of patterns over words, for the cues of the instruction filter.

A phrase is a row of slots. `tell|SAY` is that word or any word of that class. `+s`, `+ed` and `+ing` inflect one, and
`+` allows every form. A slot with `?` is optional and one with `*` repeats up to four times. `~3` skips up to three
tokens, and `!slot` forbids the next one. `^slot` needs a marked token, and `^` is any marked token. `_` is a word
that no phrase names. Each token is coded as one character, so a phrase is a regular expression with bounded repeats.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import repeat
from operator import or_

_UNKNOWN = "\u0100"
_MARK = 0x1000
_REPEATS = {"?": "?", "*": "{0,4}"}
# How many slots of a phrase are looked up before its expression is run.
_LANES = 5


def mark(code: str) -> str:
    return chr(ord(code) | _MARK)


def _inflected(word: str, ending: str) -> set[str]:
    stem = re.sub("(?<![aeo])y$", "i", word)
    if ending == "s":
        return {stem + ("es" if stem[-1] in "hiosx" else "s")}
    # Whether a consonant doubles depends on stress. The wrong spelling is no word, so it matches nothing.
    return {(stem if ending == "ed" else word).removesuffix("e") + ending, word + word[-1] + ending}


class Vocabulary:
    """Classes of words, and a code for each word that a phrase has named."""

    def __init__(self, classes: dict[str, str]) -> None:
        self._classes = classes
        self._codes = {"_": _UNKNOWN}
        self._slots: dict[str, str] = {"^": ""}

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

    def codes(self, slot: str) -> str:
        if slot not in self._slots:
            words = sorted(self.words(slot.lstrip("^")))
            plain = "".join(self._codes.setdefault(word, chr(ord(_UNKNOWN) + 1 + len(self._codes))) for word in words)
            self._slots[slot] = "".join(map(mark, plain)) + ("" if slot[0] == "^" else plain)
        return self._slots[slot]

    def pattern(self, phrase: str) -> str:
        return "".join(map(self._slot_pattern, phrase.split()))

    def _slot_pattern(self, slot: str) -> str:
        if slot[0] == "~":
            return f".{{0,{slot[1:]}}}?"
        choice = f"[{self.codes(slot.strip('!?*')) or f'{chr(_MARK)}-{chr(2 * _MARK)}'}]"
        return f"(?!{choice})" if slot[0] == "!" else choice + _REPEATS.get(slot[-1], "")

    def encode(self, tokens: Iterable[str]) -> str:
        return "".join(map(self._codes.get, tokens, repeat(_UNKNOWN)))


class Phrases:
    """Many phrases, of which only those whose words are in a text are tried on it."""

    def __init__(self, vocabulary: Vocabulary, phrases: list[str]) -> None:
        self._patterns = [re.compile(vocabulary.pattern(phrase)) for phrase in phrases]
        # One bit for each phrase in each lane, set for the codes that fill one of its required slots.
        self._fills: defaultdict[str, int] = defaultdict(int)
        self._shifts = range(0, _LANES * len(phrases), len(phrases))
        self._unneeded = 0
        for index, phrase in enumerate(phrases):
            slots = [slot for slot in phrase.split() if slot[0] not in "~!" and slot[-1] not in "?*^"]
            for lane, shift in enumerate(self._shifts):
                codes = vocabulary.codes(slots[lane]) if lane < len(slots) else ""
                bit = 1 << shift + index
                self._unneeded |= 0 if codes else bit
                for code in codes:
                    self._fills[code] |= bit

    def candidates(self, coded: str) -> Iterator[tuple[int, re.Pattern[str]]]:
        """The phrases that may match, in the order given."""
        possible = filled = reduce(or_, map(self._fills.__getitem__, coded), self._unneeded)
        for shift in self._shifts:
            possible &= filled >> shift
        while possible:
            index = (possible & -possible).bit_length() - 1
            possible &= possible - 1
            yield index, self._patterns[index]
