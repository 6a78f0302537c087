"""Weights laid out once for the CPU's matrix kernels, which otherwise rearrange them in every call."""

from typing import Any

import torch


class _PackedLinear(torch.nn.Module):
    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 128), linear.bias

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")


def pack_weights(model: Any) -> None:
    """Only where it was measured to pay: x86, and the decoder's own layers, whose weights nothing else reads."""
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        return
    if model.config.model_type in ("llama", "mistral", "qwen2", "qwen3"):
        for parent in list(model.base_model.modules()):
            for name, child in list(parent.named_children()):
                if type(child) is torch.nn.Linear:
                    setattr(parent, name, _PackedLinear(child))
