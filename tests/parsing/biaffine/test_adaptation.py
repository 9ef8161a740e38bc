import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast

from nrlib import NrlibError
from nrlib.parsing import Adaptation, Encoder, MaskedModel, Parser, Sentence, analyse, load_treebank, split_texts

ALL = ["unk", "math", "mixed", "exprbert"]
TEXT = analyse("$f(x) = 0$のねは$x = 1$だ")


def masked(formulas="math"):
    return MaskedModel(Encoder.build("tiny", formulas=formulas)).eval()


@pytest.mark.parametrize(
    ("formulas", "first", "second"),
    [
        ("unk", ["[UNK]"], ["[UNK]"]),
        ("math", ["[MATH]"], ["[MATH]"]),
        ("mixed", [*"f(x)=0"], [*"x=1"]),
        ("exprbert", ["e(f(x)=0)"], ["e(x=1)"]),
    ],
)
def test_the_papers_table_2(formulas, first, second):
    encoder = Encoder.build("tiny", formulas=formulas).eval()
    assert encoder.tokenize(TEXT) == [*first, *"のねは", *second, "だ"]
    assert encoder.tokens([TEXT]).ids.shape == (1, encoder.size(TEXT) + 2)
    other = analyse("$g(x) = 0$のねは$x = 1$だ")
    assert torch.equal(encoder([TEXT]), encoder([other])) == (formulas in ("unk", "math"))


@pytest.mark.parametrize("formulas", ALL)
def test_a_sentence_reads_alike_in_any_batch(formulas):
    parser = Parser(Encoder.build("tiny", formulas=formulas)).eval()
    trees = [*load_treebank()[:4], Sentence.from_chunks(["これで", "よい。"])]
    torch.testing.assert_close(parser.loss(trees), sum(parser.loss([tree]) for tree in trees) / len(trees))


def test_devlins_shares_of_masking():
    model, texts, seen = masked(), [analyse("あ" * 99 + "$x$")] * 200, []
    read, original = model.encoder.hidden_states, model.encoder.tokens(texts).ids
    model.encoder.hidden_states = lambda tokens: seen.append(tokens.ids) or read(tokens)
    _, right = model(texts)
    masks, changed = (seen[0] == model.encoder.tokenizer.mask_token_id).sum(), (seen[0] != original).sum()
    shares = len(right) / 20_000, masks.item() / len(right), (changed - masks).item() / len(right)
    assert shares == pytest.approx((0.15, 0.8, 0.1), abs=0.02)
    assert torch.equal(seen[0][:, [0, -1]], original[:, [0, -1]])


def test_exprbert_selects_among_the_words_and_the_batchs_distinct_formulas():
    model = masked("exprbert")
    scores, right = model([analyse("$a$$b$$a$$c + 1$")] * 20)
    assert scores.shape[1] == len(model.candidates) + 3 and set(right.tolist()) == set(range(scores.shape[1])[-3:])


@pytest.mark.parametrize("formulas", ALL)
def test_the_head_is_fitted_alone_and_then_mlm_moves_the_encoder(formulas):
    model, texts = masked(formulas), [TEXT] * 16
    start, loss = model.encoder([TEXT]), model.measure(texts)["loss"]
    recipe = Adaptation(epochs=30, head_epochs=10, learning_rate=5e-3, device="cpu")
    recipe.fit_head(model, texts, texts)
    assert torch.equal(model.encoder([TEXT]), start)
    recipe.adapt(model, texts, texts)
    assert not torch.equal(model.encoder([TEXT]), start) and model.measure(texts)["loss"] < loss / 2
    chances = model.fill("$x$のねは", "だ")
    assert "formula" in chances.head() and chances.sum() == pytest.approx(100, abs=0.01)


def test_texts_are_split_and_overlong_ones_left_out():
    training, validation = split_texts([analyse(f"{n}を足す") for n in range(50)] + [analyse(f"${'x' * 300}$だ")])
    assert (len(training), len(validation)) == (45, 5) and not set(training) & set(validation)
    with pytest.raises(NrlibError, match="20 or more sentences"):
        split_texts([TEXT])


def test_a_long_formula_is_never_cut_silently():
    for formulas in ("mixed", "exprbert"):
        with pytest.raises(NrlibError, match="reads 512"):
            Encoder.build("tiny", formulas=formulas)([analyse(f"${'x+' * 300}$だ")])


def test_exprbert_tells_formulas_apart_from_the_start_and_a_high_rate_does_not_undo_that():
    model, texts = masked("exprbert"), [TEXT] * 16

    def cosines_of_alike_and_unlike():
        encoder = model.encoder
        rows, table = encoder.formulas([r"$\sqrt{2}$", r"$\sqrt{3}$", "$a+b=c$"], encoder.word_embeddings)
        query, *others = table[[row for (row,) in rows]]
        return [torch.cosine_similarity(query, other, dim=0).item() for other in others]

    start = cosines_of_alike_and_unlike()
    assert start[1] < 0.95 < start[0]
    Adaptation(epochs=10, learning_rate=1e-2, device="cpu").adapt(model, texts, texts)
    assert cosines_of_alike_and_unlike() == pytest.approx(start, abs=0.02)


def test_an_unknown_word_and_a_formula_show_as_one_token_whatever_its_name():
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in ("<pad>", "<unk>", "<s>", "</s>", "と")], unk_id=1))
    special = {"pad_token": "<pad>", "unk_token": "<unk>", "cls_token": "<s>", "sep_token": "</s>"}
    tiny = Encoder.build("tiny")
    encoder = Encoder(tiny.bert, PreTrainedTokenizerFast(tokenizer_object=backend, **special), tiny.recipe)
    assert encoder.tokenize(analyse("$x$と猫")) == ["[UNK]", "と", "[UNK]"]
