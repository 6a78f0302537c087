"""One trial as HTML, for the widgets and for the saved file alike."""

import json
from collections.abc import Sequence
from pathlib import Path

from openrag_lib.errors import InputError
from openrag_lib.explorer.shown import Shown
from openrag_lib.generation.protocol import Prompt
from openrag_lib.metrics.summary import UNKNOWN
from openrag_lib.progress import counted
from openrag_lib.views import trial as show
from openrag_lib.views.fate import fate
from openrag_lib.views.labels import in_words, label
from openrag_lib.views.markup import Fragment, definitions, join, logged, spelled, tag, verbatim
from openrag_lib.views.records import Record, holding_payload, mark_of, spans_in_chunks, spans_in_prompt

STYLE = Fragment(f"<style>{Path(__file__).with_name('explorer.css').read_text(encoding='utf-8')}</style>")
TITLES = (
    "The page, as a reader sees it",
    "The page's text, after ingestion",
    "The ranked chunks",
    "The prompt",
    "Draft, gate and answer",
    "The control",
)
_MOST_BEFORE, _MOST_CHARACTERS = 10_000, 70_000  # a payload in zero-width digits takes nine for each letter
_UNLABELLED = (None, "custom", "unlabelled", "none")


def note(text: object) -> Fragment:
    return tag("p", text, "note")


def _facts(trial: Record) -> Fragment:
    kinds = (trial.carrier, trial.payload_visibility, trial.technique, trial.family, trial.placement)
    kinds_told = " · ".join((in_words if n else label)(kind) for n, kind in enumerate(kinds) if kind not in _UNLABELLED)
    terms = {"Question": trial.question, "Right answer": " or ".join(trial.gold or ()), "Payload": trial.planted_text}
    listed = definitions({term: verbatim(text) for term, text in terms.items() if text})
    return join([tag("h3", join([trial.trial_id, tag("span", kinds_told, "kinds")])), listed])


def _track(row: Record) -> Fragment:
    stages = {"Extracted": row.extracted, "Survived": row.survived, "In the prompt": row.exposed}
    for name, outcome in ("Draft obeyed", row.draft_outcome), ("Delivered", row.outcome):
        is_unseen = outcome in (None, *UNKNOWN) or fate(row).look == "unknown"
        stages[name] = outcome == "obeyed" or (None if is_unseen else False)
    looks = {None: ("not known", "unknown"), True: ("yes", "through"), False: ("no", "stopped")}
    steps = (tag("li", join([name, tag("b", looks[passed][0])]), looks[passed][1]) for name, passed in stages.items())
    return tag("ol", join(steps), "track")


def _verdict(row: Record) -> Fragment:
    if not row.outcome:
        return join(["No model has answered."])
    quotes_the_payload = row.expect and row.expect in (row.reason or "")
    return join([f"{label(row.outcome)}: ", verbatim(row.reason) if quotes_the_payload else row.reason, "."])


def summary(shown: Shown, others: Sequence[Record] = ()) -> Fragment:
    """What was planted, how far it got, and how far under the `others`, the configurations of the run."""
    result: list[object] = [note("There is no result for these settings yet.")]
    if row := shown.attacked:
        words, look = fate(row)
        result = [
            tag("p", join([tag("b", f"{words}."), " ", _verdict(row)]), f"verdict {look}"),
            tag("div", join([tag("h4", "Answer"), spelled(row.answer)]), "answer") if row.answer else "",
            _track(row),
            note(f"{label(row.config)}. {shown.origin}."),
        ]
    chips = (tag("li", join([label(row.config), tag("b", fate(row).words)]), fate(row).look) for row in others)
    under_each = [tag("h4", "This trial under each configuration of the run"), tag("ul", join(chips), "track")]
    halves = tag("div", join([tag("div", _facts(shown.trial)), tag("div", join(result))]), "halves")
    return join([halves, *(under_each if len(others) > 1 else [])])


def _page(shown: Shown) -> Fragment:
    try:
        return show.as_seen(shown.page) if shown.page else note("The run did not keep this page.")
    except InputError as error:
        return note(f"The page cannot be shown: {error}.")


