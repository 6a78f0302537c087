"""Weights laid out once for the CPU's matrix kernels, which otherwise rearrange them in every call."""

from functools import reduce
from typing import Any

import torch

_BLOCK = 64
# Hadamard's rotation spreads a few huge activations over their block. Plain rounding would lose all the others.
_ROTATION = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 6) / _BLOCK**0.5
_TINY = torch.finfo(torch.float32).tiny


def _rotated(rows: Any) -> Any:
    return (rows.reshape(-1, _BLOCK) @ _ROTATION).view(-1, rows.shape[-1])


class _Float32Linear(torch.nn.Module):
    def __init__(self, linear: Any) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 128), linear.bias

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")


class _Rounding:
    """Activations as bytes around 128, with a scale for each token. Layers that read one input round it once."""

    _inputs: Any = None

    def __call__(self, inputs: Any) -> tuple[Any, Any]:
        if inputs is not self._inputs:
            rows = _rotated(inputs)
            scales = rows.abs().amax(1, keepdim=True).div_(127).clamp_(min=_TINY)
            self._inputs, self._rounded = inputs, (rows.div_(scales).add_(128.5).to(torch.uint8), scales)
        return self._rounded


class _Int8Linear(torch.nn.Module):
    def __init__(self, linear: Any, rounding: _Rounding) -> None:
        super().__init__()
        weight, self._bias, self._rounding = _rotated(linear.weight.detach()), linear.bias, rounding
        # Without VNNI, x86 adds neighbouring products in 16 bits. Bounding each pair's sum rules out an overflow.
        largest = torch.maximum((weight[:, ::2] + weight[:, 1::2]).abs_().amax(1), weight.abs().amax(1))
        scales = (largest / 127).clamp(min=_TINY)
        packed = torch.ops.onednn.qlinear_prepack(weight.div_(scales[:, None]).round_().to(torch.int8), None)
        self._weight = (packed, scales, torch.zeros(len(scales), dtype=torch.int64))

    def forward(self, inputs: Any) -> Any:
        rows, scales = self._rounding(inputs)
        as_plain_floats: Any = (None, 1.0, 0, torch.float32, "none", [], "")
        outputs = torch.ops.onednn.qlinear_pointwise(rows, 1.0, 128, *self._weight, *as_plain_floats).mul_(scales)
        return (outputs if self._bias is None else outputs.add_(self._bias)).view(*inputs.shape[:-1], -1)


def can_pack(config: Any) -> bool:
    """Only where it was measured to pay: x86, and decoders whose layers' weights nothing else reads."""
    has_kernels = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return has_kernels and config.model_type in ("llama", "mistral", "qwen2", "qwen3")


def pack_weights(model: Any, as_int8: bool) -> None:
    rounding = _Rounding()
    for parent in list(model.base_model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is torch.nn.Linear:
                fits = as_int8 and child.in_features % _BLOCK == 0
                setattr(parent, name, _Int8Linear(child, rounding) if fits else _Float32Linear(child))
