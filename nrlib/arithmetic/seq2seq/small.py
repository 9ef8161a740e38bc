"""BARTs small enough to train from nothing in minutes, and the starting weights that let them."""

from dataclasses import dataclass
from typing import Any

import torch
from transformers import BartConfig

from nrlib.errors import NrlibError

_FREQUENCIES = torch.tensor([2.6, 1.9, 1.3, 0.85, 0.5, 0.27, 0.13, 0.05])  # radians a position
_HEAD = 2 * len(_FREQUENCIES)  # the width of an attention head
_NEIGHBOURS = (-1, -2, -3, 1, -4, 2)  # where the first heads start by looking


@dataclass(frozen=True)
class Size:
    width: int  # of every token's vector
    depth: int  # encoder layers; the decoder has half as many, rounded down, and at least one


# Five encoder layers is the fewest with which any of our trials learned to read the names in a chain of + and -.
SIZES = {"tiny": Size(width=32, depth=1), "small": Size(width=96, depth=5)}


def small_config(name: str, width: int | None = None, depth: int | None = None) -> BartConfig:
    """The architecture of `small` or `tiny`, with another width or depth if one is given."""
    width = SIZES[name].width if width is None else width
    depth = SIZES[name].depth if depth is None else depth
    if width % _HEAD or width < 2 * _HEAD or depth < 1:
        raise NrlibError(f"width must be 32 or a larger multiple of {_HEAD}, and depth 1 or more: not {width}, {depth}")
    return BartConfig(
        d_model=width,
        encoder_layers=depth,
        decoder_layers=max(1, depth // 2),
        encoder_attention_heads=width // _HEAD,
        decoder_attention_heads=width // _HEAD,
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
        heads = attention.num_heads // 2 if depth else attention.num_heads  # higher layers keep half of theirs free
        for head, neighbour in enumerate(_NEIGHBOURS[:heads]):
            rows = slice(head * _HEAD, (head + 1) * _HEAD)
            for projection, distance in ((attention.q_proj, neighbour), (attention.k_proj, 0)):
                projection.weight[rows] *= 0.3
                projection.weight[rows, :_HEAD] = 0.9 * _rotation(distance)
        attention.v_proj.weight *= 1.5
        # What the first layer reads must reach the top, so it writes loudly and the others start near the identity.
        # Otherwise a model from scratch takes several times as long to find that names matter, if it ever does.
        attention.out_proj.weight *= 0.3 if depth else 3.75
        layer.fc2.weight *= 0.2 if depth else 1
        for projection in (attention.out_proj, layer.fc2):
            projection.weight[:_HEAD] = 0  # nothing is written over the positions


def _rotation(distance: int) -> torch.Tensor:
    """Turns the sinusoids of position p into those of p + `distance`."""
    cos, sin = (_FREQUENCIES * distance).cos().diag(), (_FREQUENCIES * distance).sin().diag()
    return torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])
