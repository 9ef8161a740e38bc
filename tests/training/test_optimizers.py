import pytest
import torch
from torch import nn

from nrlib import NrlibError
from nrlib.training import Schedule, dg_maml, train
from nrlib.training.optimizers import Muon, optimizers_for, orthogonalised


@pytest.mark.parametrize("shape", [(3, 8, 20), (3, 20, 8)])
def test_singular_values_end_near_one_and_the_directions_stay(shape):
    torch.manual_seed(0)
    matrices = torch.randn(shape) * torch.tensor([0.01, 1, 100])[:, None, None]
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    inside = left.mT @ orthogonalised(matrices) @ right.mT
    values = inside.diagonal(dim1=1, dim2=2)
    assert values.min() > 0.6 and values.max() < 1.25
    torch.testing.assert_close(inside, values.diag_embed(), atol=1e-4, rtol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_it_takes_the_steps_of_torchs_own_muon(dtype):
    torch.manual_seed(0)
    ours = [nn.Parameter(torch.randn(shape)) for shape in ((6, 12), (6, 12), (12, 6))]
    theirs = [nn.Parameter(matrix.detach().clone()) for matrix in ours]
    optimizers = [
        Muon([{"params": ours, "lr": 0.1}], weight_decay=0.05, dtype=dtype),
        torch.optim.Muon(theirs, lr=0.1, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = torch.randn_like(one)
            other.grad = one.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)  # torch's works in bfloat16


def test_embeddings_tied_heads_and_vectors_stay_with_adamw():
    model = nn.Sequential(nn.Embedding(5, 4), nn.Linear(4, 4), nn.Linear(4, 5, bias=False))
    model[2].weight = model[0].weight
    optimizers = optimizers_for(model, Schedule(steps=1, optimizer="muon"))
    shapes = {name: [tuple(p.shape) for p in o.param_groups[0]["params"]] for name, o in optimizers.items()}
    assert shapes == {"adamw": [(5, 4), (4,)], "muon": [(4, 4)]}
    with pytest.raises(NrlibError, match="did you mean 'muon'"):
        Schedule(steps=1, optimizer="Muon")


@pytest.mark.parametrize(("optimizer", "gains_decay"), [("adamw", True), ("muon", False)])
def test_beside_muon_the_layer_norms_gains_do_not_decay(optimizer, gains_decay):
    model = nn.Sequential(nn.Linear(2, 2), nn.LayerNorm(2))
    before = model[0].weight.detach().clone()
    schedule = Schedule(steps=3, learning_rate=0.1, weight_decay=0.5, optimizer=optimizer, device="cpu")
    train(model, [0], schedule, loss=lambda model, _: 0 * model(torch.ones(2)).sum(), validate=lambda _: 0)
    assert model[0].weight.norm() < before.norm() and bool((model[1].weight < 1).all()) == gains_decay


def test_dg_maml_learns_under_muon():
    def loss(model, batch):
        x = torch.tensor(batch, device=model[0].weight.device)[:, None]
        return (model(x) - x.abs()).square().mean()

    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 1))
    pairs = [(x / 10, -x / 10) for x in range(11)]
    schedule = Schedule(steps=150, learning_rate=0.1, optimizer="muon")
    history = train(model, pairs, schedule, loss=dg_maml(loss, 0.01), validate=lambda m: -loss(m, [-0.8, 0.5]).item())
    assert history.score.max() > -0.002
