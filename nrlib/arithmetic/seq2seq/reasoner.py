"""BART as the thesis changes it: digit tokens and shifted encoder positions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoTokenizer, BartConfig, BartForConditionalGeneration, GenerationConfig

from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.seq2seq.small import SIZES, look_at_neighbours, small_config
from nrlib.arithmetic.seq2seq.tokens import END, PAD, START, TOKENS, bart_token, decode, encode
from nrlib.errors import NrlibError
from nrlib.storage.hub import from_hub
from nrlib.storage.model_files import read_model, write_model
from nrlib.training.devices import autocast
from nrlib.training.inference import evaluating, in_batches

FORMAT_VERSION = 1
_OFFSET = 2  # BART keeps position p in row p + 2


class ShiftedPositions(nn.Embedding):
    """In training, each example's positions start at a number drawn from 0 to `shift` (the thesis's K)."""

    shift = 0

    def forward(self, input: Tensor) -> Tensor:
        rows, length = input.shape[:2]  # the encoder passes no positions, only something of the tokens' shape
        shift = self.shift if self.training else 0
        if length + shift > self.num_embeddings - _OFFSET:
            raise NrlibError(
                f"an input of {length} tokens, shifted by up to {shift}, "
                f"does not fit the model's {self.num_embeddings - _OFFSET} positions"
            )
        start = torch.randint(shift + 1, (rows, 1), device=input.device) if shift else 0
        return super().forward(torch.arange(length, device=input.device) + start + _OFFSET)


class Reasoner(nn.Module):
    """Reads a problem and writes its answer, digit by digit. Make one with `build` or `load`."""

    def __init__(self, config: BartConfig, shift: int, dropout: float) -> None:
        super().__init__()
        if shift < 0 or not 0 <= dropout < 1:
            raise NrlibError(f"shift must be 0 or more and dropout from 0 to below 1, not {shift} and {dropout}")
        config.vocab_size = len(TOKENS)
        config.dropout = config.attention_dropout = config.activation_dropout = dropout
        config._attn_implementation = "eager"  # as fast at these lengths, and it can show its weights
        self.bart: Any = BartForConditionalGeneration(config)
        # Not the checkpoint's: bart-base asks for beams and bans repeated trigrams, so 1111 could not be written.
        self.bart.generation_config = GenerationConfig(
            bos_token_id=START, pad_token_id=PAD, eos_token_id=END, decoder_start_token_id=END
        )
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
    ) -> Self:
        """A BART from Hugging Face or a folder, with its weights or from scratch; or a random `small` or `tiny`."""
        torch.manual_seed(seed)
        if name in SIZES:
            if pretrained:
                raise NrlibError(f"{name!r} has no published weights: pass pretrained=False")
            model = cls(small_config(name), shift, dropout)
            look_at_neighbours(model.bart)
            return model
        config = from_hub(AutoConfig.from_pretrained, name)
        if not isinstance(config, BartConfig):
            raise NrlibError(f"{name!r} is a {config.model_type} model, not a BART")
        model = cls(config, shift, dropout)
        if pretrained:
            model.bart.load_state_dict(_pruned_weights(name))
        return model

    def forward(self, sources: Sequence[object], targets: Sequence[object], **options: Any) -> Any:
        """transformers' output when the decoder is shown the true `targets`."""
        inputs = self._pad([encode(source) for source in sources])  # (batch, source)
        written = self._pad([[END, *encode(target)[1:-1]] for target in targets])  # (batch, target)
        return self.bart(inputs, inputs != PAD, decoder_input_ids=written, use_cache=False, **options)

    def text_loss(self, pairs: Sequence[tuple[object, object]]) -> Tensor:
        """The negative log-likelihood of a target given its source, averaged over the pairs."""
        sources, targets = zip(*pairs, strict=True)
        logits = self(sources, targets).logits.flatten(0, 1)  # (batch * target, tokens)
        labels = self._pad([encode(target)[1:] for target in targets]).flatten()
        return functional.cross_entropy(logits, labels, ignore_index=PAD, reduction="sum") / len(pairs)

    def loss(self, problems: Sequence[Problem]) -> Tensor:
        return self.text_loss([(problem, problem.answer) for problem in problems])

    def answer(
        self, problems: Sequence[Problem | str], max_tokens: int = 8, *, precision: str = "float32"
    ) -> list[str]:
        """What the model writes for each problem, by greedy decoding.

        `precision="auto"` is faster where the hardware has bfloat16, but a close call may then depend on the batch.
        """

        def write(batch: list[list[int]]) -> list[str]:
            inputs = self._pad(batch)
            written = self.bart.generate(inputs, attention_mask=inputs != PAD, max_new_tokens=max_tokens)
            return [decode(row[1:]) for row in written.tolist()]

        with evaluating(self), autocast(precision, self):
            return in_batches(write, [encode(problem) for problem in problems], len, batch_size=128)

    def accuracy(self, problems: Sequence[Problem]) -> float:
        """Exact match of the decoded answers, in percent."""
        if not problems:
            raise NrlibError("there are no problems to score")
        answers = [str(problem.answer) for problem in problems]
        written = self.answer(problems, max_tokens=max(map(len, answers)) + 1)  # a longer one is wrong anyway
        return 100 * sum(a == b for a, b in zip(written, answers, strict=True)) / len(problems)

    def save(self, path: Path | str) -> None:
        """Write the weights and the architecture to one safetensors file."""
        config = {key: value for key, value in self.bart.config.to_diff_dict().items() if not key.startswith("_")}
        settings = {"config": config, "shift": self.bart.model.encoder.embed_positions.shift}
        tensors = {name: p.detach() for name, p in (*self.named_parameters(), *self.named_buffers())}
        write_model(path, "Reasoner", FORMAT_VERSION, settings, tensors)

    @classmethod
    def load(cls, path: Path | str, *, shift: int | None = None, dropout: float | None = None) -> Self:
        """The model that `save` wrote, with its own shift and dropout unless others are given."""
        settings, tensors = read_model(path, "Reasoner", FORMAT_VERSION)
        config = BartConfig(**settings["config"])
        model = cls(
            config, settings["shift"] if shift is None else shift, config.dropout if dropout is None else dropout
        )
        model.load_state_dict(tensors, strict=False)  # tied weights are stored once
        return model.eval()

    def _pad(self, rows: list[list[int]]) -> Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [PAD] * (width - len(row)) for row in rows], device=self.bart.device)


def _pruned_weights(name: str) -> dict[str, Tensor]:
    """A checkpoint's weights, keeping only the rows of our tokens: the other 50,000 cost time and are never read."""
    vocabulary = from_hub(AutoTokenizer.from_pretrained, name).get_vocab()
    if missing := [token for token in map(bart_token, TOKENS) if token not in vocabulary]:
        raise NrlibError(f"the tokenizer of {name!r} lacks BART's token {missing[0]!r}")
    rows = [vocabulary[bart_token(token)] for token in TOKENS]
    weights = from_hub(BartForConditionalGeneration.from_pretrained, name, use_safetensors=True).state_dict()
    for key in weights:
        if key.endswith(("shared.weight", "embed_tokens.weight", "lm_head.weight")):
            weights[key] = weights[key][rows]
    weights["final_logits_bias"] = weights["final_logits_bias"][:, rows]
    return weights
