"""Muon (Jordan et al., 2024). Torch's own works in bfloat16, which is very slow on most CPUs."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.95, 0.02


class Muon(torch.optim.Optimizer):
    """Each step follows the momentum, with all its singular values brought near 1."""

    def __init__(self, matrices: Iterable[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM))
            as_large_as_adams = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * _DECAY).sub_(
                update, alpha=group["lr"] * as_large_as_adams
            )


def _orthogonal(matrix: Tensor) -> Tensor:
    """By Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
