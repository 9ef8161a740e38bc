"""An ablation of the solver that is taught the same steps, but has no structure built for them."""

from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase, digits

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import LlamaConfig, LlamaForCausalLM

from nrlib.arithmetic.language import Problem, spelt_out
from nrlib.arithmetic.solver.scratchpad import Line, Page, Solution, opening, solution, step_limit
from nrlib.training.inference import evaluating, in_batches

_CHARACTERS = "_.,=?:+-^*" + digits + ascii_lowercase
_PAD, _END = 0, 1
_UNTAUGHT = -100  # the label that cross-entropy passes over
_LIKE_LENGTH = 96  # characters; examples this close in length are padded together


class StepTransformer(nn.Module):
    """An ordinary decoder, with rotary positions, that writes the solver's steps letter by letter.

    Args:
        width, depth: Of the Transformer.
        seed: For the random weights.
    """

    def __init__(self, *, width: int = 256, depth: int = 4, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        config = LlamaConfig(
            vocab_size=len(_CHARACTERS),
            hidden_size=width,
            intermediate_size=2 * width,
            num_hidden_layers=depth,
            num_attention_heads=4,
            max_position_embeddings=100_000,
            pad_token_id=_PAD,
            bos_token_id=None,
            eos_token_id=_END,
        )
        self.decoder = LlamaForCausalLM(config)

    def loss(self, pages: Sequence[Page]) -> Tensor:
        """The cross-entropy of the written lines' characters, per step. Shape: ()."""
        total = self.decoder.lm_head.weight.new_zeros(())
        examples = sorted((_example(part) for page in pages for part in _parts(page)), key=lambda pair: len(pair[0]))
        for _, group in groupby(examples, lambda pair: len(pair[0]) // _LIKE_LENGTH):
            rows, targets = zip(*group, strict=True)
            ids = pad_sequence(list(rows), batch_first=True, padding_value=_PAD).to(total.device)
            labels = pad_sequence(list(targets), batch_first=True, padding_value=_UNTAUGHT).to(total.device)
            logits = self.decoder(ids, use_cache=False).logits[:, :-1].float()
            total = total + functional.cross_entropy(logits.mT, labels[:, 1:], reduction="sum")
        return total / sum(len(page.steps) for page in pages)

    def solve(self, problems: Sequence[Problem]) -> list[Solution]:
        """Each problem's `answer` and `steps`, by greedy decoding."""
        with evaluating(self):
            return in_batches(self._solve, problems, lambda problem: len(problem.equations), batch_size=500)

    def _solve(self, problems: list[Problem]) -> list[Solution]:
        rows = [torch.tensor([token for line in opening(problem) for token in _ids(line)]) for problem in problems]
        ids = pad_sequence(rows, batch_first=True, padding_value=_PAD, padding_side="left").to(self.decoder.device)
        line_length = max(10, *(len(row) // len(p.equations) for row, p in zip(rows, problems, strict=True)))
        limit = line_length * max(map(step_limit, problems))
        written = self.decoder.generate(ids, attention_mask=ids != _PAD, max_new_tokens=limit, do_sample=False)
        texts = ["".join(_CHARACTERS[token] for token in row) for row in written[:, ids.shape[1] :].tolist()]
        return [solution(spelt_out(text.rstrip("_.")).replace(":", "answer ").split(",")) for text in texts]


def _parts(page: Page) -> list[Page]:
    """Each of a drill's operations stands alone."""
    if page.lines[-1].kind == "stop":
        return [page]
    return [Page(page.lines[at : at + 2], [(0, 0)]) for at, _ in page.steps]


def _example(page: Page) -> tuple[Tensor, Tensor]:
    """A page's tokens, and the same with only the written lines to learn."""
    written = {at + 1 for at, _ in page.steps}
    lines = [_ids(line) for line in page.lines]
    tokens = [token for ids in lines for token in ids]
    labels = [token if number in written else _UNTAUGHT for number, ids in enumerate(lines) for token in ids]
    return torch.tensor(tokens), torch.tensor(labels)


def _ids(line: Line) -> list[int]:
    if line.kind == "blank":
        text = "."
    elif line.kind == "stop":
        text = f":{line.left}."
    elif line.kind in ("need", "question"):
        text = f"{line.name}?,"
    else:
        text = f"{line.name}={line.left}{line.operator or ''}{'' if line.right is None else line.right},"
    return [_CHARACTERS.index(character) for character in text]
