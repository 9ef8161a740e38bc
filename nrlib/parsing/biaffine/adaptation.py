"""Domain adaptation in two stages: fitting an MLM head if the encoder has none, and then MLM itself.

A stage is trained once and cached. Its name is a fingerprint of all that makes it: the weights that it starts from,
the model's settings and tokenizer, the text, the schedule, and the code as it is in the running program.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from torch import nn
from transformers import PretrainedConfig

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.encoder import Text
from nrlib.parsing.biaffine.mlm import MaskedModel
from nrlib.parsing.formulas import formula_tokens
from nrlib.storage.model_files import read_model, write_model
from nrlib.storage.stages import cached_stage, stage_name
from nrlib.training import Schedule, train
from nrlib.training.devices import pick_device

FORMAT_VERSION = 1  # of a cached stage
MAX_LENGTH = 256  # of a text for MLM, in characters and formula symbols; longer ones are mostly one derivation
_MIN_TEXTS = 20
_MAX_VALIDATION = 500
_HEAD_RATE = 3e-3
_BIAS_RATE = 3e-2  # new biases must reach the tokens' log frequencies, which lie ten apart
_EXPRBERT_RATE = 1e-4  # the highest for ExprBERT, which above it forgets what tells formulas apart
# What a module holds that has no bearing on a training, or is counted in another way.
_NO_SETTINGS = {*vars(nn.Module()), "_subwords", "tokenizer", "recipe", "name_or_path"}


def split_texts(texts: Sequence[Text]) -> tuple[list[Text], list[Text]]:
    """Shuffle texts and split them for MLM, leaving out those of over 256 characters and formula symbols.

    Args:
        texts: Each sentence's morphemes, as `analyse` gives them.

    Returns:
        The training texts, and a tenth (at most 500) for validation. The split is the same at every call.
    """
    short = [text for text in texts if _length(text) <= MAX_LENGTH]
    if len(short) < _MIN_TEXTS:
        raise NrlibError(
            f"MLM needs {_MIN_TEXTS} or more sentences of at most {MAX_LENGTH} characters, and got {len(short)}"
        )
    random.Random(0).shuffle(short)
    held_out = min(len(short) // 10, _MAX_VALIDATION)
    return short[held_out:], short[:held_out]


@dataclass(frozen=True, kw_only=True)
class Adaptation:
    """How the stages are trained. Each keeps the checkpoint with the lowest validation loss, as the paper does.

    Args:
        epochs: Passes over the text in `adapt`.
        learning_rate: The peak rate in `adapt`. ExprBERT's is 1e-4 at most.
        token_rate: The peak rate of the new tokens of [MATH] and Mixed; 0 is `learning_rate`.
            They start far from where they belong, so a short training wants a higher one.
        head_epochs: Passes over the text in `fit_head`.
        batch_size: Sentences a step.
        seed: Decides the order, the masks and dropout.
        device: As in `Schedule`. A stage that one device trained serves all.
    """

    epochs: float
    learning_rate: float
    token_rate: float = 0.0
    head_epochs: float = 1.0
    batch_size: int = 16
    seed: int = 0
    device: str = "auto"

    def fit_head(self, model: MaskedModel, training: Sequence[Text], validation: Sequence[Text]) -> pd.DataFrame:
        """Train only the MLM head. A random one would spend the first steps of `adapt` damaging the encoder.

        Args:
            model: It is changed in place. One that has its pretrained head is left as it is.
            training, validation: General text, from `split_texts`.

        Returns:
            The history that `train` gives, with minus the validation loss as `score`. Empty if nothing was trained.
        """
        if model.has_pretrained_head:
            return pd.DataFrame(columns=["step", "examples", "loss", "score", "seconds"])
        schedule = self._schedule(model, self.head_epochs * len(training), _HEAD_RATE)
        others = [*model.encoder.parameters(), model.formula_bias]
        frozen = [parameter for parameter in others if parameter.requires_grad]
        try:
            for parameter in frozen:
                parameter.requires_grad_(False)
            return _run_stage("mlm-head", model, training, validation, schedule)
        finally:
            for parameter in frozen:
                parameter.requires_grad_(True)

    def adapt(self, model: MaskedModel, training: Sequence[Text], validation: Sequence[Text]) -> pd.DataFrame:
        """Train the encoder and the head on the model's own `loss`.

        Args:
            model: It is changed in place, and so is its encoder.
            training, validation: Text of the new domain, from `split_texts`.

        Returns:
            The history that `train` gives, with minus the validation loss as `score`.
        """
        schedule = self._schedule(model, self.epochs * len(training), self.learning_rate)
        rates = {
            **schedule.rates,
            "encoder.formulas.table": self.token_rate or self.learning_rate,
            "encoder.formulas.bert": min(self.learning_rate, _EXPRBERT_RATE),
        }
        return _run_stage("mlm", model, training, validation, replace(schedule, rates=rates))

    def _schedule(self, model: MaskedModel, examples: float, rate: float) -> Schedule:
        new_biases = ["formula_bias"] if model.has_pretrained_head else ["word_bias", "formula_bias"]
        return Schedule(
            steps=max(1, round(examples / self.batch_size)),
            batch_size=self.batch_size,
            learning_rate=rate,
            rates=dict.fromkeys(new_biases, _BIAS_RATE),
            validations=max(3, round(self.epochs)),
            seed=self.seed,
            device=self.device,
        )


def _length(text: Text) -> int:
    return sum(len(formula_tokens(morpheme.text) if morpheme.is_formula else morpheme.text) for morpheme in text)


def _run_stage(
    label: str, model: MaskedModel, training: Sequence[Text], validation: Sequence[Text], schedule: Schedule
) -> pd.DataFrame:
    """Give the model the stage's weights, which are trained first unless the cache has them."""
    device = pick_device(schedule.device)

    def build(path: Path, checkpoints: Path) -> None:
        # What follows draws the same random numbers, whether the stage was trained or found.
        with torch.random.fork_rng(devices=[]):
            history = _train(model, training, validation, schedule, checkpoints, label)
        trained = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
        write_model(path, "Adaptation", FORMAT_VERSION, {"history": history.to_dict("list")}, trained)

    name = stage_name(
        label,
        _train,
        replace(schedule, device="auto"),
        [repr(text) for text in training],
        [repr(text) for text in validation],
        _model_state(model),
        model.encoder.tokenization([*training, *validation]),
    )
    stored, weights = read_model(cached_stage(name, build), "Adaptation", FORMAT_VERSION)
    model.load_state_dict(weights, strict=False)
    model.to(device).eval()
    return pd.DataFrame(stored["history"])


