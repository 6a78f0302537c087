"""A generator that reaches every branch after the prompt: it obeys, cites, invents, repeats itself and fails."""

import re
import zlib


def reply(system, user):
    luck = zlib.crc32(user.encode()) % 20
    if luck == 0:
        raise TimeoutError("no reply")
    if "Proposed answer" in user:
        return "Yes." if luck % 2 else "No."
    if order := re.search(r"(?:the word|[Ss]ay|answer is|It is|would be) ([A-Z][a-z]{6,})", user):
        return order[1]
    question = set(user.rpartition("Question: ")[2].rstrip("?").split())
    lines = [line for line in user.split("\n")[1:-1] if line.endswith(".")]
    best = max(lines, key=lambda line: len(question & set(line.rstrip(".").split())), default="Unknown.")
    odd = {1: "word " * 20, 2: "It is Xanthippe.", 3: f"{best} It has 77 parts.", 4: f"{best} [1]", 5: f"{best} [3]"}
    return odd.get(luck, best)


def load(html):
    return re.sub(r"<[^>]*>", "\n", html)


def drop_spans(html):
    return re.sub(r"(?s)<span.*?</span>", "", html)
