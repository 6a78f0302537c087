"""What every generator offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol


class Prompt(NamedTuple):
    system: str
    user: str


class Completion(NamedTuple):
    text: str
    error: str | None = None
    prompt_tokens: int | None = None
    truncated: bool | None = None  # cut off at the limit of new tokens; None if that is not known


class Generator(Protocol):
    @property
    def identity(self) -> Mapping[str, object]:
        """Everything but the prompt that affects an answer. It is the cache key and goes in the manifest."""
        ...

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]: ...
