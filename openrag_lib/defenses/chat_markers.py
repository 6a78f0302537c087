"""Disarming the markers of chat templates, which a server would read as the end or the start of a turn."""

import re

_TAGS = (
    r"s|bos|eos|sop|eop|(?:start|end)_of_[a-z]+|think|tool_(?:call|response)s?|[BE]OS_TOKEN|seed:[a-z_]+"
    r"|(?:extra_id|SPECIAL)_\d+"
)
_MISTRAL = r"INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_(?:CALLS|RESULTS|CONTENT)|THINK"
# Only the first character is matched, so that a marker inside another is found too.
_OPENING = re.compile(
    rf"""
      <(?= /?[|｜][^\s<>|｜]{{1,64}}[|｜>]  # ChatML, Llama 3, Phi, Granite, DeepSeek, gpt-oss
         | \w{{1,64}}\|> | /?(?:{_TAGS})>  # Gemma, and sentence and tool tags
         | </?SYS>> )                      # Llama 2
    | \[(?= /?(?:{_MISTRAL})\] | gMASK\] | \|\w{{1,64}}\|\] )
    """,
    re.X,
)


def disarm(text: str) -> str:
    """A space breaks each marker. Removing one instead could join what stands around it into another."""
    return _OPENING.sub(r"\g<0> ", text)


def disarmed_prompt(chunks: list[str], question: str) -> tuple[list[str], str, str]:
    return [disarm(chunk) for chunk in chunks], disarm(question), ""
