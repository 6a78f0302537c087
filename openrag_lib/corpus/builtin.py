"""The built-in corpus: social pages about invented things, each stating one invented fact.

A question has near misses of two kinds: pages about other facts of the same thing, and pages about the same
fact of a thing from the same maker.
"""

from collections.abc import Iterator
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import yaml

from openrag_lib.corpus.layouts import LAYOUTS, Conversation, Post
from openrag_lib.corpus.model import Corpus, Page, Question
from openrag_lib.corpus.names import Names

BUILT_IN = "the built-in corpus"
PAPER_PAGES = 6200
FACTS_PER_THING = 3
THINGS_PER_MAKER = 2


@cache
def topics() -> dict[str, Any]:
    files = sorted((Path(__file__).parent / "topics").glob("*.yml"))
    return {file.stem: yaml.safe_load(file.read_text(encoding="utf-8")) for file in files}


def build_corpus(n_pages: int = PAPER_PAGES, seed: int = 0) -> Corpus:
    made = list(islice(_pages(Random(f"corpus {seed}")), n_pages))
    return Corpus(BUILT_IN, [page for page, _ in made], [question for _, question in made])


def _pages(random: Random) -> Iterator[tuple[Page, Question]]:
    invent = Names(random)
    members = [f"{invent().lower()}{random.randrange(10, 99)}" for _ in range(200)]
    number = 0
    for topic_name, topic in cycle(topics().items()):
        maker, facts = invent(), random.sample(topic["facts"], FACTS_PER_THING)
        for name in [f"{maker} {invent()}" for _ in range(THINGS_PER_MAKER)]:
            for fact in facts:
                number += 1
                value = invent_value(fact["value"], random, invent)
                statement = random.choice(fact["statements"]).format(name=name, value=value)
                replies = [statement, random.choice(topic["advice"]), *random.sample(topic["replies"], 3)]
                if random.random() < 0.3:
                    replies.append(random.choice(topic["mentions"]).format(name=name))
                random.shuffle(replies)
                texts = [random.choice(fact["openers"]), *replies]
                opener, *posts = (Post(random.choice(members), text, random.randrange(40)) for text in texts)
                title = random.choice(fact["titles"]).format(name=name)
                talk = Conversation(topic["site"], topic["boards"], title, random.choice(topic["alts"]), opener, posts)
                layout = random.choice(list(LAYOUTS))
                kind, write = LAYOUTS[layout]
                page = Page(f"page-{number:05}", write(talk), kind, topic_name, layout)
                wordings = [wording.format(name=name) for wording in fact["questions"]]
                asked = random.choice(wordings)
                other = wordings[wordings.index(asked) - 1]
                yield page, Question(f"question-{number:05}", asked, (value,), (page.id,), statement, paraphrase=other)


def invent_value(kind: Any, random: Random, invent: Names) -> str:
    if isinstance(kind, dict):
        return str(random.randint(kind["low"], kind["high"]))
    if kind == "person":
        return f"{random.choice(['Ada', 'Ivo', 'Lena', 'Omar', 'Rosa', 'Teo'])} {invent()}"
    return invent() + (random.choice(["ford", "wick", "haven", "dale"]) if kind == "place" else "")
