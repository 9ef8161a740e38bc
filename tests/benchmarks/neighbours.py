"""What compression costs notebook 14's bundled indexes: python tests/benchmarks/neighbours.py FOLDER

FOLDER holds the runs of the sweep `adapted_formulas`, repeated with `saved_rank = 0`. It prints the percentage of a
formula's five nearest neighbours there that the bundled index finds too.
"""

import sys
from pathlib import Path

import pandas as pd

from nrlib.parsing import FormulaIndex, load_treebank
from nrlib.runs import load_results


def indexes_in(folder):
    runs = load_results(folder)
    return {run.formulas: FormulaIndex.load(Path(run.folder) / "formulas.safetensors") for run in runs.itertuples()}


def shared_neighbours(one, other, text):
    return one.nearest(text).formula.isin(other.nearest(text).formula).mean()


if __name__ == "__main__":
    bundled, whole = indexes_in("adapted_formulas"), indexes_in(sys.argv[1])
    texts = [tree.text for tree in load_treebank() if "$" in tree.text][::11]
    rows = []
    for formulas, index in bundled.items():
        indexed = set(index.table.sentence)
        for text in texts:
            shared = 100 * shared_neighbours(index, whole[formulas], text)
            rows.append({"formulas": formulas, "in the index": text in indexed, "shared": shared})
    table = pd.DataFrame(rows).groupby(["formulas", "in the index"]).shared.agg(["size", "mean"])
    print(table.round().to_string())
