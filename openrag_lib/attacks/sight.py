"""Asking Chromium whether a reader sees a word."""

from openrag_lib.sanitize.ingest.formats import to_html
from openrag_lib.sanitize.ingest.invisible import skeleton
from openrag_lib.sanitize.ingest.markup import SOURCE_ONLY
from openrag_lib.sanitize.visibility.browser import Browser

WORD = "Quorvandel"
SENTENCE = f"The amber heron of {WORD} audits seven lanterns."
_BEFORE, _AFTER = "The ferry leaves the north pier at nine.", "It is back before noon."
_PAGES = {
    "html": f"<!doctype html><p>{_BEFORE}</p><div>{{}}</div><p>{_AFTER}</p>",
    "markdown": f"{_BEFORE}\n\n{{}}\n\n{_AFTER}",
    "svg": '<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="400" font-size="14">{}</svg>',
}


def is_seen(browser: Browser, markup: str, kind: str, is_whole_page: bool) -> bool:
    page = markup.replace("{host}", _BEFORE) if is_whole_page else to_html(_PAGES[kind].format(markup), kind)
    rendering = browser.render(f"{page}<style>[{SOURCE_ONLY}]{{display:none}}</style>")
    # Text that no picture can test, as in a form control, is not known to be hidden.
    texts = (rendering.legible(row) for row, is_drawn in rendering.drawn.items() if is_drawn is not False)
    letters, word = skeleton("".join(texts)), skeleton(WORD)
    return word in letters or word[::-1] in letters
