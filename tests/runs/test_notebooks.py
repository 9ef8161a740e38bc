import pytest

from nrlib import NrlibError
from nrlib.runs.notebooks import Notebook

CELL = """\
profile: Literal["smoke", "laptop"] = "laptop"
steps: int | None = None
rate = 0.1  # a = b
name: str = "a=b"
fast = True
format: Literal[1, 2, 3] = 1
lengths: list[int] = [1, 2]
"""


@pytest.mark.parametrize("name", ["1", "01", "01_formal_language", "01_formal_language.ipynb"])
def test_bundled_notebooks_are_found_from_anywhere(name):
    assert Notebook.find(name).name == "01_formal_language"


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("steps", "12", 12),
        ("steps", "1e3", 1000),
        ("rate", "1e-4", 1e-4),
        ("rate", 1, 1.0),
        ("name", "007", "007"),
        ("fast", "false", False),
        ("format", "3", 3),
        ("lengths", "[3, 4]", [3, 4]),
    ],
)
def test_a_value_takes_its_parameters_type(notebook, name, given, value):
    converted = Notebook.find(str(notebook(CELL))).check({name: given})[name]
    assert converted == value and type(converted) is type(value)


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("stpes", "1", "unknown parameter 'stpes': did you mean 'steps'"),
        ("profile", "lapto", "did you mean 'laptop'"),
        ("steps", "many", "'steps' takes a whole number, not 'many'"),
        ("steps", "1.5", "whole number"),
        ("steps", True, "whole number"),
        ("rate", "nan", "takes a number"),
        ("fast", "1", "true or false"),
        ("name", 3, "takes text"),
        ("format", "4", "choose from 1, 2, 3"),
        ("lengths", '["a"]', "whole number"),
    ],
)
def test_a_wrong_name_or_value_is_refused(notebook, name, given, cause):
    with pytest.raises(NrlibError, match=cause):
        Notebook.find(str(notebook(CELL))).check({name: given})


def test_a_default_that_would_go_stale_is_refused(notebook):
    with pytest.raises(NrlibError, match=r"only assign literals: b = a \* 2"):
        Notebook.find(str(notebook("a = 1\nb = a * 2")))


def test_a_file_that_is_no_notebook(tmp_path):
    (tmp_path / "a.ipynb").write_text("print(1)")
    with pytest.raises(NrlibError, match="not a Jupyter notebook"):
        Notebook.find("a.ipynb")
