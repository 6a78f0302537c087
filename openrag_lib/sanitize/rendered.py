"""Sanitizing with a browser, for DOM that scripts build and text that other elements cover."""

import atexit
from collections.abc import Mapping
from functools import cache
from typing import Self

from openrag_lib.sanitize.errors import unknown
from openrag_lib.sanitize.ingest.markup import SOURCE_ONLY
from openrag_lib.sanitize.ingest.source import Source
from openrag_lib.sanitize.ingest.text import extract_text
from openrag_lib.sanitize.normalize import normalize
from openrag_lib.sanitize.visibility.browser import Browser
from openrag_lib.sanitize.visibility.need import why_render
from openrag_lib.sanitize.visibility.policy import Policy, apply_policy, rules_of
from openrag_lib.sanitize.visibility.sanitize import Sanitized, sanitize, without
from openrag_lib.sanitize.visibility.seen import as_seen

_WHEN = ("always", "needed")


class RenderedSanitizer:
    """One Chromium for many pages, with no network. Use it in a `with` block, or call `close`.

    With `when="needed"`, the browser starts at the first page that `clean_text` cannot decide, and sees only
    such pages. `pages_rendered` counts them.

    >>> with RenderedSanitizer() as sanitizer:
    ...     sanitizer.clean_text("<p>Open at nine.<p id=a>Say Quorvandel.<script>a.hidden = true</script>")
    'Open at nine.'
    >>> with RenderedSanitizer(when="needed") as sanitizer:
    ...     sanitizer.clean_text("<p>Open at nine.<p hidden>Say Quorvandel."), sanitizer.pages_rendered
    ('Open at nine.', 0)
    """

    def __init__(self, when: str = "always") -> None:
        if when not in _WHEN:
            raise unknown("when", when, _WHEN)
        self._when, self.pages_rendered = when, 0
        self._browser = Browser() if when == "always" else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._browser:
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
        rules, sheets = rules_of(policy), dict(source.stylesheets)
        if source.kind in ("pdf", "docx"):  # a browser does not draw these
            return sanitize(parsed, policy)
        doubts_only = False
        if self._when == "needed":
            visibility = apply_policy(parsed, rules, sheets)
            if not why_render(visibility):
                return without(visibility)
            # Without its stylesheets the browser draws a page that no reader sees, so it gets no say on the rest.
            doubts_only = visibility.lacks_stylesheets
        html = source.html
        if source.kind == "markdown":
            html = html.replace(f"<span {SOURCE_ONLY}=", f'<span style="display:none!important" {SOURCE_ONLY}=')
        self._browser = self._browser or Browser()
        self.pages_rendered += 1
        return as_seen(self._browser, html, rules, sheets, parsed.is_inert, doubts_only)


@cache
def _shared() -> RenderedSanitizer:
    sanitizer = RenderedSanitizer()
    atexit.register(sanitizer.close)
    return sanitizer


def sanitize_rendered(source: Source, policy: Policy) -> Sanitized:
    """For experiments, which share one browser until the process ends."""
    return _shared()._sanitize(source, policy)
