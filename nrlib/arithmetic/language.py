"""The formal language: its problems, their reader and their exact values."""

import operator
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from nrlib.errors import NrlibError

# The thesis writes max as ^ and min as *.
OPERATORS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "^": max, "*": min}
MAX_CHARACTERS = 1_000_000
MAX_DIGITS = 100

_OPERAND = rf"([a-z]+|-?[0-9]{{1,{MAX_DIGITS}}})"
_EQUATION = re.compile(rf"([a-z]+) ?= ?{_OPERAND}(?: ?([-+^*]) ?{_OPERAND})?")
_QUESTION = re.compile(r"([a-z]+) ?(?:=|\?|= ?\?)")


@dataclass(frozen=True, slots=True)
class Equation:
    """`name = left`, or `name = left operator right`. An operand is a number or a variable's name."""

    name: str
    left: int | str
    operator: str | None = None
    right: int | str | None = None

    def __str__(self) -> str:
        return f"{self.name} = {self.left}" + (f" {self.operator} {self.right}" if self.operator else "")

    @property
    def variables(self) -> list[str]:
        return [operand for operand in (self.left, self.right) if isinstance(operand, str)]

    @property
    def literals(self) -> list[int]:
        return [operand for operand in (self.left, self.right) if isinstance(operand, int)]

    def value(self, known: dict[str, int]) -> int:
        numbers = [known[x] if isinstance(x, str) else x for x in (self.left, self.right) if x is not None]
        return OPERATORS[self.operator](*numbers) if self.operator else numbers[0]


@dataclass(frozen=True)
class Problem:
    """Equations in the order written, and the variable that is asked for."""

    equations: tuple[Equation, ...]
    asked: str

    def __str__(self) -> str:
        return ", ".join([*map(str, self.equations), f"{self.asked} ="])

    def __repr__(self) -> str:
        return f"read({str(self)!r})"

    @cached_property
    def answer(self) -> int:
        return self.values()[self.asked]

    @property
    def literals(self) -> list[int]:
        return [literal for equation in self.equations for literal in equation.literals]

    def values(self) -> dict[str, int]:
        """Every variable's exact value."""
        known: dict[str, int] = {}
        for equation in self.in_order().equations:
            known[equation.name] = equation.value(known)
        return known

    def checked(self) -> "Problem":
        """The problem itself, or an error that names an undefined variable, a second definition or a cycle."""
        self.in_order()
        return self

    def in_order(self) -> "Problem":
        """The same problem with every equation after those that it uses."""
        by_name: dict[str, Equation] = {}
        for equation in self.equations:
            if equation.name in by_name:
                raise NrlibError(f"variable {equation.name!r} is defined twice")
            by_name[equation.name] = equation
        uses = {name: equation.variables for name, equation in by_name.items()}
        for name in [*(used for names in uses.values() for used in names), self.asked]:
            if name not in by_name:
                raise NrlibError(f"variable {name!r} is not defined")
        try:
            return Problem(tuple(by_name[name] for name in TopologicalSorter(uses).static_order()), self.asked)
        except CycleError as error:
            raise NrlibError(f"the equations form a cycle: {' -> '.join(error.args[1])}") from None


def read(text: str) -> Problem:
    """Read a problem such as `A=1, B=A+2, B?`. Case, spacing and full-width characters do not matter."""
    if len(text) > MAX_CHARACTERS:
        raise NrlibError(f"the problem is over the limit of {MAX_CHARACTERS:,} characters")
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("∗", "*").split())
    if symbol := re.search(r"[^a-z0-9 =,?+^*-]", plain):
        raise NrlibError(f"unknown symbol {symbol[0]!r}: the operators are + - ^ (max) and * (min)")
    *statements, last = (part.strip() for part in plain.split(","))
    if not (question := _QUESTION.fullmatch(last)):
        raise NrlibError(f"a problem ends with a comma and a question such as 'b =', not {last[:40]!r}")
    return Problem(tuple(map(_read_equation, statements)), question[1]).checked()


def _read_equation(statement: str) -> Equation:
    if not (match := _EQUATION.fullmatch(statement)):
        raise NrlibError(
            f"cannot read {statement[:40]!r}: write 'a = 1' or 'b = a + 2', with at most {MAX_DIGITS} digits a number"
        )
    name, left, symbol, right = match.groups()
    return Equation(name, _read_operand(left), symbol, _read_operand(right) if symbol else None)


def _read_operand(text: str) -> int | str:
    return text if text.isalpha() else int(text)
