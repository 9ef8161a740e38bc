import json
from pathlib import Path

import pytest

from nrlib import NrlibError
from nrlib.runs import Run, load_results, load_table

PARAMETERS = 'profile = "small"\nsize: int | None = None\ntext = ""'
START = 'from nrlib.runs import Run\nrun = Run({"small": {"size": 2}}, globals())'


def test_a_run_is_a_folder_that_other_parameters_never_overwrite(nrlib, notebook):
    save = 'import pandas\nrun.save_table("answers", pandas.DataFrame({"written": ["007"]}))'
    path = notebook(PARAMETERS, START, 'run.record(square=run.settings.size**2, echo=text, gap=float("nan"))', save)
    text = '"$(ls)\\n 数\n'
    status, out, _ = nrlib("run", path, "-p", "size", "3", "-p", "text", text, "--out", "out")
    assert status == 0 and "result.json" in out
    stored = Path("out/result.json").read_bytes()
    result = json.loads(stored)
    assert result["parameters"] == {"profile": "small", "size": 3, "text": text}
    assert result["metrics"] == {"square": 9, "echo": text, "gap": None}
    assert (result["format_version"], result["notebook"]) == (2, "toy")
    assert {"versions", "hardware", "seconds"} < set(result)
    assert load_table("out", "answers")[["written", "size"]].to_numpy().tolist() == [["007", 3]]

    assert nrlib("run", path, "-p", "size", "3", "-p", "text", text, "--out", "out")[0] == 0
    status, _, error = nrlib("run", path, "-p", "size", "4", "--out", "out")
    assert status == 1 and "holds a finished run with" in error
    assert Path("out/result.json").read_bytes() == stored


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("import sys; sys.exit(0)", "exited before its end"),
        ("import os; os._exit(1)", "the kernel died"),
        ("from nrlib.parsing import load_wac; load_wac('test')", "toy failed: cannot get"),
    ],
)
def test_a_failed_run_keeps_its_notebook_and_log_and_has_no_result(nrlib, notebook, code, cause):
    status, out, error = nrlib("run", notebook(PARAMETERS, "print(6 * 7)", code, "pass"), "--out", "out")
    assert (status, out) == (1, "")
    assert cause in error.splitlines()[-1] and "Traceback" not in error
    assert "42" in Path("out/run.log").read_text() and '"42\\n"' in Path("out/executed.ipynb").read_text()
    assert not Path("out/result.json").exists()


def test_a_hang_ends_at_the_time_limit(nrlib, notebook):
    status, _, error = nrlib("run", notebook(PARAMETERS, "import time; time.sleep(600)"), "--time-limit", 3)
    assert status == 1 and "time limit of 3 s" in error


def test_mistakes_are_refused_before_anything_is_written(nrlib, notebook):
    for arguments, cause in [
        ((notebook(PARAMETERS), "-p", "sise", 1), "did you mean 'size'"),
        (("02_pretrainig",), "did you mean '02_pretraining'"),
    ]:
        status, _, error = nrlib("run", *arguments)
        assert status == 1 and cause in error and error.count("\n") == 1
    assert not Path("runs").exists()


def test_outside_the_runner_nothing_is_written(tmp_path):
    run = Run({"smoke": {"size": 1, "rate": 2}}, {"profile": "smoke", "size": 0, "rate": None})
    assert vars(run.settings) == {"size": 0, "rate": 2} and "mean nothing" in repr(run)
    assert run.record(score=1) == {"score": 1} and run.checkpoints("a") is None
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "damaged"), ('{"format_version": 3}', "newer nrlib"), ("[]", "not a result")]
)
def test_a_result_that_cannot_be_read_is_named(tmp_path, text, cause):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(NrlibError, match=cause):
        load_results(tmp_path)


def test_a_saved_model_lands_beside_the_result(nrlib, notebook):
    model = "class Model:\n    def save(self, path):\n        path.write_text('weights')"
    assert nrlib("run", notebook(PARAMETERS, START, model, "run.save_model('best', Model())"), "--out", "out")[0] == 0
    assert Path("out/best.safetensors").read_text() == "weights"


def test_braces_in_the_folder_and_a_long_temporary_folder(nrlib, notebook, tmp_path, monkeypatch):
    long = tmp_path / ("t" * 120)
    long.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(long))
    source = notebook(PARAMETERS, START).rename("{a}.ipynb")
    assert nrlib("run", source, "--out", "{size}/}{")[0] == 0
    assert Path("{size}/}{/executed.ipynb").exists() and load_results("{size}").shape[0] == 1
