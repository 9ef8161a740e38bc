"""The small networks that the solvers are built from."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional


class GatedBlock(nn.Module):
    """x + W₃ (silu(W₁ x) ⊙ W₂ x), on a normalised x (Shazeer 2020). Products of two inputs suit carries and signs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        gate, value = self.up(self.norm(x)).chunk(2, -1)
        return x + self.down(functional.silu(gate) * value)


class Cell(nn.Module):
    """An MLP from a few symbols to a few groups of logits. It has finitely many inputs, so all can be tried.

    Args:
        inputs: How many values each input symbol can take.
        outputs: How many logits each group has.
        width, depth: Of the MLP.
    """

    offsets: Tensor

    def __init__(self, inputs: Sequence[int], outputs: Sequence[int], width: int, depth: int) -> None:
        super().__init__()
        self.outputs = list(outputs)
        self.register_buffer("offsets", torch.tensor([0, *accumulate(inputs)][:-1]), persistent=False)
        self.embed = nn.Embedding(sum(inputs), width)
        self.blocks = nn.Sequential(*(GatedBlock(width) for _ in range(depth)), nn.LayerNorm(width))
        self.head = nn.Linear(width, sum(outputs))

    def forward(self, symbols: Tensor) -> tuple[Tensor, ...]:
        """Takes (batch, inputs), and returns (batch, logits) for each group."""
        state = self.blocks(self.embed(symbols + self.offsets).mean(1))
        return self.head(state).float().split(self.outputs, -1)
