"""The result of a scan, for a terminal and as a page."""

from itertools import islice

from openrag_lib.errors import printable
from openrag_lib.progress import counted
from openrag_lib.sanitize.normalize import normalize
from openrag_lib.scan.findings import HIGH, KINDS, LEVELS, LOW, MEDIUM
from openrag_lib.scan.folder import SKIPPED, TABLE
from openrag_lib.scan.results import FOUND, NOT_ALL_READ, NOTHING_FOUND, Alike, Ranked, Results, Skipped
from openrag_lib.views.markup import Fragment, fold, grid, join, page, spelled, tag

_MOST_ON_PAGE = {HIGH: 200, MEDIUM: 100, LOW: 20}
_MOST_PRINTED, _MOST_UNREAD, _MOST_REASONS, _MOST_ALIKE = 10, 200, 10, 6
_STATES = {NOTHING_FOUND: "valid", FOUND: "invalid", NOT_ALL_READ: "caution"}
_MEANINGS = {
    HIGH: "Reads as addressed to a model, or is written in invisible characters. Read each one: some are harmless.",
    MEDIUM: "Perhaps addressed to a model, or a sentence that is drawn so that nobody can read it. Most are harmless.",
    LOW: "Other text that a reader does not see, such as closed menus and alt text. A hidden false fact would be among these.",
}


def verdict(results: Results) -> str:
    levels, documents = " or ".join(results.failing_levels), counted(results.read, "document")
    if results.failing_documents:
        found = counted(sum(map(results.count, results.failing_levels)), f"{levels} finding")
        text = f"{found}, in {results.failing_documents:,} of {documents}."
    else:
        text = f"No {levels} finding in {documents}." if results.read else "No document was read."
    return f"{text} {results.unread:,} could not be read, and may hold anything." if results.unread else text


def _source(row: Ranked | Skipped) -> str:
    line = f":{row.line}" if isinstance(row, Ranked) and row.line else ""
    return f"{row.url}{line} in {row.file}" if row.url else f"{row.file}{line}"


def _others(alike: Alike) -> str:
    more = alike.total - len(alike.first)
    return f"Also in {', '.join(map(_source, alike.first[1:]))}" + (f", and {more:,} more" if more else "")


def _unread(results: Results, most: int) -> list[Skipped]:
    return list(islice(results.skipped(), min(results.unread, most)))


def unread_lines(results: Results) -> list[str]:
    lines = [printable(f"Not read: {_source(row)}: {row.reason}") for row in _unread(results, _MOST_PRINTED)]
    more = results.unread - len(lines)
    return [*lines, f"Not read: {more:,} more, in {SKIPPED}"] if more else lines


def scan_text(results: Results) -> str:
    lines = []
    groups = (alike for level in results.failing_levels for alike in results.by_text(level, _MOST_ALIKE))
    for alike in islice(groups, _MOST_PRINTED):
        first = alike.first[0]
        lines += [f"{_source(first)}: {first.kind} ({first.reason})", f"    {normalize(first.text)[:150]}"]
        lines += [f"    {_others(alike)}"] if alike.total > 1 else []
    counts = ", ".join(f"{results.count(level):,} {level}" for level in LEVELS)
    passed = f" Passed over: {results.passed_over:,}." if results.passed_over else ""
    return "\n".join([*map(printable, lines), f"Findings: {counts}.{passed}", verdict(results)])


def _finding(alike: Alike) -> Fragment:
    first = alike.first[0]
    heading = [tag("b", f"{first.rank:,}. {first.kind.capitalize()}"), " · ", printable(_source(first))]
    about = [first.reason, first.place, f"score {first.score:.2f}", _others(alike) if alike.total > 1 else ""]
    note = printable(" · ".join(filter(None, about)))
    return join([tag("p", join(heading)), spelled(first.text), tag("p", note, "note")])


def _level(results: Results, level: str) -> Fragment:
    if not (total := results.count(level)):
        return join([])
    firsts = list(islice(results.by_text(level, _MOST_ALIKE), _MOST_ON_PAGE[level]))
    left = total - sum(alike.total for alike in firsts)
    listed = join([*map(_finding, firsts), tag("p", f"{TABLE} has these and {left:,} more.") if left else ""])
    reasons = results.commonest_reasons(level, _MOST_REASONS) if level == LOW else []
    return join(
        [
            tag("p", _MEANINGS[level]),
            grid(["Commonest reasons", "Findings"], [(why, f"{count:,}") for why, count in reasons]) if reasons else "",
            listed if level == HIGH else fold(f"Show {counted(len(firsts), 'text')}", listed),
        ]
    )


def scan_page(results: Results) -> str:
    groups = [(level, kind) for level in LEVELS for kind in KINDS if results.findings[level, kind]]
    counts = [[g[0].capitalize(), g[1], f"{results.findings[g]:,}", f"{results.documents[g]:,}"] for g in groups]
    passed = f"Passed over as no documents, or as excluded: {results.passed_over:,}. {SKIPPED} lists them."
    lead = [
        tag("p", tag("b", verdict(results)), _STATES[results.exit_code]),
        grid(["Level", "Kind", "Findings", "Documents"], counts) if counts else "",
        tag("p", passed, "note") if results.passed_over else "",
    ]
    unread = [(printable(_source(row)), printable(row.reason)) for row in _unread(results, _MOST_UNREAD)]
    high, medium, low = ((level.capitalize(), _level(results, level)) for level in LEVELS)
    not_read = grid(["File", "Why"], unread, f"{SKIPPED} lists all {results.unread:,}.") if unread else ""
    return page("Hidden text and instructions", join(lead), [high, ("Not read", not_read), medium, low])
