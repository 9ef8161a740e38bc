import subprocess
import sys
import unicodedata
from itertools import accumulate, product
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, strategies

from nrlib import DATA, NrlibError
from nrlib.parsing import Sentence, TextParser, load_treebank, score_raw
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.raw_text.decoding import best_tree, decode
from nrlib.parsing.raw_text.training.augmentation import with_long_list
from nrlib.parsing.raw_text.training.batches import collate
from nrlib.parsing.raw_text.training.conventions import kyoto_cuts
from nrlib.parsing.raw_text.training.examples import make_example
from nrlib.parsing.raw_text.training.losses import tree_loss
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.training.validation import arc_accuracy, calibrate
from nrlib.parsing.unmarked import all_formula_spans
from nrlib.runs import load_results
from nrlib.storage.model_files import write_model

LONG = "$a$，" * 400 + "を求めよ。"
TRAPS = [
    *("これを$t$とおく。", "点$P$をとる。", " $x$  を  求めよ。 ", "⑩より面積は3㎠である。"),
    *(
        unicodedata.normalize("NFD", "関数が増加する。"),
        "記号 * と + と # を使う。",
        "# は個数を表す。",
        "三角形EOSを考える。",
    ),
    *("$n!$を求めよ．", "2点$A(0.5, 1)$，$B$を結べ．", "命題「$a>0$である。$b>0$である」を否定せよ。", LONG),
    *("点🇯🇵と𠮷を結ぶ。", "点\0と線を結ぶ。", r"代金は\$5である。", "閉じない$がある。", "式$$a. b$$を解く。"),
    *(r"式\(a. b\)を解く。", r"式\[a. \\[2pt] b\]を解く。", r"式\begin{align}a &= 1. \\ b &= 2\end{align}を解く。"),
    "式<math><mi>a</mi><mo>.</mo></math>を解く。",
]


def cuts(tree):
    return [bunsetsu.text for bunsetsu in tree.bunsetsu]


def check(tree, text):
    assert tree.text == text and tree.is_tree and not tree.has_crossing
    assert all(0 <= bunsetsu.confidence <= 1 for bunsetsu in tree.bunsetsu)
    ends = list(accumulate(map(len, cuts(tree))))
    assert not [end for start, stop in formula_spans(text) for end in ends if start < end < stop]


@pytest.mark.parametrize("text", TRAPS, ids=range(len(TRAPS)))
def test_inputs_that_break_other_parsers(parser, text):
    (line,) = parser.parse(text, "lines")
    check(line, text)
    first, middle, last = parser.parse(f"次を解け。{text.strip()}答えは何か。")
    assert (first.text, middle.text.split(), last.text) == ("次を解け。", text.split(), "答えは何か。")


def test_a_tokenizers_words_hide_no_boundary(parser):
    assert cuts(parser.parse_sentence("これを$t$とおく。")) == ["これを", "$t$と", "おく。"]
    assert cuts(parser.parse_sentence("点$P$をとる。")) == ["点", "$P$を", "とる。"]
    assert cuts(parser.parse_sentence(" $x$  を  求めよ。 ")) == [" $x$  を  ", "求めよ。 "]
    assert cuts(parser.parse_sentence("点\0と線を結ぶ。"))[-1] == "結ぶ。"


@pytest.mark.parametrize("text", ["$n$を自然数とする．", "$a$を実数とする。", "$k$ を整数とする."])
def test_the_commonest_opening_of_an_exam_problem(parser, text):
    assert parser.parse_sentence(text).heads == [2, 2, -1]


def test_ascii_punctuation_ends_sentences(parser):
    first, second = parser.parse("$a$, $b$ を実数とする. このとき $a+b$ を求めよ.")
    assert cuts(first) == ["$a$, ", "$b$ を", "実数と", "する."] and first.bunsetsu[0].label == "P"
    assert second.text == "このとき $a+b$ を求めよ."


def test_the_guidelines_example_with_and_without_dollars(parser):
    for text in ("定数$a$，$b$を求めよ。", "定数 a, b を求めよ。"):
        tree = parser.parse_sentence(text)
        assert [(b.head, b.label) for b in tree.bunsetsu] == [(2, "A"), (2, "P"), (3, "D"), (-1, "D")]
    assert cuts(parser.parse_sentence("2次関数 y = x^2 + 1 の最小値")) == ["2次関数 ", "y = x^2 + 1 の", "最小値"]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("点A(0.5, 1)とf(x)=sin x, g(x) = 2xについて", ["A(0.5, 1)", "f(x)=sin x", "g(x) = 2x"]),
        ("(1) ｙ＝２ｘ＋１のとき a_n と $b$", ["ｙ＝２ｘ＋１", "a_n", "$b$"]),
        ("C++とTCP/IPと2020-01-02と plain English", []),
    ],
)
def test_formulas_without_dollars(text, formulas):
    assert [text[start:end] for start, end in all_formula_spans(text)] == formulas


