"""Attention that writes a batch's next tokens without copying the key-value cache.

Where heads share their keys, the stock function repeats the whole cache for each head at every step, which on
a CPU costs more than the rest of the model. For one new token, the heads can stand in as query rows instead.
"""

from typing import Any

from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "sdpa_shared_heads"


def _attend(module: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    batch, heads, new_tokens, size = query.shape
    if new_tokens > 1:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    grouped = query.reshape(batch, key.shape[1], -1, size)
    output = scaled_dot_product_attention(grouped, key, value, attention_mask, scale=options.get("scaling"))
    return output.reshape(batch, 1, heads, -1), None


AttentionInterface.register(NAME, _attend)
AttentionMaskInterface.register(NAME, sdpa_mask)
