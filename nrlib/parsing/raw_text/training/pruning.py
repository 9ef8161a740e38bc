"""A faster network, with fewer units in its feed-forward layers."""

from collections.abc import Sequence
from contextlib import ExitStack

import torch
from torch import Tensor, nn

from nrlib.parsing.raw_text.training.batches import collate
from nrlib.parsing.raw_text.training.examples import Example
from nrlib.parsing.raw_text.training.network import Network


@torch.no_grad()
def prune_feed_forward(network: Network, inner: int, sample: Sequence[Example]) -> Network:
    """A copy whose feed-forward layers each keep only the units that matter most.

    A unit's importance is the standard deviation of its activation × the norm of its outgoing weights.
    A dropped unit's mean contribution moves into the bias.

    Args:
        network: Its dropout is turned off, and its weights are left as they are.
        inner: How many units each layer keeps.
        sample: The sentences on which activations are measured.
    """
    weights = network.eval().state_dict()
    for layer, activations in enumerate(_activations(network, sample)):
        up, down = f"layers.{layer}.linear1", f"layers.{layer}.linear2"
        outgoing = weights[f"{down}.weight"]  # (width, units)
        importance = activations.std(dim=0) * outgoing.norm(dim=0)
        ranked = importance.argsort(descending=True)
        kept, dropped = ranked[:inner], ranked[inner:]
        weights[f"{up}.weight"] = weights[f"{up}.weight"][kept]
        weights[f"{up}.bias"] = weights[f"{up}.bias"][kept]
        weights[f"{down}.weight"] = outgoing[:, kept]
        weights[f"{down}.bias"] = weights[f"{down}.bias"] + outgoing[:, dropped] @ activations[:, dropped].mean(dim=0)
    pruned = Network(**network.shape | {"inner": inner})
    pruned.load_state_dict(weights)
    return pruned


def _activations(network: Network, sample: Sequence[Example]) -> list[Tensor]:
    """For each layer, its feed-forward units' activations at the first subword of every word: (words, units)."""
    batch = collate(sample, network.device)
    activations = []

    def record(_: nn.Module, inputs: tuple[Tensor]) -> None:
        activations.append(inputs[0][batch.word_starts])

    with ExitStack() as hooks:
        for layer in network.layers:
            hooks.enter_context(layer.get_submodule("linear2").register_forward_pre_hook(record))
        network(batch.rows)
    return activations
