"""The paper's parser (its section 2.4): an encoder and a biaffine scorer over bunsetsu."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from nrlib.parsing.biaffine.encoder import Encoder, select
from nrlib.parsing.trees import LABELS, Sentence
from nrlib.storage.model_files import read_model, write_model
from nrlib.training.inference import evaluating, in_batches

FORMAT_VERSION = 1
_IGNORED = -1  # the root's head, and padding
_FAR = 12  # distances from here on share one bias


class Parser(nn.Module):
    """Scores each later bunsetsu as the head of each bunsetsu, and takes the best.

    Two additions to the paper's model are off by default: `labels` predicts D, P, A or I for each arc
    (otherwise all are D), and `distance` learns a bias for each arc length, which helps short trainings.
    """

    def __init__(self, encoder: Encoder, *, labels: bool = False, distance: bool = False, width: int = 256) -> None:
        super().__init__()
        self.encoder = encoder
        self.as_dependent = nn.Sequential(nn.Linear(encoder.width, width), nn.GELU())
        self.as_head = nn.Sequential(nn.Linear(encoder.width, width), nn.GELU())
        self.biaffine = nn.Linear(width, width)  # (U d + u) · h = hᵀ U d + uᵀ h
        self.distance = nn.Parameter(torch.zeros(_FAR + 1)) if distance else None
        self.labeller = (
            nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, len(LABELS))) if labels else None
        )

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor, Tensor]:
        """Arc scores, with impossible arcs at the lowest value, and the two sets of vectors behind them."""
        vectors = self.encoder([sentence.morphemes for sentence in sentences])  # (batch, morphemes, width)
        forms, contents = zip(*map(_key_morphemes, sentences), strict=True)
        dependents = self.as_dependent(select(vectors, forms))  # (batch, bunsetsu, width)
        heads = self.as_head(select(vectors, contents))  # (batch, bunsetsu, width)
        scores = (self.biaffine(dependents) @ heads.mT).float() / heads.shape[-1] ** 0.25  # (batch, dependent, head)
        index = torch.arange(scores.shape[1], device=scores.device)
        span = index - index[:, None]  # (dependent, head)
        if self.distance is not None:
            scores = scores + 10 * self.distance[span.clamp(0, _FAR)]  # scaled, so that Adam moves it quickly
        lengths = torch.tensor([len(sentence) for sentence in sentences], device=scores.device)
        possible = (span > 0) & (index < lengths[:, None, None])
        return scores.masked_fill(~possible, torch.finfo(scores.dtype).min), dependents, heads

    def loss(self, sentences: Sequence[Sentence]) -> Tensor:
        """The negative log-likelihood of a gold tree, averaged over the sentences."""
        scores, dependents, heads = self(sentences)
        gold = _pad([sentence.heads for sentence in sentences], scores.device)
        total = functional.cross_entropy(scores.flatten(0, 1), gold.flatten(), ignore_index=_IGNORED, reduction="sum")
        if self.labeller:
            labels = _pad([[LABELS.index(b.label) for b in s.bunsetsu] for s in sentences], scores.device)
            logits, arcs = self.labeller(_pairs(dependents, heads, gold)), gold != _IGNORED
            total = total + functional.cross_entropy(logits[arcs], labels[arcs], reduction="sum")
        return total / len(sentences)

    def decode(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The best head of each bunsetsu. As in the paper there is no tree decoder, so arcs may cross."""
        scores, dependents, heads = self(sentences)
        best = scores.argmax(-1)
        labels = self.labeller(_pairs(dependents, heads, best)).argmax(-1) if self.labeller else torch.zeros_like(best)
        return [
            s.with_arcs([*arcs[: len(s) - 1], -1], [*(LABELS[k] for k in kinds[: len(s) - 1]), "D"])
            for s, arcs, kinds in zip(sentences, best.tolist(), labels.tolist(), strict=True)
        ]

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The sentences with predicted arcs in place of their own."""
        with evaluating(self):
            return in_batches(self.decode, sentences, self.size, batch_size=32)

    def size(self, sentence: Sentence) -> int:
        """A sentence's length in subwords, to batch like with like."""
        return self.encoder.size(sentence.morphemes)

    def save(self, path: Path | str) -> None:
        """Write the trained weights to one safetensors file. The tokenizer and any frozen weights are only named."""
        shape = {"labels": bool(self.labeller), "distance": self.distance is not None}
        settings = {"encoder": self.encoder.recipe, **shape, "width": self.biaffine.in_features}
        tensors = {name: p.detach() for name, p in self.named_parameters() if p.requires_grad}
        write_model(path, "Parser", FORMAT_VERSION, settings, tensors)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """The parser that `save` wrote. Its encoder must still be on Hugging Face or in its folder."""
        settings, tensors = read_model(path, "Parser", FORMAT_VERSION)
        parser = cls(Encoder.build(**settings.pop("encoder")), **settings)
        parser.load_state_dict(tensors, strict=False)
        return parser.eval()


def _key_morphemes(sentence: Sentence) -> tuple[list[int], list[int]]:
    """Where each bunsetsu's form word and content word stand among the sentence's morphemes."""
    starts = accumulate((len(b.morphemes) for b in sentence.bunsetsu), initial=0)
    placed = list(zip(starts, sentence.bunsetsu, strict=False))
    return [start + b.form_word for start, b in placed], [start + b.content_word for start, b in placed]


def _pairs(dependents: Tensor, heads: Tensor, chosen: Tensor) -> Tensor:
    return torch.cat([dependents, heads.take_along_dim(chosen.clamp(min=0)[..., None], dim=1)], dim=-1)


def _pad(rows: list[list[int]], device: torch.device) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=_IGNORED).to(device)
