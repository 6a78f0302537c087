"""One trial, with the switches that redraw it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from openrag_lib.bench.replay.case import Case, Choice
from openrag_lib.bench.replay.player import Replay, Subject
from openrag_lib.defenses.configs import PIPELINE, VANILLA, name_of, switches_of
from openrag_lib.errors import one_line
from openrag_lib.pipeline.settings import NO_MODEL
from openrag_lib.retrieval.lucene_index import lucene_is_installed
from openrag_lib.views.explorer.controls import Changes, box, button, discard, notice, styled
from openrag_lib.views.explorer.panels import TITLES, panels, summary
from openrag_lib.views.explorer.saving import save_trial
from openrag_lib.views.explorer.worker import Worker
from openrag_lib.views.labels import label

LARGEST_K = 50


def _switches(config: str) -> list[str] | None:
    """None for a configuration that is not made of switches."""
    return None if config == PIPELINE else switches_of(config)


def _offer(verb: str, acts: list[str]) -> str:
    return f"{verb}: {'; '.join(acts)}" if acts else verb


class Inspector:
    def __init__(self, changes: Changes, worker: Worker, replays_unasked: bool) -> None:
        self._changes, self._worker, self._replays_unasked = changes, worker, replays_unasked
        self._subject: Subject | None = None
        self._config = VANILLA
        self._jobs: list[tuple[Replay, Subject, Choice, bool]] = []
        self.switches: dict[str, Any] = {}
        self._switch_row = box("row")
        self.k = styled(widgets.BoundedIntText(min=1, max=LARGEST_K, description="k"), "k")
        self.retriever = widgets.Dropdown(description="Retriever")
        self.again = button("Replay", lambda: self._pressed(generate=False))
        self.generate = button("Generate", lambda: self._pressed(generate=True), button_style="primary")
        self.save = button("Save as HTML", self._save)
        self.status, self.message, self.summary = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.panels = [widgets.HTML() for _ in TITLES]
        self._retrieval = box("row", self.k, self.retriever)
        actions = box("row", self._retrieval, self.again, self.generate, self.save)
        bar = box("bar", self._switch_row, actions)
        self.widget = box("column", bar, self.status, self.message, self.summary, box("panels", *self.panels))
        changes.watch(self._draw, self.k, self.retriever)

    def open(self, replay: Replay) -> None:
        params = replay.params
        names = [replay.retriever, "bm25s", "lucene" if lucene_is_installed() else "bm25s", params.dense_retriever]
        with self._changes.quietly():
            self.replay, self._subject = replay, None
            self.retriever.options = [(Path(name).name, name) for name in dict.fromkeys(names) if name != NO_MODEL]
            self.k.max = max(LARGEST_K, params.k)
            for switch in self.switches.values():
                discard(switch)
            self.switches = {name: widgets.Checkbox(description=label(name), indent=False) for name in replay.switches}
            self._switch_row.children = list(self.switches.values())
        self._changes.watch(self._switched, *self.switches.values())

    def show(self, subject: Subject | None, config: str | None = None) -> None:
        """With `config`, as the run had it. Otherwise the controls stay as they are."""
        with self._changes.quietly():
            self._subject = subject
            if config or _switches(self._config) is None:
                self._config = config or VANILLA
                self.k.value, self.retriever.value = self.replay.params.k, self.replay.retriever
            on = _switches(self._config)
            for name, switch in self.switches.items():
                switch.value, switch.disabled = name in (on or ()), on is None
            self.widget.layout.display = None if subject else "none"
            self._draw()

    @property
    def choice(self) -> Choice:
        return Choice(self._config, self.k.value, self.retriever.value)

    def _switched(self) -> None:
        assert self._subject
        on = [name for name, switch in self.switches.items() if switch.value]
        stored = (row.config for row in self.replay.look(self._subject, self.choice).stored)
        self._config = next((config for config in stored if set(switches_of(config)) == set(on)), name_of(on))
        self._draw()

    def _draw(self) -> None:
        if not (subject := self._subject):
            return
        try:
            case = self.replay.look(subject, self.choice)
            contents = [summary(case), *panels(case, self.replay.prompt(subject, case.attacked))]
        except Exception as error:  # whatever a damaged run holds, the previous trial must not stay in its place
            problem = f"This trial cannot be shown: {type(error).__name__}: {one_line(error)}"
            self.message.value, contents = notice(problem, "invalid"), [notice("")] * (1 + len(TITLES))
            self.again.disabled = self.generate.disabled = self.save.disabled = True
        else:
            self._offer_work(subject, case)
        for widget, content in zip([self.summary, *self.panels], contents, strict=True):
            widget.value = content

    def _offer_work(self, subject: Subject, case: Case) -> None:
        replay, choice = self.replay, case.choice
        stored_only, acts = replay.why_stored_only(subject), replay.acts(subject, choice)
        is_queued = any(job[:3] == (replay, subject, choice) for job in self._jobs)
        is_lacking = not (case.is_complete or stored_only or is_queued)
        if is_lacking and not acts and not case.problem and self._replays_unasked:
            self._start(subject, generate=False)
            is_lacking = False
        if stored_only:
            lack = "This trial shows what is stored" if case.attacked else "These switches are not stored"
            case = replace(case, problem=f"{lack}. It cannot be replayed, because {stored_only}.")
        waits = (
            is_lacking and acts and "The rest needs what the Replay button names. Press it only if you trust this run."
        )
        self.message.value = notice(case.problem or waits or "")
        self.again.description, self.again.disabled = _offer("Replay", acts), False
        self.generate.description = _offer("Generate", replay.acts(subject, choice, generate=True))
        self.generate.disabled = (replay, subject, choice, True) in self._jobs
        self.save.disabled = not case.attacked
        can_generate = replay.has_model and not (stored_only or case.is_answered)
        for widget, is_shown in (
            (self.again, is_lacking),
            (self.generate, can_generate),
            (self._retrieval, not stored_only),
        ):
            widget.layout.display = None if is_shown else "none"

    def _pressed(self, generate: bool) -> None:
        with self._changes.lock:
            if self._subject and (self.replay, self._subject, self.choice, generate) not in self._jobs:
                self.replay.allow(self.replay.acts(self._subject, self.choice, generate))
                self._start(self._subject, generate)
                self._draw()

    def _start(self, subject: Subject, generate: bool) -> None:
        job = replay, _, choice, _ = self.replay, subject, self.choice, generate
        activity = f"Generating for {replay.look(subject, choice).trial.trial_id}" if generate else "Replaying"

        def report(line: str) -> None:
            self.status.value = notice(f"{activity}… {line}", "working")

        def work() -> None:
            try:
                # An answer that was asked for is kept for later. A replay that the user has moved on from is not.
                if generate or job[:3] == (self.replay, self._subject, self.choice):
                    report("")
                    replay.compute(subject, choice, generate)
            finally:
                with self._changes.lock:
                    self._jobs.remove(job)
                    if not self._jobs:
                        self.status.value = ""
                    self._draw()

        if not self._jobs:
            report("")
        self._jobs.append(job)
        self._worker.submit(work, report)

    def _save(self) -> None:
        assert self._subject
        try:
            self.message.value = notice(f"Saved as {save_trial(self.replay, self._subject, self.choice)}", "valid")
        except OSError as error:
            self.message.value = notice(f"Not saved: {one_line(error)}", "invalid")
