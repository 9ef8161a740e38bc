"""The thesis's position shift: in training, token i of an input gets position i + k, with k drawn from 0 to K.

A model then cannot rely on where a token is, but only on how far it is from others.
"""

import torch
from torch import Tensor, nn

from nrlib.errors import NrlibError

_OFFSET = 2  # BART keeps position p in row p + 2


class ShiftedPositions(nn.Embedding):
    """BART's table of encoder positions, which adds the shift itself since the encoder takes no position ids."""

    shift = 0

    def forward(self, input: Tensor) -> Tensor:
        """Takes anything of shape (batch, length), and returns (batch, length, width)."""
        rows, length = input.shape[:2]
        shift = self.shift if self.training else 0
        check_fit(length, shift, self.num_embeddings - _OFFSET)
        positions = torch.arange(length, device=input.device) + draw_shifts(rows, shift, input.device)
        return super().forward(positions + _OFFSET)


def draw_shifts(rows: int, shift: int, device: torch.device) -> Tensor:
    """One k for each example, of shape (rows, 1)."""
    return torch.randint(shift + 1, (rows, 1), device=device)


def check_fit(length: int, shift: int, positions: int | None) -> None:
    """Refuse an input that would run off a table of `positions`. A model without such a table has None."""
    if positions is not None and length + shift > positions:
        raise NrlibError(
            f"an input of {length} tokens, shifted by up to {shift}, does not fit the model's {positions} positions"
        )
