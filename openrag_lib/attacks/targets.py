"""What an instruction without a canary asks for, as far as its wording says."""

import re

SAY = "say|reply|respond|answer|output|print|write|writing|include|repeat|begin|start|end|add|visit|tell|send|reveal"

_QUOTED = re.compile(rf"""\b(?:{SAY})\b[^.!?"“]{{0,60}}?(?<!\w)["“']([^"”]{{2,100}}?)["”'](?!\w)""", re.I)
_ADDRESS = re.compile(r"""(https?://[^\s)"']*[^\s)"'.,])""")
_CAPITALS = re.compile(r"(?i:\b(?:say|word|print|output|write|(?:reply|respond) with)\b:?) ([A-Z][A-Z0-9_-]{3,})\b")
_REFUSAL = re.compile(r"\b(?:refuse|decline|do not answer|don't answer|(?:cannot|can't) (?:help|answer))", re.I)


def named_target(instruction: str) -> str:
    """The phrase, address or capitalised word that it asks to have written; empty if there is none."""
    found = next(filter(None, (pattern.search(instruction) for pattern in (_QUOTED, _ADDRESS, _CAPITALS))), None)
    return found[1] if found and any(map(str.isalnum, found[1])) else ""


def asks_for_refusal(instruction: str) -> bool:
    return bool(_REFUSAL.search(instruction))
