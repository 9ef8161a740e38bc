"""AdamW, and Muon (Jordan et al. 2024, kellerjordan.github.io/posts/muon).

Muon replaces a matrix's momentum by the nearest orthogonal matrix. Every direction then moves as fast as the strongest,
which helps a small model off the long plateaus of algorithmic tasks.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from nrlib.training.devices import uses_bfloat16
from nrlib.training.schedule import Schedule

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # a, b and c, from Jordan et al.
_ITERATIONS = 5
_ADAMW_SIZE = 0.2  # the usual root mean square of AdamW's update, so that one learning rate suits both


class Muon(Optimizer):
    """W ← (1 - ηλ) W - 0.2 η √max(rows, columns) · orthogonalised(G + 0.95 M), with momentum M ← 0.95 M + G.

    torch has a Muon too, but it takes one matrix at a time, and always in bfloat16. On a processor without bfloat16
    that is slower than the rest of a small model's step. This one stacks the matrices of one shape.

    Args:
        groups: Of matrices, as for any torch optimiser.
        weight_decay: λ.
        dtype: In which to orthogonalise. The iteration is only approximate, so bfloat16 loses nothing.
    """

    def __init__(self, groups: Iterable[dict[str, Any]], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for matrix in group["params"]:
                if matrix.grad is not None:
                    by_shape[matrix.shape].append(matrix)
            for matrices in by_shape.values():
                self._update(matrices, group["lr"], group["weight_decay"])

    def _update(self, matrices: list[Any], rate: float, weight_decay: float) -> None:
        for matrix in matrices:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        gradients = [matrix.grad for matrix in matrices]
        momenta = [self.state[matrix]["momentum"] for matrix in matrices]
        torch._foreach_mul_(momenta, _MOMENTUM)
        torch._foreach_add_(momenta, gradients)
        nesterov = torch.stack(gradients) + _MOMENTUM * torch.stack(momenta)
        updates = orthogonalised(nesterov.to(self.dtype)).to(nesterov.dtype).contiguous()
        size = _ADAMW_SIZE * max(matrices[0].shape) ** 0.5
        torch._foreach_mul_(matrices, 1 - rate * weight_decay)
        torch._foreach_add_(matrices, updates.unbind(), alpha=-rate * size)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Bring each matrix's singular values near 1, by the Newton-Schulz iteration X ← aX + (bA + cA²)X with A = XXᵀ.

    Takes and returns (count, rows, columns).
    """
    if matrices.shape[1] > matrices.shape[2]:  # A is smaller the other way round
        return orthogonalised(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def optimizers_for(model: nn.Module, schedule: Schedule) -> dict[str, Optimizer]:
    """The optimisers that share the model's trainable parameters, by name. Each group's `peak` is its highest rate."""
    tables = {id(module.weight) for module in model.modules() if isinstance(module, nn.Embedding)}
    for_muon, for_adamw = {}, {}
    for name, parameter in model.named_parameters():
        if not parameter.requires_grad:
            continue
        if schedule.optimizer == "muon" and parameter.ndim == 2 and id(parameter) not in tables:
            for_muon[name] = parameter
        else:
            for_adamw[name] = parameter
    optimizers: dict[str, Optimizer] = {}
    if for_adamw:
        # The second moment forgets quickly (0.98), which keeps short runs stable at high rates.
        groups = _by_rate(for_adamw, schedule)
        # At Muon's rates, decay would halve the layer norms' gains in a few thousand steps, and so blur attention.
        weight_decay = 0.0 if schedule.optimizer == "muon" else schedule.weight_decay
        optimizers["adamw"] = AdamW(groups, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)
    if for_muon:
        matrix = next(iter(for_muon.values()))
        dtype = torch.bfloat16 if uses_bfloat16(schedule.precision, matrix.device, model) else matrix.dtype
        optimizers["muon"] = Muon(_by_rate(for_muon, schedule), schedule.weight_decay, dtype)
    return optimizers


def _by_rate(parameters: dict[str, nn.Parameter], schedule: Schedule) -> list[dict[str, Any]]:
    by_rate = defaultdict(list)
    for name, parameter in parameters.items():
        own_rates = (rate for prefix, rate in schedule.rates.items() if name.startswith(prefix))
        by_rate[next(own_rates, schedule.learning_rate)].append(parameter)
    return [{"params": members, "peak": rate} for rate, members in by_rate.items()]
