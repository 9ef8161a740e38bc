"""The network in torch, for training. The package's docstring describes it, and `OnnxNetwork` runs it without torch."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.parsing.raw_text import MAX_DISTANCE, MAX_POSITIONS, ROLE_WIDTH
from nrlib.parsing.raw_text.vocabulary import PADDING
from nrlib.parsing.trees import LABELS
from nrlib.storage.quantisation import MULTIPLIED_LEVELS, quantised, restored

_IMPOSSIBLE = -1e4  # the score of an arc that points left, or to padding
_DROPOUT = 0.1
_ROLES = 1 + len(LABELS)


class Network(nn.Module):
    """A BERT over subwords and the dictionary's tags, which scores bunsetsu boundaries and labelled arcs.

    Args:
        pieces: The number of subwords in the vocabulary.
        tags: The number of tags.
        width: Of the hidden vectors.
        inner: The width of the feed-forward layers.
        layers: The number of Transformer layers.
        heads: Attention heads in each.
    """

    def __init__(self, *, pieces: int, tags: int, width: int, inner: int, layers: int, heads: int) -> None:
        super().__init__()
        self.shape = {"pieces": pieces, "tags": tags, "width": width, "inner": inner, "layers": layers, "heads": heads}
        # Saved models name their weights by these attributes.
        self.pieces = nn.Embedding(pieces, width)
        self.tags = nn.Embedding(tags, width)
        self.positions = nn.Embedding(MAX_POSITIONS, width)
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, inner, _DROPOUT, "gelu", batch_first=True) for _ in range(layers)
        )
        for layer in self.layers:
            layer.dropout = nn.Identity()  # BERT has none inside its feed-forward layers, and drawing it takes time
        self.mix = nn.Linear(width, width)
        self.dropout = nn.Dropout(_DROPOUT)
        self.out = nn.Linear(width, 1 + _ROLES * ROLE_WIDTH)  # the start logit, the head's role, then the dependent's
        self.distance = nn.Parameter(torch.zeros(MAX_DISTANCE + 1, len(LABELS)))
        nn.init.zeros_(self.tags.weight)  # so that a pretrained encoder starts undisturbed

    @property
    def device(self) -> torch.device:
        return self.distance.device

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Read a batch of sentences.

        Args:
            rows: (batch, tokens, 4), each token's subword and three tags.

        Returns:
            Each token's logit of starting a bunsetsu, (batch, tokens), and its roles, (batch, tokens, 5 × ROLE_WIDTH).
        """
        pieces, tags = rows[..., 0], rows[..., 1:]
        hidden = self.encode(self.pieces(pieces) + self.tags(tags).sum(dim=-2), rows)
        mixed = self.dropout(functional.gelu(self.mix(hidden)))
        out = self.out(mixed).float()
        return out[..., 0], out[..., 1:]

    def encode(self, embedded: Tensor, rows: Tensor) -> Tensor:
        """The top layer's vectors for the `embedded` tokens, both (batch, tokens, width). `rows` shows the padding."""
        hidden = self.dropout(self.norm(embedded + self.positions.weight[: rows.shape[1]]))
        for layer in self.layers:
            hidden = layer(hidden, src_key_padding_mask=rows[..., -1] == PADDING)
        return hidden

    def arc_scores(self, roles: Tensor, members: Tensor) -> Tensor:
        """Score every labelled arc between the given bunsetsu.

        Args:
            roles: (batch, tokens, 5 × ROLE_WIDTH), from `forward`.
            members: (batch, bunsetsu, tokens), 1 where the bunsetsu holds the token.

        Returns:
            (batch, dependent, head × label).
        """
        summed = (members @ roles).unflatten(-1, (_ROLES, ROLE_WIDTH))
        as_head, as_dependent = summed[:, :, 0], summed[:, :, 1:]
        scores = torch.einsum("bdlw,bhw->bdhl", as_dependent, as_head).float() / ROLE_WIDTH**0.5
        index = torch.arange(members.shape[1], device=members.device)
        distance = index - index[:, None]  # (dependent, head)
        scores = scores + functional.embedding(distance.clamp(0, MAX_DISTANCE), self.distance)
        head_exists = members.any(dim=-1)[:, None]
        possible = (distance > 0) & head_exists
        return scores.masked_fill(~possible[..., None], _IMPOSSIBLE).flatten(-2)

    @torch.no_grad()
    def divide_arc_scores(self, temperature: float) -> None:
        """Each score is linear in the head's role and the distance's bias, so it is enough to divide those."""
        head_role = slice(1, 1 + ROLE_WIDTH)
        for weights in (self.out.weight[head_role], self.out.bias[head_role], self.distance):
            weights /= temperature

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The weights as they are stored: the large matrices as small integers with a scale for each row."""
        arrays: dict[str, np.ndarray] = {}
        for name, tensor in self.state_dict().items():
            weight = tensor.float().cpu().numpy()
            if self.is_quantised(name):
                levels = 127 if name == "pieces.weight" else MULTIPLIED_LEVELS
                arrays |= quantised(name, weight, levels)
            else:
                arrays[name] = weight.astype(np.float16)
        return arrays

    @classmethod
    def from_arrays(cls, shape: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """The network of this `shape` whose weights `to_arrays` gave, with its dropout off."""
        network = cls(**shape)
        network.load_state_dict({name: torch.from_numpy(array) for name, array in restored(arrays).items()})
        return network.eval()

    def is_quantised(self, name: str) -> bool:
        """Whether the parameter of this name is stored as integers."""
        return name.startswith(("layers", "pieces")) and self.get_parameter(name).ndim == 2
