"""The shipped parser beside GiNZA, on one core (Linux): python tests/benchmarks/parsing.py GINZA_PYTHON

GINZA_PYTHON is the Python of an environment with `ginza` and `ja-ginza`. Both parsers run as commands.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import pandas as pd

from nrlib.parsing import load_treebank, load_wac, score_raw
from nrlib.parsing.corpora.jsonl import read_jsonl
from nrlib.parsing.raw_text.training.conventions import kyoto_cuts
from nrlib.runs import load_results


def run(command, trees):
    text, started = "".join(f"{tree.text}\n" for tree in trees), time.perf_counter()
    out = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout
    return out, time.perf_counter() - started


def main(ginza_python):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    commands = {
        "nrlib": [sys.executable, "-m", "nrlib", "parse", "--lines"],
        "GiNZA": [ginza_python, Path(__file__).with_name("ginza_trees.py")],
    }
    held_out = load_results("shipped_parser").test_batches.item()
    tests = {p: [t for t in load_treebank(p) if t.id.rpartition("-")[0] in held_out] for p in ("exam", "prose", "web")}
    tests |= {"exam": [*map(kyoto_cuts, tests["exam"])], "WAC": load_wac("test")}
    rows = {}
    for name, command in commands.items():
        first = median(run(command, tests["exam"][:1])[1] for _ in range(5))
        print(f"{name}: {first:.2f} s to start, parse one sentence and end")
        for part, gold in tests.items():
            out, seconds = run(command, gold)
            speed = {"sentences": len(gold), "a_second": len(gold) / (seconds - first)}
            rows[part, name] = score_raw(gold, list(read_jsonl(out, name))) | speed
    print(pd.DataFrame(rows).T.sort_index().round(1).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
