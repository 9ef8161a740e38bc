"""`nrlib generate` and `nrlib solve`."""

import argparse
import json
from pathlib import Path

from nrlib.cli.common import Commands, complain
from nrlib.storage.files import open_text


def add_commands(commands: Commands) -> None:
    generate = commands.add_parser("generate", help="print problems as JSON Lines", allow_abbrev=False)
    generate.add_argument(
        "--format",
        choices=["1", "2", "3", "arith"],
        default="3",
        help="(default: 3); arith takes only --split, --count and --seed",
    )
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


def _generate(args: argparse.Namespace) -> None:
    from nrlib.arithmetic import Language, generate, generate_arith

    if args.format == "arith":
        problems = generate_arith(args.split, args.count, args.seed)
    else:
        language = Language(operators=args.operators, split_seed=args.split_seed)
        problems = generate(int(args.format), args.length, args.split, args.count, args.seed, language)
    for problem in problems:
        print(json.dumps({"input": str(problem), "answer": problem.answer}))


def _solve(args: argparse.Namespace) -> int:
    from nrlib.arithmetic.solver.answering import answer_lines
    from nrlib.arithmetic.solver.network import SHIPPED, Solver

    status = 0
    with open_text(args.file, "utf-8", errors="replace") as file:
        solver = Solver.load(args.model or SHIPPED)
        for number, record in answer_lines(solver, file, at_once=not file.isatty()):
            if "error" in record:
                status = complain(f"line {number}: {record['error']}")
            print(json.dumps(record, ensure_ascii=False), flush=True)
    return status
