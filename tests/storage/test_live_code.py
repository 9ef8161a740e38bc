import importlib
import sys
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path

import numpy as np
import pytest
import torch

from nrlib.storage.live_code import fingerprint

SOURCE = '''\
RATE = 0.15

def helper(x):
    return x * RATE

class Model:
    def loss(self, x):
        """The loss."""
        return helper(x)
'''


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    names = iter(range(99))

    def load(source):
        name = f"edited_{next(names)}"
        Path(f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        monkeypatch.delitem(sys.modules, name, raising=False)
        return importlib.import_module(name)

    return load


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ('"""The loss."""', '"""Other words."""  # and a comment', True),
        ("def loss(self, x)", "\n    def loss(self, x: float)", True),
        ("RATE = 0.15", "RATE = 0.15\nUNUSED = 1", True),
        ("0.15", "0.2", False),
        ("x * RATE", "x + RATE", False),
        ("def helper(x)", "def helper(x=1)", False),
    ],
)
def test_only_what_the_code_can_do_counts(module, old, new, same):
    assert (fingerprint(module(SOURCE).Model) == fingerprint(module(SOURCE.replace(old, new)).Model)) == same


def test_a_change_in_the_running_program_counts(module):
    loaded = module(SOURCE)
    before = fingerprint(loaded.Model)
    loaded.RATE = 0.2
    assert fingerprint(loaded.Model) != before


def test_a_file_edited_after_its_import_does_not_pass_for_the_new_code(module):
    old, edited = module(SOURCE), SOURCE.replace("x * RATE", "x + RATE")
    Path(old.__file__).write_text(edited)
    assert fingerprint(old.Model) != fingerprint(module(edited).Model)


@pytest.mark.parametrize("kind", [np.array, torch.tensor])
def test_every_number_of_an_array_counts(kind):
    numbers = [0.0] * 5000
    assert fingerprint(kind(numbers)) != fingerprint(kind([*numbers[:2500], 1.0, *numbers[2501:]]))


def test_a_cached_property_does_not_count():
    @dataclass
    class Example:
        number: int

        @cached_property
        def double(self):
            return 2 * self.number

    example = Example(1)
    before = fingerprint(example)
    assert example.double == 2 and fingerprint(example) == before != fingerprint(Example(2))


def test_wrappers_bound_methods_and_library_options_count(module):
    loaded = module(SOURCE)
    before, old = fingerprint(loaded.Model), loaded.Model.loss
    loaded.Model.loss = wraps(old)(lambda self, x: 2 * old(self, x))
    assert fingerprint(loaded.Model) != before
    one, other = loaded.Model(), loaded.Model()
    other.rate = 0.3
    assert fingerprint(one.loss) != fingerprint(other.loss)
    assert fingerprint(np.maximum) != fingerprint(np.minimum)
    assert fingerprint(torch.nn.CrossEntropyLoss()) != fingerprint(torch.nn.CrossEntropyLoss(label_smoothing=0.1))
