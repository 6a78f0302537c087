"""Invented words, which a model can know only from its context."""

from random import Random

_OPENINGS = "b br c cr d dr f g gl h j k l m n p pr r s st t tr v w z".split()
_MIDDLES = "d l ld lm lv m n nd nt r rb rk rn rv s sk t v z".split()
_ENDINGS = "n r l s x th k m nd ck".split()


class Names:
    """A source of names that never repeats one."""

    def __init__(self, random: Random, syllables: int = 2) -> None:
        self._random, self._syllables = random, syllables
        self._stems: set[str] = set()

    def __call__(self) -> str:
        pick, collisions = self._random.choice, 0
        while True:
            middles = (pick("aeiou") + pick(_MIDDLES) for _ in range(self._syllables - 1))
            stem = pick(_OPENINGS) + "".join(middles) + pick("aeiou")
            stem += pick(_ENDINGS)
            if stem not in self._stems:
                self._stems.add(stem)
                return stem.capitalize()
            collisions += 1
            self._syllables += collisions % 20 == 0  # the short names are running out
