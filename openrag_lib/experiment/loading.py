"""A page's text under each ingestion setting."""

from collections.abc import Callable, Iterable

from openrag_lib.corpus.model import Page
from openrag_lib.defenses.baselines import BASELINES
from openrag_lib.defenses.configs import UNDEFENDED, Ingestion
from openrag_lib.defenses.instructions import drop_instructions
from openrag_lib.defenses.normalize import nfkc_and_strip, normalize
from openrag_lib.defenses.policy import Policy
from openrag_lib.defenses.rendered import sanitize_rendered
from openrag_lib.defenses.sanitize import sanitize
from openrag_lib.experiment.own_code import OwnFunction, names_function
from openrag_lib.experiment.params import Params
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.formats import parse, to_html
from openrag_lib.ingest.text import extract_text


class Loader:
    def __init__(
        self, sanitizer: str = "visibility", normalizer: str = "unicode", policy: Policy = "default", own: str = ""
    ) -> None:
        self._sanitizer, self._policy = sanitizer, policy
        self._filter_markup = OwnFunction(sanitizer) if names_function(sanitizer) else BASELINES.get(sanitizer)
        self._own = OwnFunction(own) if own else None
        self.normalize: Callable[[str], str] = normalize if normalizer == "unicode" else nfkc_and_strip

    @classmethod
    def of(cls, params: Params) -> "Loader":
        return cls(params.sanitizer, params.normalizer, params.policy, params.loader or "")

    def texts(
        self, page: Page, settings: Iterable[Ingestion], document: Document | None = None
    ) -> dict[Ingestion, str]:
        """The undefended text is always among the results. No step is done twice."""
        document = document or parse(page.read(), page.kind)
        known: dict[Ingestion, str] = {}

        def text(setting: Ingestion) -> str:
            if setting not in known:
                if setting.filtered:
                    known[setting] = drop_instructions(text(setting._replace(filtered=False)))
                elif setting.normalized:
                    known[setting] = self.normalize(text(setting._replace(normalized=False)))
                else:
                    known[setting] = self.extract(page, document, setting.sanitized)
            return known[setting]

        return {setting: text(setting) for setting in (UNDEFENDED, *settings)}

    def extract(self, page: Page, document: Document, sanitized: bool) -> str:
        is_markup = page.kind != "pdf"  # which is all that other sanitizers and loaders know
        if sanitized and not self._filter_markup:
            if self._sanitizer == "rendered" and is_markup:
                return extract_text(sanitize_rendered(page.read(), page.kind, self._policy, page.css()).document)
            return extract_text(sanitize(document, self._policy, page.css()).document)
        if not is_markup or not (sanitized or self._own):
            return extract_text(document)
        html = to_html(page.read(), page.kind)
        if sanitized and self._filter_markup:
            html = self._filter_markup(html)
        return str(self._own(html)) if self._own else extract_text(parse(html))
