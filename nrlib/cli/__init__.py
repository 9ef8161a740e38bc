"""The `nrlib` command. Each subcommand imports what it needs, so that none waits for torch."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from nrlib.cli import arithmetic, parsing, runs
from nrlib.cli.common import complain
from nrlib.errors import NrlibError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(prog="nrlib", description="How neural models handle mathematics.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (runs, arithmetic, parsing):
        group.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` ends the kernels too
    status = 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # whatever the locale
    try:
        status = args.command(args) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (NrlibError, OSError) as error:
        return complain(error)
    except KeyboardInterrupt:
        advice = "; the same command goes on from here" if getattr(args, "resumes", False) else ""
        print(f"\nnrlib: interrupted{advice}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return status
