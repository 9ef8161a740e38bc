"""Masked language modelling for the network, so that it reads mathematics before it learns trees."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.mlm import MASK_RATE
from nrlib.parsing.biaffine.pretrained import TINY, load_mlm_head
from nrlib.parsing.raw_text.training.batches import padded_rows
from nrlib.parsing.raw_text.training.examples import Example
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.training.pretrained import mask_embedding
from nrlib.parsing.raw_text.training.subwords import encoder_ids
from nrlib.parsing.raw_text.vocabulary import INNER, Vocabulary


class MaskedWords(nn.Module):
    """A network with its encoder's MLM head. It reads no tags, which would give a hidden word away.

    Args:
        network: From `pretrained_network`, with all its layers. It is shared, so training this model adapts it.
        encoder, vocabulary: As they were given to `pretrained_network`.
    """

    def __init__(self, network: Network, encoder: str, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.network = network
        if encoder == TINY:
            self.head: nn.Module = nn.Identity()
            bias, mask = torch.zeros(len(vocabulary.pieces)), torch.zeros(network.shape["width"])
        elif pretrained := load_mlm_head(encoder, len(network.layers)):
            self.head = pretrained.transform
            bias, mask = pretrained.bias[encoder_ids(encoder, vocabulary)], mask_embedding(encoder)
        else:
            raise NrlibError(f"{encoder!r} has no MLM head for {len(network.layers)} layers, so it cannot be adapted")
        self.bias = nn.Parameter(bias)
        self.mask = nn.Parameter(mask)  # the vocabulary has no piece for it, since parsing never meets it

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """The mean over sentences of −Σ log P(hidden subword), as a scalar. Each subword is hidden at `MASK_RATE`."""
        rows = padded_rows(examples).to(self.network.device)
        pieces = rows[..., 0]
        in_a_word = rows[..., 1] > INNER
        is_hidden = in_a_word & (torch.rand(pieces.shape).to(rows.device) < MASK_RATE)
        embedded = torch.where(is_hidden[..., None], self.mask, self.network.pieces(pieces))
        states = self.head(self.network.encode(embedded, rows)[is_hidden])  # (hidden subwords, width)
        logits = functional.linear(states, self.network.pieces.weight, self.bias).float()
        return functional.cross_entropy(logits, pieces[is_hidden], reduction="sum") / len(examples)

    def validation_loss(self, batches: Sequence[Sequence[Example]]) -> float:
        """The mean `loss` of some batches. The same subwords are hidden at every call."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return sum(self.loss(batch).item() for batch in batches) / len(batches)
