import pandas as pd
import pytest

from nrlib.arithmetic import Pretraining, generate, starting_point, tokenize
from nrlib.arithmetic.seq2seq.pretraining import name_of
from nrlib.storage.stages import BUNDLED
from nrlib.viz import claims_table, draw_attention, explore_problems


@pytest.fixture
def explorer():
    loaded = []
    assert (BUNDLED / f"{name_of('Arith', Pretraining.of('small'))}.safetensors").exists()  # or it would be trained

    def loader(setting):
        return lambda: loaded.append(setting) or starting_point(setting, Pretraining.of("small"))[0]

    return *explore_problems({name: loader(name) for name in ("Arith", "Scratch")}, "a = 12 + 30, a =").children, loaded


def test_the_explorer_follows_its_controls_and_loads_each_model_once(explorer):
    typed, chosen, message, picture, loaded = explorer
    first = bytes(picture.value)
    assert first.startswith(b"\x89PNG") and loaded == ["Arith"]
    typed.value = "B = 7 − 19, B?"
    assert message.value == "The model writes -12. The answer is -12: correct." and bytes(picture.value) != first
    chosen.value = "Scratch"
    assert "correct" not in message.value and loaded == ["Arith", "Scratch"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = b + 1, a =", "'b' is not defined"),
        ("a = b + 1, b = a + 1, a =", "cycle"),
        ("a = 1, a = 2, a =", "'a' is defined twice"),
        ("a = 3 * 4, a =", "write min(a, b)"),
        ("a = 1 / 2, a =", "unknown symbol '/'"),
        (f"a = {'1' * 99}, b = {'2' * 99}, c = {'3' * 99}, a =", "does not fit"),
    ],
)
def test_a_bad_problem_is_named_and_the_explorer_goes_on(explorer, text, cause):
    typed, _, message, picture, _ = explorer
    typed.value = text
    assert cause in message.value and picture.layout.display == "none"
    typed.value = "a = 1 + 2, a ="
    assert "correct" in message.value and picture.layout.display is None


def test_the_attention_map_of_16_equations_wraps_and_keeps_every_token():
    tokens = tokenize(generate(2, 15, "test", 1)[0])
    weights = pd.DataFrame([range(len(tokens))] * 2, index=["7", "</s>"], columns=tokens)
    figure = draw_attention(weights)
    lines = [axes for axes in figure.axes if axes.images]
    assert [label.get_text() for axes in lines for label in axes.get_xticklabels()] == ["start", *tokens[1:-1], "end"]
    assert {axes.images[0].get_clim() for axes in lines} == {(0, len(tokens) - 1)}  # one scale of colours
    assert figure.get_figwidth() < 11


def test_claims_are_shown_whole_and_as_text():
    table = claims_table([("<b>" + "long " * 30 + "end", 1, 2, 3, "holds")])
    assert "&lt;b&gt;long" in table._repr_html_() and "long end" in table._repr_html_() and "long end" in repr(table)
