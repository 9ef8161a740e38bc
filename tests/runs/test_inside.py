import json
from pathlib import Path

import pytest

from nrlib import Estimate, NrlibError
from nrlib.runs import Run
from nrlib.viz import claims_table

CELL = """\
from typing import Literal
from nrlib.runs import Run, by_profile
profile: Literal["smoke", "laptop", "paper"] = "laptop"
method: Literal["plain", "dg_maml"] = "plain"
steps: int = by_profile(smoke=5, laptop=100)
rate: float | None = by_profile(laptop=None, paper=1)
"""


def namespace(**changes):
    """A notebook's variables after its parameters cell, and after one that changes some."""
    variables = {"In": [CELL]}
    exec(CELL, variables)
    return variables | changes


@pytest.mark.parametrize(
    ("changes", "steps", "rate"),
    [({}, 100, None), ({"profile": "smoke"}, 5, None), ({"profile": "paper"}, 100, 1.0), ({"rate": "1e-4"}, 100, 1e-4)],
)
def test_a_setting_comes_from_its_parameter_or_else_the_profile(changes, steps, rate):
    settings = Run.from_parameters(namespace(**changes)).settings
    assert (settings.method, settings.steps, settings.rate) == ("plain", steps, rate)
    assert type(settings.rate) is type(rate)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"method": "Plain"}, "did you mean 'plain'"), ({"steps": 1.5}, "whole number"), ({"profile": "gpu"}, "profile")],
)
def test_a_bad_choice_is_refused_without_the_runner(changes, cause):
    with pytest.raises(NrlibError, match=cause):
        Run.from_parameters(namespace(**changes))


def test_a_notebook_with_its_own_table_of_profiles_is_checked_too():
    with pytest.raises(NrlibError, match="did you mean 'plain'"):
        Run({"laptop": {}}, namespace(method="Plain"))


def test_claims_are_judged_and_stored(monkeypatch):
    monkeypatch.setenv("NRLIB_WORK_FOLDER", "work")
    run = Run.from_parameters(namespace())
    run.claim("A beats B", Estimate(0, -1, 1), theirs=None, budget="")
    run.claim("A beats B", Estimate(9, 5, 13), theirs=4.2, budget="one seed", conditions="small model")
    run.claim("Most", Estimate(40, 38, 42), theirs=None, budget="", unit="%", over=50)
    first, second = json.loads(Path("work/record.json").read_text())["claims"]
    assert (first["ours"], first["theirs"], first["verdict"], second["verdict"]) == (
        [9, 5, 13],
        "4.20",
        "holds",
        "fails",
    )
    assert "A beats B|4.20|9.0 (5.0 to 13.0) points|one seed|holds (small model)" in repr(claims_table(run.claims))


def test_settings_are_found_where_python_keeps_no_annotations():
    variables = namespace(In=["", CELL, "%time 1"])
    variables.pop("__annotations__", None)
    assert Run.from_parameters(variables).settings.steps == 100
