"""Full-precision linear layers through oneDNN.

torch sends fp32 products to MKL, which leaves AVX-512 unused on AMD's processors and so takes twice
as long there. The results differ only as two orders of summation do.
"""

import torch
from transformers.pytorch_utils import Conv1D


class OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not _applies(input, self.weight):
            return super().forward(input)
        return _product(input, self.weight, self.bias)


class OneDnnConv1D(Conv1D):  # type: ignore[misc]
    """GPT-2's linear layer, whose weight is transposed."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not _applies(input, self.weight):
            return torch.nn.functional.linear(input, self.weight.T, self.bias)
        return _product(input, self.weight.T, self.bias)


def use_onednn(model: torch.nn.Module) -> None:
    """In place. The weights and their names stay as they are."""
    has_kernel = hasattr(torch.ops.mkldnn, "_linear_pointwise")
    if has_kernel and torch.backends.cpu.get_cpu_capability() == "AVX512":
        for module in model.modules():
            if type(module) is torch.nn.Linear:
                module.__class__ = OneDnnLinear
            elif type(module) is Conv1D:
                module.__class__ = OneDnnConv1D


def _applies(input: torch.Tensor, weight: torch.Tensor) -> bool:
    """The kernel has no derivative."""
    tracked = torch.is_grad_enabled() and (input.requires_grad or weight.requires_grad)
    return input.is_cpu and input.dtype == torch.float32 and input.numel() > 0 and not tracked


def _product(input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
    return output
