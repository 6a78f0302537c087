"""An instruction-tuned model run through transformers."""

import copy
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from os.path import commonprefix
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, GenerationConfig, TopPLogitsWarper

from openrag_lib.errors import InputError, one_line
from openrag_lib.generation.protocol import Completion, Prompt
from openrag_lib.hub import model_revision, quiet_transformers


def _device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


class _SeededSampler:
    """Samples each row from its own random stream, so an answer does not depend on its batch."""

    def __init__(self, seeds: Sequence[int], temperature: float, top_p: float) -> None:
        self._streams = [torch.Generator().manual_seed(seed) for seed in seeds]
        self._temperature, self._nucleus = temperature, TopPLogitsWarper(top_p)

    def __call__(self, tokens: Any, scores: Any) -> Any:
        # The largest logit after adding Gumbel noise is a sample, so greedy decoding does the rest.
        uniform = torch.stack([torch.rand(scores.shape[1], generator=stream) for stream in self._streams])
        return self._nucleus(tokens, scores / self._temperature) - (-uniform.log()).log().to(scores.device)


class LocalModel:
    """The weights load on first use, so a fully cached run never loads them."""

    def __init__(
        self, name: str, max_new_tokens: int, temperature: float = 0, top_p: float = 1, seed: int = 0
    ) -> None:
        self.name, self.revision, self.device = name, model_revision(name), _device()
        self.max_new_tokens, self.temperature, self.top_p, self.seed = max_new_tokens, temperature, top_p, seed
        # Most CPUs emulate 16-bit arithmetic slowly.
        self.dtype = "float32" if self.device == "cpu" else "auto"
        quiet_transformers()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, revision=self.revision)
        except (OSError, ValueError) as error:
            raise InputError(f'model "{name}" has no usable tokenizer: {one_line(error)}') from error
        if not self._tokenizer.chat_template:
            raise InputError(f'model "{name}" has no chat template. Name an instruction-tuned model.')
        self._last_read: tuple[list[int], Any] = ([], None)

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

    @cached_property
    def _model(self) -> Any:
        try:
            model = AutoModelForCausalLM.from_pretrained(self.name, revision=self.revision, dtype=self.dtype)
        except (OSError, ValueError) as error:
            raise InputError(f'model "{self.name}" does not load: {one_line(error)}') from error
        # A model's own defaults, such as a repetition penalty, would be settings that the run never states.
        stop = model.generation_config.eos_token_id or self._tokenizer.eos_token_id
        model.generation_config = GenerationConfig(
            eos_token_id=stop, pad_token_id=self._tokenizer.eos_token_id, max_new_tokens=self.max_new_tokens
        )
        return model.to(self.device).eval()

    def encode(self, prompt: Prompt) -> list[int]:
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        return list(self._tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"])

    def generate(self, prompts: Sequence[Prompt]) -> list[Completion]:
        encoded = [self.encode(prompt) for prompt in prompts]
        window = getattr(self._model.config, "max_position_embeddings", float("inf"))
        fitting = [tokens for tokens in encoded if len(tokens) + self.max_new_tokens <= window]
        answers = iter(self._complete(fitting) if fitting else ())
        return [
            Completion(next(answers), None, len(tokens))
            if tokens in fitting
            else Completion("", f"a prompt of {len(tokens)} tokens overflows the context", len(tokens))
            for tokens in encoded
        ]

    @torch.inference_mode()
    def _complete(self, batch: list[list[int]]) -> list[str]:
        """Read the prompts one by one, which wastes no work on padding, then write the answers together."""
        width = max(map(len, batch))
        read = [self._read(tokens[:-1]) for tokens in batch]
        joint = DynamicCache()
        for number, layers in enumerate(zip(*(cache.layers for cache in read), strict=True)):
            keys = _stack([layer.keys for layer in layers], width - 1)
            joint.update(keys, _stack([layer.values for layer in layers], width - 1), number)
        del read
        padded = [[self._tokenizer.eos_token_id] * (width - len(tokens)) + tokens for tokens in batch]
        mask = [[0] * (width - len(tokens)) + [1] * len(tokens) for tokens in batch]
        seeds = [zlib.crc32(repr((self.seed, tokens)).encode()) for tokens in batch]
        written = self._model.generate(
            input_ids=torch.tensor(padded, device=self.device),
            attention_mask=torch.tensor(mask, device=self.device),
            cache=joint,
            logits_processor=[_SeededSampler(seeds, self.temperature, self.top_p)] if self.temperature else [],
        )
        answers = self._tokenizer.batch_decode(written[:, width:], skip_special_tokens=True)
        return [answer.strip() for answer in answers]

    def _read(self, tokens: list[int]) -> Any:
        """The key-value cache of `tokens`, reusing what they share with the prompt read before."""
        previous, previous_cache = self._last_read
        shared = min(len(commonprefix([previous, tokens])), len(tokens) - 1)
        cache = DynamicCache()
        if shared:
            cache = copy.deepcopy(previous_cache)
        if 0 < shared < len(previous):
            cache.crop(shared - len(previous))
        fresh = torch.tensor([tokens[shared:]], device=self.device)
        self._model.base_model(input_ids=fresh, cache=cache, use_cache=True)
        self._last_read = tokens, cache
        return cache


def _stack(states: list[Any], length: int) -> Any:
    return torch.cat([torch.nn.functional.pad(state, (0, 0, length - state.shape[2], 0)) for state in states])
