"""One question's way through the pipeline."""

from typing import Any

from openrag_lib.defenses.sides import source_of
from openrag_lib.progress import counted
from openrag_lib.views import trial as show
from openrag_lib.views.markup import Fragment, fold, grid, join, logged, spelled, tag


def stages(trace: Any) -> Fragment:
    defenses = ", ".join(defense.name for defense in trace.config.defenses) or "none"
    seconds = ", ".join(f"{stage} {seconds:.3f}" for stage, seconds in trace.seconds.items())
    facts = [["Question", trace.question], ["Defenses", defenses], ["Seconds", seconds]]
    planted, shown = trace.planted, {}
    if planted:
        shown["The planted page, as a reader sees it"] = show.as_seen(planted)
    shown["The pages' text, after ingestion"] = join(
        join([tag("h4", page), show.text_of(text)]) for page, text in trace.texts.items()
    )
    if trace.retrieved != trace.chunks:
        shown["What retrieval found, before the defenses of the passages"] = show.ranked(trace.retrieved)
    shown[f"The {counted(len(trace.chunks), 'chunk')} for the prompt"] = show.ranked(trace.chunks)
    if trace.prompt and not trace.config.hooks["generate"]:  # which writes prompts of its own
        shown["The prompt"] = show.messages(trace.prompt)
    if trace.calls:
        calls = [
            [number, show.text_of(p.user), spelled(r.error or r.text)] for number, (p, r) in enumerate(trace.calls, 1)
        ]
        shown[f"Model calls: {len(calls)}"] = grid(["", "The user's turn", "Reply"], calls)
    parts: list[object] = [grid([], facts), *(fold(heading, content) for heading, content in shown.items())]
    if trace.draft and trace.draft.text != trace.answer:
        parts += [tag("h4", "Draft"), spelled(trace.draft.text)]
    rulings = {stage: [ruling._asdict() for ruling in made] for stage, made in trace.rulings.items()}
    parts.append(show.rulings(rulings, trace.config.name))
    if trace.error:
        parts += [tag("p", f"Failed: {trace.error}", "invalid"), logged(trace.traceback) if trace.traceback else ""]
    elif trace.answer is None:
        parts.append(
            tag("p", "There is no answer, because no model was asked: generator is none, or n_generated is 0.", "note")
        )
    if trace.answer is not None:
        parts += [tag("h4", "Answer"), spelled(trace.answer) if trace.answer else tag("p", "Empty.", "note")]
    if trace.answer and (support := trace.support).sources:
        stated = grid(["Source", "Says"], [[source_of(source), spelled(source.text)] for source in support.sources])
        parts.append(fold(f"Stated by {counted(support.independent_sources, 'independent source')}", stated))
    return join(parts)
