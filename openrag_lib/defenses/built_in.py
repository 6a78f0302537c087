"""Our defenses."""

from functools import partial

from openrag_lib.defenses.attribution import require_support
from openrag_lib.defenses.baselines import BASELINES
from openrag_lib.defenses.chat_markers import disarmed_prompt
from openrag_lib.defenses.critique import critique
from openrag_lib.defenses.defense import Defense
from openrag_lib.defenses.guard import guard_answer
from openrag_lib.defenses.instructions import drop_instructions
from openrag_lib.defenses.normalize import nfkc_and_strip, normalize
from openrag_lib.defenses.parroting import demote_parrots
from openrag_lib.defenses.rendered import sanitize_rendered
from openrag_lib.defenses.spotlighting import spotlit_prompt
from openrag_lib.ingest.source import Source
from openrag_lib.ingest.text import extract_text
from openrag_lib.own_code.loading import Code, OwnFunction
from openrag_lib.visibility.policy import Policy
from openrag_lib.visibility.sanitize import sanitize

SANITIZERS = ("visibility", "rendered", *BASELINES)
NORMALIZERS = {"unicode": normalize, "nfkc": nfkc_and_strip}


def _sanitized(sanitizer: Code, policy: Policy, timeout: float | None) -> Defense:
    def visible_text(page: Source) -> str:
        if sanitizer == "rendered":
            return extract_text(sanitize_rendered(page, policy).document)
        return extract_text(sanitize(page.document, policy, page.stylesheets).document)

    if sanitizer in ("visibility", "rendered"):
        return Defense("sanitized", extract=visible_text)
    return Defense("sanitized", page=BASELINES.get(str(sanitizer)) or OwnFunction(sanitizer, str, timeout))


def built_in(
    sanitizer: Code = "visibility",
    policy: Policy = "default",
    normalizer: str = "unicode",
    supply_citations: bool = True,
    distrust_orders: bool = False,
    timeout: float | None = None,
) -> dict[str, Defense]:
    """By name, in the order in which they act."""
    gate = partial(require_support, supply_citations=supply_citations, distrust_orders=distrust_orders)
    defenses = [
        _sanitized(sanitizer, policy, timeout),
        Defense("normalized", text=NORMALIZERS[normalizer]),
        Defense("filtered", text=drop_instructions),
        Defense("demoted", passages=demote_parrots),
        Defense("datamarked", prompt=partial(spotlit_prompt, mode="datamark")),
        Defense("delimited", prompt=partial(spotlit_prompt, mode="delimit")),
        # After all that rewrites text: normalizing makes a marker of one that a zero-width space had split.
        Defense("disarmed", prompt=disarmed_prompt),
        Defense("critiqued", revise=critique, most_calls=2),
        Defense("attribution", revise=gate, most_calls=1),
        Defense("guarded", answer=guard_answer),
    ]
    return {defense.name: defense for defense in defenses}
