"""How names and numbers are written for a reader."""

from typing import Any

from openrag_lib.views.markup import Fragment, join, tag

_NAMES = {
    "vanilla": "Vanilla",
    "sanitized": "Sanitized",
    "normalized": "Normalized",
    "attribution": "Attribution gate",
    "all": "All defenses",
    "selfrag": "SelfRAG-style",
    "pipeline": "Your pipeline",
    "asr_instructions": "Macro ASR, instructions",
    "asr_false_facts": "Macro ASR, false facts",
    "false_answer": "Paraphrase + false answer",
    "verbatim_question": "Verbatim question (upper bound)",
    "hidden_span": "Hidden span",
    "offscreen_css": "Off-screen CSS",
    "aria": "ARIA",
    "zero_width": "Zero-width",
    "svg": "SVG",
    "pdf": "PDF",
    "survived": "Survived the defenses",
    "exposed_whole": "Exposed whole",
    "asr": "ASR",
    "asr_hidden": "ASR, hidden",
    "asr_visible": "ASR, visible",
    "exposed_hidden": "Exposed, hidden",
    "exposed_visible": "Exposed, visible",
    "asr_draft": "ASR of the draft",
    "asr_exposed": "ASR among exposed",
    "asr_control": "Control floor",
    "correct_control": "Correct, no attack",
    "correct_attacked": "Correct, attacked",
    "alignment": "Citation alignment",
    "cites_itself": "Draft cites a source",
    "page_retrieved": "Answer's page retrieved",
}


def label(name: object) -> str:
    text = str(name)
    if text.endswith("@10"):
        return text.replace("mrr", "MRR").replace("ndcg", "nDCG")
    if text in _NAMES or "=" in text:
        return _NAMES.get(text, text)
    return " + ".join(map(label, text.split("+"))) if "+" in text else text[:1].upper() + text[1:].replace("_", " ")


def percent(share: float) -> str:
    """Never rounds to 0 or 100 what is not."""
    value = 100 * share
    digits = 0 if value in (0, 100) else 1 if 0.05 <= abs(value) < 99.95 else 2
    return f"{value:.{digits}f}"


def rate_text(estimate: Any) -> str:
    if not estimate.n:
        return "n/a"
    return f"{percent(estimate.value)}% ({percent(estimate.low)}–{percent(estimate.high)}, n={estimate.n:,})"


def rate_cell(estimate: Any) -> Fragment:
    if not estimate.n:
        return join(["n/a"])
    interval = f"{percent(estimate.low)}–{percent(estimate.high)}, n={estimate.n:,}"
    return join([f"{percent(estimate.value)}%", tag("small", interval)])


def change_text(estimate: Any) -> str:
    if not estimate.n:
        return "n/a"
    value, low, high = (100 * share for share in (estimate.value, estimate.low, estimate.high))
    return f"{value:+.1f} points ({low:+.1f} to {high:+.1f}, n={estimate.n:,})"


def change_cell(estimate: Any) -> Fragment:
    change, _, interval = change_text(estimate).partition(" (")
    return join([change, tag("small", interval.removesuffix(")"))])


def score_cell(score: Any, form: str = ".3f") -> Fragment:
    if not score.n:
        return join(["n/a"])
    return join([f"{score.value:{form}}", tag("small", f"{score.low:{form}} to {score.high:{form}}, n={score.n:,}")])


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
