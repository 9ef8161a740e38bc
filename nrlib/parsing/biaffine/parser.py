"""The paper's parser (its section 2.4): an encoder and a biaffine scorer over bunsetsu.

A bunsetsu speaks through two of its morphemes. Its form word (語形), usually a particle, says what head it wants.
Its content word (主辞) says what it offers as a head.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from nrlib.parsing.biaffine.encoder import Encoder, gather_positions
from nrlib.parsing.biaffine.scorer import Biaffine
from nrlib.parsing.trees import LABELS, ROOT, Sentence
from nrlib.storage.model_files import read_model, write_model
from nrlib.training.batches import chunks
from nrlib.training.inference import evaluating, in_batches

FORMAT_VERSION = 1
_MAX_DISTANCE = 12  # longer arcs share its bias
_DISTANCE_SCALE = 10  # so that Adam moves those biases quickly
_BATCH_SIZE = 32  # outside training


class Parser(nn.Module):
    """Scores each later bunsetsu as the head of each bunsetsu, and takes the best.

    With d_i from the form word of bunsetsu i, h_j from the content word of j, and s the `Biaffine` score,

        P(j is the head of i) = softmax over j > i of s(d_i, h_j).

    Args:
        encoder: It is shared and not copied, and trains with the parser.
        labels: Also predict D, P, A or I for each arc. Otherwise all are D. The paper predicts none.
        distance: Learn a bias for each arc length, which helps short trainings. The paper has none.
        width: The length of d and of h.
    """

    def __init__(self, encoder: Encoder, *, labels: bool = False, distance: bool = False, width: int = 256) -> None:
        super().__init__()
        self.encoder = encoder
        self.as_dependent = nn.Sequential(nn.Linear(encoder.width, width), nn.GELU())
        self.as_head = nn.Sequential(nn.Linear(encoder.width, width), nn.GELU())
        self.biaffine = Biaffine(width)
        self.distance = nn.Parameter(torch.zeros(_MAX_DISTANCE + 1)) if distance else None
        self.labeller: nn.Sequential | None = None
        if labels:
            self.labeller = nn.Sequential(nn.Linear(2 * width, width), nn.GELU(), nn.Linear(width, len(LABELS)))

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor, Tensor]:
        """Score every arc of the `sentences`.

        Returns:
            The scores, of shape (batch, dependent, head), with impossible arcs at the lowest value;
            and d and h, each of shape (batch, bunsetsu, width).
        """
        vectors = self.encoder([sentence.morphemes for sentence in sentences])  # (batch, morphemes, encoder's width)
        form_words, content_words = zip(*map(_form_and_content_words, sentences), strict=True)
        dependents = self.as_dependent(gather_positions(vectors, form_words))
        heads = self.as_head(gather_positions(vectors, content_words))
        scores = self.biaffine(dependents, heads)

        index = torch.arange(scores.shape[1], device=scores.device)
        arc_length = index - index[:, None]  # (dependent, head)
        if self.distance is not None:
            scores = scores + _DISTANCE_SCALE * self.distance[arc_length.clamp(0, _MAX_DISTANCE)]
        lengths = torch.tensor([len(sentence) for sentence in sentences], device=scores.device)
        is_padding = index >= lengths[:, None, None]
        is_impossible = (arc_length <= 0) | is_padding
        return scores.masked_fill(is_impossible, torch.finfo(scores.dtype).min), dependents, heads

    def loss(self, sentences: Sequence[Sentence]) -> Tensor:
        """-Σ log P(gold head) over a tree's arcs, averaged over the `sentences`: a tensor of shape ().

        With `labels`, the same for each arc's gold label is added.
        """
        scores, dependents, heads = self(sentences)
        gold_heads = _padded([sentence.heads for sentence in sentences], scores.device)
        has_arc = gold_heads != ROOT
        total = functional.cross_entropy(scores[has_arc], gold_heads[has_arc], reduction="sum")
        if self.labeller:
            label_ids = [[LABELS.index(bunsetsu.label) for bunsetsu in tree.bunsetsu] for tree in sentences]
            gold_labels = _padded(label_ids, scores.device)
            logits = self.labeller(_arc_features(dependents, heads, gold_heads))
            total = total + functional.cross_entropy(logits[has_arc], gold_labels[has_arc], reduction="sum")
        return total / len(sentences)

    def validation_loss(self, sentences: Sequence[Sentence]) -> float:
        """The `loss` of any number of gold `sentences`, without dropout. The paper chooses its checkpoint by it."""
        batches = chunks(sorted(sentences, key=self.size), _BATCH_SIZE)
        with evaluating(self):
            total = sum(len(batch) * self.loss(batch).item() for batch in batches)
        return total / len(sentences)

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Give each bunsetsu its best head. As in the paper there is no tree decoder, so arcs may cross.

        Args:
            sentences: Any number, cut into bunsetsu. Their own arcs are ignored.

        Returns:
            The same sentences in the same order, with the predicted arcs.
        """
        with evaluating(self):
            return in_batches(self._decode, sentences, self.size, _BATCH_SIZE)

    def size(self, sentence: Sentence) -> int:
        """A sentence's length in subwords, by which `train` batches like with like."""
        return self.encoder.size(sentence.morphemes)

    def save(self, path: Path | str) -> None:
        """Write the trained weights to one safetensors file. The tokenizer and any frozen weights are only named."""
        settings = {
            "encoder": self.encoder.recipe,
            "labels": self.labeller is not None,
            "distance": self.distance is not None,
            "width": self.biaffine.in_features,
        }
        trained = {name: parameter for name, parameter in self.named_parameters() if parameter.requires_grad}
        write_model(path, "Parser", FORMAT_VERSION, settings, trained)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """The parser that `save` wrote to `path`. Its encoder must still be on Hugging Face or in its folder."""
        settings, weights = read_model(path, "Parser", FORMAT_VERSION)
        encoder = Encoder.build(**settings.pop("encoder"))
        parser = cls(encoder, **settings)
        parser.load_state_dict(weights, strict=False)
        return parser.eval()

    def _decode(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        scores, dependents, heads = self(sentences)
        best_heads = scores.argmax(-1)
        best_labels = torch.zeros_like(best_heads)
        if self.labeller:
            best_labels = self.labeller(_arc_features(dependents, heads, best_heads)).argmax(-1)
        parsed = []
        for sentence, head_row, label_row in zip(sentences, best_heads.tolist(), best_labels.tolist(), strict=True):
            arcs = len(sentence) - 1
            labels = [LABELS[label] for label in label_row[:arcs]]
            parsed.append(sentence.with_arcs([*head_row[:arcs], ROOT], [*labels, "D"]))
        return parsed


def _form_and_content_words(sentence: Sentence) -> tuple[list[int], list[int]]:
    """Where each bunsetsu's form word and content word stand among the sentence's morphemes."""
    form_words, content_words = [], []
    start = 0
    for bunsetsu in sentence.bunsetsu:
        form_words.append(start + bunsetsu.form_word)
        content_words.append(start + bunsetsu.content_word)
        start += len(bunsetsu.morphemes)
    return form_words, content_words


def _arc_features(dependents: Tensor, heads: Tensor, chosen: Tensor) -> Tensor:
    """Each dependent's vector beside that of its `chosen` head: (batch, bunsetsu, 2 × width)."""
    own_heads = heads.take_along_dim(chosen.clamp(min=0)[..., None], dim=1)
    return torch.cat([dependents, own_heads], dim=-1)


def _padded(rows: list[list[int]], device: torch.device) -> Tensor:
    """Padding looks like a root: it has no arc."""
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=ROOT).to(device)
