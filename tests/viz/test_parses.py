import numpy as np
import pytest

from nrlib import NrlibError
from nrlib.parsing import Encoder, FormulaIndex, Treebank, load_treebank
from nrlib.viz import draw_arcs, explore_formulas, explore_parses
from nrlib.viz.theme import png


def test_the_parse_explorer_steps_through_each_group():
    gold = Treebank(load_treebank()[:3])
    parse = gold.with_heads({tree.id: [*range(1, len(tree)), -1] for tree in gold})
    group, number, picture = explore_parses(gold, {"next": parse}, {"none": [], "two": [0, 1], "one": [2]}).children
    pictures = [bytes(picture.image.value)]
    for control, value in ((number, 2), (group, "one"), (group, "two")):
        control.value = value
        pictures.append(bytes(picture.image.value))
    assert len(set(pictures)) == 3 and pictures[0] == pictures[3] and number.max == 2


def test_the_parse_explorer_marks_the_chosen_bunsetsu_and_shows_a_sentence_once():
    gold = load_treebank()[:2]
    groups = {"first": [(1, 0)], "second": [(1, 1)], "both": np.array([[1, 0], [1, 1]]), "unmarked": np.array([1])}
    group, number, picture = explore_parses(gold, {}, groups).children
    for name, marked in {"first": [0], "second": [1], "both": [0, 1], "unmarked": []}.items():
        group.value = name
        assert picture.image.value == png(draw_arcs(gold[1], title=gold[1].id, marked=marked, labels=True))
        assert number.max == 1


def test_a_parse_of_another_treebank_is_refused():
    with pytest.raises(NrlibError, match="does not fit the sentence"):
        load_treebank().with_heads({"elsewhere": [-1]})
    with pytest.raises(NrlibError, match="an id of its own"):
        Treebank(load_treebank()[:1] * 2).with_heads({})


def test_the_formula_explorer_keeps_text_as_text_and_survives_a_mistake():
    index = FormulaIndex(Encoder.build("tiny", formulas="math"), ["$a<b>c$だ", "$y$をとる"])
    typed, message, table = explore_formulas({"[MATH]": index}, "$x$").children
    assert "a&lt;b&gt;c" in table.value
    typed.value = "x + 1"
    assert "between dollar signs" in message.value and not table.value
    said = []
    message.observe(lambda change: said.append(change.new), "value")
    typed.value = "$a<b>c$"
    assert said[0].startswith("Searching")
    assert not message.value and "$y$" in table.value and "&lt;" not in table.value


def test_a_picked_context_takes_the_typed_formula():
    index = FormulaIndex(Encoder.build("tiny", formulas="math"), ["$x$をとる", "$y$のねは"])
    contexts = {"take ▢": "▢をとる", "the root of ▢": "▢のねは"}
    typed, picker, _, table = explore_formulas({"[MATH]": index}, "$a+b$と$c$", contexts).children
    picker.label = "the root of ▢"
    assert typed.value == "$a+b$のねは" and table.value.index("$y$") < table.value.index("$x$")
    typed.value = "no formula"
    picker.label = "take ▢"
    assert typed.value == "$x$をとる"
