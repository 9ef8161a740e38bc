"""The correct working, line by line and digit by digit. A solver learns from it, and never sees it when it solves."""

from collections.abc import Iterable
from typing import NamedTuple

from nrlib.arithmetic.language import Equation, Problem
from nrlib.arithmetic.solver.scratchpad import BLANK, Line, Page, opening

EQUAL, LEFT_LARGER, RIGHT_LARGER = range(3)  # how two numbers compare in size, whatever their signs


def work(problem: Problem) -> Page:
    """The correct page of a problem: go back from the question to what is known, and then forward again.

    Returns its `lines`, and its `steps` (i, j): at line i, look at line j and write line i + 1.
    """
    page = Page(opening(problem), [])
    question = len(page.lines) - 1
    given_at = {line.name: index for index, line in enumerate(page.lines) if line.kind == "given"}
    value_at: dict[object, int] = {}
    need_at: dict[object, int] = {}

    def write(looked_at: int, line: Line) -> int:
        page.steps.append((len(page.lines) - 1, looked_at))
        page.lines.append(line)
        return len(page.lines) - 1

    while (last := page.lines[-1]).kind != "stop":
        variables = [operand for operand in (last.left, last.right) if isinstance(operand, str)]
        if last.kind in ("question", "need"):
            write(given_at[last.name], page.lines[given_at[last.name]]._replace(kind="work"))
        elif last.kind == "value" and last.name == problem.asked:
            write(question, Line("stop", left=last.left))
        elif last.kind == "value":
            need = page.lines[need_at[last.name]]
            write(need_at[last.name], _substituted(need._replace(name=need.waiter, waiter=None), last))
        elif not variables:
            value_at[last.name] = write(0, _value(last))
        elif variables[0] in value_at:
            write(value_at[variables[0]], _substituted(last, page.lines[value_at[variables[0]]]))
        else:
            need_at[variables[0]] = write(0, last._replace(kind="need", name=variables[0], waiter=last.name))
    return page


def drill(operations: Iterable[Equation]) -> Page:
    """Single operations on one page, with only their calculation to learn."""
    page = Page([BLANK], [])
    for operation in operations:
        line = Line("work", operation.name, operation.left, str(operation.operator), operation.right)
        page.steps.append((len(page.lines), 0))
        page.lines.extend([line, _value(line)])
    return page


class Column(NamedTuple):
    """What is written for one column of a calculation."""

    digit: int
    carry: int  # or the borrow, into the next column
    negative: bool  # the sign of the whole result


def next_order(order: int, left: int, right: int) -> int:
    """How two numbers compare, after one more pair of digits. They are read from the units up, so a later pair wins."""
    if left == right:
        return order
    return LEFT_LARGER if left > right else RIGHT_LARGER


def next_column(
    operator: str, left_negative: bool, right_negative: bool, order: int, carry: int, left: int, right: int
) -> Column:
    """One column as at school, from the operands' signs, their `order` by size, and their digits `left` and `right`."""
    if operator in "^*":
        left_is_greater = right_negative if left_negative != right_negative else (order == LEFT_LARGER) != left_negative
        if left_is_greater == (operator == "^"):
            return Column(left, 0, left_negative)
        return Column(right, 0, right_negative)
    if operator == "-":
        right_negative = not right_negative
    if left_negative == right_negative:  # the sizes add up
        total, negative = left + right + carry, left_negative
    elif order == RIGHT_LARGER:  # the smaller size is taken from the larger
        total, negative = right - left - carry, right_negative
    else:
        total, negative = left - right - carry, left_negative and order != EQUAL
    return Column(total % 10, abs(total // 10), negative)


def _value(line: Line) -> Line:
    equation = Equation(*line[1:5])  # type: ignore[arg-type]
    return Line("value", line.name, equation.value({}))


def _substituted(line: Line, value: Line) -> Line:
    """The equation of `line`, with the value in place of its first variable."""
    if isinstance(line.left, str):
        return line._replace(kind="work", left=value.left)
    return line._replace(kind="work", right=value.left)
