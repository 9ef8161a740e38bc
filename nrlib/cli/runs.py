"""`nrlib run`, `nrlib sweep` and `nrlib export`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from nrlib.cli.common import Commands, positive
from nrlib.errors import NrlibError
from nrlib.runs.defaults import TIME_LIMIT

if TYPE_CHECKING:
    from nrlib.runs.job import Job

_IF_STALE = {
    "rerun": "if the code or a named file has changed, move the old run to superseded/ and run again",
    "accept": "keep old results, and resume old checkpoints, although the code or a named file has changed",
}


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
        stale = command.add_mutually_exclusive_group()
        for choice, effect in _IF_STALE.items():
            stale.add_argument(f"--{choice}-stale", dest="if_stale", action="store_const", const=choice, help=effect)
        command.set_defaults(if_stale="refuse", resumes=True)

    export = commands.add_parser("export", help="write the notebooks and the manual as a site", allow_abbrev=False)
    export.add_argument("--out", type=Path, default=Path("site"), metavar="DIR", help="(default: site)")
    export.set_defaults(command=_export)


def _run(args: argparse.Namespace) -> None:
    from nrlib.runs.folders import EXECUTED, RESULT
    from nrlib.runs.job import Job, unfinished
    from nrlib.runs.local import run_one
    from nrlib.runs.notebooks import Notebook

    notebook = Notebook.find(args.notebook)
    given = notebook.check(dict(args.parameter))
    job = Job.alone(notebook, given, args.out, args.time_limit, args.if_stale)
    _name_changes([job])
    if unfinished([job]):
        print(f"Running {notebook.name} in {job.folder}", file=sys.stderr)
        run_one(job)
    else:
        print(f"{notebook.name} has already finished; delete its folder to run it again.", file=sys.stderr)
    print(f"Notebook: {job.folder / EXECUTED}\nResult:   {job.folder / RESULT}")


def _sweep(args: argparse.Namespace) -> None:
    from nrlib.runs.local import run_many
    from nrlib.runs.machine import visible_gpus
    from nrlib.runs.sweeps import read_sweep

    sweep = read_sweep(args.file, args.out, args.time_limit, args.if_stale)
    shard, shards = args.shard
    first = (shard - 1) % shards
    jobs = sweep.jobs[first::shards]
    if args.dry_run:
        _list_cells(jobs)
        return
    _name_changes(jobs)
    if args.slurm:
        from nrlib.runs.slurm import run_on_slurm

        failures = run_on_slurm(jobs, sweep.slurm)
    else:
        gpus = visible_gpus()
        failures = run_many(jobs, args.jobs or len(gpus) or 1, gpus)
    if failures:
        raise NrlibError(f"{failures} of {len(jobs)} cells failed; the same command tries them again")
    print(f"Results: {sweep.jobs[0].root}")


def _list_cells(jobs: list["Job"]) -> None:
    from nrlib.runs.job import statuses

    done = 0
    for job, (progress, changes) in zip(jobs, statuses(jobs), strict=True):
        if changes and job.if_stale != "accept":
            print(f"{'stale':8}{job.folder} ({'; '.join(changes)})")
        else:
            print(f"{progress:8}{job.folder}")
            done += progress == "done"
    print(f"{done} of {len(jobs)} cells are done")


def _name_changes(jobs: list["Job"]) -> None:
    """Say what a flag is about to rerun or accept. With neither flag, a change is an error of its own."""
    from nrlib.runs.job import statuses

    if not jobs or jobs[0].if_stale == "refuse":
        return
    stale = [status for status in statuses(jobs) if status.changes]
    if changes := dict.fromkeys(change for status in stale for change in status.changes):
        action = "Accepting" if jobs[0].if_stale == "accept" else "Setting aside"
        print(f"{action} {len(stale)} stale of {len(jobs)}: {'; '.join(list(changes)[:5])}", file=sys.stderr)


def _export(args: argparse.Namespace) -> None:
    from nrlib.site import export

    print(f"Pages: {export(args.out)}")


def _shard(text: str) -> tuple[int, int]:
    """Schedulers count from 0 or from 1, so share 0 is share N."""
    index, _, count = text.partition("/")
    are_numbers = index.isdecimal() and count.isdecimal()
    if not are_numbers or int(count) == 0 or int(index) > int(count):
        raise argparse.ArgumentTypeError(f"expected I/N with I up to N, as in 2/8, not {text!r}")
    return int(index), int(count)
