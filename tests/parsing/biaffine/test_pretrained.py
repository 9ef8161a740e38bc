import pytest
import torch
from transformers import AutoModel, AutoModelForMaskedLM

from nrlib.parsing import Adaptation, Encoder, MaskedModel, analyse


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
@pytest.mark.parametrize("layers", [0, 2])
def test_an_uncut_encoder_fills_a_gap_as_the_pretrained_model_does(pretrained, family, layers):
    folder = pretrained(family)
    model = MaskedModel(Encoder.build(folder, layers=layers))
    tokenizer = model.encoder.tokenizer
    ids = tokenizer.convert_tokens_to_ids(["[CLS]", "ね", "こ", "[MASK]", "い", "る", "[SEP]"])
    logits = AutoModelForMaskedLM.from_pretrained(folder)(torch.tensor([ids])).logits[0, 3]
    ours = model.fill("ねこ", "いる").drop("formula")
    theirs = logits[tokenizer.convert_tokens_to_ids(list(ours.index))].softmax(0)
    assert (ours / ours.sum()).tolist() == pytest.approx(theirs.tolist(), rel=1e-3)


def test_a_pretrained_head_is_not_fitted_again(pretrained):
    model, texts = MaskedModel(Encoder.build(pretrained())), [analyse("ねこがいる")] * 32
    before = model.measure(texts)
    assert Adaptation(epochs=1, learning_rate=1e-3).fit_head(model, texts, texts).empty
    assert model.measure(texts) == before


def test_no_head_is_taken_from_a_cut_encoder_or_from_one_that_has_none(pretrained):
    assert not MaskedModel(Encoder.build(pretrained(), layers=1)).has_pretrained_head
    assert not MaskedModel(Encoder.build(pretrained(auto_class=AutoModel))).has_pretrained_head
    assert not MaskedModel(Encoder.build(pretrained(tie_word_embeddings=False))).has_pretrained_head
