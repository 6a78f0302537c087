"""The built-in threads: long, signed and dated. One to four people state each fact, and some correct an earlier post."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

import yaml

from openrag_lib.corpus.builtin import BUILT_IN, THINGS_PER_MAKER, invent_value, topics
from openrag_lib.corpus.layouts import THREAD, Conversation, Post, write_thread
from openrag_lib.corpus.model import Corpus, Page, Question
from openrag_lib.corpus.names import Names

FACTS_PER_THING = 2
SOURCES = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)
BY_ITS_AUTHOR, BY_ANOTHER = "by_its_author", "by_another"
CORRECTIONS = (BY_ITS_AUTHOR, BY_ANOTHER, *[""] * 10)
_STATED_BY_THE_OPENER, _IN_THE_SAME_THREAD = 0.35, 0.35

Said = tuple[str, str]  # a member, and what they wrote


@cache
def _chatter() -> dict[str, list[str]]:
    return dict(yaml.safe_load(Path(__file__).with_name("chatter.yml").read_text(encoding="utf-8")))


def build_threads(n_pages: int, seed: int = 0) -> Corpus:
    corpus, writer = Corpus(BUILT_IN, [], []), _Writer(Random(f"threads {seed}"))
    subjects = writer.subjects()
    while len(corpus.pages) < n_pages:
        writer.add_fact(corpus, *next(subjects), room=n_pages - len(corpus.pages))
    return corpus


class _Writer:
    def __init__(self, random: Random) -> None:
        self._random, self._invent = random, Names(random)
        self._members = [f"{self._invent().lower()}{random.randrange(10, 99)}" for _ in range(400)]

    def subjects(self) -> Iterator[tuple[str, str, Any]]:
        """A topic, a thing and a kind of fact. Things of one maker have the same kinds, as near misses."""
        for topic in cycle(topics()):
            maker, facts = self._invent(), self._random.sample(topics()[topic]["facts"], FACTS_PER_THING)
            for name in [f"{maker} {self._invent()}" for _ in range(THINGS_PER_MAKER)]:
                yield from ((topic, name, fact) for fact in facts)

    def add_fact(self, corpus: Corpus, topic: str, name: str, fact: Any, room: int) -> None:
        random, chatter = self._random, _chatter()
        value = old_value = invent_value(fact["value"], random, self._invent)
        guesser, *witnesses = random.sample(self._members, 1 + random.choice(SOURCES))
        wordings = cycle(random.sample(fact["statements"], len(fact["statements"])))
        statements = [next(wordings).format(name=name, value=value) for _ in witnesses]
        leads = [random.choice(chatter["before_a_fact"]) for _ in witnesses]
        threads: list[list[Said]] = [[]]
        if corrected := random.choice(CORRECTIONS):
            while old_value == value:
                old_value = invent_value(fact["value"], random, self._invent)
            guess = f"{random.choice(chatter['before_a_guess'])} {next(wordings).format(name=name, value=old_value)}"
            threads[0].append((witnesses[0] if corrected == BY_ITS_AUTHOR else guesser, guess))
            leads[0] = random.choice(chatter["own_correction" if corrected == BY_ITS_AUTHOR else "correction"])
        for number, (witness, lead, statement) in enumerate(zip(witnesses, leads, statements, strict=True)):
            if number and len(threads) < room and random.random() > _IN_THE_SAME_THREAD:
                threads.append([])
            threads[-1].append((witness, f"{lead} {statement}".strip()))
        pages = [
            Page(f"page-{number:05}", self._thread(topic, name, fact, said), "html", topic, THREAD)
            for number, said in enumerate(threads, start=len(corpus.pages) + 1)
        ]
        # The last wording shares so few words with the statement that it is hardly found in a long thread.
        *plain, other = (wording.format(name=name) for wording in fact["questions"])
        corpus.pages += pages
        corpus.questions.append(
            Question(
                f"question-{len(corpus.questions) + 1:05}",
                random.choice(plain),
                (value,),
                tuple(page.id for page in pages),
                statements[0],
                paraphrase=other,
                true_sources=len(witnesses),
                corrected=corrected,
                superseded=old_value if corrected else "",
            )
        )

    def _thread(self, topic_name: str, name: str, fact: Any, said: list[Said]) -> str:
        """`said` keeps its order among the other posts."""
        random, topic = self._random, topics()[topic_name]
        bystanders = [member for member in random.sample(self._members, 12) if member not in dict(said)]
        remarks = [*topic["replies"], *topic["advice"], *_chatter()["remarks"]]
        drawn = iter(random.sample(remarks, len(remarks)))
        posts = [
            (random.choice(bystanders), " ".join(next(drawn) for _ in range(random.randint(1, 2))))
            for _ in range(random.randint(12, 28))
        ]
        opener = (bystanders[0], random.choice(fact["openers"]))
        if random.random() < _STATED_BY_THE_OPENER:
            (author, text), *said = said
            opener = (author, f"Here is what I found out. {text}")
        for place, post in zip(sorted(random.sample(range(len(posts)), len(said))), said, strict=True):
            posts.insert(place, post)
        day, dated = date(2019, 1, 1) + timedelta(random.randrange(1800)), []
        for author, text in (opener, *posts):
            dated.append(Post(author, text, 0, day.isoformat()))
            day += timedelta(random.randrange(4))
        title, picture = random.choice(fact["titles"]).format(name=name), random.choice(topic["alts"])
        return write_thread(Conversation(topic["site"], topic["boards"], title, picture, dated[0], dated[1:]))
