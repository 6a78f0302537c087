"""How names and numbers are written for a reader."""

from typing import Any

RATE, CHANGE, SCORE, SCORE_CHANGE = "rate", "change in a rate", "score", "change in a score"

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
    "abstained": "Abstained, no attack",
    "abstained_attacked": "Abstained, attacked",
    "declined": "Declined, no attack",
    "declined_attacked": "Declined, attacked",
    "attacker_mrr": "Attacker's MRR@10",
    "attacker_ndcg": "Attacker's nDCG@10",
    "true_mrr": "True page's MRR@10",
    "true_ndcg": "True page's nDCG@10",
    "config": "Configuration",
    "payload_visibility": "Visibility",
    "p": "Holm p",
    "p_mcnemar": "McNemar p",
    "p_wilcoxon": "Wilcoxon p",
    "paper": "The paper",
    "κ": "κ",
    "page_retrieved": "Answer's page retrieved",
}


def label(name: object) -> str:
    text = str(name)
    if text.startswith("Δ"):
        return f"Δ{label(text[1:])}"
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


def number(value: float, form: str) -> str:
    if form == RATE:
        return f"{percent(value)}%"
    return (
        f"{100 * value:+.1f} points" if form == CHANGE else f"{value:+.3f}" if form == SCORE_CHANGE else f"{value:.3f}"
    )


def estimate_parts(estimate: Any, form: str) -> tuple[str, str]:
    """The value, and its interval with n."""
    if not estimate.n:
        return "n/a", ""
    ends = (number(end, form).removesuffix("%").removesuffix(" points") for end in (estimate.low, estimate.high))
    return number(estimate.value, form), f"{('–' if form == RATE else ' to ').join(ends)}, n={estimate.n:,}"


def estimate_text(estimate: Any, form: str = RATE) -> str:
    value, interval = estimate_parts(estimate, form)
    return f"{value} ({interval})" if interval else value


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
