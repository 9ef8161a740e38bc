import gc

import pytest
import torch
from torch import nn

from nrlib.arithmetic import Reasoner, generate
from nrlib.training import Schedule, dg_maml, gradient_agreement, train

PAIRS = list(zip(generate(3, 1, "train", 3), generate(3, 2, "train", 3), strict=True))


def bart(attention="eager"):
    model = Reasoner.build("tiny", pretrained=False, shift=0, dropout=0).double()
    model.bart.config._attn_implementation = attention
    return model


def slopes(model, loss, direction):
    """The loss's slope along `direction`, by its gradient and by finite differences."""
    theta = list(model.parameters())
    analytic = torch.cat([g.flatten() for g in torch.autograd.grad(loss(model, PAIRS), theta)]) @ direction
    start, values = nn.utils.parameters_to_vector(theta).detach(), []
    for offset in (1e-6, -1e-6, 0):
        nn.utils.vector_to_parameters(start + offset * direction, theta)
        values.append(loss(model, PAIRS).item())
    return analytic.item(), (values[0] - values[1]) / 2e-6


@pytest.mark.parametrize("attention", ["eager", "sdpa"])  # without dropout, sdpa has no second derivative
def test_the_gradient_matches_finite_differences_and_first_order_does_not(attention):
    model = bart(attention)
    direction = torch.randn_like(nn.utils.parameters_to_vector(model.parameters())) / 100
    analytic, numeric = slopes(model, dg_maml(Reasoner.loss, 0.01), direction)
    assert analytic == pytest.approx(numeric, rel=1e-5)
    first_order, _ = slopes(model, dg_maml(Reasoner.loss, 0.01, first_order=True), direction)
    assert first_order != pytest.approx(numeric, rel=1e-2)


def test_it_is_algorithm_1_on_a_model_solved_by_hand():
    model = nn.Linear(1, 1, bias=False)
    nn.init.constant_(model.weight, 1)

    def loss(model, batch):
        return (model.weight.sum() - batch[0]) ** 2

    value = dg_maml(loss, 0.25)(model, [(3, 5)])  # θ' = 1 - 0.25 · 2(1 - 3) = 2, and dθ'/dθ = 0.5
    value.backward()
    assert value.item() == (1 - 3) ** 2 + (2 - 5) ** 2
    assert model.weight.grad.item() == 2 * (1 - 3) + 2 * (2 - 5) * 0.5
    assert gradient_agreement(model, loss, [(3, 5)]) == 1
    assert gradient_agreement(model, loss, [(3, -5)]) == -1


def test_the_inner_step_reaches_tied_weights_and_leaves_them_tied():
    model, stepped = bart(), bart()
    before = dict(model.named_parameters(remove_duplicate=False))
    value = dg_maml(Reasoner.loss, 0.1)(model, PAIRS)
    assert all(p is before[name] for name, p in model.named_parameters(remove_duplicate=False))
    train_loss = stepped.loss([a for a, _ in PAIRS])
    train_loss.backward()
    torch.optim.SGD(stepped.parameters(), 0.1).step()
    torch.testing.assert_close(value, train_loss + stepped.loss([b for _, b in PAIRS]))


def test_a_module_with_two_names_survives():
    layer = nn.Linear(1, 1)
    model, weight = nn.Sequential(layer, nn.Tanh(), layer), layer.weight
    dg_maml(lambda model, batch: model(torch.tensor([batch])).sum(), 0.1)(model, [(1.0, 2.0)]).backward()
    assert layer.weight is weight and weight.grad is not None


def test_no_graph_outlives_its_step():
    def live_tensors(_):
        gc.collect()
        return sum(type(thing) is torch.Tensor for thing in gc.get_objects())

    schedule = Schedule(steps=50, validations=5, device="cpu")
    history = train(bart(), PAIRS, schedule, loss=dg_maml(Reasoner.loss, 0.01), validate=live_tensors)
    assert history.score[1:].nunique() == 1
