"""The controls that make a choice: a switch for each defense, k and the retriever."""

from collections.abc import Callable
from inspect import getdoc, isfunction
from pathlib import Path

import ipywidgets as widgets

from openrag_lib.defenses.configs import PIPELINE, SWITCHES, VANILLA, Part, name_of, switches_of
from openrag_lib.defenses.defense import Defense
from openrag_lib.defenses.purposes import PURPOSES
from openrag_lib.explorer.controls import Changes, box, notice, refill, set_shown, styled
from openrag_lib.explorer.opened_run import OpenedRun
from openrag_lib.explorer.replay import Choice, as_run
from openrag_lib.pipeline.settings import NO_MODEL
from openrag_lib.retrieval.lucene_index import lucene_is_installed
from openrag_lib.views.labels import label
from openrag_lib.views.markup import definitions, fold

LARGEST_K = 50
_ACTS_ON = {
    "page": "the page's markup",
    "extract": "the extraction of text",
    "text": "the page's text",
    "passages": "the ranked chunks",
    "prompt": "the prompt",
    "generate": "how the model is asked",
    "revise": "the draft",
    "weigh": "the answer, given who said what",
    "answer": "the answer",
}


def _explanation(name: str, part: Part | None) -> str:
    """Code that a run only names is not loaded for this."""
    if name in PURPOSES:
        return f"It {PURPOSES[name]}."
    if not isinstance(part, Defense):
        return f"The run's own defense{f', {part}' if part else ''}."
    hooks = [getattr(part, hook) for hook in part.hooks]
    said = next((text.splitlines()[0] for hook in hooks if isfunction(hook) and (text := getdoc(hook))), "")
    return f"Acts on {' and '.join(_ACTS_ON.get(hook, hook) for hook in part.hooks) or 'nothing'}. {said}".strip()


class Switchboard:
    def __init__(self, changes: Changes, on_change: Callable[[], None]) -> None:
        self._changes, self._on_change = changes, on_change
        self._row, self.legend, self.refusal = box("row"), widgets.HTML(), widgets.HTML()
        # A field for whole numbers would swallow the point of 2.5, and make 25 of it.
        self.k = styled(widgets.FloatText(step=1, description="k", tooltip="How many chunks go into the prompt"), "k")
        self.retriever = widgets.Dropdown(description="Retriever")
        self.retrieval = box("row", self.k, self.retriever)
        self.widget = box("column", self._row, self.legend)
        changes.watch(self._retrieval_changed, self.k, self.retriever)

    def open(self, run: OpenedRun) -> None:
        self._largest_k, self._stored = max(LARGEST_K, run.params.k), list(run.saved.trials.config.unique())
        engines = [run.retriever, "bm25s", "lucene" if lucene_is_installed() else "bm25s", run.params.embedder]
        names = [*SWITCHES, *(name for config in self._stored for name in switches_of(config)), *run.settings.defenses]
        explained = {name: _explanation(name, run.settings.defenses.get(name)) for name in names}
        self.switches = {
            name: widgets.Checkbox(description=label(name), indent=False, tooltip=text)
            for name, text in explained.items()
        }
        refill(self._row, self.switches.values())
        with self._changes.quietly():
            self.retriever.options = [(Path(name).name, name) for name in dict.fromkeys(engines) if name != NO_MODEL]
            self.set(as_run(run, VANILLA))
        terms = definitions({label(name): text for name, text in explained.items()})
        self.legend.value = fold("What the switches do", terms)
        self._changes.watch(self._switched, *self.switches.values())

    def set(self, choice: Choice) -> None:
        with self._changes.quietly():
            self.choice, self.refusal.value = choice, ""
            self.k.value, self.retriever.value = choice.k, choice.retriever
            for name, switch in self.switches.items():
                switch.value, switch.disabled = name in switches_of(choice.config), choice.config == PIPELINE
            set_shown(self.legend, choice.config != PIPELINE)

    def _switched(self) -> None:
        on = [name for name, switch in self.switches.items() if switch.value]
        config = next(
            (name for name in self._stored if name != PIPELINE and {*switches_of(name)} == {*on}), name_of(on)
        )
        self.set(self.choice._replace(config=config))
        self._on_change()

    def _retrieval_changed(self) -> None:
        typed = self.k.value
        if float(typed).is_integer() and 1 <= typed <= self._largest_k:
            self.set(self.choice._replace(k=int(typed), retriever=self.retriever.value))
            self._on_change()
        else:
            self.set(self.choice)
            rule = f"k is a whole number from 1 to {self._largest_k}, and {typed:g} is not."
            self.refusal.value = notice(f"{rule} It stays {self.choice.k}.")
