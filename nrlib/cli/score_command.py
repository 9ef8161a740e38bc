"""`nrlib score`: the model card's figures, for a user's own trees."""

import argparse
import json
import math
import sys
from collections import defaultdict, deque

from tqdm import tqdm

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.readers import read_all_trees, read_trees
from nrlib.parsing.metrics import score_raw, without_spaces
from nrlib.parsing.trees import Sentence


def score(args: argparse.Namespace) -> None:
    """Print the scores of `score_raw`."""
    if args.predicted and args.model:
        raise NrlibError("give PREDICTED or --model, not both: --model is for parsing GOLD's text")
    gold = read_trees(args.gold, args.encoding)
    if gold.skipped:
        print(
            f"nrlib: {args.gold}: sentences skipped because their arcs form no tree: {gold.skipped:,}", file=sys.stderr
        )
    if not gold:
        raise NrlibError(f"{args.gold} holds no valid tree")
    predicted = _matching_trees(gold, args.predicted) if args.predicted else _parsed(gold, args)
    scores = {"sentences": len(gold), "skipped": gold.skipped, **score_raw(gold, predicted)}
    print(_as_json(scores) if args.format == "json" else _as_text(scores))


def _parsed(gold: list[Sentence], args: argparse.Namespace) -> list[Sentence]:
    from nrlib.parsing.raw_text.parallel import map_in_order
    from nrlib.parsing.raw_text.parser import SHIPPED, TextParser

    parser = TextParser.load(args.model or SHIPPED)
    trees = map_in_order(parser.parse_sentence, [tree.text for tree in gold], args.jobs)
    return list(tqdm(trees, "parsing", len(gold), leave=False, unit=" sentences", disable=not sys.stderr.isatty()))


def _matching_trees(gold: list[Sentence], path: str) -> list[Sentence]:
    """The predicted tree of each gold sentence, found by its text. One that is no valid tree is scored as it is."""
    by_text: dict[str, deque[Sentence]] = defaultdict(deque)
    for tree in read_all_trees(path):
        by_text[without_spaces(tree.text)].append(tree)
    matching, missing = [], []
    for tree in gold:
        if candidates := by_text[without_spaces(tree.text)]:
            matching.append(candidates.popleft())
        else:
            missing.append(tree)
    if missing:
        first = f"{missing[0].id} {missing[0].text[:30]!r}".strip()
        raise NrlibError(
            f"{path} lacks {len(missing):,} of the {len(gold):,} gold sentences, such as {first}. "
            "Both must cut the text into the same sentences, as `nrlib parse --lines` does"
        )
    return matching


def _as_json(scores: dict[str, float]) -> str:
    """JSON has no NaN, so a score with nothing to count is null."""
    return json.dumps({name: None if math.isnan(value) else round(value, 2) for name, value in scores.items()})


def _as_text(scores: dict[str, float]) -> str:
    def percent(name: str) -> str:
        return "none to score" if math.isnan(scores[name]) else f"{scores[name]:.1f}"

    interval = f" (95% interval {percent('low')} to {percent('high')})" if scores["arcs"] else ""
    rows = {
        "Sentences": f"{scores['sentences']:,}",
        "Arcs": f"{scores['arcs']:,}",
        "Head accuracy": percent("head_accuracy") + interval,
        "Coordination": percent("coordination"),
        "Arc F1": percent("arc_f1"),
        "Labelled arc F1": percent("labelled_f1"),
        "Bunsetsu F1": percent("bunsetsu_f1"),
    }
    return "\n".join(f"{name:<17}{value}" for name, value in rows.items())