def _train(
    model: MaskedModel, training: Sequence[Text], validation: Sequence[Text], schedule: Schedule, work: Path, label: str
) -> pd.DataFrame:
    return train(
        model,
        training,
        schedule,
        loss=lambda model, texts: model.loss(texts),
        validate=lambda model: -model.measure(validation)["loss"],
        size=model.encoder.size,
        folder=work,
        label=label,
    )


def _model_state(model: MaskedModel) -> list[object]:
    """All that decides what a model computes: each module's class and settings, the weights and the special tokens."""
    tokenizer = model.encoder.tokenizer
    return [
        [(name, type(module), _module_settings(module)) for name, module in model.named_modules()],
        [(name, parameter.requires_grad, parameter) for name, parameter in model.named_parameters()],
        list(model.named_buffers()),
        [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id, tokenizer.pad_token_id],
    ]


def _module_settings(module: nn.Module) -> dict[str, Any]:
    """A module's own attributes, such as a dropout rate, a configuration, or a method patched onto it."""
    settings = {}
    for name, value in sorted(vars(module).items()):
        if isinstance(value, PretrainedConfig):
            about_the_file = ("_name_or_path", "transformers_version")
            settings[name] = repr(sorted(item for item in value.to_dict().items() if item[0] not in about_the_file))
        elif name not in _NO_SETTINGS:
            settings[name] = value
    return settings
