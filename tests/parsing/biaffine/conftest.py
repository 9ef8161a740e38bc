import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM

from nrlib.parsing.biaffine.pretrained import tiny_bert


@pytest.fixture
def pretrained(tmp_path):
    """Write a model of two layers with the tiny tokenizer, as if it had been pretrained. Returns its folder."""

    def write(family="bert", auto_class=AutoModelForMaskedLM, seed=0, **options):
        _, tokenizer = tiny_bert()
        shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
        config = AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=0, **shape, **options)
        torch.manual_seed(seed)
        model = auto_class.from_config(config)
        for parameter in model.parameters():  # so that no bias is zero, and no norm's weight one
            parameter.data += 0.1 * torch.randn_like(parameter)
        model.save_pretrained(tmp_path / "model")
        tokenizer.save_pretrained(tmp_path / "model")
        return str(tmp_path / "model")

    return write
