"""How far to trust the shipped parser on real entrance exams: python tests/benchmarks/confidence.py

It prints what is left if only the arcs above a confidence are kept, and the accuracy by a sentence's length.
The exams of the kept-out years are for studying errors, so they are left out.
"""

import pandas as pd

from nrlib.parsing import TextParser, is_kept_out, load_treebank, score_raw
from nrlib.parsing.metrics import character_spans

THRESHOLDS = 0, 0.8, 0.9, 0.95, 0.99
LENGTHS = range(1, 10), range(10, 20), range(20, 30), range(30, 1000)  # in bunsetsu


def arcs_of(tree):
    """Each arc, as the spans of its dependent and of its head."""
    spans = character_spans(tree)
    return [(span, spans[head]) for span, head in zip(spans, tree.heads[:-1], strict=False)]


def by_confidence(gold, parsed):
    """An arc is right only if both its bunsetsu are cut rightly too. Each sentence's forced arc is left out."""
    judged = []
    for wanted, found in zip(gold, parsed, strict=True):
        right_arcs = arcs_of(wanted)
        for bunsetsu, arc in zip(found.bunsetsu[:-2], arcs_of(found), strict=False):
            judged.append({"confidence": bunsetsu.confidence, "right": arc in right_arcs})
    arcs = pd.DataFrame(judged)
    rows = {}
    for threshold in THRESHOLDS:
        kept = arcs[arcs.confidence >= threshold]
        rows[threshold] = {"arcs": len(kept), "kept": 100 * len(kept) / len(arcs), "right": 100 * kept.right.mean()}
    return pd.DataFrame(rows).T


def by_length(gold, parsed):
    rows = {}
    for lengths in LENGTHS:
        pairs = [(wanted, found) for wanted, found in zip(gold, parsed, strict=True) if len(wanted) in lengths]
        rows[f"from {lengths.start}"] = score_raw(*zip(*pairs, strict=True))
    return pd.DataFrame(rows).T[["arcs", "head_accuracy", "low", "high"]]


if __name__ == "__main__":
    gold = [tree for tree in load_treebank("entrance") if not is_kept_out(tree)]
    parser = TextParser.load()
    parsed = [parser.parse_sentence(tree.text) for tree in gold]
    print(by_confidence(gold, parsed).round(1).to_string())
    print(by_length(gold, parsed).round(1).to_string())
    exact = sum(arcs_of(wanted) == arcs_of(found) for wanted, found in zip(gold, parsed, strict=True))
    print(f"{100 * exact / len(gold):.1f}% of {len(gold):,} sentences have every cut and head right")
