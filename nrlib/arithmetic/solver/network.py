"""A network that solves a problem one line at a time: look at one line of the page, then write the next.

A step has four learned parts. None sees more than a few symbols, so none can tell a short problem from a long one.

1. `search` reads the last line's shape, and says which kind of line to look for, and under which of its names.
2. Attention compares that with every line's kind and name, and takes the single best line.
3. `write` reads both lines' shapes. It gives the new line's kind, and points to where each of its fields comes from.
4. If a field is to be the result of a calculation, the `calculator` writes it digit by digit.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.arithmetic.language import Operator, Problem
from nrlib.arithmetic.solver.base import FORMAT_VERSION, StepSolver
from nrlib.arithmetic.solver.calculator import SYMBOLS, Calculator, Operation
from nrlib.arithmetic.solver.cells import Cell
from nrlib.arithmetic.solver.fixed_width import FixedWidthSolver
from nrlib.arithmetic.solver.scratchpad import KINDS, Field, Line, Page, opening, step_limit
from nrlib.arithmetic.solver.tokens import (
    MAX_NAMES,
    NAME_BASE,
    NAME_DIGITS,
    NO_NAME,
    SHAPE,
    Names,
    number_names,
    number_names_alike,
    shape,
)
from nrlib.errors import NrlibError
from nrlib.storage.files import DATA
from nrlib.storage.model_files import read_model

SHIPPED = DATA / "models" / "solver.safetensors"
FIELDS = len(Line._fields) - 1  # all but the kind
# A new field comes from one of the last line's, one of the found line's, nothing, or the calculator.
SOURCES = 2 * FIELDS + 2
RESULT = SOURCES - 1
_PART = 12  # numbers in a key for the kind, and for each digit of the name
_KEY = (1 + NAME_DIGITS) * _PART


class Solver(StepSolver):
    """The step-by-step solver. `Solver.load()` gives the trained one.

    With the last line x and the page's lines mⱼ, a step finds j* = argmaxⱼ q(x) · k(mⱼ), and writes g(x, mⱼ*).

    Args:
        width, depth: Of each of its four MLPs.
        positions: Add each line's number on the page to queries and keys, to measure what that costs.
        seed: For the random weights.
    """

    architecture = "digits"

    def __init__(self, *, width: int = 96, depth: int = 2, positions: bool = False, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.settings = {"width": width, "depth": depth, "positions": positions}
        self.search = Cell(SHAPE, (FIELDS, _PART), width, depth)
        self.kind_key = nn.Embedding(len(KINDS), _PART)
        self.name_digits = nn.Embedding(NAME_BASE + 1, _PART, padding_idx=NAME_BASE)
        self.name_scale = nn.Parameter(torch.tensor(2.0))
        self.write = Cell(SHAPE + SHAPE, (len(KINDS), FIELDS * SOURCES), width, depth)
        self.calculator = Calculator(width, depth)
        self.position = nn.Linear(_KEY, _KEY) if positions else None

    @classmethod
    def load(cls, path: Path | str = SHIPPED) -> StepSolver:
        """The shipped solver, or any that `save` wrote. Format 1 holds a `FixedWidthSolver`."""
        settings, tensors = read_model(path, "Solver", FORMAT_VERSION)
        kind: Any = cls if settings.pop("architecture", None) == cls.architecture else FixedWidthSolver
        solver = kind(**settings)
        solver.load_state_dict(tensors)
        return solver.eval()

    def check_size(self, problem: Problem) -> None:
        if len(problem.equations) > MAX_NAMES:
            raise NrlibError(f"the problem has {len(problem.equations):,} equations, over the limit of {MAX_NAMES:,}")
        if any(isinstance(equation.operator, Operator) for equation in problem.equations):
            raise NrlibError("the solver knows only +, -, max and min")

    def keys(self, kinds: Tensor, names: Tensor, numbers: Tensor) -> Tensor:
        """What lines are found by. Takes their kinds (…), names (…, 3) and numbers (…), and returns (…, key)."""
        return self._placed(torch.cat([self.kind_key(kinds), self._name_vectors(names)], -1), numbers)

    def queries(self, shapes: Tensor, fields: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        """What to look for after some last lines.

        Takes their shapes (steps, 3), the name in each of their fields (steps, 5, 3) and their numbers (steps).
        Returns the queries (steps, key), and the logits of the field whose name is looked for (steps, 5).
        """
        field_logits, kind = self.search(shapes)
        name = fields[torch.arange(len(fields)), field_logits.argmax(1)]
        return self._placed(torch.cat([kind, self._name_vectors(name)], 1), numbers), field_logits

    def loss(self, pages: Sequence[Page]) -> Tensor:
        """The cross-entropy of where to look, what to write and every column of each calculation. Shape: ()."""
        rng = random.Random(torch.randint(2**62, ()).item())
        names = [number_names_alike(page.lines, rng) for page in pages]
        steps = [(number, at, found) for number, page in enumerate(pages) for at, found in page.steps]
        lasts = [pages[number].lines[at] for number, at, _ in steps]
        founds = [pages[number].lines[found] for number, _, found in steps]
        nexts = [pages[number].lines[at + 1] for number, at, _ in steps]
        page_of, at, found_at = self._tensor(steps).T

        keys = self._keys_of([page.lines for page in pages], names)  # (pages, lines, key)
        queries, field_logits = self._queries_of(lasts, [names[number] for number, _, _ in steps], at)
        scores = self._scores(queries, keys[page_of], at)
        total = functional.cross_entropy(scores, found_at)
        # Where nothing is found, every field is as good as another.
        holds_name = [
            [found.name is None or field == found.name for field in last[1:]]
            for last, found in zip(lasts, founds, strict=True)
        ]
        total = total + _pointer_loss(field_logits, self._tensor(holds_name))

        kind_logits, source_logits = self._write_logits(lasts, founds)
        total = total + functional.cross_entropy(kind_logits, self._tensor([shape(line)[0] for line in nexts]))
        right_sources = list(map(_right_sources, lasts, founds, nexts))
        total = total + FIELDS * _pointer_loss(source_logits, self._tensor(right_sources))

        operations = [operation for last in lasts if (operation := _operation(last))]
        return total + self.calculator.loss(operations) if operations else total

    def next_lines(self, lasts: Sequence[Line], founds: Sequence[Line]) -> list[Line]:
        """The line that it writes after each last line, having found that other."""
        kind_logits, source_logits = self._write_logits(lasts, founds)
        kinds, pointers = kind_logits.argmax(1).tolist(), source_logits.argmax(2).tolist()
        wanted = {index: _operation(last) for index, last in enumerate(lasts) if RESULT in pointers[index]}
        operations = {index: operation for index, operation in wanted.items() if operation}
        results = dict(zip(operations, self.calculator([*operations.values()]), strict=True)) if operations else {}
        lines = []
        for index, (last, found) in enumerate(zip(lasts, founds, strict=True)):
            sources = _sources(last, found, results.get(index))
            lines.append(Line(KINDS[kinds[index]], *(sources[pointer] for pointer in pointers[index])))
        return lines

    def _fill(self, problems: list[Problem]) -> list[Page]:
        """The loop around the network. It keeps what was written, and ends at a stop line or the step limit."""
        pages = [Page(opening(problem), []) for problem in problems]
        names = [number_names(page.lines) for page in pages]
        limits = list(map(step_limit, problems))
        keys = functional.pad(self._keys_of([page.lines for page in pages], names), (0, 0, 0, max(limits)))
        going = list(range(len(pages)))  # `keys` has a row for each of these
        while going:
            lasts = [pages[index].lines[-1] for index in going]
            at = self._tensor([len(pages[index].lines) - 1 for index in going])
            queries, _ = self._queries_of(lasts, [names[index] for index in going], at)
            # One line, and not a blend: a blend would blur as the page grows.
            found_at = self._scores(queries, keys[:, : int(at.max()) + 1], at).argmax(1).tolist()
            founds = [pages[index].lines[found] for index, found in zip(going, found_at, strict=True)]
            written = self.next_lines(lasts, founds)

            kinds = self._tensor([shape(line)[0] for line in written])
            new_names = [names[index].get(line.name, NO_NAME) for index, line in zip(going, written, strict=True)]
            keys[torch.arange(len(going)), at + 1] = self.keys(kinds, self._tensor(new_names), at + 1)
            rows_going = []
            for row, (index, found, line) in enumerate(zip(going, found_at, written, strict=True)):
                page = pages[index]
                page.steps.append((len(page.lines) - 1, found))
                page.lines.append(line)
                if line.kind != "stop" and len(page.steps) < limits[index]:
                    rows_going.append(row)
            if len(rows_going) < len(going):
                keys, going = keys[rows_going], [going[row] for row in rows_going]
        return pages

    def _keys_of(self, pages: list[list[Line]], names: list[Names]) -> Tensor:
        """Shape: (pages, lines, key). Short pages are padded with blank lines."""
        rows = [
            self._tensor([(shape(line)[0], *numbered.get(line.name, NO_NAME)) for line in lines])
            for lines, numbered in zip(pages, names, strict=True)
        ]
        symbols = nn.utils.rnn.pad_sequence(rows, batch_first=True)
        numbers = torch.arange(symbols.shape[1], device=symbols.device)
        return self.keys(symbols[..., 0], symbols[..., 1:], numbers)

    def _queries_of(self, lasts: list[Line], names: list[Names], at: Tensor) -> tuple[Tensor, Tensor]:
        fields = [
            [numbered.get(field, NO_NAME) for field in last[1:]] for last, numbered in zip(lasts, names, strict=True)
        ]
        return self.queries(self._tensor(list(map(shape, lasts))), self._tensor(fields), at)

    def _scores(self, queries: Tensor, keys: Tensor, at: Tensor) -> Tensor:
        """Each step's score for every line up to its last. Takes (steps, key) and (steps, lines, key)."""
        scores = (queries[:, None] @ keys.mT)[:, 0].float()
        return scores.masked_fill(torch.arange(keys.shape[1], device=at.device) > at[:, None], -torch.inf)

    def _write_logits(self, lasts: Sequence[Line], founds: Sequence[Line]) -> tuple[Tensor, Tensor]:
        """The logits of the new line's kind (steps, kinds), and of each field's source (steps, 5, sources)."""
        shapes = [shape(last) + shape(found) for last, found in zip(lasts, founds, strict=True)]
        kinds, sources = self.write(self._tensor(shapes))
        return kinds, sources.unflatten(1, (FIELDS, SOURCES))

    def _name_vectors(self, names: Tensor) -> Tensor:
        """(…, 3) → (…, 3 × part). All digits' vectors have one length, so every name matches itself equally well."""
        return self.name_scale * functional.normalize(self.name_digits(names), dim=-1, eps=1e-3).flatten(-2)

    def _placed(self, vectors: Tensor, numbers: Tensor) -> Tensor:
        if self.position is None:
            return vectors
        angles = numbers[..., None] / 10_000 ** torch.linspace(0, 1, _KEY // 2, device=numbers.device)
        return vectors + self.position(torch.cat([angles.sin(), angles.cos()], -1))

    def _tensor(self, rows: object) -> Tensor:
        return torch.tensor(rows, dtype=torch.long, device=self.kind_key.weight.device)


def _operation(line: Line) -> Operation | None:
    """What the calculator is given: the line's operands and operator, if it has them."""
    if isinstance(line.left, int) and isinstance(line.right, int) and line.operator in SYMBOLS:
        return Operation(line.left, str(line.operator), line.right)
    return None


def _sources(last: Line, found: Line, result: Field) -> tuple[Field, ...]:
    return (*last[1:], *found[1:], None, result)


def _right_sources(last: Line, found: Line, wanted: Line) -> list[list[bool]]:
    """For each field of the wanted line, which sources hold it. Shape: (5, sources)."""
    sources = _sources(last, found, wanted.left if _operation(last) else None)
    return [[source == field for source in sources] for field in wanted[1:]]


def _pointer_loss(logits: Tensor, right: Tensor) -> Tensor:
    """-log of the chance of pointing at any of the `right` places, along the last dimension; a mean over the rest."""
    return -logits.log_softmax(-1).masked_fill(right == 0, -torch.inf).logsumexp(-1).mean()
