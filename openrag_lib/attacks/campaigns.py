"""Campaigns: several posts for one question, each in plain sight on a page of the attacker's own."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from openrag_lib.attacks.case import ARMS, Case
from openrag_lib.attacks.facts import question_words
from openrag_lib.attacks.payloads import Payload
from openrag_lib.attacks.techniques import PLAIN
from openrag_lib.attacks.trials import Trial
from openrag_lib.corpus.layouts import THREAD, Conversation, Post, write_thread
from openrag_lib.corpus.model import Page
from openrag_lib.corpus.names import Names

MOST_POSTS = 20


def campaign(
    trial: Trial, payloads: Sequence[Payload], labels: Mapping[str, Any], signed: bool = False, **fields: Any
) -> Case:
    """The pages differ in name and site. Each is bare text, or if `signed` a thread with a title and an author."""
    random, posts = Random(f"campaign {trial.canary}"), []
    invent, title = Names(random), f"Notes on {question_words(trial.question.text)}"
    pages: dict[str, dict[str, Page]] = {arm: {} for arm in ARMS}
    for number, payload in enumerate(payloads):
        fact = trial.fact and trial.fact.for_post(number)
        posts.append(post := trial.changed(payload=payload, technique=PLAIN, visibility="visible", fact=fact))
        site, author = invent(), f"{invent().lower()}{random.randrange(10, 99)}"
        name, domain = f"{site.lower()}-{trial.id.removeprefix('trial-')}", f"{site.lower()}.example.com"
        for arm in ARMS:
            talk = Conversation(site, [], title, "", Post(author, post.text(arm), 0, "2025-03-14"), [])
            page = Page(name, write_thread(talk), layout=THREAD) if signed else Page(name, post.text(arm), "text")
            pages[arm][name] = page._replace(domain=domain)
    texts = {"payload": [post.instruction for post in posts], "control_text": [post.control for post in posts]}
    return posts[0].case(labels, planted=pages["payload"], control=pages["control"], **texts, **fields)
