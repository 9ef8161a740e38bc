"""The options of `nrlib parse` and `nrlib score`. What they do is imported only when they run."""

import argparse
from pathlib import Path

from nrlib.cli.common import Commands, positive
from nrlib.parsing.corpora import FORMATS
from nrlib.parsing.documents.markups import MARKUPS


def add_commands(commands: Commands) -> None:
    parse = commands.add_parser("parse", help="parse Japanese text into bunsetsu trees", allow_abbrev=False)
    parse.add_argument("paths", nargs="*", metavar="FILE", help="a file or a folder (default: standard input)")
    layout = parse.add_mutually_exclusive_group()
    layout.add_argument("--lines", dest="markup", action="store_const", const="lines", help="one sentence a line")
    layout.add_argument("--markup", choices=MARKUPS, help="(default: by the file's suffix, or else text)")
    parse.add_argument("--encoding", default="utf-8", help="of the input, such as shift_jis (default: utf-8)")
    parse.add_argument("--format", choices=FORMATS, default="jsonl", help="(default: jsonl)")
    parse.add_argument("--words", action="store_true", help="add the words to jsonl, or make them conllu's tokens")
    parse.add_argument("--left-out", action="store_true", help="list the comments, code and so on that are not parsed")
    _add_parser_options(parse)
    parse.set_defaults(command=_parse)

    score = commands.add_parser("score", help="score a parser against your own trees", allow_abbrev=False)
    score.add_argument("gold", metavar="GOLD", help="the right trees: a .jsonl or .knp file, or a folder of them")
    score.add_argument(
        "predicted", nargs="?", metavar="PREDICTED", help="a parser's trees (default: parse GOLD's text)"
    )
    score.add_argument("--encoding", default="utf-8", help="of GOLD, such as euc_jp (default: utf-8)")
    score.add_argument("--format", choices=["text", "json"], default="text", help="(default: text)")
    _add_parser_options(score)
    score.set_defaults(command=_score)


def _add_parser_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--model", type=Path, metavar="DIR", help="a parser that notebook 15 saved")
    command.add_argument("--jobs", type=positive, default=1, metavar="N", help="processes that parse (default: 1)")


def _parse(args: argparse.Namespace) -> int:
    from nrlib.cli.parse_command import parse

    return parse(args)


def _score(args: argparse.Namespace) -> None:
    from nrlib.cli.score_command import score

    score(args)