PARTS = [*"点はをと、。$\\ \n\t「」()^=x1", "$$", "求めよ", "とおく", "\u3099", "\\(", "\\)", "<math>", "</math>"]
TEXTS = strategies.lists(strategies.sampled_from(PARTS) | strategies.characters(), max_size=40).map("".join)


@given(TEXTS)
def test_any_text_gives_valid_trees_that_spell_it(parser, text):
    trees, source = parser.parse(text), text.replace("\r\n", "\n")
    assert not trees.skipped and "".join("".join(tree.text for tree in trees).split()) == "".join(text.split())
    for tree in trees:
        check(tree, tree.text)
        assert "".join(source[tree.place.start : tree.place.end].split()) == "".join(tree.text.split())


def test_a_sentence_of_ten_thousand_characters(parser):
    text = "点$P$を通る直線を引き、" * 800 + "求めよ。"
    tree = parser.parse_sentence(text)
    assert tree.text == text and tree.is_tree and cuts(tree)[2000:2005] == ["点", "$P$を", "通る", "直線を", "引き、"]


@pytest.mark.parametrize("item", ["$a_{{{}}}$，", "{}、", "$x = {}$, "])
@pytest.mark.parametrize("count", [30, 45, 80, 500])
def test_each_item_of_a_long_list_is_joined_to_the_next(parser, item, count):
    items = [item.format(number % 97) for number in range(count)]
    tree = parser.parse_sentence(f"次に，{''.join(items).rstrip('，、, ')}を順に並べる。")
    root = count + 2
    assert tree.heads == [root, *range(2, count + 1), root, root, -1]
    assert {bunsetsu.label for bunsetsu in tree.bunsetsu[1:count]} == {"P"}


@pytest.mark.parametrize("size", range(1, 7))
def test_the_decoder_finds_the_best_of_all_trees(size):
    candidates = [[*heads, -1] for heads in product(*(range(i + 1, size) for i in range(size - 1)))]
    trees = [h for h in candidates if not Sentence.from_chunks(["あ"] * size).with_arcs(h, "D" * size).has_crossing]
    for scores in np.random.default_rng(size).normal(size=(30, size, size)):
        assert best_tree(scores) == max(trees, key=lambda heads, s=scores: s[range(size - 1), heads[:-1]].sum())


def test_a_long_sentence_is_joined_without_crossings():
    scores = np.random.default_rng(0).normal(size=(330, 330, 4)) + np.tril(np.full((330, 330), -np.inf))[..., None]
    heads = [head for head, _, _ in decode(330, lambda places, _: scores[np.ix_(places, places)], 18)]
    tree = Sentence.from_chunks(["あ"] * 330).with_arcs(heads, "D" * 330)
    assert tree.is_tree and not tree.has_crossing


def test_onnx_agrees_with_the_network_that_was_trained(parser, network):
    batch = collate([make_example(load_treebank()[0], parser._vocabulary)], "cpu")
    members = batch.members
    with torch.no_grad():
        wanted_starts, wanted_roles = network(batch.rows)
        wanted = network.arc_scores(wanted_roles, members)[0, :-1].softmax(-1)
    starts, roles = parser._network.encode(batch.rows[0].numpy())
    scores = parser._network.arc_scores(members[0].numpy() @ roles, np.arange(members.shape[1]))
    assert np.corrcoef(starts, wanted_starts[0])[0, 1] > 0.99
    assert torch.allclose(torch.tensor(scores[:-1]).flatten(1).softmax(-1).float(), wanted, atol=0.15)


@pytest.fixture
def network(parser):
    return Network.from_arrays(parser._shape, parser._arrays)


def test_calibration_undoes_overconfidence_and_changes_no_arc(parser, network):
    unseen = [tree for tree in load_treebank("prose") if tree.id.startswith("j2-")]
    examples = [tokens for tree in unseen if (tokens := make_example(tree, parser._vocabulary))]
    before, loss = arc_accuracy(network, examples), tree_loss(network, examples)
    calibrate(network, examples)
    with torch.no_grad():
        for weights in (network.out.weight[97:], network.out.bias[97:], network.distance):
            weights *= 2
    assert calibrate(network, examples) == pytest.approx(2, abs=0.11)
    assert arc_accuracy(network, examples) == before and tree_loss(network, examples) <= 1.001 * loss


