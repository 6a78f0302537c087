"""One trial under any choice of defenses: as stored, or sent through the loop again and checked against what is stored."""

from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from openrag_lib.attacks.case import Case
from openrag_lib.attacks.trace import Tracer
from openrag_lib.defenses.configs import switches_of
from openrag_lib.errors import InputError
from openrag_lib.explorer.opened_run import OpenedRun, open_model
from openrag_lib.explorer.scratch import Scratch
from openrag_lib.explorer.shown import Shown
from openrag_lib.generation.protocol import Completion, Prompt
from openrag_lib.metrics.summary import UNKNOWN
from openrag_lib.own_code.loading import reference_of
from openrag_lib.pipeline.cache import CachedGenerator
from openrag_lib.pipeline.reading import Reader
from openrag_lib.runs.folder import BASELINES
from openrag_lib.sanitize.ingest.formats import decode
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.trials.loop import answer
from openrag_lib.trials.rows import Row, labels
from openrag_lib.views.records import Record, records

_IDENTIFYING = ("question", "planted_text", "technique", "payload_visibility")
_DIFFERENT = "this version of the code and inputs does not reproduce the stored trial"
_GRAVEST_FIRST = ("obeyed", *UNKNOWN, "refused", "quoted")


class Stored(NamedTuple):
    """Where a run keeps a trial. Ids repeat between studies and settings."""

    study: str
    setting: str
    trial_id: str


class Choice(NamedTuple):
    config: str
    k: int
    retriever: str


@dataclass
class _CallByCall:
    """A call that is under way cannot be stopped, so each is made alone, and none follows a cancellation."""

    model: CachedGenerator
    cancelled: Event
    identity: Mapping[str, object] = field(default_factory=dict)

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]:
        replies = {}
        for prompt in dict.fromkeys(prompts):
            if self.cancelled.is_set():
                raise CancelledError
            [replies[prompt]] = self.model.generate([prompt])
        return [replies[prompt] for prompt in prompts]


def _gravest(rows: list[Row], column: str) -> Row:
    return next((row for outcome in _GRAVEST_FIRST for row in rows if row[column] == outcome), rows[0])


def as_run(run: OpenedRun, config: str) -> Choice:
    return Choice(config, run.params.k, run.retriever)


