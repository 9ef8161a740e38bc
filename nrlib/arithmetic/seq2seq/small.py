"""BARTs small enough to train from nothing in minutes, and the starting weights that let them."""

from typing import Any

import torch
from transformers import BartConfig

SIZES = {"tiny": (32, 2, 1, 1), "small": (96, 6, 3, 2)}  # width, heads, encoder layers, decoder layers
_FREQUENCIES = torch.tensor([2.6, 1.9, 1.3, 0.85, 0.5, 0.27, 0.13, 0.05])  # radians a position
_HEAD = 2 * len(_FREQUENCIES)  # the width of a head, in both sizes
_NEIGHBOURS = (-1, -2, -3, 1, -4, 2)  # where each head starts by looking


def small_config(size: str) -> BartConfig:
    width, heads, encoder_layers, decoder_layers = SIZES[size]
    return BartConfig(
        d_model=width,
        encoder_layers=encoder_layers,
        decoder_layers=decoder_layers,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        encoder_ffn_dim=2 * width,
        decoder_ffn_dim=4 * width,
        max_position_embeddings=256,
        init_std=0.6 * width**-0.5,  # BART's 0.02 suits its width of 768; a narrow model stalls with it
    )


@torch.no_grad()
def look_at_neighbours(bart: Any) -> None:
    """Start some encoder heads as a convolution: each reads the token at a fixed distance, under any shift.

    With plain random weights and shifted positions, a small BART cannot even copy a number after
    minutes of training. Only the starting values change: the architecture is BART's, and all of it trains.
    """
    bart.model.shared.weight[:, :_HEAD] = 0  # these dimensions hold the position, and the rest the token
    for part in (bart.model.encoder, bart.model.decoder):
        table = part.embed_positions.weight.zero_()
        angles = torch.arange(len(table))[:, None] * _FREQUENCIES
        table[:, :_HEAD] = torch.cat([angles.sin(), angles.cos()], 1) * 2 * bart.config.init_std
    for depth, layer in enumerate(bart.model.encoder.layers):
        attention = layer.self_attn
        for head in range(attention.num_heads // 2 if depth else attention.num_heads):
            rows = slice(head * _HEAD, (head + 1) * _HEAD)
            for projection, distance in ((attention.q_proj, _NEIGHBOURS[head]), (attention.k_proj, 0)):
                projection.weight[rows] *= 0.3
                projection.weight[rows, :_HEAD] = 0.9 * _rotation(distance)
        attention.v_proj.weight *= 1.5
        attention.out_proj.weight *= 1.5


def _rotation(distance: int) -> torch.Tensor:
    """Turns the sinusoids of position p into those of p + `distance`."""
    cos, sin = (_FREQUENCIES * distance).cos().diag(), (_FREQUENCIES * distance).sin().diag()
    return torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])
