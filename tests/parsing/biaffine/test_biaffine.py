from pathlib import Path

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertJapaneseTokenizer, BertModel, PreTrainedTokenizerFast

from nrlib import DATA, NrlibError
from nrlib.parsing import Biaffine, Encoder, Parser, Sentence, load_treebank, score
from nrlib.training import Schedule, train

SPECIAL = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
EXAMPLE = Sentence.from_chunks(["点", "$P$を", "求めよ。"])


@pytest.fixture(scope="module")
def trees():
    return load_treebank()[:12]


def save_bert(folder, **options):
    shape = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=20, **shape, **options)).save_pretrained(folder)


def tokens(encoder):
    return [encoder.tokenize([word]) for word in EXAMPLE.morphemes]


def test_it_learns_heads_and_labels(trees):
    parser = Parser(Encoder.build("tiny", freeze_embeddings=False), labels=True, distance=True)
    schedule = Schedule(steps=150, learning_rate=5e-3, validations=1)
    train(parser, trees, schedule, loss=Parser.loss, validate=lambda p: score(trees, p.parse(trees))["accuracy"])
    assert parser.parse(trees) == trees


def test_even_an_untrained_parser_gives_trees_whatever_their_batch(trees):
    parser, sentences = Parser(Encoder.build("tiny")).eval(), [*trees, Sentence.from_chunks(["以上。"])]
    parsed = parser.parse(sentences)
    assert all(p.is_tree and p.text == s.text for p, s in zip(parsed, sentences, strict=True))
    assert parsed == [parser.parse([sentence])[0] for sentence in sentences]
    torch.testing.assert_close(parser.loss(sentences), sum(parser.loss([s]) for s in sentences) / len(sentences))


def test_an_arcs_score_reads_the_dependents_form_word_and_the_heads_content_word():
    parser = Parser(Encoder.build("tiny"))
    vectors = torch.randn(1, 5, parser.encoder.width, requires_grad=True)  # 点 $P$ を 求めよ 。
    parser.encoder.forward = lambda _: vectors
    scores, _, _ = parser([EXAMPLE])
    for arc, expected in (((0, 1), [0, 1]), ((1, 2), [2, 3])):
        (gradient,) = torch.autograd.grad(scores[0][arc], vectors, retain_graph=True)
        assert gradient[0].any(-1).nonzero().flatten().tolist() == expected


def test_tohoku_berts_tokenizer_which_names_no_dictionary_and_gives_no_offsets(tmp_path):
    words = [*SPECIAL.values(), "点", "を", "求め", "よ", "。"]
    (tmp_path / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false, "word_tokenizer_type": "mecab"}')
    save_bert(tmp_path, tokenizer_class="BertJapaneseTokenizer")
    encoder = Encoder.build(str(tmp_path), layers=2)
    assert isinstance(encoder.tokenizer, BertJapaneseTokenizer) and len(encoder.bert.encoder.layer) == 2
    assert tokens(encoder) == [["点"], ["[UNK]"], ["を"], ["求め", "よ"], ["。"]]
    assert Parser(encoder).parse([EXAMPLE])[0].is_tree
    with pytest.raises(NrlibError, match="layers must be from 0 to 3"):
        Encoder.build(str(tmp_path), layers=4)


def test_sentencepiece_puts_no_space_mark_first(tmp_path):
    pieces = [*SPECIAL.values(), "▁", "点", "を", "求め", "よ", "。"]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    PreTrainedTokenizerFast(tokenizer_object=backend, **SPECIAL).save_pretrained(tmp_path)
    save_bert(tmp_path)
    assert tokens(Encoder.build(str(tmp_path))) == [["点"], ["[UNK]"], ["を"], ["求め", "よ"], ["。"]]


def test_a_sentence_beyond_the_window_is_never_cut_silently():
    with pytest.raises(NrlibError, match="subwords; the encoder reads 512"):
        Parser(Encoder.build("tiny")).parse([Sentence.from_chunks(["$a$，"] * 400 + ["求めよ。"])])


@pytest.mark.parametrize("formulas", ["unk", "math", "mixed", "exprbert"])
def test_a_saved_parser_scores_as_it_did(trees, formulas):
    parser = Parser(Encoder.build("tiny", formulas=formulas, seed=3), labels=True, distance=True, width=16)
    train(parser, trees, Schedule(steps=2, learning_rate=1e-2), loss=Parser.loss, validate=lambda _: 0)
    parser.save("parser.safetensors")
    assert torch.equal(Parser.load("parser.safetensors").loss(trees), parser.loss(trees))


def test_a_parser_of_format_1_scores_as_it_did_then():
    parser = Parser.load(Path(__file__).parents[2] / "format_1/parser.safetensors")
    sentence = Sentence.from_chunks(["この", "$P$を", "$Q$へ", "うつせ。"])
    scores, _, _ = parser([sentence])
    assert scores[0, 0, 1:].tolist() == pytest.approx([-1.1820, -2.7198, 0.1881], abs=1e-3)
    assert parser.loss([sentence]).item() == pytest.approx(4.4602, abs=1e-3)


def test_biaffine_computes_its_formula():
    layer, dependents, heads = Biaffine(16), torch.randn(1, 3, 16), torch.randn(1, 5, 16)
    d, h = dependents[0, 2], heads[0, 4]
    torch.testing.assert_close(layer(dependents, heads)[0, 2, 4], (h @ layer.weight @ d + layer.bias @ h) / 2)


def test_the_validation_loss_is_the_mean_over_sentences_without_dropout():
    parser, trees = Parser(Encoder.build("tiny")).train(), load_treebank()[:40]
    assert parser.validation_loss(trees) == pytest.approx(parser.eval().loss(trees).item(), rel=1e-4)


def test_another_kind_of_model_is_no_parser():
    with pytest.raises(NrlibError, match="not a model written by Parser"):
        Parser.load(next((DATA / "models").rglob("*.safetensors")))
