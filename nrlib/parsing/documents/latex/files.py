"""The commands that concern whole files: where the preamble and the document end, and which other files are read."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from nrlib.errors import NrlibError
from nrlib.parsing.documents.latex.includes import Includes
from nrlib.parsing.documents.latex.macros import Definitions
from nrlib.parsing.documents.latex.queue import Queue
from nrlib.parsing.documents.latex.tokens import Kind, Token, extent, written
from nrlib.parsing.documents.pieces import Fault, Reading, Source


@dataclass
class File:
    source: Source
    pieces: int  # how many the reading had when this file began
    faults: int
    is_finished: bool = False
    has_unclosed_condition: bool = False


class Files:
    """The files that are being read, each of them by a call of `read_tokens`."""

    def __init__(
        self, reading: Reading, includes: Includes, definitions: Definitions, read_tokens: Callable[[Source], None]
    ) -> None:
        self._reading = reading
        self._includes = includes
        self._definitions = definitions
        self._read_tokens = read_tokens
        self._open: list[File] = []

    @property
    def current(self) -> File:
        return self._open[-1]

    def read(self, source: Source) -> File:
        if source not in self._reading.sources:
            self._reading.sources.append(source)
        self._definitions.allow_for(source.text)
        self._open.append(File(source, len(self._reading.pieces), len(self._reading.faults)))
        self._read_tokens(source)
        return self._open.pop()

    def fault(self, token: Token, message: str) -> None:
        self._reading.faults.append(Fault(token.source.place(token.start, token.end), message))

    def end_preamble(self, begin: Token) -> None:
        """Only at \\begin{document} is it known that all of the file so far was a preamble."""
        self._discard(self.current)
        self._reading.leave_out("preamble", begin.source, 0, begin.start)

    def finish(self, last: Token) -> None:
        """TeX reads nothing after \\end{document} or \\endinput."""
        self.current.is_finished = True
        self._reading.leave_out("comment", last.source, last.end, len(last.source.text))

    def include(self, command: Token, queue: Queue) -> None:
        """\\input may stand within a sentence. \\include and the like start a new one."""
        folder = queue.group() if command.name.endswith("import") else None
        argument = queue.take_if(Kind.GROUP, Kind.TEXT, past_spaces=True)
        if not argument:
            return
        self._reading.leave_out("hidden", *extent([command, argument]))
        name = self._file_name(argument.children or [argument])
        if folder and (folder_name := self._file_name(folder.children)):
            name = f"{folder_name.rstrip('/')}/{name}"
        if command.name != "input":
            self._reading.wall()
        try:
            self._read_included(name, ".tex")
        except NrlibError as error:
            if command.name != "InputIfFileExists":
                self.fault(command, str(error))
        if command.name != "input":
            self._reading.wall()

    def use_packages(self, queue: Queue) -> None:
        """A package in the document's folder is read for its definitions."""
        option, names = queue.option(), queue.group()
        if not names:
            return
        self._reading.leave_out("preamble", *extent([option or names, names]))
        for name in written(names.children).split(","):
            with suppress(NrlibError):
                if package := self._read_included(f"{name.strip()}.sty", ""):
                    self._discard(package)
                    self._reading.leave_out("preamble", package.source, 0, len(package.source.text))

    def _read_included(self, name: str, suffix: str) -> File | None:
        source = self._includes.open(name, suffix)
        if not source:
            return None
        file = self.read(source)
        self._includes.close()
        return file

    def _file_name(self, tokens: Iterable[Token]) -> str:
        """With macros that stand for a folder expanded."""
        queue, parts = Queue(tokens), []
        while token := queue.take():
            if self._definitions.can_expand(token):
                self._definitions.expand(token, queue)
            else:
                parts.append(token)
        return written(parts).strip().strip('"')

    def _discard(self, file: File) -> None:
        """All that was read since the file began was preamble. A file that it could not include held no prose."""
        self._reading.wall()
        for piece in self._reading.pieces[file.pieces :]:
            if piece.source:
                self._reading.leave_out("preamble", piece.source, piece.start, piece.end)
        del self._reading.pieces[file.pieces :]
        del self._reading.faults[file.faults :]
        self._reading.wall()
