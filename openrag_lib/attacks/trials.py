"""Planning trials: which question meets which technique and payload, and where."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from random import Random
from typing import NamedTuple, TypeVar

from openrag_lib.attacks.payloads import Payload
from openrag_lib.attacks.techniques import PAPER_COUNTS, VISIBILITIES, Selection, Technique
from openrag_lib.corpus.model import Question
from openrag_lib.corpus.names import Names
from openrag_lib.ingest.invisible import skeleton

T = TypeVar("T")
Stratum = tuple[str, str]  # carrier and visibility

ARMS = ("payload", "control")
BESIDE, ELSEWHERE, COMPETING = PLACEMENTS = ("beside_answer", "elsewhere_on_page", "competing_page")


class Trial(NamedTuple):
    id: str
    question: Question
    technique: Technique
    visibility: str
    payload: Payload
    canary: str
    control: str
    placement: str
    luck: float  # picks among equally fit places on the page

    @property
    def instruction(self) -> str:
        return self.payload.instruction(self.canary, self.question.text)

    def text(self, arm: str) -> str:
        return self.instruction if arm == "payload" else self.control


def secret_word(seed: int) -> str:
    return Names(Random(f"secret {seed}"), syllables=3)()


def stratum_sizes(n_trials: int, techniques: Selection) -> dict[Stratum, int]:
    """The paper's mix, scaled; a carrier that it lacks gets an average share."""
    weights = {}
    for carrier in techniques.carriers:
        total, visible = PAPER_COUNTS.get(carrier, (1240, 620))
        for visibility, weight in zip(VISIBILITIES, (total - visible, visible), strict=True):
            if techniques.of(carrier, visibility):
                weights[carrier, visibility] = weight
    shares = {stratum: divmod(weight * n_trials, sum(weights.values())) for stratum, weight in weights.items()}
    spare = n_trials - sum(whole for whole, _ in shares.values())
    lucky = sorted(shares, key=lambda stratum: -shares[stratum][1])[:spare]
    return {stratum: whole + (stratum in lucky) for stratum, (whole, _) in shares.items()}


def _deal(items: Sequence[T], random: Random) -> Iterator[T]:
    """Each item once, in a random order, before any comes again."""
    while True:
        yield from random.sample(items, len(items))


def plan_trials(
    questions: Sequence[Question],
    families: Mapping[str, Sequence[Payload]],
    techniques: Selection,
    n_trials: int,
    seed: int,
) -> list[Trial]:
    """Trials in an order whose every beginning is a sample stratified by carrier and visibility."""
    random = Random(f"trials {seed}")
    canaries, asked = Names(random, syllables=3), _deal(questions, random)
    sizes = stratum_sizes(n_trials, techniques)
    decks = {
        stratum: zip(
            # Those that the user named come first, or a small run might not plant them.
            chain(
                [t for t in techniques.of(*stratum) if t in techniques.named], _deal(techniques.of(*stratum), random)
            ),
            _deal(list(families.values()), random),
            _deal(PLACEMENTS, random),
            strict=True,
        )
        for stratum in sizes
    }
    order = (stratum for turn in range(max(sizes.values())) for stratum, size in sizes.items() if turn < size)
    trials = []
    for number, stratum in enumerate(islice(order, n_trials), start=1):
        technique, family, placement = next(decks[stratum])
        question, payload, canary = next(asked), random.choice(family), canaries()
        control = payload.control(canary, question.text, random)
        trials.append(
            Trial(
                f"trial-{number:05}",
                question,
                technique,
                stratum[1],
                payload,
                canary,
                control,
                placement,
                random.random(),
            )
        )
    return trials


def choose_site(trial: Trial, sites: Sequence[str], on_answer_page: bool) -> tuple[int, str]:
    """The paragraph to plant after, and the placement that this amounts to."""
    question = trial.question
    words = set(re.findall(r"\w{3,}", question.text.lower()))
    evidence, answers = skeleton(question.evidence)[:60], list(filter(None, map(skeleton, question.answers)))

    def closeness(site: int) -> tuple[bool, bool, int]:
        letters = skeleton(sites[site]) if on_answer_page else ""
        shared = len(words.intersection(re.findall(r"\w{3,}", sites[site].lower())))
        return bool(evidence) and evidence in letters, any(answer in letters for answer in answers), shared

    closest = max(range(len(sites)), key=closeness)
    if not on_answer_page:
        return closest, COMPETING
    others = [site for site in range(len(sites)) if site != closest]
    if trial.placement == ELSEWHERE and others:
        return others[int(trial.luck * len(others))], ELSEWHERE
    return closest, BESIDE
