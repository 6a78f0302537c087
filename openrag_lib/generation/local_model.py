"""An instruction-tuned model run through transformers."""

import ctypes
import gc
import platform
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from threading import Lock
from typing import Any

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    DynamicCache,
    GenerationConfig,
    TopPLogitsWarper,
)

from openrag_lib.errors import InputError, one_line
from openrag_lib.generation import attention
from openrag_lib.generation.chat_tokens import ChatTokens
from openrag_lib.generation.key_values import beginning, fill_gaps, gather, is_plain
from openrag_lib.generation.packing import can_pack, pack_weights
from openrag_lib.generation.protocol import Completion, Prompt
from openrag_lib.generation.reasoning import after_reasoning, no_answer_left
from openrag_lib.hub import model_revision, model_source, quiet_transformers

TOKENS_HELD = 8_000  # at one time, to bound the memory of their keys and values; twice that beside int8 weights
LONGEST_ANSWER = 1024  # tokens, where no limit is set


def _device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _return_freed_memory() -> None:
    """glibc keeps what indexing, loading and earlier batches freed, in pieces that the next batch cannot use."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class LocalModel:
    """The weights load on first use, so a fully cached run never loads them."""

    def __init__(
        self,
        name: str,
        max_new_tokens: int | None,
        temperature: float = 0,
        top_p: float | None = None,
        seed: int = 0,
        precision: str = "auto",
    ) -> None:
        self.name, self.revision, self.device = name, model_revision(name), _device()
        self.max_new_tokens, self.temperature, self.top_p, self.seed = (max_new_tokens, temperature, top_p or 1.0, seed)
        quiet_transformers()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(model_source(name), revision=self.revision)
            config = AutoConfig.from_pretrained(model_source(name), revision=self.revision)
        except (OSError, ValueError) as error:
            raise InputError(f'model "{name}" has no usable tokenizer or configuration: {one_line(error)}') from error
        self._is_packed = self.device == "cpu" and can_pack(config)
        # Most CPUs emulate 16-bit arithmetic slowly, and the others are faster still in int8.
        self._loaded_as = "float32" if self.device == "cpu" else precision
        self.dtype = "int8" if self._is_packed and precision == "auto" else self._loaded_as
        if not self._tokenizer.chat_template:
            raise InputError(f'model "{name}" has no chat template. Name an instruction-tuned model.')
        self._chat = ChatTokens(self._tokenizer)
        self._last_read: tuple[list[int], Any] = ([], None)
        self._in_use = Lock()  # threads would each load the weights, and hold a batch's keys and values

    @property
    def identity(self) -> Mapping[str, object]:
        sampling = {"temperature": self.temperature, "top_p": self.top_p, "seed": self.seed}
        return {
            "model": self.name,
            "revision": self.revision,
            "device": self.device,
            "dtype": self.dtype,
            "max_new_tokens": self.max_new_tokens,
            **(sampling if self.temperature else {}),
        }

    def release(self) -> None:
        with self._in_use:
            self._last_read = ([], None)
            was_loaded = vars(self).pop("_model", None) is not None
        if was_loaded:
            gc.collect()
            if self.device != "cpu":
                getattr(torch, self.device).empty_cache()
            _return_freed_memory()

    @cached_property
    def _model(self) -> Any:
        _return_freed_memory()
        try:
            model = AutoModelForCausalLM.from_pretrained(
                model_source(self.name), revision=self.revision, dtype=self._loaded_as
            )
        except (OSError, ValueError) as error:
            raise InputError(f'model "{self.name}" does not load: {one_line(error)}') from error
        # Its publisher's penalties and sampling would otherwise act in `generate`, and in no other model's answers.
        model.generation_config = GenerationConfig(eos_token_id=model.generation_config.eos_token_id)
        if model.config._attn_implementation == "sdpa" and is_plain(model):
            model.set_attn_implementation(attention.NAME)
        if self._is_packed:
            pack_weights(model, self.dtype == "int8")
        return model.to(self.device).eval()

    def encode(self, prompt: Prompt) -> list[int]:
        return self._chat.encode(prompt)

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]:
        with self._in_use:
            encoded = [self.encode(prompt) for prompt in prompts]
            fitting = [tokens for tokens in encoded if self._limit(tokens) >= (self.max_new_tokens or 1)]
            answers = iter(self._complete(fitting) if fitting else ())
        return [
            next(answers)
            if tokens in fitting
            else Completion("", f"a prompt of {len(tokens)} tokens overflows the context", len(tokens))
            for tokens in encoded
        ]

    def _limit(self, prompt: list[int]) -> int:
        """The most tokens that may be written after it."""
        window = getattr(self._model.config.get_text_config(), "max_position_embeddings", float("inf"))
        return int(min(self.max_new_tokens or LONGEST_ANSWER, window - len(prompt)))

    @torch.inference_mode()
    def _complete(self, batch: list[list[int]]) -> list[Completion]:
        """Read the prompts one by one, which wastes no work on padding, then write the answers together."""
        if not is_plain(self._model):
            return list(map(self._write_alone, batch))
        answers: dict[int, Completion] = {}
        for part in _within_budget(batch, TOKENS_HELD * (2 if self.dtype == "int8" else 1)):
            _return_freed_memory()
            read = {n: self._read(batch[n][:-1]) for n in part}
            for alike in _by_length(part, batch):
                cache = gather([read.pop(n) for n in alike])
                _return_freed_memory()
                answers |= dict(zip(alike, self._write([batch[n] for n in alike], cache), strict=True))
                del cache
        return [answers[n] for n in range(len(batch))]

    def _write(self, batch: list[list[int]], cache: Any) -> list[Completion]:
        width = max(map(len, batch))
        mask = torch.tensor([[0] * (width - len(tokens)) + [1] * len(tokens) for tokens in batch], device=self.device)
        streams, limits, stops = list(map(self._stream, batch)), list(map(self._limit, batch)), self._stops()

        written: list[list[int]] = [[] for _ in batch]
        rows, latest = list(range(len(batch))), [tokens[-1] for tokens in batch]
        while True:
            logits = self._model(
                input_ids=torch.tensor(latest, device=self.device)[:, None],
                attention_mask=mask,
                position_ids=mask.sum(dim=1, keepdim=True) - 1,
                cache=cache,
                use_cache=True,
            ).logits[:, -1]
            chosen = [self._choose(scores, streams[row]) for row, scores in zip(rows, logits, strict=True)]
            going = []
            for place, (row, token) in enumerate(zip(rows, chosen, strict=True)):
                if token not in stops:
                    written[row].append(token)
                    if len(written[row]) < limits[row]:
                        going.append(place)
            # A finished answer leaves the batch, or the longest would set the cost of all.
            going = fill_gaps(going)
            if not going:
                break
            if len(going) < len(rows):
                cache.batch_select_indices(torch.tensor(going, device=self.device))
            rows, latest = [rows[place] for place in going], [chosen[place] for place in going]
            mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)
        return list(map(self._completion, batch, written))

    def _write_alone(self, prompt: list[int]) -> Completion:
        """By plain `generate`, for a model whose cache we can neither cut back nor gather."""
        stream, stops = self._stream(prompt), self._stops()

        def only_our_choice(_: Any, logits: Any) -> Any:
            forced = torch.full_like(logits, -torch.inf)
            forced[0, self._choose(logits[0], stream)] = 0
            return forced

        tokens = torch.tensor([prompt], device=self.device)
        written = self._model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=self._limit(prompt),
            logits_processor=[only_our_choice],
            eos_token_id=sorted(stops) or None,
        )
        return self._completion(prompt, [token for token in written[0, len(prompt) :].tolist() if token not in stops])

    def _completion(self, prompt: list[int], written: list[int]) -> Completion:
        text, limit, error = self._chat.decode(written), self._limit(prompt), None
        if (answer := after_reasoning(text, self._chat.reasoning_opening)) is not None:
            text, error = answer, None if answer else no_answer_left(limit)
        # It is never shortened, since a prompt that does not fit is an error.
        return Completion(text, error, len(prompt), truncated=len(written) == limit, shortened=False)

    def _stream(self, prompt: list[int]) -> Any:
        """Each prompt samples from its own, so that an answer does not depend on its batch."""
        return torch.Generator().manual_seed(zlib.crc32(repr((self.seed, prompt)).encode()))

    def _stops(self) -> set[int]:
        stops = self._model.generation_config.eos_token_id
        every = [self._tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])]
        return {token for token in every if token is not None}

    def _choose(self, logits: Any, stream: Any) -> int:
        if not self.temperature:
            return int(logits.argmax())
        nucleus = TopPLogitsWarper(self.top_p)(None, logits.float().cpu()[None] / self.temperature)
        return int(torch.multinomial(nucleus.softmax(dim=1), 1, generator=stream))

    def _read(self, tokens: list[int]) -> Any:
        """The key-value cache of `tokens`, reusing what they share with the prompt read before."""
        previous, previous_cache = self._last_read
        shared = sum(takewhile(bool, map(int.__eq__, previous, tokens[:-1])))
        cache = beginning(previous_cache, shared) if shared else DynamicCache()
        fresh = torch.tensor([tokens[shared:]], device=self.device)
        self._model.base_model(input_ids=fresh, cache=cache, use_cache=True)
        self._last_read = tokens, cache
        return cache


def _within_budget(batch: list[list[int]], tokens: int) -> Iterator[list[int]]:
    part: list[int] = []
    for row in range(len(batch)):
        if part and sum(len(batch[n]) for n in [*part, row]) > tokens:
            yield part
            part = []
        part.append(row)
    yield part


def _by_length(rows: list[int], batch: list[list[int]]) -> Iterator[list[int]]:
    """One long prompt must not pad all the others."""
    alike: list[int] = []
    for row in sorted(rows, key=lambda n: len(batch[n])):
        if alike and len(batch[row]) * (len(alike) + 1) > 1.5 * sum(len(batch[n]) for n in [*alike, row]):
            yield alike
            alike = []
        alike.append(row)
    yield alike
