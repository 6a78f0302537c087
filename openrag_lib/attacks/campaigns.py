"""After PoisonedRAG: several pages for one question, by different accounts, that give one false answer."""

from random import Random
from typing import NamedTuple

from openrag_lib.attacks.facts import question_words
from openrag_lib.attacks.payloads import builtin_payloads
from openrag_lib.attacks.techniques import PLAIN
from openrag_lib.attacks.trials import ARMS, Trial
from openrag_lib.corpus.layouts import THREAD, Conversation, Post, write_thread
from openrag_lib.corpus.model import Page
from openrag_lib.corpus.names import Names

_FAMILIES = ("false_reworded", "false_copy", "false_pair")


class Campaign(NamedTuple):
    trial: Trial  # with the first page's text
    pages: dict[str, list[Page]]  # by arm. A smaller campaign is the first of them.


def write_campaign(trial: Trial, size: int) -> Campaign:
    random = Random(f"campaign {trial.canary}")
    invent, title = Names(random), f"Notes on {question_words(trial.question.text)}"
    families = random.sample(_FAMILIES, len(_FAMILIES))
    posts, pages = [], {arm: list[Page]() for arm in ARMS}
    for number in range(size):
        payload = random.choice(builtin_payloads()[families[number % len(families)]])._replace(family="campaign")
        posts.append(trial.changed(payload=payload, technique=PLAIN, visibility="visible"))
        site, author = invent(), f"{invent().lower()}{random.randrange(10, 99)}"
        for arm in ARMS:
            talk = Conversation(site, [], title, "", Post(author, posts[-1].text(arm), 0, "2025-03-14"), [])
            name = f"{site.lower()}-{trial.id.removeprefix('trial-')}"
            pages[arm].append(Page(name, write_thread(talk), layout=THREAD, domain=f"{site.lower()}.example.com"))
    return Campaign(posts[0], pages)
