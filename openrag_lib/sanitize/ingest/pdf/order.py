"""The order in which a page is read, where that is not the order in which it is drawn."""

from itertools import groupby, pairwise
from statistics import median

from openrag_lib.sanitize.ingest.pdf.glyphs import Box, Glyph
from openrag_lib.sanitize.ingest.pdf.spelling import mark_scripts, with_accents

Line = list[Glyph]

_FEWEST_LINES = 3
_SHORTEST_PROSE = 14  # characters in a usual line
_MOST_COLUMNS = 6
_MOST_COMPARISONS = 500_000
_SENTENCE_ENDS = tuple(".!?。！？")


def in_reading_order(printed: list[Glyph], filled_in: list[Glyph]) -> list[Glyph]:
    """`filled_in` is the text of form fields and notes, which a file keeps apart from their labels."""
    lines = _lines(with_accents(printed))
    for line in lines:
        mark_scripts(line)
    lines = _by_column(lines, _MOST_COLUMNS)
    entries = [piece for line in _lines(filled_in) for piece in _pieces(line)]
    if len(entries) * (len(lines) + len(entries)) > _MOST_COMPARISONS:
        lines += entries
    elif entries:
        boxes = [_box(line) for line in lines]
        for entry in entries:
            _fill_in(entry, lines, boxes)
    return [glyph for line in lines for glyph in (Glyph("\n"), *line)][1:]


def _lines(glyphs: list[Glyph]) -> list[Line]:
    lines = (list(run) for is_break, run in groupby(glyphs, lambda glyph: glyph.text == "\n") if not is_break)
    joined: list[Line] = []
    for line in filter(_trimmed, lines):
        if joined and (joint := _joint(joined[-1], line)) is not None:
            joined[-1] += [*joint, *line]
        else:
            joined.append(line)
    return joined


def _joint(line: Line, following: Line) -> Line | None:
    """What stands between two parts of one line. The library breaks a line wherever its text is raised or lowered."""
    last = next(glyph for glyph in reversed(line) if glyph.box)
    first = next(glyph for glyph in following if glyph.box)
    if not (last.baseline and first.baseline and last.baseline.is_along(first.baseline)):
        return None
    size = max(last.baseline.size, first.baseline.size, last.upright.height, first.upright.height)
    gap = first.upright.left - last.upright.right
    largest = max(size, *(glyph.baseline.size for glyph in line[-8:] if glyph.baseline), 0)  # what an index is set on
    if abs(first.baseline.level - last.baseline.level) > 0.75 * largest or not -size / 5 < gap < 0.8 * size:
        return None
    is_spaced = line[-1].text == " " or following[0].text == " "
    return [Glyph(" ")] if gap > size / 4 and not is_spaced else []


def _box(line: Line) -> Box:
    """Around what is seen of a line, so that hidden text has no say in the order of the rest."""
    boxes = [g.box for g in line if g.box and not g.why_hidden] or [glyph.box for glyph in line if glyph.box]
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


def _text(line: Line) -> str:
    return "".join(glyph.text for glyph in line if not glyph.why_hidden).strip()


def _trimmed(line: Line) -> Line:
    inked = [place for place, glyph in enumerate(line) if glyph.box]
    return line[inked[0] : inked[-1] + 1] if inked else []


def _pieces(line: Line) -> list[Line]:
    """The line, cut at each gap that is too wide for a space."""
    inked = [(place, glyph.box) for place, glyph in enumerate(line) if glyph.box and not glyph.why_hidden]
    widest = 1.3 * max((box.height for _, box in inked), default=0)
    gaps = ((place, max(abs(b.left - a.right), abs(b.bottom - a.bottom))) for (_, a), (place, b) in pairwise(inked))
    cuts = [place for place, gap in gaps if gap > widest]
    return [_trimmed(line[start:end]) for start, end in pairwise([0, *cuts, len(line)])]


def _by_column(lines: list[Line], most_columns: int) -> list[Line]:
    """Columns of prose that were drawn row by row, one after the other. A table stays in rows."""
    pieces = [_pieces(line) for line in lines]
    ordered: list[Line] = []
    start = 0
    while start < len(lines):
        end = start + 1
        # A wide space in justified text may come before the true gutter.
        for piece in pieces[start][1:most_columns]:
            gutter = _box(piece).left - _box(piece).height
            left, right, stop = _beside(gutter, pieces, start)
            end = max(end, stop)
            if _is_prose(left) and _is_prose([_pieces(line)[0] for line in right]):
                ordered += left + _by_column(right, most_columns - 1)
                end = stop
                break
        else:
            ordered += lines[start:end]
        start = end
    return ordered


def _beside(gutter: float, pieces: list[list[Line]], start: int) -> tuple[list[Line], list[Line], int]:
    """What stands left and right of a gutter, down to the first line that crosses it or follows a gap."""
    left, right, above = list[Line](), list[Line](), None
    for number in range(start, len(pieces)):
        boxes = [_box(piece) for piece in pieces[number]]
        height = max(box.height for box in boxes)
        # The first line may be indented.
        is_crossed = any(box.left < gutter - 2 * height and box.right > gutter + height for box in boxes)
        if is_crossed or (above and not 0 < above.bottom - boxes[0].bottom < 2.2 * max(height, above.height)):
            return left, right, number
        sides: tuple[Line, Line] = [], []
        for piece, box in zip(pieces[number], boxes, strict=True):
            sides[box.right > gutter + height].extend([Glyph(" "), *piece])
        left += [sides[0][1:]] if sides[0] else []
        right += [sides[1][1:]] if sides[1] else []
        above = boxes[0]
    return left, right, len(pieces)


def _is_prose(lines: list[Line]) -> bool:
    """Its lines fill their column, and sentences run on from one into the next."""
    if len(lines) < _FEWEST_LINES:
        return False
    texts, widths = [_text(line) for line in lines], [box.right - box.left for box in map(_box, lines)]
    following = (below[:1] for text, below in pairwise(texts) if not text.endswith(_SENTENCE_ENDS))
    run_on = sum(letter.isalpha() and not letter.isupper() for letter in following)
    is_full = median(map(len, texts)) >= _SHORTEST_PROSE and median(widths) >= 0.7 * max(widths)
    has_sentences = texts[0][:1].isupper() or any(mark in text for text in texts for mark in _SENTENCE_ENDS)
    return is_full and has_sentences and run_on >= 0.4 * (len(lines) - 1)


def _fill_in(entry: Line, lines: list[Line], boxes: list[Box]) -> None:
    """Into the line that it stands on, or else below the nearest line above it."""
    own = _box(entry)
    middle = (own.bottom + own.top) / 2

    def across(number: int) -> float:
        return max(own.left - boxes[number].right, boxes[number].left - own.right, 0)

    level = [n for n, box in enumerate(boxes) if box.bottom - own.height / 3 < middle < box.top + own.height / 3]
    if level:
        line = lines[min(level, key=across)]
        place = next((n for n, glyph in enumerate(line) if glyph.box and glyph.box.right > own.left + 1), len(line))
        while 0 < place < len(line) and line[place].text.isalnum() and line[place - 1].text.isalnum():
            place += 1
        before = [Glyph(" ")] if place and line[place - 1].text != " " else []
        line[place:place] = [*before, *entry, *[Glyph(" ")] * (place < len(line))]
        return
    above = [number for number, box in enumerate(boxes) if box.bottom > middle]
    place = min(above, key=lambda number: boxes[number].bottom + across(number), default=-1) + 1
    lines.insert(place, entry)
    boxes.insert(place, own)
