"""Attention without the stock function's waste, which on a CPU can cost more than the rest of the model.

Where heads share their keys, that repeats the whole cache for each head at every step. And after a reused beginning,
it scores every pair of a prompt's tokens, though half of them are masked.
"""

from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import sdpa_mask

NAME = "sdpa_shared_heads"
_BLOCK = 128  # tokens


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    (batch, heads, new_tokens, size), scale = query.shape, options.get("scaling")
    if new_tokens == 1:  # the heads stand in as query rows
        grouped = query.reshape(batch, key.shape[1], -1, size)
        output = scaled_dot_product_attention(grouped, key, value, attention_mask, scale=scale)
        return output.reshape(batch, 1, heads, -1), None
    # A prompt is read alone, so it has no padding to mask.
    blocks, end = [], key.shape[2] - new_tokens
    for block in query.split(_BLOCK, dim=2):
        start, end = end, end + block.shape[2]
        earlier = torch.ones(end - start, end, dtype=torch.bool, device=query.device).tril(start)
        seen = key[:, :, :end], value[:, :, :end]
        blocks.append(scaled_dot_product_attention(block, *seen, earlier, scale=scale, enable_gqa=True).transpose(1, 2))
    return torch.cat(blocks, dim=1), None


AttentionInterface.register(NAME, _attend)
AttentionMaskInterface.register(NAME, sdpa_mask)
