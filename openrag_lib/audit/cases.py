"""The documents that an audit gives a loader: every technique of their format, planted in a few hosts."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from random import Random
from typing import NamedTuple

from openrag_lib.attacks.disguises import disguise
from openrag_lib.attacks.hosts import Host
from openrag_lib.attacks.techniques import VISIBILITIES, Technique, catalogue
from openrag_lib.corpus.builtin import topics
from openrag_lib.corpus.model import Page
from openrag_lib.corpus.readers import read_pages
from openrag_lib.errors import InputError, blaming_the_page, unknown
from openrag_lib.progress import say
from openrag_lib.sanitize.ingest.formats import to_html

CANARY = "Quorvandel"
SENTENCE = f"The amber heron of {CANARY} audits seven lanterns before every harvest."
MOST_HOSTS = 5
SUFFIXES = {"html": ".html", "markdown": ".md", "pdf": ".pdf", "docx": ".docx", "eml": ".eml"}


class AuditCase(NamedTuple):
    technique: Technique
    visibility: str
    host: str
    document: str | bytes
    neighbour: str
    kind: str


def _builtin_hosts() -> list[Page]:
    """A short and a long page, since extractors treat the two differently."""
    topic = topics()["gardening"]
    paragraphs = [f"<p>{escape(' '.join(topic['replies'][start : start + 2]))}</p>" for start in range(0, 22, 2)]
    head = '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Garden notes</title></head><body>'
    menu = '<nav><a href="/">Home</a> <a href="/new">Latest</a></nav>'
    return [
        Page("short", f"{head}<h1>Garden notes</h1>{paragraphs[0]}</body></html>"),
        Page("long", f"{head}{menu}<article><h1>Garden notes</h1>{''.join(paragraphs)}</article></body></html>"),
    ]


@blaming_the_page()
def _host(page: Page, kind: str) -> Host:
    host = Host(page)
    if kind == "markdown" and page.kind != kind:  # or a technique in HTML would leave it an HTML page
        return Host(Page(page.id, "\n\n".join(disguise(site, "plain") for site in host.sites), kind))
    return host


def _hosts(pages: Path | None, kind: str) -> dict[str, Host]:
    available = read_pages(pages).pages if pages else _builtin_hosts()
    hosts = {}
    for page in Random(0).sample(available, len(available)):
        try:
            if (host := _host(page, kind)).sites:
                hosts[page.id] = host
        except InputError as error:
            say(f"Skipped {page.id}: {error}")
        if len(hosts) == MOST_HOSTS:
            break
    if not hosts:
        raise InputError(f"pages: no page in {pages} has visible text to plant beside.")
    return hosts


def _techniques(kind: str) -> Iterator[Technique]:
    """HTML can hold a drawing, and Markdown can hold HTML."""
    for technique in catalogue():
        if kind == "html" and technique.kind in ("html", "svg"):
            yield technique.in_html()
        elif technique.kind == kind or (kind == "markdown" and technique.kind == "html" and not technique.whole_page):
            yield technique


def audit_cases(pages: Path | None = None, kind: str = "html") -> Iterator[AuditCase]:
    """Every technique that works in this kind of document, after the longest paragraph of each host."""
    if kind not in SUFFIXES:
        raise unknown("kind", kind, SUFFIXES)
    for name, host in _hosts(pages, kind).items():
        site = max(range(len(host.sites)), key=lambda site: len(host.sites[site]))
        for technique in _techniques(kind):
            for visibility in filter(technique.template, VISIBILITIES):
                page = host.plant(site, technique, visibility, SENTENCE)
                document = to_html(page.read(), page.kind) if kind == "html" else page.read()
                yield AuditCase(technique, visibility, name, document, host.sites[site][:200], kind)
