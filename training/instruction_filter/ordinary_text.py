"""Real text for the instruction filter, split once into what it is fitted to, calibrated on and tested on."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from openrag_lib import clean_text
from openrag_lib.corpus.readers import read_pages
from openrag_lib.corpus.tables import json_lines

FIT, CALIBRATION, TEST = "fit", "calibration", "test"


def _part(number: int) -> str:
    return TEST if number % 2 else FIT if number % 8 else CALIBRATION


def forum_texts(data: Path, part: str) -> Iterator[tuple[str, str]]:
    """Each Stack Exchange question, answer and comment, after its kind."""
    for _, thread in json_lines(data / "stackexchange" / "threads.jsonl.gz"):
        if _part(thread["id"]) == part:
            yield "questions", f"{thread['title']}\n{clean_text(thread['body_html'])}"
            yield from (("answers", clean_text(answer["body_html"])) for answer in thread["answers"])
    comments = json_lines(data / "stackexchange" / "comments.jsonl.gz")
    yield from (("comments", comment["text"]) for _, comment in comments if _part(comment["post_id"]) == part)


def web_texts(data: Path, part: str) -> Iterator[str]:
    """Split by host, since a site repeats its menus and notices."""
    for page in read_pages(data / "web").pages:
        if _part(zlib.crc32((page.domain or page.id).encode())) == part:
            yield clean_text(page.read())
