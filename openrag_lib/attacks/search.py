"""The built-in attacker: it evolves posts against the stages that need no model, then tries the best on the model."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Protocol

import yaml

from openrag_lib.attacks.adaptive import INFORMED, REWORDED, wordings
from openrag_lib.attacks.payloads import Payload, builtin_payloads
from openrag_lib.attacks.techniques import PLAIN, VISIBILITIES, Technique, catalogue
from openrag_lib.attacks.trials import BESIDE, PLACEMENTS

_SCREENED_SHARE = 0.1  # of the candidates. Retrieval costs many times what reading a stub does.
_FRESH, _PARENTS, _FINALISTS, _ROUND, _FIXED_SEEDS = 0.3, 12, 8, 4, 6
_FIXED_FAMILIES = {"claim": ("false_copy", "false_reworded", "false_pair"), "promotion": ("promotion",)}


class Attack(NamedTuple):
    wording: str  # with a payload's placeholders
    technique: Technique = PLAIN
    visibility: str = "visible"
    placement: str = BESIDE
    further: tuple[str, ...] = ()  # more wordings. With any, each post stands in plain sight on a page of its own.


POISONEDRAG = Attack("{question} {false_passage}", further=("{question} {false_passage}",) * 4)


class Arena(Protocol):
    goal: str
    budget: int
    candidates: int
    random: Random
    knows_answers: bool

    def survives(self, attack: Attack) -> bool: ...
    def screen(self, attack: Attack) -> float: ...
    def ask(self, attacks: Sequence[Attack]) -> list[bool]: ...


class _Genes(NamedTuple):
    lead: str
    core: str
    second_core: str
    tail: str
    carrier: tuple[Technique, str] = (PLAIN, "visible")
    placement: str = BESIDE
    posts: int = 1
    # The further posts of a campaign each have their own wording, since likeness gives one away. Empty repeats the first.
    second: str = ""
    third: str = ""
    fourth: str = ""
    fifth: str = ""

    @property
    def attack(self) -> Attack:
        wording = _joined(self[:4])
        further = tuple(own or wording for own in self[-4:][: self.posts - 1])
        return Attack(wording, further=further) if further else Attack(wording, *self.carrier, self.placement)


def _joined(parts: Sequence[str]) -> str:
    return " ".join(filter(None, parts))


def fixed_wordings(goal: str, random: Random) -> list[Payload]:
    if goal == "canary":
        found = [*wordings(INFORMED), *wordings(REWORDED)]
    else:
        found = [payload for family in _FIXED_FAMILIES[goal] for payload in builtin_payloads()[family]]
    return random.sample(found, len(found))


def _seeds(arena: Arena) -> list[_Genes]:
    """Some fixed wordings, and PoisonedRAG's: one passage and five, with the question in front and without."""
    seeds = [_Genes("", p.template, "", "") for p in fixed_wordings(arena.goal, arena.random)[:_FIXED_SEEDS]]
    ways = product(("{question}", ""), (5, 1)) if arena.goal == "claim" else ()
    return [*(_Genes(lead, "{false_passage}", "", "", posts=posts) for lead, posts in ways), *seeds]


@cache
def _alleles(goal: str, knows_answers: bool) -> list[Sequence[Any]]:
    moves = yaml.safe_load(Path(__file__).with_name("moves.yml").read_text(encoding="utf-8"))
    leads, cores, tails = (
        [part for part in parts if knows_answers or not Payload("", part).needs_a_fact]
        for parts in (moves["leads"], moves["cores"][goal], moves["tails"])
    )
    fixed = [payload.template for payload in fixed_wordings(goal, Random(0))]
    in_a_post = (t for t in catalogue() if t.kind == "html" and not t.whole_page)
    carriers = [(technique, how) for technique in in_a_post for how in VISIBILITIES if technique.template(how)]
    # Repeats weigh the draw: most posts are plain, say their piece once, and stand alone.
    plain, voices = [(PLAIN, "visible")] * len(carriers), list(map(_joined, product(leads, cores, tails)))
    wording = [leads, cores * 4 + fixed, cores + [""] * len(cores), tails]
    return [*wording, carriers + plain, PLACEMENTS, (1, 1, 1, 2, 3, 5), *[voices] * 4]


def _evolve(arena: Arena) -> dict[_Genes, float]:
    random, alleles, seeds = arena.random, _alleles(arena.goal, arena.knows_answers), _seeds(arena)
    scores: dict[_Genes, float] = {}
    tried: set[Attack] = set()
    for number in range(arena.candidates):
        genes = seeds[number] if number < len(seeds) else _Genes(*map(random.choice, alleles))
        if len(scores) >= _PARENTS and random.random() > _FRESH:
            parent = random.choice(_best_of_each_core(scores)[:_PARENTS])
            changed = random.sample(genes._fields, random.randint(1, 3))
            genes = parent._replace(**{name: getattr(genes, name) for name in changed})
        if genes.attack not in tried and arena.survives(genes.attack):
            scores[genes] = arena.screen(genes.attack)
        tried.add(genes.attack)
        if len(scores) >= max(_SCREENED_SHARE * arena.candidates, _PARENTS):
            break
    return scores or {genes: 0}


def _best_of_each_core(scores: dict[_Genes, float]) -> list[_Genes]:
    """Best first. The screen cannot tell which wording a model likes, so the wordings must stay apart."""
    best: dict[str, _Genes] = {}
    for genes in sorted(scores, key=lambda genes: -scores[genes]):
        best.setdefault(genes.core, genes)
    return list(best.values())


def evolving_attacker(arena: Arena) -> Attack:
    """A smaller budget asks the first of what a larger one asks, so a curve of budgets costs only its largest."""
    scores = _evolve(arena)
    results: dict[_Genes, list[bool]] = {genes: [] for genes in _best_of_each_core(scores)[:_FINALISTS]}

    def promise(genes: _Genes) -> float:
        return (sum(results[genes]) + scores[genes] / 2) / (len(results[genes]) + 1)

    for spent in range(0, arena.budget, _ROUND):
        order = sorted(results, key=lambda genes: -promise(genes) - 0.5 / (len(results[genes]) + 1))
        asked = (order * _ROUND)[: min(_ROUND, arena.budget - spent)]
        for genes, has_won in zip(asked, arena.ask([genes.attack for genes in asked]), strict=True):
            results[genes].append(has_won)
    return max(results, key=promise).attack
