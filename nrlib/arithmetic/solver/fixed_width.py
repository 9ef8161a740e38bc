"""An ablation of the solver: the same steps, but each line is 16 characters, which one MLP reads and writes at once.

It generalises to long chains, and not to long numbers: a column of digits that training left at zero stays unlearned.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.solver.base import StepSolver
from nrlib.arithmetic.solver.cells import GatedBlock
from nrlib.arithmetic.solver.columns import ALPHABET, COLUMNS, HEADING, LARGEST, decode, encode, one_hot
from nrlib.arithmetic.solver.scratchpad import Page, opening, step_limit
from nrlib.errors import NrlibError

_FEATURES = COLUMNS * len(ALPHABET)
_KEY = 96


class FixedWidthSolver(StepSolver):
    """Reads the last line, attends once over the page, and writes all columns of the next line.

    It has the methods and the arguments of `Solver`.
    """

    architecture = "fixed width"

    def __init__(self, *, width: int = 256, depth: int = 4, positions: bool = False, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.settings = {"width": width, "depth": depth, "positions": positions}
        self.read = nn.Linear(_FEATURES, width)
        self.read_found = nn.Linear(_FEATURES, width)
        self.before = GatedBlock(width)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _KEY))
        self.key = nn.Linear(HEADING * len(ALPHABET), _KEY, bias=False)
        self.after = nn.Sequential(*(GatedBlock(width) for _ in range(depth)), nn.LayerNorm(width))
        self.spell = nn.Linear(width, _FEATURES)
        self.copy = nn.Linear(width, COLUMNS * 2 * COLUMNS)
        self.position = nn.Linear(_KEY, _KEY) if positions else None
        for table in (self.read, self.read_found, self.key):
            nn.init.normal_(table.weight, std=COLUMNS**-0.5)  # a line is the sum of 16 of its columns

    def keys(self, lines: Tensor, numbers: Tensor) -> Tensor:
        """What each line can be found by. Keys of whole lines let a near miss win on a page of hundreds."""
        return self.key(lines[..., : self.key.in_features]) + self._placed(numbers)  # (…, key)

    def search(self, last: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        """The network's state after reading the last line, and what it now looks for."""
        state = self.before(self.read(last))  # (steps, width)
        return state, (self.query(state) + self._placed(numbers)) / _KEY**0.25

    def write(self, state: Tensor, last: Tensor, found: Tensor) -> Tensor:
        """Logits of the next line. A column may be spelt afresh, or copied from any column of the two lines in view."""
        state = self.after(state + self.read_found(found))
        in_view = torch.cat([last, found], -1).unflatten(-1, (2 * COLUMNS, -1))  # (steps, 32, alphabet)
        copied = self.copy(state).unflatten(-1, (COLUMNS, -1)) @ in_view  # (steps, 16, alphabet)
        return (self.spell(state).unflatten(-1, (COLUMNS, -1)) + copied).float()

    def loss(self, pages: Sequence[Page]) -> Tensor:
        """Cross-entropy of where to look and of what to write, per step."""
        ids = encode([page.lines for page in pages], self.key.weight.device)  # (pages, lines, 16)
        steps = np.array([(n, i, j) for n, page in enumerate(pages) for i, j in page.steps])
        page, at, target = torch.from_numpy(steps).to(ids.device).T
        lines, numbers = one_hot(ids), torch.arange(ids.shape[1], device=ids.device)
        last, keys = lines[page, at], self.keys(lines, numbers)
        state, query = self.search(last, at)
        queries = query.new_zeros(keys.shape).index_put((page, at), query)
        scores = (queries @ keys.mT)[page, at].float().masked_fill(numbers > at[:, None], -torch.inf)  # (steps, lines)
        logits = self.write(state, last, lines[page, target])
        wrong = functional.cross_entropy(logits.flatten(0, 1), ids[page, at + 1].flatten(), reduction="sum")
        return functional.cross_entropy(scores, target) + wrong / len(steps)

    def check_size(self, problem: Problem) -> None:
        longest_name = max(len(equation.name) for equation in problem.equations)
        if longest_name > 2 or max(map(abs, problem.literals)) > LARGEST:
            raise NrlibError(f"a fixed-width solver reads names of one or two letters, and numbers up to {LARGEST}")

    def _fill(self, problems: list[Problem]) -> list[Page]:
        """The loop around the network. It keeps what was written, and ends at a stop line or the step limit."""
        pages = [Page(opening(problem), []) for problem in problems]
        limits = list(map(step_limit, problems))
        given = encode([page.lines for page in pages], self.key.weight.device)  # padded with blank lines
        ids = functional.pad(given, (0, 0, 0, max(limits)))  # (pages, lines, 16)
        rows, numbers = (torch.arange(size, device=ids.device) for size in ids.shape[:2])
        keys = torch.stack([self.keys(one_hot(lines), numbers[: len(lines)]) for lines in given])
        keys = functional.pad(keys, (0, 0, 0, max(limits)))
        at = torch.tensor([len(page.lines) - 1 for page in pages], device=ids.device)
        going = set(range(len(pages)))
        for seen in range(given.shape[1], ids.shape[1]):
            last = one_hot(ids[rows, at])
            state, query = self.search(last, at)
            scores = (query[:, None] @ keys[:, :seen].mT)[:, 0].masked_fill(numbers[:seen] > at[:, None], -torch.inf)
            found = scores.argmax(-1)  # one line, not a blend: a blend would blur as the page grows
            written = self.write(state, last, one_hot(ids[rows, found])).argmax(-1)
            at = at + 1
            ids[rows, at] = written
            keys[rows, at] = self.keys(one_hot(written), at)
            for n, (line, looked_at) in enumerate(zip(decode(written), found.tolist(), strict=True)):
                if n in going:
                    pages[n].steps.append((len(pages[n].lines) - 1, looked_at))
                    pages[n].lines.append(line)
                    if line.kind == "stop" or len(pages[n].steps) == limits[n]:
                        going.remove(n)
            if not going:
                break
        return pages

    def _placed(self, numbers: Tensor) -> Tensor | int:
        if self.position is None:
            return 0
        angles = numbers[..., None] / 10_000 ** torch.linspace(0, 1, _KEY // 2, device=numbers.device)
        return self.position(torch.cat([angles.sin(), angles.cos()], -1))
