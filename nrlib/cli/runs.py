"""`nrlib run`, `nrlib sweep` and `nrlib export`."""

import argparse
import sys
from pathlib import Path

from nrlib.cli.common import Commands, positive
from nrlib.errors import NrlibError
from nrlib.runs.job import TIME_LIMIT


def add_commands(commands: Commands) -> None:
    run = commands.add_parser("run", help="run one notebook through papermill", allow_abbrev=False)
    run.add_argument("notebook", help="a path, a name, or a number such as 02")
    run.add_argument(
        "-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.set_defaults(command=_run)

    sweep = commands.add_parser("sweep", help="run a notebook for every cell of a grid", allow_abbrev=False)
    sweep.add_argument("file", type=Path, help="a TOML file with notebook, [parameters] and [grid]")
    where = sweep.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=positive, metavar="N", help="cells at once (default: one for each GPU, or 1)")
    where.add_argument("--slurm", action="store_true", help="submit the cells as a job array, with the file's [slurm]")
    sweep.add_argument("--shard", type=_shard, default=(1, 1), metavar="I/N", help="only the Ith of N equal shares")
    sweep.add_argument("--dry-run", action="store_true", help="list the cells and what is done, and run nothing")
    sweep.set_defaults(command=_sweep)

    for command in (run, sweep):
        command.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: under runs/)")
        command.add_argument(
            "--time-limit", type=positive, default=TIME_LIMIT, metavar="SECONDS", help="for one run (default: 7 days)"
        )

    export = commands.add_parser("export", help="write the notebooks as static HTML", allow_abbrev=False)
    export.add_argument("--out", type=Path, default=Path("site"), metavar="DIR", help="(default: site)")
    export.set_defaults(command=_export)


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


def _shard(text: str) -> tuple[int, int]:
    """Schedulers count from 0 or from 1, so share 0 is share N."""
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) <= int(count) > 0):
        raise argparse.ArgumentTypeError(f"expected I/N with I up to N, as in 2/8, not {text!r}")
    return int(index), int(count)
