"""The shipped parser beside GiNZA, on one core (Linux): python tests/benchmarks/parsing.py GINZA_PYTHON

GINZA_PYTHON is the Python of an environment with `ginza` and `ja-ginza`. Both parsers run as commands.
Their times are processor times, so other work on the machine hardly changes them.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median

import pandas as pd

from nrlib.parsing import Sentence, is_kept_out, load_treebank, load_wac, score_raw
from nrlib.parsing.corpora.jsonl import read_jsonl
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.raw_text.training.conventions import kyoto_cuts
from nrlib.runs import load_results


def gold_trees():
    """The exams of the kept-out years are for studying errors, so they are no test."""
    held_out = load_results("shipped_parser").test_batches.item()

    def model_written(part):
        return [tree for tree in load_treebank(part) if tree.id.rpartition("-")[0] in held_out]

    return {
        "entrance": [tree for tree in load_treebank("entrance") if not is_kept_out(tree)],
        "WAC": load_wac("test"),
        "exam": [kyoto_cuts(tree) for tree in model_written("exam")],
        "prose": model_written("prose"),
        "web": model_written("web"),
    }


def with_x_for_formulas(tree):
    """GiNZA would cut a formula apart."""
    chunks = []
    for bunsetsu in tree.bunsetsu:
        text = bunsetsu.text
        for start, end in reversed(formula_spans(text)):
            text = f"{text[:start]}X{text[end:]}"
        chunks.append(text)
    return Sentence.from_chunks(chunks).with_arcs(tree.heads, [bunsetsu.label for bunsetsu in tree.bunsetsu])


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def run(command, trees):
    text = "".join(f"{tree.text}\n" for tree in trees)
    before = children_seconds()
    out = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout
    return list(read_jsonl(out, "the output")), children_seconds() - before


def main(ginza_python):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    tests = gold_trees()
    masked = {part: [with_x_for_formulas(tree) for tree in gold] for part, gold in tests.items()}
    parsers = {
        "nrlib": ([sys.executable, "-m", "nrlib", "parse", "--lines"], tests),
        "GiNZA": ([ginza_python, Path(__file__).with_name("ginza_trees.py")], masked),
    }
    rows = {}
    for name, (command, golds) in parsers.items():
        first = median(run(command, golds["exam"][:1])[1] for _ in range(5))
        print(f"{name}: {first:.2f} s to start, parse one sentence and end")
        for part, gold in golds.items():
            parsed, seconds = run(command, gold)
            rows[part, name] = score_raw(gold, parsed) | {
                "sentences": len(gold),
                "a_second": len(gold) / (seconds - first),
            }
    print(pd.DataFrame(rows).T.sort_index().round(1).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
