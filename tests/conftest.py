"""Every test runs without a network, with an empty cache, and with one thread a process."""

import os

import nbformat
import pytest
from hypothesis import settings

os.environ |= {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("NRLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NRLIB_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def nrlib(capsys, monkeypatch):
    """Call the command line; returns its status, standard output and standard error."""
    from nrlib.cli import main

    def call(*arguments):
        with monkeypatch.context() as patch:
            patch.delenv("MPLBACKEND")  # kernels choose their own
            try:
                status = main([str(argument) for argument in arguments])
            except SystemExit as stop:
                status = stop.code
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def notebook(tmp_path):
    """Write a notebook whose first cell holds its parameters."""

    def write(parameters, *cells):
        first = nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        content = nbformat.v4.new_notebook(cells=[first, *map(nbformat.v4.new_code_cell, cells)], metadata=metadata)
        nbformat.write(content, tmp_path / "toy.ipynb")
        return tmp_path / "toy.ipynb"

    return write


@pytest.fixture(scope="session")
def parser():
    from nrlib.parsing import TextParser

    return TextParser.load()
