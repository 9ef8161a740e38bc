"""What every solver that fills a page has in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import nn

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.solver.scratchpad import Page, Solution
from nrlib.storage.model_files import write_model
from nrlib.training.inference import evaluating, in_batches

FORMAT_VERSION = 2


class StepSolver(nn.Module):
    architecture: str
    settings: dict[str, Any]  # the arguments that build it again

    def solve(self, problems: Sequence[Problem]) -> list[Solution]:
        """Each problem's `answer` and `steps`, as the network wrote them. Nothing is checked or tried again."""
        return [page.solution() for page in self._pages(problems)]

    def page(self, problem: Problem) -> Page:
        """All the `lines` of one problem's page, and `steps` (i, j): at line i it looked at line j."""
        return self._pages([problem])[0]

    def save(self, path: Path | str) -> None:
        """Write the weights to one safetensors file, in half precision. `Solver.load` reads it."""
        tensors = {name: tensor.half() for name, tensor in self.state_dict().items()}
        write_model(path, "Solver", FORMAT_VERSION, {"architecture": self.architecture, **self.settings}, tensors)

    def check_size(self, problem: Problem) -> None:
        """Refuse a problem that this network cannot read."""
        raise NotImplementedError

    def _fill(self, problems: list[Problem]) -> list[Page]:
        raise NotImplementedError

    def _pages(self, problems: Sequence[Problem]) -> list[Page]:
        for problem in problems:
            self.check_size(problem)
        with evaluating(self):
            return in_batches(self._fill, problems, lambda problem: len(problem.equations), batch_size=100)
