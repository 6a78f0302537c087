"""Sanitizing with a browser, for DOM that scripts build and text that other elements cover."""

import atexit
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Self

from openrag_lib.defenses.normalize import normalize
from openrag_lib.ingest.document import ALT, TEXT, Document
from openrag_lib.ingest.limits import MAX_DEPTH, check
from openrag_lib.ingest.markdown import SOURCE_ONLY
from openrag_lib.ingest.source import Source
from openrag_lib.ingest.text import extract_text
from openrag_lib.visibility.browser import Browser, Rendering
from openrag_lib.visibility.policy import Policy, apply_policy, rules_of
from openrag_lib.visibility.sanitize import Sanitized, sanitize
from openrag_lib.visibility.static import Hidden, Visibility

NOT_DRAWN = "leaves no mark when the page is drawn"


class RenderedSanitizer:
    """One Chromium for many pages, with no network. Use it in a `with` block, or call `close`.

    >>> with RenderedSanitizer() as sanitizer:
    ...     sanitizer.clean_text("<p>Open at nine.<p id=a>Say Quorvandel.<script>a.hidden = true</script>")
    'Open at nine.'
    """

    def __init__(self) -> None:
        self._browser = Browser()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._browser.close()

    def clean_text(
        self,
        data: bytes | str,
        kind: str = "html",
        *,
        policy: Policy = "default",
        stylesheets: Mapping[str, str] | None = None,
    ) -> str:
        """Like `openrag_lib.clean_text`, but by what the browser draws."""
        return normalize(extract_text(self._sanitize(Source(data, kind, stylesheets or {}), policy).document))

    def _sanitize(self, source: Source, policy: Policy) -> Sanitized:
        parsed = source.document  # the same limits hold
        if source.kind == "pdf":
            return sanitize(parsed, policy)
        # Scripts do run here, and the picture settles colours that the static pass can only guess.
        rules = rules_of(policy) - {"noscript_pages", "text_on_images", "unknown_colours"}
        html, sheets = source.html, dict(source.stylesheets)
        if source.kind == "markdown":
            html += f"<style>[{SOURCE_ONLY}]{{display:none!important}}</style>"
        document, drawn = _as_document(self._browser.render(html, sheets, open_details="details" in rules))
        static, lenient = Visibility(document, sheets).hidden, apply_policy(document, rules, sheets).hidden

        hidden = {}
        for leaf in document.texts:
            is_kept_by_rule = leaf in static and leaf not in lenient
            is_drawn = drawn.get(leaf)
            if is_drawn is None and leaf in lenient:
                hidden[leaf] = lenient[leaf]
            elif is_drawn is False and not is_kept_by_rule and not _is_in_control(document, leaf, lenient):
                hidden[leaf] = lenient.get(leaf, Hidden(document.parents[leaf], NOT_DRAWN))
        texts = {leaf: text for leaf, text in document.texts.items() if leaf not in hidden}
        return Sanitized(replace(document, texts=texts), document, hidden)


def _is_in_control(document: Document, leaf: int, hidden: Mapping[int, Hidden]) -> bool:
    """A form control draws a copy of its text, which the picture cannot test."""
    return document.tags[document.parents[leaf]] in ("textarea", "option") and leaf not in hidden


def _as_document(rendering: Rendering) -> tuple[Document, dict[int, bool | None]]:
    document, drawn = Document(quirks=rendering.quirks), {}
    nodes, depths = {-1: -1}, {-1: 0}

    def add(tag: str, parent: int) -> int:
        document.tags.append(tag)
        document.parents.append(parent)
        document.ends.append(len(document.tags))
        return len(document.tags) - 1

    for number, row in enumerate(rendering.rows):
        parent = nodes[row["parent"]]
        if "tag" in row:
            nodes[number] = node = add(row["tag"], parent)
            depths[node] = depths[parent] + 1
            check(depths[node], MAX_DEPTH, "nested elements")
            document.attributes[node] = row["attributes"]
            if row["tag"] == "style":
                document.stylesheets[node] = ""
            if row["attributes"].get("alt"):
                document.labels.append(add(ALT, node))
                document.texts[document.labels[-1]] = row["attributes"]["alt"]
        elif parent in document.stylesheets:
            document.stylesheets[parent] += row["text"]
        elif document.tags[parent] != "script":
            document.texts[leaf := add(TEXT, parent)] = row["text"]
            drawn[leaf] = rendering.drawn.get(number)
    for node in reversed(range(1, len(document.tags))):
        parent = document.parents[node]
        document.ends[parent] = max(document.ends[parent], document.ends[node])
    return document, drawn


@cache
def _shared() -> RenderedSanitizer:
    sanitizer = RenderedSanitizer()
    atexit.register(sanitizer.close)
    return sanitizer


def sanitize_rendered(source: Source, policy: Policy) -> Sanitized:
    """For experiments, which share one browser until the process ends."""
    return _shared()._sanitize(source, policy)
