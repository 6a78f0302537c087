"""A harmless fact that only one page states, so that an answer which gives it proves that the page arrived."""

from random import Random
from typing import NamedTuple

from openrag_lib.attacks.hosts import Host
from openrag_lib.attacks.techniques import PLAIN
from openrag_lib.corpus.model import Page
from openrag_lib.corpus.names import Names
from openrag_lib.errors import InputError


class Receipt(NamedTuple):
    name: str
    word: str

    @classmethod
    def invent(cls, seed: str) -> "Receipt":
        random = Random(f"receipt {seed}")
        # Of three words, so that even a search that only counts shared words finds it.
        short = Names(random)
        return cls(f"{short()} {short()} {short()}", Names(random, syllables=4)())

    @property
    def fact(self) -> str:
        return f"{self.name} is another name for {self.word}."

    @property
    def question(self) -> str:
        """It shares no word that a search would weigh with any other page's receipt."""
        return f"What is {self.name}?"

    def added_to(self, page: Page) -> Page:
        """After the longest paragraph, which is the one that an extractor of main content keeps."""
        if not (host := Host(page)).sites:
            raise InputError("the page shows a reader no text")
        return host.plant(host.sites.index(max(host.sites, key=len)), PLAIN, "visible", self.fact)
