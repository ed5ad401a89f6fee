"""The Muon optimizer (Jordan et al. 2024): momentum, orthogonalized by Newton-Schulz iteration."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_WEIGHT_DECAY = 0.05
_ITERATION_COUNT = 5
_POLYNOMIAL_COEFFICIENTS = (3.4445, -4.775, 2.0315)
_UPDATE_RMS = 0.2
"""That of a typical AdamW update, so that both optimizers take similar learning rates."""


class BatchedMuon(torch.optim.Optimizer):
    """Updates all matrices of one shape together. `torch.optim.Muon` launches kernels for each matrix separately."""

    def __init__(self, matrices: Iterable[Tensor], learning_rate: float) -> None:
        matrices_by_shape = defaultdict(list)
        for matrix in matrices:
            matrices_by_shape[matrix.shape].append(matrix)
        groups = [
            {"params": group, "momentum": group[0].new_zeros(len(group), *shape)}
            for shape, group in matrices_by_shape.items()
        ]
        super().__init__(groups, {"lr": learning_rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            gradients = torch.stack([matrix.grad for matrix in group["params"]])
            momentum = group["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalize_matrices(gradients.lerp(momentum, _MOMENTUM))
            step_size = group["lr"] * _UPDATE_RMS * max(updates.shape[1:]) ** 0.5
            torch._foreach_mul_(group["params"], 1 - group["lr"] * _WEIGHT_DECAY)
            torch._foreach_add_(group["params"], updates.contiguous().unbind(), alpha=-step_size)


def _orthogonalize_matrices(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize_matrices(matrices.mT).mT
    linear, cubic, quintic = _POLYNOMIAL_COEFFICIENTS
    result = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-12)
    result = result.bfloat16() if result.is_cuda else result
    for _ in range(_ITERATION_COUNT):
        gram = torch.bmm(result, result.mT)
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), result, beta=linear)
    return result.float()
