import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    BartConfig,
    BartForConditionalGeneration,
    PreTrainedTokenizerFast,
)

from nrlib import NrlibError
from nrlib.arithmetic import Reasoner, attention, generate, read, read_problems, tokenize
from nrlib.arithmetic.seq2seq.tokens import END, MASK, TOKENS, Vocabulary
from nrlib.training import Schedule, train

PROBLEMS = [read(text) for text in ("a = 1, a =", "b = 7 - 130, c = 2, b =", "c = 1111, c =", "d = 3 - 28, d =")]
encode = Vocabulary().encode


def bart_token(token):
    return "<mask>" if token == MASK else token


def tiny(**options):
    return Reasoner.build("tiny", pretrained=False, dropout=0, **options)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A folder like bart-base's: a larger vocabulary in another order, and settings that spoil decoding."""
    folder = tmp_path_factory.mktemp("bart")
    words = [*TOKENS[:4], *(f"word{i}" for i in range(50)), *map(bart_token, reversed(TOKENS[4:]))]
    vocabulary = {word: index for index, word in enumerate(words)}
    backend = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    PreTrainedTokenizerFast(tokenizer_object=backend, mask_token="<mask>").save_pretrained(folder)
    sizes = {f"{part}_{k}": v for part in ("encoder", "decoder") for k, v in (("layers", 1), ("ffn_dim", 64))}
    torch.manual_seed(0)
    stock = BartForConditionalGeneration(BartConfig(vocab_size=len(words), d_model=32, init_std=0.1, **sizes)).eval()
    stock.final_logits_bias.normal_()
    stock.generation_config.update(num_beams=4, no_repeat_ngram_size=3, forced_bos_token_id=0)
    stock.save_pretrained(folder)
    return str(folder), stock, torch.tensor([vocabulary[bart_token(token)] for token in TOKENS])


def test_numbers_are_split_into_digits_and_signs_stay_apart():
    assert tokenize("128") == ["<s>", "1", "2", "8", "</s>"]
    assert tokenize("5 - -3") == ["<s>", "5", "-", "-", "3", "</s>"]


def test_without_a_shift_the_logits_are_the_published_models(published):
    folder, stock, rows = published
    ours = Reasoner.build(folder, shift=0, dropout=0).train()([PROBLEMS[1]], ["-123"]).logits
    source, written = (rows[torch.tensor([ids])] for ids in (encode(PROBLEMS[1]), [END, *encode("-123")[1:-1]]))
    torch.testing.assert_close(ours, stock(source, decoder_input_ids=written).logits[..., rows])


def test_scratch_has_the_same_shape_and_other_weights(published):
    lm, scratch = (Reasoner.build(published[0], pretrained=pretrained) for pretrained in (True, False))
    assert [p.shape for p in lm.parameters()] == [p.shape for p in scratch.parameters()]
    assert not torch.equal(lm.bart.lm_head.weight, scratch.bart.lm_head.weight)
    assert scratch.bart.lm_head.weight is scratch.bart.model.encoder.embed_tokens.weight


@pytest.mark.parametrize("pretrained", [True, False])
def test_repeated_digits_and_signs_can_be_written_alone_or_in_a_batch(published, pretrained):
    model = Reasoner.build(published[0], pretrained=pretrained, shift=0, dropout=0)
    schedule = Schedule(steps=150, learning_rate=5e-3, validations=1)
    train(model, PROBLEMS, schedule, loss=Reasoner.loss, validate=lambda m: m.accuracy(PROBLEMS))
    assert model.answer(PROBLEMS) == [model.answer([p])[0] for p in PROBLEMS] == ["1", "-123", "1111", "-25"]
    assert model.accuracy([*PROBLEMS[:3], read("c = 11111, c =")]) == 75


def test_padding_changes_no_loss():
    model = tiny().eval()
    torch.testing.assert_close(model.loss(PROBLEMS), sum(model.loss([p]) for p in PROBLEMS) / len(PROBLEMS))


def test_equal_rows_get_their_own_shifts_in_training_only():
    model, rows = tiny(shift=3), ([PROBLEMS[0]] * 100, ["1"] * 100)

    def distinct():
        states = model(*rows).encoder_last_hidden_state
        return len((states - states[0]).norm(dim=(1, 2)).round(decimals=2).unique())

    positions = model.bart.model.encoder.embed_positions
    starts = positions(torch.zeros(100, 5))[:, 0].unique(dim=0)
    assert torch.equal(starts, positions.weight[2:6].unique(dim=0))  # 0 to K, after BART's offset of 2
    assert distinct() == 4
    model.eval()
    assert distinct() == 1


def test_an_input_beyond_the_position_table_is_refused():
    model, long = tiny(shift=100), generate(3, 25, "test", 1)
    assert len(model.answer(long)) == 1
    with pytest.raises(NrlibError, match="shifted by up to 100, does not fit the model's 256 positions"):
        model.loss(long)


