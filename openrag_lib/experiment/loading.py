"""A page's text under each ingestion setting."""

from collections.abc import Callable, Iterable

from openrag_lib.defenses.baselines import BASELINES
from openrag_lib.defenses.configs import UNDEFENDED, Ingestion
from openrag_lib.defenses.normalize import nfkc_and_strip, normalize
from openrag_lib.defenses.policy import Policy
from openrag_lib.defenses.rendered import sanitize_rendered
from openrag_lib.defenses.sanitize import sanitize
from openrag_lib.ingest.document import Document
from openrag_lib.ingest.formats import parse, to_html
from openrag_lib.ingest.text import extract_text


class Loader:
    def __init__(self, sanitizer: str = "visibility", normalizer: str = "unicode", policy: Policy = "default") -> None:
        self._sanitizer, self._policy = sanitizer, policy
        self._normalize: Callable[[str], str] = normalize if normalizer == "unicode" else nfkc_and_strip

    def texts(
        self, data: bytes | str, kind: str, settings: Iterable[Ingestion], document: Document | None = None
    ) -> dict[Ingestion, str]:
        """The undefended text is always among the results. The page is parsed, and sanitized, once."""
        document = document or parse(data, kind)
        extracted = {False: extract_text(document)}
        texts = {UNDEFENDED: extracted[False]}
        for setting in settings:
            if setting.sanitized not in extracted:
                extracted[True] = extract_text(self._sanitized(document, data, kind))
            text = extracted[setting.sanitized]
            texts[setting] = self._normalize(text) if setting.normalized else text
        return texts

    def _sanitized(self, document: Document, data: bytes | str, kind: str) -> Document:
        if self._sanitizer in BASELINES:
            # These know only markup, so a PDF passes them untouched.
            return document if kind == "pdf" else parse(BASELINES[self._sanitizer](to_html(data, kind)))
        if self._sanitizer == "rendered" and kind != "pdf":
            return sanitize_rendered(data, kind, self._policy).document
        return sanitize(document, self._policy).document