def test_the_shipped_file_is_small_and_scores_what_its_run_reported(parser):
    (run,) = load_results("shipped_parser").itertuples()
    gold = [tree for tree in load_treebank("prose") if tree.id.rpartition("-")[0] in run.test_batches]
    found = score_raw(gold, [parser.parse_sentence(tree.text) for tree in gold])
    assert found["head_accuracy"] == pytest.approx(run.prose_head_accuracy, abs=0.5)
    assert (DATA / "models/text_parser.safetensors").stat().st_size <= 15e6


def test_raw_scores_forgive_other_cuts_only_in_head_accuracy():
    gold = Sentence.from_chunks(["赤い", "箱の", "ふたを", "開ける"]).with_arcs([2, 2, 3, -1], "PDDD")
    merged = Sentence.from_chunks(["赤い", "箱の ふたを", "開ける"])
    found = score_raw([gold], [merged])
    assert (found["head_accuracy"], found["arc_f1"], found["bunsetsu_f1"]) == (100, 0, pytest.approx(400 / 7))
    found = score_raw([gold], [gold.with_arcs([1, 2, 3, -1], "DDAD")])
    assert [round(found[key]) for key in ("head_accuracy", "coordination", "arc_f1", "labelled_f1")] == [50, 0, 67, 33]


def test_set_phrases_are_joined_as_in_the_kyoto_corpora():
    tree = Sentence.from_chunks(["よって", "解を", "示せば", "よい", "ことに", "なる。"]).with_arcs(
        [5, 2, 3, 4, 5, -1], "D" * 6
    )
    assert cuts(kyoto_cuts(tree)) == ["よって", "解を", "示せばよいことになる。"] and kyoto_cuts(tree).heads == [
        2,
        2,
        -1,
    ]


def test_a_correction_is_learned_saved_and_used_by_the_command(parser, nrlib):
    first = parser.parse_sentence("新しい定理の証明を読む。")
    corrected = first.with_arcs([3 - first.heads[0], *first.heads[1:]], "DDDD")
    parser.fine_tuned([corrected], steps=25).save("mine")
    Path("a.txt").write_text(first.text, encoding="utf-8")
    assert f"* {corrected.heads[0]}D" in nrlib("parse", "a.txt", "--model", "mine", "--format", "knp")[1].split("\n")[1]
    assert parser.parse_sentence(first.text) == first
    for trees, cause in [([], "no trees"), ([Sentence.from_chunks(["定", "理"])], "inside a word")]:
        with pytest.raises(NrlibError, match=cause):
            parser.fine_tuned(trees)


def test_a_text_parser_of_format_1_parses_as_it_did_then():
    old = TextParser.load(Path(__file__).parents[2] / "format_1")
    tree = old.parse_sentence("新しい定理の証明を読む。")
    assert tree.heads == [5, 3, 3, 4, 5, 6, -1] and "".join(b.label for b in tree.bunsetsu) == "PAADAID"
    assert [b.confidence for b in tree.bunsetsu] == pytest.approx([0.79, 0.89, 0.14, 0.37, 0.47, 1, 1], abs=0.02)


def test_a_saved_model_is_as_readable_as_any_other_file(parser):
    parser.save("mine.safetensors")
    Path("plain").touch()
    assert Path("mine.safetensors").stat().st_mode == Path("plain").stat().st_mode


def test_a_file_that_is_no_text_parser_is_named():
    write_model("other.safetensors", "Solver", 1, {}, {"weight": np.zeros(1)})
    for path, cause in [("nowhere", "cannot read"), ("other.safetensors", "TextParser.save")]:
        with pytest.raises(NrlibError, match=cause):
            TextParser.load(path)


def test_parsing_imports_neither_torch_nor_matplotlib(parser):
    code = "import sys, nrlib.parsing as p; p.TextParser.load().parse('解け。')\n"
    code += "print({'torch', 'matplotlib'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_lengthened_list_keeps_its_tree():
    tree = Sentence.from_chunks(["定数", "$a$，", "$b$を", "求めよ。"]).with_arcs([2, 2, 3, -1], "APDD")
    assert (
        with_long_list(tree, 2).heads == [4, 2, 3, 4, 5, -1]
        and with_long_list(tree.with_arcs(tree.heads, "DDDD"), 2) is None
    )
