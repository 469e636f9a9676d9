"""An int8 copy of a model for the CPU.

Its answers do not depend on the rest of the batch, provided that a text's padding does not:
rounding magnifies the float noise that padding brings.
"""

import copy
import warnings

import torch

from wordflip.onednn import OneDnnLinear


class Int8Linear(torch.nn.Module):
    """A linear layer with per-channel int8 weights and per-token int8 activations.

    torch's own dynamic quantisation takes one scale for the whole batch, which makes a text's score
    depend on its neighbours. Here each token is scaled to [-1, 1] and the scale is then fixed.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        # Seven bits, because AVX2 adds pairs of products in 16 bits and would saturate with eight.
        scales = weight.abs().amax(dim=1).clamp_min(1e-12) / 63
        zeros = torch.zeros(len(scales), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):
            quantised = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
        self.packed = torch.ops.quantized.linear_prepack(quantised, None)
        self.bias = torch.zeros(len(scales)) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        top = inputs.amax(dim=-1, keepdim=True)
        bottom = inputs.amin(dim=-1, keepdim=True)
        scale = torch.maximum(top, -bottom).clamp_min_(1e-12)
        outputs = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            inputs / scale, 1 / 127, 128, self.packed
        )
        return torch.addcmul(self.bias, outputs, scale, out=outputs)


def can_quantise(model: torch.nn.Module) -> bool:
    """The kernel exists for fp32 models on x86 CPUs only."""
    weight = next(model.parameters())
    on_x86 = weight.device.type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm")
    return on_x86 and weight.dtype == torch.float32


def quantise(model: torch.nn.Module) -> torch.nn.Module:
    """A copy with int8 linear layers that shares all other weights, or else `model` itself."""
    if not can_quantise(model):
        return model
    quantised = copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})
    for parent in list(quantised.modules()):
        for name, child in parent.named_children():
            is_stock = type(child) in (torch.nn.Linear, OneDnnLinear)
            if is_stock and isinstance(child, torch.nn.Linear) and child.out_features >= 64:
                setattr(parent, name, Int8Linear(child))
    return quantised
