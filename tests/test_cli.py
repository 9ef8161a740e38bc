import json
import subprocess
import sys

import pytest

from nrlib.arithmetic import read


@pytest.mark.parametrize("format", ["1", "2", "3", "arith"])
def test_generate_prints_json_lines(nrlib, format):
    status, out, error = nrlib("generate", "--format", format, "--length", 4, "--split", "test", "--count", 20)
    records = [json.loads(line) for line in out.splitlines()]
    assert (status, error, len(records)) == (0, "", 20)
    assert all(
        list(record) == ["input", "answer"] and read(record["input"]).answer == record["answer"] for record in records
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("generate --format 1 --length 0 --split test --count 261", "only 260 exist"),
        ("generate --format 4", "invalid choice"),
        ("generate --split tset", "did you mean 'test'"),
        ("sweep missing.toml", "cannot read missing.toml"),
        ("sweep a.toml --jobs 0", "above 0"),
        ("", "required"),
    ],
)
def test_a_mistake_is_one_line(nrlib, arguments, cause):
    status, out, error = nrlib(*arguments.split())
    assert status in (1, 2) and not out
    assert cause in error and error.count("\n") == 1


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "nrlib", "generate", "--count", "5000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_work_that_needs_no_model_imports_no_torch():
    code = "import sys, nrlib.cli, nrlib.parsing, nrlib.runs.local, nrlib.runs.kernels, nrlib.viz\n"
    code += "nrlib.cli.main(['generate']); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
