from types import SimpleNamespace

import pytest

from nrlib import NrlibError
from nrlib.parsing import Encoder, MlmSetup, load_treebank

SETTINGS = {"mlm_share": 1.0, "mlm_limit": 0, "mlm_epochs": 2.0, "mlm_rate": 1e-4, "token_rate": 0.0, "seed": 0}


@pytest.fixture(scope="module")
def general_trees():
    return load_treebank("web")[:100]


@pytest.fixture
def setup(tmp_path, general_trees):
    (tmp_path / "a.txt").write_text("".join(f"$x$に{n}を足す。\n" for n in range(100)), encoding="utf-8")

    def make(**changes):
        settings = SimpleNamespace(math_text="a.txt", device="cpu", **SETTINGS | changes)
        return MlmSetup.from_settings(settings, general_trees)

    return make


def test_less_text_is_a_subset_with_the_same_validation(setup):
    whole = setup().domain
    assert setup(mlm_share=0.5).domain == (whole.training[:45], whole.validation)
    assert setup(mlm_limit=7).domain == (whole.training[:7], whole.validation)


def test_the_control_reads_as_many_tokens_of_general_text(setup):
    encoder, math = Encoder.build("tiny"), setup()
    control = math.on_general_text(encoder)
    tokens = [one.recipe.epochs * sum(map(encoder.size, one.domain.training)) for one in (math, control)]
    assert control.domain == math.general and tokens[0] == pytest.approx(tokens[1])


@pytest.mark.parametrize("change", [{"mlm_share": -0.5}, {"mlm_share": 30.0}, {"mlm_limit": -1}])
def test_an_amount_that_means_nothing_is_refused(setup, change):
    with pytest.raises(NrlibError, match=f"{next(iter(change))} must be"):
        setup(**change)
