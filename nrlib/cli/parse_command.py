"""`nrlib parse`: trees to standard output; faults, notes and progress to standard error."""

import argparse
import io
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from tqdm import tqdm

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.writers import check_format, format_tree
from nrlib.parsing.documents.markups import SUFFIXES
from nrlib.parsing.raw_text.inputs import STANDARD_INPUT, InputFile, RawSentence, file_sentences, input_files
from nrlib.parsing.raw_text.parallel import map_in_order
from nrlib.parsing.raw_text.parser import SHIPPED, TextParser
from nrlib.storage.files import codec, files_under, user_path


class _Faults:
    """Names each fault as it is found, and remembers the exit status."""

    def __init__(self) -> None:
        self.status = 0

    def __call__(self, fault: str) -> None:
        _note(f"nrlib: {fault}")
        self.status = 1


def parse(args: argparse.Namespace) -> int:
    """Parse all that can be read. Returns the exit status."""
    codec(args.encoding)
    check_format(args.format, args.words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="\n")  # CoNLL-U must have LF, on Windows too
    parser = TextParser.load(args.model or SHIPPED)
    faults = _Faults()
    files = input_files(args.paths or [STANDARD_INPUT], args.encoding, faults)
    files = [file for file in files if not _is_our_output(file.path)]
    for path in args.paths:
        _note_other_files(path)

    with _progress_bar(files) as bar:
        sentences = (sentence for file in files for sentence in _read(file, args, faults, bar))
        around_output = bar.external_write_mode if sys.stdout.isatty() else nullcontext  # so as not to write on the bar
        for tree in map_in_order(partial(_parse_and_format, parser, args.format, args.words), sentences, args.jobs):
            with around_output():
                print(tree, end="", flush=True)
    return faults.status


def _parse_and_format(parser: TextParser, format: str, words: bool, sentence: RawSentence) -> str:
    return format_tree(parser.parse_raw(sentence), format, words=words)


def _progress_bar(files: list[InputFile]) -> tqdm:
    """Over the input's bytes. It shows only on a terminal, and not while someone types the input there."""
    sizes = [_size(file) for file in files]
    is_typed = any(file.path == STANDARD_INPUT for file in files) and sys.stdin.isatty()
    total = None if None in sizes else sum(filter(None, sizes))
    hidden = is_typed or not sys.stderr.isatty()
    return tqdm(desc="parsing", total=total, unit="B", unit_scale=True, leave=False, disable=hidden)


def _read(file: InputFile, args: argparse.Namespace, faults: _Faults, bar: tqdm) -> Iterator[RawSentence]:
    """A file's sentences. Each moves the bar by its own bytes, and the markup's bytes are added at the end."""
    size = _size(file)
    done = 0
    for sentence in file_sentences(file, args.markup, args.encoding, faults, _note if args.left_out else None):
        yield sentence
        length = len(sentence.text.encode(errors="replace"))
        step = length if size is None else min(length, size - done)
        bar.update(step)
        done += step
    if size is not None:
        bar.update(size - done)


def _size(file: InputFile) -> int | None:
    """In bytes, and None for a stream."""
    path = user_path(file.path)
    if file.path == STANDARD_INPUT or path.is_fifo():
        return None
    return path.stat().st_size if path.is_file() else 0


def _is_our_output(file: Path | str) -> bool:
    """After `nrlib parse . > trees.txt`, reading that file would never end."""
    try:
        path = user_path(file)
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


def _note_other_files(path: str) -> None:
    """Say which of a folder's files are passed over, so that a PDF among them is not taken as parsed."""
    folder = user_path(path)
    if not folder.is_dir():
        return
    suffixes = {file.suffix.lower() for file in folder.rglob("*")}
    try:
        others = files_under(folder, suffixes - set(SUFFIXES))
    except NrlibError:  # there are none
        return
    counts = Counter(file.suffix.lower() or "with no suffix" for file in others if not _is_our_output(file))
    if counts:
        kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in counts.most_common())
        _note(f"nrlib: {path}: passed over the files of other kinds ({kinds})")


def _note(message: object) -> None:
    tqdm.write(str(message), file=sys.stderr)
