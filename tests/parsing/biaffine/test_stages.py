"""A cached stage of adaptation is used only by what would have trained the same one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tokenizers import normalizers

import nrlib
from nrlib.parsing import Adaptation, Encoder, MaskedModel, analyse
from nrlib.parsing.biaffine import mlm

TEXTS = [analyse("$f(x) = 0$のねは$x = 1$だ")] * 16
RECIPE = {"epochs": 2, "learning_rate": 1e-2, "device": "cpu"}


def masked(kind=MaskedModel, name="tiny"):
    return kind(Encoder.build(name, formulas="math"))


def stages():
    return len(list(Path(os.environ["NRLIB_CACHE"]).glob("stages/*.safetensors")))


def adapted(model, texts=TEXTS, stage="adapt", **changes):
    getattr(Adaptation(**RECIPE | changes), stage)(model, texts, TEXTS)
    return torch.cat([parameter.flatten() for parameter in model.parameters() if parameter.requires_grad])


@pytest.fixture(params=["fit_head", "adapt"])
def retrains(request):
    """Train a stage. Returns a test of whether another model gets a stage of its own, with other weights."""
    first = adapted(masked(), stage=request.param)

    def check(model, *texts, **changes):
        weights = adapted(model, *texts, stage=request.param, **changes)
        assert (stages() == 1) == torch.equal(weights, first)
        return stages() == 2

    return check


def test_the_same_stage_is_found_whatever_the_model_has_read_and_on_any_device(retrains):
    model = masked()
    model.fill("ほかの", "ことば")
    assert not retrains(model.eval(), device="cpu:0")


def test_what_follows_a_stage_is_the_same_whether_it_was_trained_or_found():
    def run():
        model = masked()
        history = Adaptation(**RECIPE).adapt(model, TEXTS, TEXTS)
        return history.to_dict(), model.training, torch.rand(1).item()

    assert run() == run()


def test_other_text(retrains):
    assert retrains(masked(), [*TEXTS[1:], analyse("これはほかのながいぶんしょうになっている")])


def test_another_seed(retrains):
    assert retrains(masked(), seed=1)


def test_a_patched_mask_rate(retrains, monkeypatch):
    monkeypatch.setattr(mlm, "MASK_RATE", 0.5)
    assert retrains(masked())


def test_one_changed_embedding_far_into_the_table(retrains):
    model = masked()
    model.encoder.word_embeddings.data[-1, -1] += 1
    assert retrains(model)


def test_changed_dropout(retrains):
    model = masked()
    model.encoder.bert.embeddings.dropout.p = 0.5
    assert retrains(model)


def test_a_changed_tokenizer_even_after_it_was_used(retrains):
    model = masked()
    model.encoder.size(TEXTS[0])
    model.encoder.tokenizer.backend_tokenizer.normalizer = normalizers.Replace("ね", "ぬ")
    assert retrains(model)


@pytest.mark.parametrize("change", [{"hidden_act": "relu"}, {"layer_norm_eps": 0.1}, {"is_decoder": True}])
def test_a_changed_config_in_the_same_folder(pretrained, change):
    first = adapted(masked(name=pretrained()))
    assert not torch.equal(adapted(masked(name=pretrained(**change))), first) and stages() == 2


def squared_logits(self, texts):
    logits, _ = self(texts)
    return logits.square().sum()


def test_a_subclass_with_its_own_loss(retrains):
    class Mine(MaskedModel):
        loss = squared_logits

    assert retrains(masked(Mine))


def test_a_loss_patched_onto_the_class(retrains, monkeypatch):
    monkeypatch.setattr(MaskedModel, "loss", squared_logits)
    assert retrains(masked())


def test_a_loss_patched_onto_one_model(retrains):
    model = masked()
    model.loss = squared_logits.__get__(model)
    assert retrains(model)


def test_a_subclasss_own_setting():
    class Smoothed(MaskedModel):
        def loss(self, texts):
            return torch.nn.functional.cross_entropy(*self(texts), label_smoothing=self._smoothing, reduction="sum")

    for smoothing in (0.1, 0.2, 0.1):
        model = masked(Smoothed)
        model._smoothing = smoothing
        adapted(model)
    assert stages() == 2


def test_the_new_token_moves_at_its_own_rate():
    def distance(**changes):
        model = masked()
        start = model.encoder.formulas.table.detach().clone()
        adapted(model, learning_rate=1e-5, **changes)
        return (model.encoder.formulas.table - start).norm()

    assert distance(token_rate=1e-3) > 50 * distance()


PROGRAM = f"""
from nrlib.parsing import Adaptation, Encoder, MaskedModel, analyse
texts = [analyse("$f(x) = 0$のねは$x = 1$だ")] * 16
Adaptation(**{RECIPE}).adapt(MaskedModel(Encoder.build("tiny", formulas="math")), texts, texts)
"""


def test_another_process_finds_the_stage_until_the_mask_rate_is_edited():
    adapted(masked())
    shutil.copytree(Path(nrlib.__file__).parent, "nrlib")  # the working folder's copy is the one imported
    source = Path("nrlib/parsing/biaffine/mlm.py")
    for old, new, expected in (("# Devlin", "# As in Devlin", 1), ("MASK_RATE = 0.15", "MASK_RATE = 0.5", 2)):
        source.write_text(source.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        subprocess.run([sys.executable, "-c", PROGRAM], check=True)
        assert stages() == expected
