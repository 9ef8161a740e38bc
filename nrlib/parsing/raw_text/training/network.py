"""The network in torch, for training. `engine.py` runs the same one without torch."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.parsing.raw_text.engine import ARC, FAR, POSITIONS
from nrlib.parsing.raw_text.vocabulary import PADDING
from nrlib.parsing.trees import LABELS
from nrlib.storage.quantisation import quantised, restored

_IMPOSSIBLE, _DROPOUT = -1e4, 0.1


class Reading(NamedTuple):
    vectors: Tensor  # (batch, tokens, width)
    starts: Tensor  # (batch, tokens): the logit that a bunsetsu starts here
    roles: Tensor  # (batch, tokens, 5 × ARC): as a head, and as a dependent under each label


class Network(nn.Module):
    """A BERT over subwords and the dictionary's tags. A bunsetsu's vectors are the sums of its tokens'."""

    def __init__(self, *, pieces: int, tags: int, width: int, inner: int, layers: int, heads: int) -> None:
        super().__init__()
        self.shape = {"pieces": pieces, "tags": tags, "width": width, "inner": inner, "layers": layers, "heads": heads}
        self.pieces, self.tags = nn.Embedding(pieces, width), nn.Embedding(tags, width)
        self.positions, self.norm = nn.Embedding(POSITIONS, width), nn.LayerNorm(width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, inner, _DROPOUT, "gelu", batch_first=True) for _ in range(layers)
        )
        for layer in self.layers:
            layer.dropout = nn.Identity()  # BERT has none inside its feed-forward layers, and drawing it takes time
        self.mix, self.dropout = nn.Linear(width, width), nn.Dropout(_DROPOUT)
        self.out = nn.Linear(width, 1 + (1 + len(LABELS)) * ARC)
        self.distance = nn.Parameter(torch.zeros(FAR + 1, len(LABELS)))
        nn.init.zeros_(self.tags.weight)  # so that a pretrained encoder starts undisturbed

    def forward(self, rows: Tensor) -> Reading:
        """`rows` is (batch, tokens, 4)."""
        x = self.pieces(rows[..., 0]) + self.tags(rows[..., 1:]).sum(-2) + self.positions.weight[: rows.shape[1]]
        x = self.dropout(self.norm(x))
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=rows[..., -1] == PADDING)
        out = self.out(self.dropout(functional.gelu(self.mix(x)))).float()
        return Reading(x, out[..., 0], out[..., 1:])

    def arcs(self, reading: Reading, members: Tensor) -> Tensor:
        """Scores of (batch, dependent, head × label). `members` is (batch, bunsetsu, tokens): who holds each token."""
        roles = (members @ reading.roles).unflatten(-1, (-1, ARC))  # (batch, bunsetsu, 5, ARC)
        scores = torch.einsum("bdla,bha->bdhl", roles[:, :, 1:], roles[:, :, 0]).float() / ARC**0.5
        index = torch.arange(members.shape[1], device=members.device)
        span = index - index[:, None]
        possible = (span > 0) & members.any(-1)[:, None]
        scores = scores + functional.embedding(span.clamp(0, FAR), self.distance)
        return scores.masked_fill(~possible[..., None], _IMPOSSIBLE).flatten(-2)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The weights as they are stored: the large matrices as small integers with a scale for each row."""
        arrays: dict[str, np.ndarray] = {}
        for name, tensor in self.state_dict().items():
            weight = tensor.float().cpu().numpy()
            if self.is_quantised(name):
                # Processors without VNNI overflow when they multiply weights of a full 8 bits.
                arrays |= quantised(name, weight, 127 if name == "pieces.weight" else 63)
            else:
                arrays[name] = weight.astype(np.float16)
        return arrays

    @classmethod
    def from_arrays(cls, shape: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        network = cls(**shape)
        network.load_state_dict({name: torch.from_numpy(array) for name, array in restored(arrays).items()})
        return network.eval()

    def is_quantised(self, name: str) -> bool:
        return name.startswith(("layers", "pieces")) and self.get_parameter(name).ndim == 2
