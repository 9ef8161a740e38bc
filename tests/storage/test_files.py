import json
from pathlib import Path

from nrlib.runs import load_results
from nrlib.storage.files import user_path


def test_a_path_means_the_same_from_the_notebooks_folder(tmp_path, monkeypatch):
    result = {"format_version": 1, "notebook": "toy", "parameters": {}, "metrics": {"score": 7}}
    Path("runs/mine").mkdir(parents=True)
    Path("runs/mine/result.json").write_text(json.dumps(result))
    Path("notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    assert load_results("runs/mine").score.item() == load_results("../runs/mine").score.item() == 7
    assert user_path("runs/new") == tmp_path / "runs/new"
    Path("near.txt").touch()
    assert user_path("near.txt") == Path("near.txt")
