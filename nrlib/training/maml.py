"""DG-MAML (Algorithm 1 of the thesis) for any torch module."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.attention import SDPBackend, sdpa_kernel

M = TypeVar("M", bound=nn.Module)
E = TypeVar("E")


def dg_maml(
    loss: Callable[[M, Sequence[E]], Tensor], inner_rate: float, *, first_order: bool = False
) -> Callable[[M, Sequence[tuple[E, E]]], Tensor]:
    """Turn a loss on examples into DG-MAML's loss on (meta-train, meta-test) pairs, for `train`.

    L(θ) = L_train(θ) + L_test(θ - α ∇L_train(θ))

    Args:
        loss: (model, batch of examples) → a tensor of shape ().
        inner_rate: α.
        first_order: Treat the inner gradient as a constant.

    Returns:
        (model, batch of pairs) → a tensor of shape ().
    """

    def meta_loss(model: M, pairs: Sequence[tuple[E, E]]) -> Tensor:
        bound = _Bound(model, loss)
        theta = {name: p for name, p in bound.named_parameters() if p.requires_grad}
        with sdpa_kernel(SDPBackend.MATH):  # the fused attention kernels have no second derivative
            train_loss = bound([example for example, _ in pairs])
        gradients = torch.autograd.grad(
            train_loss, list(theta.values()), create_graph=not first_order, retain_graph=True, materialize_grads=True
        )
        stepped = {name: p.sub(g, alpha=inner_rate) for (name, p), g in zip(theta.items(), gradients, strict=True)}
        test_examples = [example for _, example in pairs]
        return train_loss + functional_call(bound, _every_slot(bound, stepped), (test_examples,), tie_weights=False)

    return meta_loss


def gradient_agreement(model: M, loss: Callable[[M, Sequence[E]], Tensor], pairs: Sequence[tuple[E, E]]) -> float:
    """The cosine between the gradients of the pairs' two sides, which DG-MAML is meant to raise.

    `loss` is the one that `dg_maml` takes, and `pairs` are one batch. The result lies between -1 and 1.
    """
    theta = [p for p in model.parameters() if p.requires_grad]

    def gradient(examples: Sequence[E]) -> Tensor:
        parts = torch.autograd.grad(loss(model, examples), theta, materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])

    meta_train, meta_test = zip(*pairs, strict=True)
    return torch.cosine_similarity(gradient(meta_train), gradient(meta_test), dim=0).item()


class _Bound(nn.Module):
    """A model whose `forward` is its loss, since `functional_call` can call nothing else."""

    def __init__(self, model: nn.Module, loss: Callable[[Any, Any], Tensor]) -> None:
        super().__init__()
        self.model, self.loss = model, loss

    def forward(self, batch: Sequence[object]) -> Tensor:
        return self.loss(self.model, batch)


def _every_slot(module: nn.Module, values: dict[str, Tensor]) -> dict[str, Tensor]:
    """Give tied weights one value, naming each module once.

    `functional_call` swaps a module that has two names twice, and then fails to put its parameters back.
    """
    by_identity = {id(module.get_parameter(name)): value for name, value in values.items()}
    return {
        name: by_identity[id(parameter)]
        for prefix, part in module.named_modules()
        for name, parameter in part.named_parameters(prefix, recurse=False, remove_duplicate=False)
        if id(parameter) in by_identity
    }
