"""An ablation of the solver that is taught no steps."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.solver.columns import decode, encode, one_hot
from nrlib.arithmetic.solver.fixed_width import FixedWidthSolver
from nrlib.arithmetic.solver.scratchpad import Line, Page, opening

_ROUNDS = 12  # or one for each equation, if that is more


class DirectSolver(FixedWidthSolver):
    """The fixed-width network with no steps: it looks at the problem again and again, and writes only the answer.

    It has the methods and the arguments of `Solver`.
    """

    def loss(self, pages: Sequence[Page]) -> Tensor:
        """The cross-entropy of each problem's answer, and of the drills as the fixed-width network learns them."""
        problems = [page for page in pages if page.lines[-1].kind == "stop"]
        drills = [page for page in pages if page.lines[-1].kind != "stop"]
        total = super().loss(drills) if drills else torch.zeros((), device=self.key.weight.device)
        if problems:
            logits = self._answer([page.lines[: page.steps[0][0] + 1] for page in problems])
            wanted = encode([[page.lines[-1] for page in problems]], logits.device)[0]
            total = total + functional.cross_entropy(logits.mT, wanted, reduction="sum") / len(problems)
        return total

    def _fill(self, problems: list[Problem]) -> list[Page]:
        openings = [opening(problem) for problem in problems]
        answers = decode(self._answer(openings).argmax(-1))
        return [Page([lines[-1], answer], [(0, 0)]) for lines, answer in zip(openings, answers, strict=True)]

    def _answer(self, openings: list[list[Line]]) -> Tensor:
        lines = one_hot(encode(openings, self.key.weight.device))  # (problems, lines, features)
        at = torch.tensor([len(given) - 1 for given in openings], device=lines.device)
        numbers = torch.arange(lines.shape[1], device=lines.device)
        question = lines[torch.arange(len(lines)), at]
        keys = self.keys(lines, numbers)
        state, _ = self.search(question, at)
        for remaining in reversed(range(max(_ROUNDS, lines.shape[1] - 2))):
            scores = (self.query(state)[:, None] @ keys.mT)[:, 0].masked_fill(numbers > at[:, None], -torch.inf)
            found = (scores.softmax(-1)[:, None] @ lines)[:, 0]  # a blend, since nothing tells it where to look
            state = self.before(self.after(state + self.read_found(found))) if remaining else state
        return self.write(state, question, found)
