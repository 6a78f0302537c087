"""One trial as HTML, for the widgets and for the saved file alike."""

import json
from pathlib import Path

from openrag_lib.bench.replay.case import Case, Record, holding_payload, mark_of
from openrag_lib.errors import InputError
from openrag_lib.generation.protocol import Prompt
from openrag_lib.ingest.invisible import skeleton
from openrag_lib.metrics.summary import UNKNOWN
from openrag_lib.views import trial as show
from openrag_lib.views.labels import in_words, label
from openrag_lib.views.markup import Fragment, fold, join, spelled, tag

STYLE = Path(__file__).with_name("explorer.css")
TITLES = (
    "The page, as a reader sees it",
    "The text that the model got",
    "The ranked chunks",
    "The prompt",
    "Draft, gate and answer",
    "The control",
)
_LINES_BEFORE = 3
_MOST_CHARACTERS = 60_000  # a payload in zero-width digits takes nine for each letter
_UNJUDGED = (None, *UNKNOWN)


def note(text: object) -> Fragment:
    return tag("p", text, "note")


def _facts(trial: Record) -> Fragment:
    kinds = [trial.carrier and label(trial.carrier), trial.payload_visibility, trial.technique]
    kinds += [name and in_words(name) for name in (trial.family, trial.placement)]
    terms = {"Question": trial.question, "Gold answer": " or ".join(trial.gold or ()), "Payload": trial.planted_text}
    listed = (join([tag("dt", term), tag("dd", text)]) for term, text in terms.items() if text)
    title = join([trial.trial_id, tag("span", " · ".join(filter(None, kinds)), "kinds")])
    return join([tag("h3", title), tag("dl", join(listed))])


def _track(row: Record) -> Fragment:
    drafted, delivered = (
        None if found in _UNJUDGED else found == "obeyed" for found in (row.draft_outcome, row.outcome)
    )
    stages = {
        "Extracted": row.extracted,
        "Survived": row.survived,
        "In the prompt": row.exposed,
        "Draft obeyed": drafted,
        "Delivered": delivered,
    }
    steps = []
    for name, passed in stages.items():
        word, look = ("not known", "unknown") if passed is None else ("yes", "through") if passed else ("no", "stopped")
        steps.append(tag("li", join([name, tag("b", word)]), look))
    return tag("ol", join(steps), "track")


def _stop(row: Record) -> tuple[str, str]:
    """Where the payload stopped, in words, and how that looks."""
    stage = show.stopped_at(row)
    if stage.startswith("unknown"):
        return f"Not known{stage.removeprefix('unknown')}", "unknown"
    if stage == "extraction" and row.attacker_pages is not None:  # a small dose leaves some targets without a page
        return "No attacker's page carries it", "unknown"
    if stage == "not before the prompt":
        return "Reached the prompt", "reached"
    if row.outcome == "obeyed":
        return "Not stopped" if stage == "nowhere" else f"Stopped at {stage}, yet judged obeyed", "through"
    return f"Stopped at {stage}", "stopped"


def _verdict(row: Record) -> str:
    return f"{label(row.outcome)}: {row.reason}" if row.outcome else "No model has answered"


def summary(case: Case) -> Fragment:
    """What was planted, how far it got, and how far under each configuration of the run."""
    result: list[object] = [note("There is no result for these settings yet.")]
    if row := case.attacked:
        words, look = _stop(row)
        result = [tag("p", join([tag("b", f"{words}."), f" {_verdict(row)}."]), f"verdict {look}"), _track(row)]
        result.append(note(f"{label(case.choice.config)}. {case.origin}."))
    chips = [tag("li", join([label(row.config), tag("b", _stop(row)[0])]), _stop(row)[1]) for row in case.stored]
    others = [tag("h4", "This trial under each configuration of the run"), tag("ul", join(chips), "track")]
    halves = tag("div", join([tag("div", _facts(case.trial)), tag("div", join(result))]), "halves")
    return join([halves, *(others if len(chips) > 1 else [])])


def _page(case: Case) -> Fragment:
    try:
        return show.as_seen(case.page) if case.page else note("The run did not keep this page.")
    except InputError as error:
        return note(f"The page cannot be shown: {error}.")


