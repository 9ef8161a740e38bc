"""The formal language: its problems, their reader and their exact values."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from nrlib.errors import NrlibError

# The thesis writes max as ^ and min as *.
OPERATORS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "^": max, "*": min}
MAX_CHARACTERS = 1_000_000
MAX_DIGITS = 100

_OPERAND = r"([a-z]+|-?[0-9]{1,4000})"  # Python reads no longer a number
_EQUATION = re.compile(rf"([a-z]+) ?= ?{_OPERAND}(?: ?([^a-z0-9 =?()]) ?{_OPERAND})?")
_CALL = re.compile(rf"([a-z]+) ?= ?(min|max) ?\( ?{_OPERAND} ?, ?{_OPERAND} ?\)")
_QUESTION = re.compile(r"([a-z]+) ?(?:=|\?|= ?\?)")
_PARTING_COMMA = re.compile(r",(?![^(),]*\))")  # and not the one in min(a, b)
_SAME_AS_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−∗", "-*")  # full width
_THESIS_OPERATORS = {symbol: symbol for symbol in OPERATORS}
SPELT_OUT = {"^": "max", "*": "min"}


@dataclass(frozen=True)
class Operator:
    """An operator of your own, for `Language` and `read`: `Operator("×", lambda left, right: left * right)`.

    Args:
        symbol: One character that has no other meaning in the language.
        function: (left, right) → the result, all whole numbers.
    """

    symbol: str
    function: Callable[[int, int], int]

    def __post_init__(self) -> None:
        if len(self.symbol) != 1 or re.fullmatch(r"[\w\s=,?()+^*-]", self.symbol):
            raise NrlibError(f"an operator's symbol is one character that the language lacks, not {self.symbol!r}")

    def __str__(self) -> str:
        return self.symbol


@dataclass(frozen=True, slots=True)
class Equation:
    """`name = left`, or `name = left operator right`. An operand is a number or a variable's name."""

    name: str
    left: int | str
    operator: str | Operator | None = None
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
        """Its value, given those of the variables that it uses."""
        numbers = [known[x] if isinstance(x, str) else x for x in (self.left, self.right) if x is not None]
        if self.operator is None:
            return numbers[0]
        function = self.operator.function if isinstance(self.operator, Operator) else OPERATORS[self.operator]
        return function(*numbers)


@dataclass(frozen=True)
class Problem:
    """`equations` in the order written, and the name of the variable that is `asked` for."""

    equations: tuple[Equation, ...]
    asked: str

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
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


def read(text: str, operators: Iterable[Operator] = ()) -> Problem:
    """Read a problem such as `A=1, B=A+2, B?`. Case, spacing and full-width characters do not matter.

    As in the thesis, `a ^ b` is the larger and `a * b` the smaller. `max(a, b)` and `min(a, b)` mean the same.

    Args:
        text: Equations, and then a question, parted by commas.
        operators: Any of your own that the text uses.

    Returns:
        The problem, with its equations in the order typed. An undefined name, a second definition, a cycle and an
        unknown symbol are errors.
    """
    if len(text) > MAX_CHARACTERS:
        raise NrlibError(f"the problem is over the limit of {MAX_CHARACTERS:,} characters")
    plain = as_plain(text)
    known: dict[str, str | Operator] = {**_THESIS_OPERATORS, **{as_plain(own.symbol): own for own in operators}}
    if symbol := re.search(f"[^a-z0-9 =,?(){re.escape(''.join(known))}]", plain):
        raise NrlibError(f"unknown symbol {symbol[0]!r}: the operations are a + b, a - b, max(a, b) and min(a, b)")
    *statements, last = (part.strip() for part in _PARTING_COMMA.split(plain))
    if not (question := _QUESTION.fullmatch(last)):
        raise NrlibError(f"a problem ends with a comma and a question such as 'b =', not {last[:40]!r}")
    if re.search(f"[0-9]{{{MAX_DIGITS + 1}}}", plain):
        raise NrlibError(f"a number may have at most {MAX_DIGITS} digits")
    equations = tuple(read_equation(statement, known) for statement in statements)
    return Problem(equations, question[1]).checked()


def read_typed(text: str) -> Problem:
    """As `read`, for someone who may not know the thesis: `*` and `^`, which they could mean otherwise, are refused."""
    for symbol, usual in (("*", "multiplication"), ("^", "a power")):
        if symbol in as_plain(text[: MAX_CHARACTERS + 1]):
            meant = SPELT_OUT[symbol]
            raise NrlibError(
                f"{symbol!r} usually means {usual}, which this language lacks, and in the thesis it means {meant}: "
                f"for that, write {meant}(a, b)"
            )
    return read(text)


def spelt_out(text: str) -> str:
    """A problem's text with `max(a, b)` and `min(a, b)` in place of the thesis's `a ^ b` and `a * b`."""
    return re.sub(r"(-?\w+) ?([*^]) ?(-?\w+)", lambda found: f"{SPELT_OUT[found[2]]}({found[1]}, {found[3]})", text)


def as_plain(text: str) -> str:
    """Lower case, single spaces and half-width characters. Not NFKC, which would turn 2² into 22."""
    return " ".join(text.translate(_SAME_AS_PLAIN).lower().split())


def read_equation(statement: str, known: Mapping[str, str | Operator] = _THESIS_OPERATORS) -> Equation:
    """One equation in plain characters. `known` gives the operator of each symbol."""
    if call := _CALL.fullmatch(statement):
        name, function, left, right = call.groups()
        return Equation(name, _read_operand(left), "^" if function == "max" else "*", _read_operand(right))
    if not (match := _EQUATION.fullmatch(statement)) or match[3] not in (None, *known):
        raise NrlibError(f"cannot read {statement[:40]!r}: write 'a = 1', 'b = a + 2' or 'c = max(a, b)'")
    name, left, symbol, right = match.groups()
    if symbol is None:
        return Equation(name, _read_operand(left))
    return Equation(name, _read_operand(left), known[symbol], _read_operand(right))


def _read_operand(text: str) -> int | str:
    return text if text.isalpha() else int(text)
