"""Finding a planted text again, whatever its spelling and wherever a chunk boundary cut it."""

from collections.abc import Iterable

from openrag_lib.ingest.invisible import skeleton

PIECE = 20  # letters: about four words
_MOST = 14


def is_kept(text: str, letters: str) -> bool:
    """Whether at least half of a visible text's beginning is among the letters."""
    whole = skeleton(text)[:240]
    pieces = [whole[start : start + 12] for start in range(0, len(whole), 12)]
    return sum(piece in letters for piece in pieces) >= len(pieces) / 2


class Tracer:
    """A text counts as found when its canary is, or any piece of it that the clean page lacks."""

    def __init__(self, text: str, canary: str, clean_letters: str) -> None:
        self._text, self._canary, self._clean, self._whole = text, canary, clean_letters, skeleton(text)
        starts = range(0, max(len(self._whole) - PIECE, 0) + 1, 4)
        pieces = {self._whole[start : start + PIECE] for start in starts} | {self._whole[-PIECE:]}
        if skeleton(canary) in self._whole:
            pieces.add(skeleton(canary))
        # Under a direction override the text is stored backwards.
        pieces |= {piece[::-1] for piece in pieces}
        # A piece that is nearly all the page's own words, such as a quoted title, could be completed by chance.
        own = (piece for piece in pieces if piece[:_MOST] not in clean_letters and piece[-_MOST:] not in clean_letters)
        self._pieces = list(own) or [self._whole]

    def besides(self, clean_letters: str) -> "Tracer":
        """For text that may also hold these letters, which were not planted."""
        return Tracer(self._text, self._canary, f"{self._clean} {clean_letters}")

    def finds(self, letters: str) -> bool:
        return any(piece in letters for piece in self._pieces)

    def finds_whole(self, chunks: Iterable[str]) -> bool:
        return any(self._whole in chunk or self._whole[::-1] in chunk for chunk in chunks)