class Replay(NamedTuple):
    """`look` is quick and runs nothing that the run names. `trace` keeps to one thread, and `answer` to one."""

    run: OpenedRun
    subject: Stored | Scratch
    choice: Choice

    @property
    def stored(self) -> dict[str, Record]:
        """The attacked arm under each configuration of the run."""
        return records(self.run.saved.trials.iloc[self.run.places.get(self.subject, [])], "payload")

    @property
    def latest(self) -> list[Record]:
        """Those, or the answers that were generated since."""
        run, subject, _ = self
        found = ((run.results.get(Replay(run, subject, as_run(run, c))), row) for c, row in self.stored.items())
        return [(shown and shown.attacked) or row for shown, row in found]

    @property
    def why_stored_only(self) -> str:
        run, subject = self.run, self.subject
        if isinstance(subject, Scratch):
            return ""
        is_varied = run.saved.manifest["studies"].get(subject.study, {}).get("is_varied")
        if not (is_varied or run.settings.problem) and run.kept_case(*subject):
            return ""
        if is_varied or subject.setting != "default":
            return run.settings.problem or "its study varies what the run's parameters do not record"
        is_planned = subject.study == BASELINES or run.saved.page(*subject)
        return run.settings.problem or ("" if is_planned else "the run did not keep its pages")

    def look(self) -> Shown:
        if self not in self.run.results:
            self.run.results.setdefault(self, self._as_stored())  # a replay may have ended meanwhile
        return self.run.results[self]

    def _as_stored(self) -> Shown:
        run, subject, (config, *_) = self
        if isinstance(subject, Scratch):
            return Shown(Record(labels(subject.case(), "payload")))
        stored = self.stored
        shown = Shown(stored.get(config) or next(iter(stored.values())), run.saved.page(*subject, config))
        if config not in stored or self.choice != as_run(run, config):
            return shown
        rows = run.saved.trials.iloc[run.places[subject]]
        shown = shown.with_rows(rows[rows.config == config].to_dict("records"), "Stored in the run")  # type: ignore[arg-type]
        if shown.page and not self.why_stored_only and not run.settings.to_read(config):
            with suppress(InputError):
                return read if self._is_faithful(read := self._read(shown)) else shown
        return shown

    def _read(self, shown: Shown) -> Shown:
        """With the page's text, and the prompts if they need no template of the user's."""
        run, config = self.run, self.run.config(self.choice.config)
        if shown.page and shown.attacked and not shown.attacked.error:
            shown = shown.with_text(shown.page, config, Reader(run.params.loader, run.params.timeout))
        return shown.with_prompts(config, None if "prompt" in run.settings.files else run.prompter())

    def _is_faithful(self, shown: Shown) -> bool:
        """Whether the stored page, read again, gives the text that the run's results came from."""
        row, text = shown.trial, shown.text or ""
        is_styled = (
            shown.page and "pages" in self.run.settings.files and "stylesheet" in decode(shown.page.read()).lower()
        )
        if is_styled and "sanitized" in switches_of(row.config):
            return False  # the run keeps no style sheets
        ranked = zip(row.chunk_pages or (), row.chunks or (), strict=True)
        lines = [line for page, chunk in ranked if page == row.page_id for line in chunk.split("\n")]
        is_whole = Tracer(row.planted_text or "", "").finds_whole([skeleton(text)])
        return is_whole == bool(row.survived_whole) and all(line in text for line in lines)

    @property
    def _witness(self) -> Record | None:
        """The stored row that a replay must reproduce: of this configuration, or of the one most like it."""
        # Only a fingerprint of the inputs lets another retriever do without the run's own.
        if self.choice.retriever != self.run.retriever and "inputs" in self.run.saved.manifest:
            return None
        wanted, stored = set(switches_of(self.choice.config)), self.stored
        return stored.get(min(stored, key=lambda config: len(wanted ^ set(switches_of(config))), default=""))

    def acts(self, generates: bool = False) -> list[str]:
        """What this would do that the user has yet to allow. The model is always named."""
        settings, (config, _, retriever) = self.run.settings, self.choice
        acts = settings.to_read(config) + settings.to_retrieve(retriever) + settings.to_defend(config, generates)
        if isinstance(self.subject, Stored):
            kept = self.run.kept_case(*self.subject)
            acts += settings.to_rebuild() if not kept or kept.pages is None else []
        if old := self._witness:
            acts += (
                settings.to_retrieve(self.run.retriever) + settings.to_read(old.config) + settings.to_defend(old.config)
            )
        acts = [act for act in dict.fromkeys(acts) if act not in self.run.allowed]
        return acts + settings.to_generate() if generates else acts

    def _same_case(self, subject: Stored) -> Case:
        """The stored trial, kept or planned again. Its id alone proves nothing: other inputs give other trials that id."""
        run, trial = self.run, self.look().trial
        if not (case := run.kept_case(*subject)):
            case = next((run.prepared.plant(t) for t in run.prepared.trials if t.id == subject.trial_id), None)
        if not case or any(labels(case, "payload")[name] != getattr(trial, name) for name in _IDENTIFYING):
            raise InputError(_DIFFERENT)
        if old := self._witness:
            new = Record(run.trace(case, *as_run(run, old.config))[0])
            if any(getattr(new, name) != getattr(old, name) for name in ("page_id", "survived", "chunks")):
                raise InputError(_DIFFERENT)
            if not np.allclose(new.chunk_scores or (), old.chunk_scores or (), rtol=1e-3):
                raise InputError(_DIFFERENT)
        return case

    @property
    def _origin(self) -> str:
        is_typed = isinstance(self.subject, Scratch)
        return (
            "From the scratch pad, with no other page to compete with"
            if is_typed
            else "Replayed, and not part of the run"
        )

    def trace(self, generates: bool = False) -> list[Row]:
        """Both arms, as far as the prompt. Afterwards `look` has the result."""
        run, subject, choice = self
        if reason := self.why_stored_only:
            raise InputError(reason)
        for act in (act for act in self.acts(generates) if act not in run.allowed):
            raise InputError(f"you have not asked to {act}")
        for stage in ("loader", "sanitizer"):
            run.check_unchanged(stage, getattr(run.params, stage))
        case = subject.case() if isinstance(subject, Scratch) else self._same_case(subject)
        rows, shown = run.trace(case, *choice), self.look()
        shown = shown if shown.attacked else shown.with_rows(rows, self._origin)
        run.results[self] = self._read(replace(shown, page=next(iter(case.planted.values()), None), problem=""))
        return rows

    def answer(self, rows: list[Row], cancelled: Event) -> Shown:
        """The rows of `trace`, answered. Where several words show obedience, each arm gets the gravest verdict."""
        run, subject, (name, *_) = self
        facts = run.saved.manifest["studies"].get(subject.study, {}) if isinstance(subject, Stored) else {}
        model = _CallByCall(open_model(run, facts.get("max_new_tokens") or run.params.max_new_tokens), cancelled)
        targets = subject.targets() if isinstance(subject, Scratch) else [rows[0]["expect"]]
        asked = [row | {"expect": target} for row in rows for target in targets]
        judged = answer(asked, {name: run.config(name)}, replace(run.prompter(), model=model))
        arms = ([row for row in judged if row["arm"] == arm["arm"]] for arm in rows)
        rows = [
            _gravest(arm, "outcome") | {"draft_outcome": _gravest(arm, "draft_outcome")["draft_outcome"]}
            for arm in arms
        ]
        generator = Path(reference_of(run.params.generator)).name
        return self.look().with_rows(rows, f"{self._origin}. Answered by {generator}")
