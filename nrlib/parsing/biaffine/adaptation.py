"""Domain adaptation in two stages. Each is trained once for its weights, text and schedule, and then reused."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas as pd
from filelock import FileLock

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.mlm import MaskedModel, Text
from nrlib.parsing.formulas import formula_tokens
from nrlib.storage.files import cache_folder
from nrlib.training import Schedule, train

MAX_TOKENS = 256  # of a text for MLM, counting a formula's symbols; longer ones are mostly one displayed derivation
_MAX_HELD_OUT = 500
_HEAD_RATE = 3e-3
_BIAS_RATE = 3e-2  # the biases must reach the tokens' log frequencies, which lie ten apart


def split_texts(texts: Sequence[Text]) -> tuple[list[Text], list[Text]]:
    """Texts for training and a tenth, at most 500, for validation: shuffled, and without the overlong ones."""
    short = [t for t in texts if sum(len(formula_tokens(m.text) if m.is_formula else m.text) for m in t) <= MAX_TOKENS]
    if len(short) < 20:
        raise NrlibError(f"MLM needs 20 or more sentences of at most {MAX_TOKENS} characters, and got {len(short)}")
    random.Random(0).shuffle(short)
    held_out = min(len(short) // 10, _MAX_HELD_OUT)
    return short[held_out:], short[:held_out]


@dataclass(frozen=True, kw_only=True)
class Adaptation:
    """How the stages are trained. Each keeps the checkpoint with the lowest validation loss."""

    epochs: float
    learning_rate: float
    head_epochs: float = 1.0
    batch_size: int = 16
    seed: int = 0
    device: str = "auto"

    def fit_head(self, model: MaskedModel, training: Sequence[Text], validation: Sequence[Text]) -> pd.DataFrame:
        """Train only the MLM head. A random one would spend the first steps of adaptation damaging the encoder."""
        trainable = [p for p in (*model.encoder.parameters(), model.formula_bias) if p.requires_grad]
        try:
            for parameter in trainable:
                parameter.requires_grad_(False)
            schedule = self._schedule(self.head_epochs * len(training), _HEAD_RATE)
            return _cached("MLM head", model, training, validation, schedule)
        finally:
            for parameter in trainable:
                parameter.requires_grad_(True)

    def adapt(self, model: MaskedModel, training: Sequence[Text], validation: Sequence[Text]) -> pd.DataFrame:
        """Train the encoder and the head by MLM."""
        schedule = self._schedule(self.epochs * len(training), self.learning_rate)
        return _cached("MLM", model, training, validation, schedule)

    def _schedule(self, examples: float, rate: float) -> Schedule:
        return Schedule(
            steps=max(1, round(examples / self.batch_size)),
            batch_size=self.batch_size,
            learning_rate=rate,
            rates={"word_bias": _BIAS_RATE, "formula_bias": _BIAS_RATE},
            validations=max(3, round(self.epochs)),
            seed=self.seed,
            device=self.device,
        )


def _cached(
    label: str, model: MaskedModel, training: Sequence[Text], validation: Sequence[Text], schedule: Schedule
) -> pd.DataFrame:
    settings = {k: v for k, v in asdict(schedule).items() if k not in ("device", "precision", "micro_batch")}
    key = hashlib.sha256(repr((settings, training, validation, str(model))).encode())
    for parameter in model.parameters():
        key.update(bytes([parameter.requires_grad]) + parameter.detach().flatten()[:64].cpu().numpy().tobytes())
    folder = cache_folder() / "adapted" / key.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):  # cells of a sweep wait for the one that trains it
        return train(
            model,
            training,
            schedule,
            loss=MaskedModel.loss,
            validate=lambda model: -model.measure(validation)["loss"],
            size=model.encoder.size,
            folder=folder,
            label=label,
        )