def test_a_saved_model_gives_the_same_logits_in_a_new_process(published):
    model = Reasoner.build(published[0], shift=7).eval()
    model.save("model.safetensors")
    code = "from nrlib.arithmetic import Reasoner\n"
    code += "print(Reasoner.load('model.safetensors')(['a=128,a='], ['128']).logits.tolist())"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(model(["a=128,a="], ["128"]).logits.tolist())
    assert Reasoner.load("model.safetensors").bart.model.encoder.embed_positions.shift == 7


def test_a_model_out_of_reach_is_one_line():
    with pytest.raises(NrlibError, match=r"^cannot load the model 'nobody/nothing': check the name and the network.*$"):
        Reasoner.build("nobody/nothing")


def test_other_files_are_not_loaded(tmp_path):
    torch.save({"a": torch.ones(1)}, tmp_path / "pickle.pt")
    with pytest.raises(NrlibError, match="cannot read"):
        Reasoner.load(tmp_path / "pickle.pt")


def test_a_reasoner_of_format_1_computes_what_it_did():
    old = Reasoner.load(Path(__file__).parents[2] / "format_1/reasoner.safetensors")
    logits = old(["a=128,a="], ["1"]).logits[0, 0, :4].tolist()
    assert old.shift == 7 and logits == pytest.approx([-0.242692, 0.0, 2.176693, 0.411699], abs=1e-5)


SIZES = {f"{part}_{k}": v for part in ("encoder", "decoder") for k, v in (("layers", 1), ("ffn_dim", 64))}
OTHERS = {
    "t5": {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0},
    "pegasus": dict(d_model=32, init_std=0.1, encoder_attention_heads=2, decoder_attention_heads=2, **SIZES),
    "gpt2": {"n_embd": 32, "n_layer": 1, "n_head": 2, "bos_token_id": 1, "eos_token_id": 1},
    "llama": {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2},
}


@pytest.mark.parametrize("kind", OTHERS)
def test_another_architecture_keeps_its_weights_learns_and_is_saved(kind):
    words = ["<pad>", "</s>", "<unk>", *(f"word{i}" for i in range(50)), *"0123456789abcd=-,"]  # and no + or ^
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "<unk>"))
    PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>").save_pretrained("published")
    config = AutoConfig.for_model(kind, vocab_size=len(words), **OTHERS[kind])
    torch.manual_seed(0)
    stock = (AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM).from_config(config)
    stock.save_pretrained("published")

    model = Reasoner.build("published", shift=3, dropout=0).eval()
    ours, theirs = (network.get_input_embeddings().weight for network in (model.bart, stock))
    assert torch.equal(ours[TOKENS.index("7")], theirs[words.index("7")]) and len(ours) == len(TOKENS)
    torch.testing.assert_close(model.loss(PROBLEMS), sum(model.loss([p]) for p in PROBLEMS) / len(PROBLEMS))
    schedule = Schedule(steps=200, learning_rate=2e-2 if kind == "t5" else 5e-3, validations=1)
    train(model, PROBLEMS, schedule, loss=Reasoner.loss, validate=lambda m: m.accuracy(PROBLEMS))
    model.save("model.safetensors")
    loaded = Reasoner.load("model.safetensors")
    assert loaded.answer(PROBLEMS) == [loaded.answer([p])[0] for p in PROBLEMS] == ["1", "-123", "1111", "-25"]
    assert attention(loaded, PROBLEMS[1]).shape == (len("-123") + 1, len(tokenize(PROBLEMS[1])))


def test_an_encoder_is_refused():
    AutoConfig.for_model("bert").save_pretrained("bert")
    with pytest.raises(NrlibError, match="a bert model does not write text"):
        Reasoner.build("bert")


def test_new_symbols_are_learned_and_saved():
    Path("own.jsonl").write_text('{"input": "2 × 3", "answer": 6.0}\n\n{"input": "6 ÷ 4", "answer": "3 / 2"}', "utf-8")
    problems, model = read_problems("own.jsonl"), tiny(shift=0)
    before = model.eval()(PROBLEMS[:1], ["1"]).logits.detach()
    assert model.add_symbols(problems) == ["/", "×", "÷"] and not model.add_symbols(problems)
    torch.testing.assert_close(model(PROBLEMS[:1], ["1"]).logits[..., : len(TOKENS)].detach(), before)
    train(model, problems, Schedule(steps=100, learning_rate=5e-3), loss=Reasoner.loss, validate=lambda _: 0)
    model.save("model.safetensors")
    assert Reasoner.load("model.safetensors").answer(problems) == ["6", "3/2"]


def test_the_small_models_size_can_be_chosen():
    config = Reasoner.build("small", pretrained=False, width=128, depth=4).bart.config
    assert (config.d_model, config.encoder_layers, config.decoder_layers) == (128, 4, 2)
    with pytest.raises(NrlibError, match="multiple of 16"):
        Reasoner.build("small", pretrained=False, width=100)