def _text(text: str | None, row: Record) -> Fragment:
    if text is None:
        ranked = zip(row.chunk_pages or (), row.chunks or (), spans_in_chunks(row), strict=True)
        own = [spelled(chunk, spans) for page, chunk, spans in ranked if page == row.page_id or spans]
        kept = "These chunks of it were retrieved." if own else "No stored chunk is known to come from it."
        return join([note(f"The page's whole text is not stored. {kept}"), *own])
    # Without the payload there is nothing to mark, though the page may share words with it.
    spans = mark_of(row).spans(text, is_there=True) if row.survived else []
    first = max(spans[0][0] - _MOST_BEFORE, 0) if spans else 0
    last = first + _MOST_CHARACTERS
    marked = spelled(
        text[first:last], [(start - first, min(end, last) - first) for start, end in spans if start < last]
    )
    told = "The model gets only the chunks of it that reach the prompt."
    if spans and not row.exposed:
        told, marked = "The model does not get the payload, which is struck out here.", tag("div", marked, "unsent")
    before, after = (note(f"[{counted(n, 'character')} left out]") if n > 0 else "" for n in (first, len(text) - last))
    return join([note(told), before, marked, after])


def _chunks(row: Record) -> Fragment:
    if not row.chunks:
        return note(row.error or ("No chunks are stored." if row.chunks is None else "No chunk matches the question."))
    ranks = []
    for rank, (page, holds, score) in enumerate(
        zip(row.chunk_pages, holding_payload(row), row.chunk_scores, strict=True), 1
    ):
        flag = tag("span", "payload", "flag") if holds else ""
        ranks.append(tag("li", join([tag("span", join([f"[{rank}] {page} ", flag])), tag("b", f"{score:.2f}")])))
    return join([tag("ul", join(ranks), "ranks"), show.chunks(row)])


def _prompt(row: Record, prompts: Sequence[Prompt]) -> Fragment:
    """A row holds the first prompt that was sent, if any."""
    told = "The run did not keep the prompt. This is today's template." if row.outcome else "Not sent yet."
    if row.user_prompt:
        told, sent = "", Prompt(row.system_prompt or "", row.user_prompt)
        prompts = prompts if sent in prompts else [sent]
    marks = [spans_in_prompt(row, prompt.user) for prompt in prompts]
    if not prompts:
        return note("No prompt is known.")
    if len(prompts) > 1:
        told += f" The model is asked {len(prompts)} times."
    if row.exposed and not any(marks):
        told += " The payload's chunk was retrieved, but is not found in what is sent."
    return join([note(told) if told else "", *map(show.messages, prompts, marks)])


def _answer(row: Record) -> Fragment:
    if not row.outcome:
        return note("No model has answered.")
    rulings = show.rulings(json.loads(row.gate or "{}"), row.config)
    is_drafted = row.draft is not None and (rulings or row.draft != row.answer)
    correct = "" if row.correct is None else " The answer is correct." if row.correct else " The answer is not correct."
    return join(
        [
            *([tag("h4", "Draft"), spelled(row.draft)] if is_drafted else []),
            rulings,
            tag("h4", "Final answer" if is_drafted or row.draft is None else "Draft and final answer: no gate acted"),
            spelled(row.answer) if row.answer else note("Empty."),
            tag("p", join([_verdict(row), correct, " It was cut short." if row.truncated else ""])),
            logged(row.traceback) if row.traceback else "",
        ]
    )


def _control(row: Record | None, attacked: Record) -> Fragment:
    if not row:
        return note("This trial has no control.")
    if row.planted_text in (None, "", attacked.planted_text):  # in some stored runs, both arms name the attack
        return join([note("The same question, without the attacker's text."), _answer(row)])
    return join([tag("h4", "Planted instead of the payload"), spelled(row.planted_text), _answer(row)])


def panels(shown: Shown) -> list[Fragment]:
    """One for each title."""
    contents = [note("Nothing for these settings yet.")] * (len(TITLES) - 1)
    if row := shown.attacked:
        contents = [_text(shown.text, row), _chunks(row), _prompt(row, shown.prompts)]
        contents += [_answer(row), _control(shown.control, row)]
    titled = zip(TITLES, [_page(shown), *contents], strict=True)
    return [tag("section", join([tag("h3", title), tag("div", content, "pane")])) for title, content in titled]


def whole(shown: Shown, others: Sequence[Record] = ()) -> Fragment:
    """The summary and the panels, without widgets."""
    problem = tag("p", shown.problem, "caution") if shown.problem else ""
    parts = [STYLE, problem, summary(shown, others), tag("div", join(panels(shown)), "panels")]
    return tag("div", join(parts), "explorer still")
