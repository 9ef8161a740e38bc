"""The `nrlib` command. Each subcommand imports what it needs, so that none waits for torch."""

import argparse
import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from nrlib.errors import NrlibError
from nrlib.files import codec, open_text
from nrlib.runs.job import TIME_LIMIT


def _run(args: argparse.Namespace) -> None:
    from nrlib.runs.job import Job
    from nrlib.runs.local import run_one
    from nrlib.runs.notebooks import Notebook
    from nrlib.runs.results import EXECUTED, RESULT

    notebook = Notebook.find(args.notebook)
    job = Job.alone(notebook, notebook.check(dict(args.parameter)), args.out, args.time_limit)
    if job.finished():
        print(f"{notebook.name} has already finished; delete its folder to run it again.", file=sys.stderr)
    else:
        print(f"Running {notebook.name} in {job.folder}", file=sys.stderr)
        run_one(job)
    print(f"Notebook: {job.folder / EXECUTED}\nResult:   {job.folder / RESULT}")


def _sweep(args: argparse.Namespace) -> None:
    from nrlib.runs.local import run_many, visible_gpus
    from nrlib.runs.sweeps import read_sweep

    sweep, (shard, shards) = read_sweep(args.file, args.out, args.time_limit), args.shard
    jobs = sweep.jobs[(shard - 1) % shards :: shards]
    if args.dry_run:
        states = ["done" if job.finished() else "started" if job.folder.exists() else "to do" for job in jobs]
        print("".join(f"{state:8}{job.folder}\n" for state, job in zip(states, jobs, strict=True)), end="")
        print(f"{states.count('done')} of {len(jobs)} cells are done")
        return
    if args.slurm:
        from nrlib.runs.slurm import run_on_slurm

        failures = run_on_slurm(jobs, sweep.slurm)
    else:
        gpus = visible_gpus()
        failures = run_many(jobs, args.jobs or len(gpus) or 1, gpus)
    if failures:
        raise NrlibError(f"{failures} of {len(jobs)} cells failed; the same command tries them again")
    print(f"Results: {sweep.jobs[0].folder.parent}")


def _export(args: argparse.Namespace) -> None:
    from nrlib.runs.pages import export

    print(f"Pages: {export(args.out)}")


def _generate(args: argparse.Namespace) -> None:
    from nrlib.arithmetic import Language, generate, generate_arith

    if args.format == "arith":
        problems = generate_arith(args.split, args.count, args.seed)
    else:
        language = Language(operators=args.operators, split_seed=args.split_seed)
        problems = generate(int(args.format), args.length, args.split, args.count, args.seed, language)
    for problem in problems:
        print(json.dumps({"input": str(problem), "answer": problem.answer}))


def _parse(args: argparse.Namespace) -> int:
    from nrlib.parsing import TextParser, format_tree

    codec(args.encoding)
    parser, status = TextParser.load(args.model) if args.model else TextParser.load(), 0
    for file in args.files or ["-"]:
        try:
            for sentence in parser.parse_file(file, args.markup, args.encoding):
                print(format_tree(sentence, args.format), end="", flush=True)
        except NrlibError as error:
            status = _complain(error)
    return status


def _solve(args: argparse.Namespace) -> int:
    from nrlib.arithmetic.answering import answer_lines
    from nrlib.arithmetic.solver import SHIPPED, Solver

    status = 0
    with open_text(args.file, "utf-8", errors="replace") as file:
        for record, notes in answer_lines(Solver.load(args.model or SHIPPED), file, at_once=not file.isatty()):
            for note in notes:
                _complain(note)
            status |= "error" in record
            print(json.dumps(record, ensure_ascii=False), flush=True)
    return status


def _complain(error: object) -> int:
    print(f"nrlib: {error}", file=sys.stderr)
    return 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    """Schedulers count from 0 or from 1, so share 0 is share N."""
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) <= int(count) > 0):
        raise argparse.ArgumentTypeError(f"expected I/N with I up to N, as in 2/8, not {text!r}")
    return int(index), int(count)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nrlib", description="How neural models handle mathematics.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run one notebook through papermill", allow_abbrev=False)
    run.add_argument("notebook", help="a path, a name, or a number such as 02")
    run.add_argument(
        "-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.set_defaults(command=_run)

    sweep = commands.add_parser("sweep", help="run a notebook for every cell of a grid", allow_abbrev=False)
    sweep.add_argument("file", type=Path, help="a TOML file with notebook, [parameters] and [grid]")
    where = sweep.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=_positive, metavar="N", help="cells at once (default: one for each GPU, or 1)")
    where.add_argument("--slurm", action="store_true", help="submit the cells as a job array, with the file's [slurm]")
    sweep.add_argument("--shard", type=_shard, default=(1, 1), metavar="I/N", help="only the Ith of N equal shares")
    sweep.add_argument("--dry-run", action="store_true", help="list the cells and what is done, and run nothing")
    sweep.set_defaults(command=_sweep)

    for command in (run, sweep):
        command.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: under runs/)")
        command.add_argument(
            "--time-limit", type=_positive, default=TIME_LIMIT, metavar="SECONDS", help="for one run (default: 7 days)"
        )

    export = commands.add_parser("export", help="write the notebooks as static HTML", allow_abbrev=False)
    export.add_argument("--out", type=Path, default=Path("site"), metavar="DIR", help="(default: site)")
    export.set_defaults(command=_export)

    generate = commands.add_parser("generate", help="print problems as JSON Lines", allow_abbrev=False)
    generate.add_argument("--format", choices=["1", "2", "3", "arith"], default="3", help="(default: 3)")
    generate.add_argument("--length", type=int, default=2, help="distractors or hops (default: 2)")
    generate.add_argument("--split", default="train", help="train (default), validation or test")
    generate.add_argument("--count", type=int, default=10, help="how many problems (default: 10)")
    generate.add_argument("--seed", type=int, default=0, help="changes the problems, never the split (default: 0)")
    generate.add_argument("--operators", default="+-", help="some of + - ^ (max) and * (min) (default: +-)")
    generate.add_argument("--split-seed", type=int, default=42, help="splits the numbers (default: 42, the thesis's)")
    generate.set_defaults(command=_generate)

    solve = commands.add_parser("solve", help="answer problems step by step", allow_abbrev=False)
    solve.add_argument("file", nargs="?", default="-", help="one problem a line (default: standard input)")
    solve.add_argument("--model", type=Path, metavar="FILE", help="a solver that notebook 06 saved")
    solve.set_defaults(command=_solve)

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
        return _complain(error)
    except KeyboardInterrupt:
        print("\nnrlib: interrupted; the same command goes on from here", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return status
