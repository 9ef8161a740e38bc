from pathlib import Path

import numpy as np
import pytest
import torch

from nrlib import NrlibError
from nrlib.storage.model_files import read_model, write_model


@pytest.mark.parametrize("framework", ["pt", "np"])
def test_a_file_whose_second_half_is_zeroed_is_refused(framework):
    write_model("model.safetensors", "Toy", 1, {"width": 3}, {"a": np.ones(1000), "b": torch.ones(2, 3).T})
    settings, tensors = read_model("model.safetensors", "Toy", 1, framework)
    assert settings == {"width": 3} and tensors["b"].shape == (3, 2)
    content = Path("model.safetensors").read_bytes()
    half = len(content) // 2
    Path("model.safetensors").write_bytes(content[:half] + bytes(len(content) - half))
    with pytest.raises(NrlibError, match="is damaged"):
        read_model("model.safetensors", "Toy", 1, framework)


def test_changed_settings_are_refused():
    write_model("model.safetensors", "Toy", 1, {"width": 3}, {"a": np.ones(2)})
    path = Path("model.safetensors")
    path.write_bytes(path.read_bytes().replace(b": 3}", b": 4}"))
    with pytest.raises(NrlibError, match="is damaged"):
        read_model(path, "Toy", 1)


def test_another_kind_of_model_is_named_whatever_its_version():
    write_model("model.safetensors", "Toy", 2, {}, {"a": np.ones(2)})
    with pytest.raises(NrlibError, match=r"not a model written by Other\.save"):
        read_model("model.safetensors", "Other", 1)
    with pytest.raises(NrlibError, match="newer nrlib"):
        read_model("model.safetensors", "Toy", 1)
