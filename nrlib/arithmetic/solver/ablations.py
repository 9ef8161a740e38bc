"""Two networks that each lack one of the solver's advantages. Both learn from the solver's pages."""

from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase, digits

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import LlamaConfig, LlamaForCausalLM

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.solver.network import Solver, decode, encode, one_hot
from nrlib.arithmetic.solver.scratchpad import BLANK, STOP, Page, Solution, opening, show, solution, step_limit
from nrlib.training.inference import evaluating, in_batches

_ROUNDS = 12  # or one for each equation, if that is more
_CHARACTERS = "_.,=?:+-^*" + digits + ascii_lowercase
_PAD, _END, _UNTAUGHT = 0, 1, -100


class DirectSolver(Solver):
    """The solver's network with no steps: it looks at the problem again and again, and writes only the answer."""

    def loss(self, pages: Sequence[Page]) -> Tensor:
        problems = [page for page in pages if page.lines[-1][0] == STOP]
        drills = [page for page in pages if page.lines[-1][0] != STOP]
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

    def _answer(self, openings: list[list[str]]) -> Tensor:
        lines = one_hot(encode(openings, self.key.weight.device))  # (problems, lines, features)
        at, numbers = lines.new_tensor([len(o) - 1 for o in openings]).long(), torch.arange(lines.shape[1]).to(lines)
        question, keys = lines[torch.arange(len(lines)), at], self.keys(lines, numbers)
        state, _ = self.search(question, at)
        for remaining in reversed(range(max(_ROUNDS, lines.shape[1] - 2))):
            scores = (self.query(state)[:, None] @ keys.mT)[:, 0].masked_fill(numbers > at[:, None], -torch.inf)
            found = (scores.softmax(-1)[:, None] @ lines)[:, 0]  # a blend, since nothing tells it where to look
            state = self.before(self.after(state + self.read_found(found))) if remaining else state
        return self.write(state, question, found)


class StepTransformer(nn.Module):
    """An ordinary decoder, with rotary positions, that writes the same steps letter by letter."""

    def __init__(self, *, width: int = 256, depth: int = 4, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        shape = {"hidden_size": width, "intermediate_size": 2 * width, "num_hidden_layers": depth}
        ids = {"pad_token_id": _PAD, "bos_token_id": None, "eos_token_id": _END, "max_position_embeddings": 100_000}
        config = LlamaConfig(
            vocab_size=len(_CHARACTERS), num_attention_heads=4, attn_implementation="eager", **shape, **ids
        )
        self.decoder = LlamaForCausalLM(config)

    def loss(self, pages: Sequence[Page]) -> Tensor:
        """Cross-entropy of the written lines' characters, per step."""
        total = self.decoder.lm_head.weight.new_zeros(())
        examples = sorted((_example(part) for page in pages for part in _parts(page)), key=lambda e: len(e[0]))
        for _, group in groupby(examples, lambda example: len(example[0]) // 48):  # like with like saves padding
            rows, targets = zip(*group, strict=True)
            ids, labels = pad_sequence(list(rows), True, _PAD), pad_sequence(list(targets), True, _UNTAUGHT)
            logits = self.decoder(ids.to(total.device), use_cache=False).logits[:, :-1].float()
            total = total + functional.cross_entropy(logits.mT, labels[:, 1:].to(total.device), reduction="sum")
        return total / sum(len(page.steps) for page in pages)

    def solve(self, problems: Sequence[Problem]) -> list[Solution]:
        with evaluating(self):
            return in_batches(self._solve, problems, lambda problem: len(problem.equations), batch_size=500)

    def _solve(self, problems: list[Problem]) -> list[Solution]:
        rows = [torch.tensor([token for text in opening(problem) for token in _ids(text)]) for problem in problems]
        ids = pad_sequence(rows, True, _PAD, padding_side="left").to(self.decoder.device)
        limit = 7 * max(map(step_limit, problems))
        written = self.decoder.generate(ids, attention_mask=ids != _PAD, max_new_tokens=limit, do_sample=False)
        texts = ["".join(_CHARACTERS[t] for t in row).rstrip("_.") for row in written[:, ids.shape[1] :].tolist()]
        return [solution(text.replace(":", "answer ").split(",")) for text in texts]


def _parts(page: Page) -> list[Page]:
    """Each of a drill's operations stands alone."""
    return [page] if page.lines[-1][0] == STOP else [Page(page.lines[i : i + 2], [(0, 0)]) for i, _ in page.steps]


def _example(page: Page) -> tuple[Tensor, Tensor]:
    written, lines = {i + 1 for i, _ in page.steps}, [_ids(text) for text in page.lines]
    targets = [token if i in written else _UNTAUGHT for i, ids in enumerate(lines) for token in ids]
    return torch.tensor([token for ids in lines for token in ids]), torch.tensor(targets)


def _ids(line: str) -> list[int]:
    if line == BLANK:
        return [_END]
    text = show(line).replace("answer", ":").replace(" ", "") + ("." if line[0] == STOP else ",")
    return [_CHARACTERS.index(character) for character in text]
