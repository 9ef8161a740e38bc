"""A Transformer as the thesis changes it: digit tokens, and positions that are shifted in training."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, GenerationConfig

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.records import TextProblem
from nrlib.arithmetic.seq2seq.positions import ShiftedPositions, check_fit, draw_shifts
from nrlib.arithmetic.seq2seq.published import model_class, pruned_weights, use_our_tokens
from nrlib.arithmetic.seq2seq.small import SIZES, look_at_neighbours, small_config
from nrlib.arithmetic.seq2seq.tokens import END, PAD, START, TOKENS, Vocabulary, tokenize
from nrlib.errors import NrlibError
from nrlib.storage.hub import from_hub, quiet_transformers
from nrlib.storage.model_files import read_model, write_model
from nrlib.training.devices import autocast
from nrlib.training.inference import evaluating, in_batches

FORMAT_VERSION = 2
# What the architectures call their dropout rates.
_DROPOUTS = ("dropout", "attention_dropout", "activation_dropout", "dropout_rate", "hidden_dropout")
_DROPOUTS_OF_GPT = ("attn_pdrop", "embd_pdrop", "resid_pdrop")


class Reasoner(nn.Module):
    """Reads a problem and writes its answer, digit by digit. Make one with `build` or `load`.

    Attributes:
        bart: The model from transformers: a BART unless `build` was given another.
        vocabulary: Its tokens.
        shift: The thesis's K.
    """

    def __init__(self, config: Any, shift: int, dropout: float, tokens: Sequence[str] = TOKENS) -> None:
        super().__init__()
        if shift < 0 or not 0 <= dropout < 1:
            raise NrlibError(f"shift must be 0 or more and dropout from 0 to below 1, not {shift} and {dropout}")
        self.shift, self.dropout, self.vocabulary = shift, dropout, Vocabulary(tokens)
        config = deepcopy(config)
        use_our_tokens(config)
        config.vocab_size = len(tokens)
        for name in (*_DROPOUTS, *_DROPOUTS_OF_GPT):
            if hasattr(config, name):
                setattr(config, name, dropout)
        # Eager attention is as fast at these lengths, and it can show its weights.
        self.bart: Any = model_class(config).from_config(config, attn_implementation="eager", dtype=torch.float32)
        # Not the checkpoint's: bart-base asks for beams and bans repeated trigrams, so 1111 could not be written.
        self.bart.generation_config = GenerationConfig(
            bos_token_id=START, pad_token_id=PAD, eos_token_id=END, decoder_start_token_id=config.decoder_start_token_id
        )
        if config.model_type == "bart":
            encoder = self.bart.model.encoder
            encoder.embed_positions = ShiftedPositions.from_pretrained(encoder.embed_positions.weight, freeze=False)
            encoder.embed_positions.shift = shift

    @classmethod
    def build(
        cls,
        name: str = "facebook/bart-base",
        *,
        pretrained: bool = True,
        shift: int = 100,
        dropout: float = 0.1,
        seed: int = 0,
        width: int | None = None,
        depth: int | None = None,
    ) -> Self:
        """A new model.

        Args:
            name: An encoder-decoder or a decoder-only model, on Hugging Face or in a folder; or `small` or `tiny`.
            pretrained: Start from its published weights, and not from random ones.
            shift: The thesis's K: the most that positions are shifted in training.
            dropout: The rate of every dropout in the model.
            seed: For the random weights.
            width, depth: Other than the usual ones, for `small` and `tiny`.
        """
        torch.manual_seed(seed)
        if name in SIZES:
            if pretrained:
                raise NrlibError(f"{name!r} has no published weights: pass pretrained=False")
            model = cls(small_config(name, width, depth), shift, dropout)
            look_at_neighbours(model.bart)
            return model
        if width is not None or depth is not None:
            raise NrlibError(f"width and depth are for the models 'small' and 'tiny', and {name!r} has its own")
        config = from_hub(AutoConfig.from_pretrained, name)
        model = cls(config, shift, dropout)
        if pretrained:
            model.bart.load_state_dict(pruned_weights(name, config))
        return model

    def add_symbols(self, problems: Iterable[Problem | TextProblem]) -> list[str]:
        """Give each character of the problems and their answers a token, if it has none. Returns the new ones."""
        used = {token for problem in problems for token in tokenize(f"{problem}{problem.answer}")}
        if new := sorted(used - set(self.vocabulary.tokens)):
            self.vocabulary = Vocabulary([*self.vocabulary.tokens, *new])
            with quiet_transformers(), torch.random.fork_rng(devices=[]):
                torch.manual_seed(0)
                self.bart.resize_token_embeddings(len(self.vocabulary), mean_resizing=False)
        return new

    def forward(self, sources: Sequence[object], targets: Sequence[object], **options: Any) -> Any:
        """transformers' output when the model is shown the true `targets`.

        Its `logits` have the shape (batch, longest target + 1, tokens), and predict each target and then its end.
        """
        inputs = [self.vocabulary.encode(source) for source in sources]
        written = [self.vocabulary.encode(target)[1:-1] for target in targets]
        if self.bart.config.is_encoder_decoder:
            ids = self._pad(self._shifted(inputs))
            start = self.bart.config.decoder_start_token_id
            shown = self._pad([[start, *row] for row in written])
            return self.bart(ids, attention_mask=ids != PAD, decoder_input_ids=shown, use_cache=False, **options)
        # A decoder reads the source and the target as one text. With the padding outside, all targets start together.
        prompts = self._pad(inputs, on_the_left=True)
        ids = torch.cat([prompts, self._pad(written)], dim=1)
        shift = self.shift if self.training else 0
        check_fit(ids.shape[1], shift, self._positions)
        positions = ((ids != PAD).cumsum(1) - 1).clamp(min=0) + draw_shifts(len(ids), shift, ids.device)
        output = self.bart(ids, attention_mask=ids != PAD, position_ids=positions, use_cache=False, **options)
        output.logits = output.logits[:, prompts.shape[1] - 1 :]
        return output

    def text_loss(self, pairs: Sequence[tuple[object, object]]) -> Tensor:
        """The negative log-likelihood of a target given its source, averaged over the (source, target) pairs."""
        sources, targets = zip(*pairs, strict=True)
        labels = self._pad([self.vocabulary.encode(target)[1:] for target in targets]).flatten()
        logits = self(sources, targets).logits.flatten(0, 1)  # (batch × target, tokens)
        return functional.cross_entropy(logits, labels, ignore_index=PAD, reduction="sum") / len(pairs)

    def loss(self, problems: Sequence[Problem | TextProblem]) -> Tensor:
        """-Σₜ log p(yₜ | y₍<ₜ₎, x) for a problem x and its answer y, averaged over the problems. Shape: ()."""
        return self.text_loss([(problem, problem.answer) for problem in problems])

    def answer(self, problems: Sequence[object], max_tokens: int = 8, *, precision: str = "float32") -> list[str]:
        """What the model writes for each problem, by greedy decoding of at most `max_tokens`.

        `precision="auto"` is faster where the hardware has bfloat16, but a close call may then depend on the batch.
        """
        is_decoder = not self.bart.config.is_encoder_decoder

        def write(batch: list[list[int]]) -> list[str]:
            ids = self._pad(batch, on_the_left=is_decoder)
            check_fit(ids.shape[1] + is_decoder * max_tokens, 0, self._positions)
            written = self.bart.generate(ids, attention_mask=ids != PAD, max_new_tokens=max_tokens)
            start = ids.shape[1] if is_decoder else 1
            return [self.vocabulary.decode(row[start:]) for row in written.tolist()]

        batch_size = 128 if self.bart.device.type == "cpu" else 1024
        with evaluating(self), autocast(precision, self):
            return in_batches(write, [self.vocabulary.encode(problem) for problem in problems], len, batch_size)

    def accuracy(self, problems: Sequence[Problem | TextProblem]) -> float:
        """Exact match of the decoded answers, in percent."""
        if not problems:
            raise NrlibError("there are no problems to score")
        answers = [str(problem.answer) for problem in problems]
        written = self.answer(problems, max_tokens=max(map(len, answers)) + 1)  # a longer one is wrong anyway
        return 100 * sum(a == b for a, b in zip(written, answers, strict=True)) / len(problems)

    def save(self, path: Path | str, *, half: bool = False) -> None:
        """Write the weights and the architecture to one safetensors file. `half` rounds the weights to 16 bits."""
        config = {key: value for key, value in self.bart.config.to_dict().items() if not key.startswith("_")}
        settings = {"config": config, "shift": self.shift, "dropout": self.dropout, "tokens": self.vocabulary.tokens}
        tensors = {name: tensor.half() if half else tensor for name, tensor in self.named_parameters()}
        write_model(path, "Reasoner", FORMAT_VERSION, settings, tensors | dict(self.named_buffers()))

    @classmethod
    def load(cls, path: Path | str, *, shift: int | None = None, dropout: float | None = None) -> Self:
        """The model that `save` wrote, with its own shift and dropout unless others are given."""
        settings, tensors = read_model(path, "Reasoner", FORMAT_VERSION)
        config = AutoConfig.for_model(**settings["config"])
        if "tokens" not in settings:  # format 1 held only BARTs, all with the same tokens
            settings |= {"tokens": TOKENS, "dropout": config.dropout}
        shift = settings["shift"] if shift is None else shift
        dropout = settings["dropout"] if dropout is None else dropout
        model = cls(config, shift, dropout, settings["tokens"])
        model.load_state_dict(tensors, strict=False)  # tied weights are stored once
        return model.eval()

    @property
    def _positions(self) -> int | None:
        """How many positions the model has. T5 has no table of them: it knows only distances, and needs no shift."""
        return getattr(self.bart.config, "max_position_embeddings", None)

    def _shifted(self, inputs: list[list[int]]) -> list[list[int]]:
        """Shift any encoder's positions, by masked padding before the input. BART does it faster by itself."""
        if not self.training or self._positions is None or self.bart.config.model_type == "bart":
            return inputs
        check_fit(max(map(len, inputs)), self.shift, self._positions)
        shifts = draw_shifts(len(inputs), self.shift, torch.device("cpu"))[:, 0].tolist()
        return [[PAD] * shift + row for shift, row in zip(shifts, inputs, strict=True)]

    def _pad(self, rows: list[list[int]], on_the_left: bool = False) -> Tensor:
        """Shape: (rows, longest)."""
        width = max(map(len, rows))
        padding = [[PAD] * (width - len(row)) for row in rows]
        padded = [pads + row if on_the_left else row + pads for row, pads in zip(rows, padding, strict=True)]
        return torch.from_numpy(np.array(padded, dtype=np.int64)).to(self.bart.device, non_blocking=True)
