"""A network that solves a problem one line at a time: look at one line of the page, then write the next."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.solver.scratchpad import (
    ALPHABET,
    BLANK,
    COLUMNS,
    HEADING,
    STOP,
    Page,
    Solution,
    opening,
    show,
    solution,
    step_limit,
)
from nrlib.storage.files import DATA
from nrlib.storage.model_files import read_model, write_model
from nrlib.training.inference import evaluating, in_batches

FORMAT_VERSION = 1
SHIPPED = DATA / "models" / "solver.safetensors"
_FEATURES = COLUMNS * len(ALPHABET)
_KEY = 96
_TO_IDS = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))


class Solver(nn.Module):
    """Reads the last line, attends once over the page, and writes all columns of the next line.

    Lines have no position and do not see each other, so a step is the same on a page of 10 lines and of 2,000.
    `positions` adds each line's number, to measure what that costs.
    """

    def __init__(self, *, width: int = 256, depth: int = 4, positions: bool = False, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.settings = {"width": width, "depth": depth, "positions": positions}
        self.read, self.read_found = nn.Linear(_FEATURES, width), nn.Linear(_FEATURES, width)
        self.before = _Block(width)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _KEY))
        self.key = nn.Linear(HEADING * len(ALPHABET), _KEY, bias=False)
        self.after = nn.Sequential(*(_Block(width) for _ in range(depth)), nn.LayerNorm(width))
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

    def solve(self, problems: Sequence[Problem]) -> list[Solution]:
        """Each problem's answer and steps. Nothing is checked or tried again: a wrong line stays on the page."""
        with evaluating(self):
            pages = in_batches(self._fill, problems, lambda problem: len(problem.equations), batch_size=100)
        return [solution([show(page.lines[i + 1]) for i, _ in page.steps]) for page in pages]

    def page(self, problem: Problem) -> Page:
        """Everything that it wrote for one problem, and the line that it looked at in each step."""
        with evaluating(self):
            return self._fill([problem])[0]

    def save(self, path: Path | str) -> None:
        """Write the weights to one safetensors file, in half precision."""
        tensors = {name: tensor.half() for name, tensor in self.state_dict().items()}
        write_model(path, "Solver", FORMAT_VERSION, self.settings, tensors)

    @classmethod
    def load(cls, path: Path | str = SHIPPED) -> Self:
        """The shipped solver, or one that `save` wrote."""
        settings, tensors = read_model(path, "Solver", FORMAT_VERSION)
        solver = cls(**settings)
        solver.load_state_dict(tensors)
        return solver.eval()

    def _fill(self, problems: list[Problem]) -> list[Page]:
        """The loop around the network. It keeps what was written, and ends at a stop line or the step limit."""
        pages, limits = [Page(opening(problem), []) for problem in problems], list(map(step_limit, problems))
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
            written, at = self.write(state, last, one_hot(ids[rows, found])).argmax(-1), at + 1
            ids[rows, at], keys[rows, at] = written, self.keys(one_hot(written), at)
            for n, (text, looked_at) in enumerate(zip(decode(written), found.tolist(), strict=True)):
                if n in going:
                    pages[n].steps.append((len(pages[n].lines) - 1, looked_at))
                    pages[n].lines.append(text)
                    if text[0] == STOP or len(pages[n].steps) == limits[n]:
                        going.remove(n)
            if not going:
                break
        return pages

    def _placed(self, numbers: Tensor) -> Tensor | int:
        if self.position is None:
            return 0
        angles = numbers[..., None] / 10_000 ** torch.linspace(0, 1, _KEY // 2, device=numbers.device)
        return self.position(torch.cat([angles.sin(), angles.cos()], -1))


class _Block(nn.Module):
    """A residual, gated MLP. Its products of two inputs suit carries and signs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.up, self.down = nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        gate, value = self.up(self.norm(x)).chunk(2, -1)
        return x + self.down(functional.silu(gate) * value)


def encode(pages: Sequence[Sequence[str]], device: torch.device) -> Tensor:
    """Each character's place in the alphabet; short pages are padded with blank lines."""
    longest = max(map(len, pages))
    text = "".join("".join(lines) + BLANK * (longest - len(lines)) for lines in pages)
    ids = torch.frombuffer(bytearray(text.encode().translate(_TO_IDS)), dtype=torch.uint8)
    return ids.view(len(pages), longest, COLUMNS).to(device).long()


def decode(ids: Tensor) -> list[str]:
    return ["".join([ALPHABET[i] for i in row]) for row in ids.tolist()]


def one_hot(ids: Tensor) -> Tensor:
    blank = torch.zeros(*ids.shape, len(ALPHABET), device=ids.device)
    return blank.scatter_(-1, ids[..., None], 1.0).flatten(-2)  # (…, 16 × alphabet)