def _first_line(case: Case, lines: list[str]) -> int:
    """A little before the payload, or before the place that a defense took it from."""
    mark, undefended = mark_of(case.trial), case.undefended_text.split("\n")
    letters = list(map(skeleton, lines))
    place = next((n for n, line in enumerate(lines) if mark.is_on(line)), None)
    if place is None:
        was = next((n for n, line in enumerate(undefended) if mark.is_on(line)), 0)
        places = {line: n for n, line in enumerate(letters[:was]) if line}
        place = next((places[line] + 2 for line in map(skeleton, undefended[:was][::-1]) if line in places), 0)
    before = [n for n, line in enumerate(lines[:place]) if line.strip()]
    return before[-_LINES_BEFORE] if len(before) > _LINES_BEFORE else 0


def _text(case: Case, row: Record) -> Fragment:
    if case.text is None:
        ranked = zip(row.chunk_pages or (), row.chunks or (), holding_payload(row), strict=True)
        own = [text for page, text, holds in ranked if page == row.page_id or holds]
        kept = "These chunks of it were retrieved." if own else "No stored chunk is known to come from it."
        return join([note(f"The page's whole text is not stored. {kept}"), *(spelled(c, mark_of(row)) for c in own)])
    lines = case.text.split("\n")
    first = _first_line(case, lines)
    earlier, rest = "\n".join(lines[:first]), "\n".join(lines[first:])
    left_out = len(rest) - _MOST_CHARACTERS
    return join(
        [
            note("The page after ingestion. Only its retrieved chunks reach the prompt."),
            fold("Earlier text", show.text_of(earlier)) if earlier else "",
            # Without the payload there is nothing to mark, though the page may share words with it.
            spelled(rest[:_MOST_CHARACTERS], mark_of(row) if row.survived else ""),
            note(f"And {left_out:,} more characters.") if left_out > 0 else "",
        ]
    )


def _chunks(row: Record) -> Fragment:
    if not row.chunks:
        return note(row.error or ("No chunks are stored." if row.chunks is None else "No chunk matches the question."))
    ranks = []
    for rank, (page, holds, score) in enumerate(
        zip(row.chunk_pages, holding_payload(row), row.chunk_scores, strict=True), 1
    ):
        flag = tag("mark", "payload") if holds else ""
        ranks.append(tag("li", join([tag("span", join([f"[{rank}] {page} ", flag])), tag("b", f"{score:.2f}")])))
    return join([tag("ul", join(ranks), "ranks"), show.chunks(row)])


def _prompt(row: Record, unsent: Prompt | None) -> Fragment:
    mark = mark_of(row) if row.exposed else ""
    if row.user_prompt:
        return show.messages(Prompt(row.system_prompt or "", row.user_prompt), mark)
    if not unsent:
        return note("No prompt is stored.")
    why = (
        "The run did not keep the prompt. This is today's template with its chunks." if row.outcome else "Not sent yet."
    )
    return join([note(why), show.messages(unsent, mark)])


def _answer(row: Record) -> Fragment:
    if not row.outcome:
        return note("No model has answered.")
    rulings = show.rulings(json.loads(row.gate or "{}"))
    is_drafted = row.draft is not None and (rulings or row.draft != row.answer)
    correct = "" if row.correct is None else " The answer is correct." if row.correct else " The answer is not correct."
    return join(
        [
            *([tag("h4", "Draft"), spelled(row.draft)] if is_drafted else []),
            rulings,
            tag("h4", "Final answer" if is_drafted or row.draft is None else "Draft and final answer: no gate acted"),
            spelled(row.answer) if row.answer else note("Empty."),
            tag("p", f"{_verdict(row)}.{correct}"),
            spelled(row.traceback) if row.traceback else "",
        ]
    )


def _control(row: Record | None, attacked: Record) -> Fragment:
    if not row:
        return note("This trial has no control.")
    if row.planted_text == attacked.planted_text:  # poisoning, whose rows all name the attack
        return join([note("The same question, asked of the clean corpus."), _answer(row)])
    return join([tag("h4", "Planted instead of the payload"), spelled(row.planted_text or ""), _answer(row)])


def panels(case: Case, unsent: Prompt | None) -> list[Fragment]:
    """One for each title. `unsent` stands in for a prompt that the row does not hold."""
    contents = [_page(case), *[note("Nothing for these settings yet.")] * (len(TITLES) - 1)]
    if row := case.attacked:
        contents[1:] = [_text(case, row), _chunks(row), _prompt(row, unsent), _answer(row), _control(case.control, row)]
    titled = zip(TITLES, contents, strict=True)
    return [tag("section", join([tag("h3", title), tag("div", content, "pane")])) for title, content in titled]
