"""`nrlib parse`."""

import argparse
from pathlib import Path

from nrlib.cli.common import Commands, complain
from nrlib.errors import NrlibError
from nrlib.storage.files import codec


def add_commands(commands: Commands) -> None:
    parse = commands.add_parser("parse", help="parse Japanese text into bunsetsu trees", allow_abbrev=False)
    parse.add_argument("files", nargs="*", metavar="FILE", help="(default: standard input)")
    markups = ["text", "markdown", "latex", "html", "csv", "tsv"]
    layout = parse.add_mutually_exclusive_group()
    layout.add_argument("--lines", dest="markup", action="store_const", const="lines", help="one sentence a line")
    layout.add_argument("--markup", choices=markups, help="(default: by the file's suffix, or else text)")
    parse.add_argument("--format", choices=["jsonl", "knp", "conllu", "text"], default="jsonl", help="(default: jsonl)")
    parse.add_argument("--encoding", default="utf-8", help="of the input, such as shift_jis (default: utf-8)")
    parse.add_argument("--model", type=Path, metavar="DIR", help="a parser that notebook 15 saved")
    parse.set_defaults(command=_parse)


def _parse(args: argparse.Namespace) -> int:
    from nrlib.parsing import TextParser, format_tree

    codec(args.encoding)
    parser, status = TextParser.load(args.model) if args.model else TextParser.load(), 0
    for file in args.files or ["-"]:
        try:
            for sentence in parser.parse_file(file, args.markup, args.encoding):
                print(format_tree(sentence, args.format), end="", flush=True)
        except NrlibError as error:
            status = complain(error)
    return status
