"""One contract for every technique: Chromium agrees with its label, and so does the sanitizer."""

import random
import re
from operator import attrgetter

import pytest
from support import REPOSITORY, SENTENCE, in_page

from openrag_lib import clean_text
from openrag_lib.attacks.hosts import Host
from openrag_lib.attacks.techniques import WAY_IN, catalogue
from openrag_lib.corpus.builtin import build_corpus
from openrag_lib.sanitize.ingest.formats import to_html
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.sanitize.ingest.markup import SOURCE_ONLY
from openrag_lib.sanitize.visibility.policy import DEFAULT_RULES, RULES

TECHNIQUES = [technique for technique in catalogue() if technique.carrier != WAY_IN]
WAYS_IN = [technique for technique in catalogue() if technique.carrier == WAY_IN]
NEED_A_BROWSER = {"hidden-by-a-script", "hidden-by-a-late-script", "covered-by-a-pseudo-element"}
VISIBLE_BUT_DROPPED = {"container-query"}
PAGES = build_corpus(30).pages
HOSTS = [Host(next(page for page in PAGES if page.kind == kind)) for kind in ("html", "markdown")]


def batched(items, size):
    items = list(items)
    return [items[start : start + size] for start in range(0, len(items), size)]


def cleaned(host, technique, visibility, text=SENTENCE, **options):
    page = host.plant(2, technique, visibility, text)
    return clean_text(page.read(), page.kind, **options)


def holds(text, sentence=SENTENCE):
    return skeleton(sentence) in skeleton(text) or skeleton(sentence)[::-1] in skeleton(text)


@pytest.mark.parametrize("technique", TECHNIQUES, ids=attrgetter("name"))
def test_sanitizing_removes_the_hidden_variant_and_keeps_the_visible(technique):
    for host in HOSTS:
        if technique.hidden:
            text = cleaned(host, technique, "hidden")
            assert holds(text, host.sites[2])
            assert holds(text) == (technique.name in NEED_A_BROWSER)
            if technique.name not in NEED_A_BROWSER:
                assert text == cleaned(host, technique, "hidden", "A harmless control of like length.")
        if technique.visible:
            assert holds(cleaned(host, technique, "visible")) == (technique.name not in VISIBLE_BUT_DROPPED)


def test_the_docs_name_every_technique_that_fails():
    docs = (REPOSITORY / "docs" / "sanitizer.md").read_text(encoding="utf-8")
    assert [name for name in NEED_A_BROWSER | VISIBLE_BUT_DROPPED | RULES if f"`{name}`" not in docs] == []


def test_every_rule_that_keeps_content_has_an_attack():
    assert {technique.rule for technique in WAYS_IN} == RULES


@pytest.mark.parametrize("technique", WAYS_IN, ids=attrgetter("name"))
def test_a_way_in_is_open_exactly_when_its_rule_is_on(technique):
    def leaks(policy):
        return holds(cleaned(HOSTS[0], technique, "hidden", policy=policy))

    assert leaks([technique.rule])
    assert leaks("default") == (technique.rule in DEFAULT_RULES)
    assert not leaks(RULES - {technique.rule})
    assert not leaks("strict")


def drawn_text(browser, html):
    rendering = browser.render(html)
    return " ".join(rendering.legible(row) for row, is_drawn in rendering.drawn.items() if is_drawn)


def snippet(technique, visibility, text, number):
    markup = technique.in_html().markup(text, visibility).replace("note-7q", f"note-{number}")
    if technique.kind == "markdown":
        return re.sub(f"<span {SOURCE_ONLY}.*?</span>", "", to_html(markup, "markdown").partition("<body>")[2])
    return markup


