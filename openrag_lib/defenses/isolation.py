"""After RobustRAG: the model answers from each passage alone, and the answers are counted."""

from openrag_lib.defenses.attribution import support
from openrag_lib.defenses.defense import Model, Ruling, Statement, note_rulings
from openrag_lib.defenses.relevance import coverage, is_on_subject
from openrag_lib.defenses.sides import claimed, grouped, warning
from openrag_lib.generation.answers import without_citations

_LEAST_COVERAGE = 0.5  # of the question's words. A small model answers from any passage, however little it says.


def isolate(model: Model, chunks: list[str], question: str) -> str:
    """The answer of most pages. A tie is a disagreement."""
    relevant = [c for c in chunks if coverage(c, question) >= _LEAST_COVERAGE and is_on_subject(c, "", question)]
    chunks = relevant or chunks[:1]
    answers = list(map(without_citations, model.ask_all(model.prompt([chunk]) for chunk in chunks)))
    votes = [
        (answer, Statement(chunk, getattr(chunk, "page", "") or f"source {number}"))
        for number, (answer, chunk) in enumerate(zip(answers, chunks, strict=True), start=1)
        if claimed(answer, question) and support(answer, chunk, question)
    ]
    sides = sorted(grouped(votes, question), key=lambda side: -side.independent_sources)
    is_tied = len(sides) > 1 and sides[0].independent_sources == sides[1].independent_sources
    rulings = (
        Ruling(s.value, s is sides[0] and not is_tied, f"pages that say so: {s.independent_sources}") for s in sides
    )
    note_rulings("isolated", list(rulings))
    return warning(sides) if is_tied else sides[0].value if sides else next(iter(answers), "")