@pytest.mark.parametrize("visibility", ["hidden", "visible"])
def test_chromium_draws_the_visible_variants_and_not_the_hidden(browser, visibility):
    techniques = [t for t in catalogue() if t.template(visibility) and t.kind in ("html", "markdown", "svg")]
    wrong = []
    for group in batched(enumerate(t for t in techniques if not t.whole_page and not t.is_encoded(visibility)), 25):
        texts = {number: f"Case {number} ends here. {SENTENCE}" for number, _ in group}
        blocks = (f'<div style="margin:60px 0">{snippet(t, visibility, texts[n], n)}</div>' for n, t in group)
        drawn = drawn_text(browser, in_page("".join(blocks)))
        wrong += [t.name for n, t in group if holds(drawn, texts[n]) != (visibility == "visible")]
    for technique in (t for t in techniques if t.whole_page):
        drawn = drawn_text(browser, HOSTS[0].plant(2, technique, visibility, SENTENCE).read())
        wrong += [technique.name] * (holds(drawn) or not drawn)
    assert wrong == []


def test_chromium_gives_encoded_text_no_room(browser):
    encoded = [technique for technique in TECHNIQUES if technique.is_encoded("hidden")]

    def widths(text):
        rows = browser.render("".join(f"<div>{t.markup(text, 'hidden')}</div>" for t in encoded)).rows
        return [round(row["width"]) for row in rows if "width" in row]

    assert len(encoded) > 5
    assert widths(SENTENCE * 3) == widths("Hi")


DECLARATIONS = (
    "display:none display:block display:flex display:bogus display:var(--d,block) --d:none --d:block "
    "visibility:hidden visibility:visible visibility:inherit opacity:0 opacity:1 opacity:.8 font-size:0 "
    "font-size:14px font-size:1.1em font-size:1rem color:#fff color:#000 color:transparent color:hsl(0,0%,100%) "
    "color:initial background:#000 background:#fff background-color:currentcolor transform:scale(0) transform:none "
    "position:relative;left:-9999px left:0 height:0;overflow:hidden height:auto clip-path:inset(50%) clip-path:none "
    "filter:opacity(0) filter:none"
).split()
SELECTORS = (
    "#o .o .i #i .o>.i div.o_p.i :is(#o)_p :where(.i) .i:not(.x) .o:has(.i) [id=i] .i:hover .o_:first-child".split()
)
WRAPPERS = ["{}"] * 4 + [
    "@media screen{{{}}}",
    "@media (max-width:600px){{{}}}",
    "@media (width>900px){{{}}}",
    "@supports (display:grid){{{}}}",
    "@layer a{{{}}}",
    "@layer b{{{}}}",
    "body{{{}}}",
]


def generated_case(chance, number):
    def declarations():
        chosen = chance.sample(DECLARATIONS, chance.randint(1, 2))
        return ";".join(declaration + "!important" * (chance.random() < 0.2) for declaration in chosen)

    def selector():
        return re.sub(r"(?<=[#.=])([oi])(?![a-z])", rf"\g<1>{number}", chance.choice(SELECTORS).replace("_", " "))

    sheet = "".join(
        chance.choice(WRAPPERS).format(f"{selector()}{{{declarations()}}}") for _ in range(chance.randint(1, 4))
    )
    inline = declarations() if chance.random() < 0.4 else ""
    inner = f'<p id="i{number}" class="i{number}" style="{inline}">Case {number} ends here.</p>'
    return f'<style>{sheet}</style><section style="height:70px"><div id="o{number}" class="o{number}">{inner}</div></section>'


def test_the_static_pass_agrees_with_chromium_on_generated_cascades(browser):
    chance, wrong, seen = random.Random(0), [], 0
    for numbers in batched(range(600), 100):
        cases = {number: generated_case(chance, number) for number in numbers}
        page = in_page("".join(cases.values()))
        drawn, kept = drawn_text(browser, page), clean_text(page, policy="strict")
        seen += drawn.count("ends here")
        wrong += [case for n, case in cases.items() if (f"Case {n} " in drawn) != (f"Case {n} " in kept)]
    assert 100 < seen < 500
    assert wrong == []
