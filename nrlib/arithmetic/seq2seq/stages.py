"""The two pretraining stages: LM, which fills gaps in English, and Arith, which learns single operations."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from nrlib.arithmetic.operations import OperationTable
from nrlib.arithmetic.seq2seq.denoising import OBJECTIVES, english
from nrlib.arithmetic.seq2seq.reasoner import Reasoner
from nrlib.arithmetic.seq2seq.recipes import Pretraining
from nrlib.training.loop import train

TRAINED = 99.0  # Arith accuracy below this marks a stage as under-trained
_HELD_OUT = 1000  # words of English, for validation
_REHEARSAL = 6  # operations to one English passage; without any, a small model forgets its LM stage

Report = dict[str, Any]


def lm_stage(model: Reasoner, recipe: Pretraining, device: str, folder: Path) -> Report:
    """Train `model` on the recipe's denoising objective, with checkpoints in `folder`."""
    schedule = recipe.schedule(recipe.lm_steps, device)
    objective, words = OBJECTIVES[recipe.lm_objective], english()
    passages = objective(words[_HELD_OUT:], schedule.steps * schedule.batch_size, recipe.seed)
    validation = objective(words[:_HELD_OUT], 256, seed=1)
    history = train(
        model,
        passages,
        schedule,
        loss=Reasoner.text_loss,
        validate=lambda model: -model.text_loss(validation).item(),
        size=lambda pair: len(pair[0]),
        folder=folder,
        label="LM stage",
    )
    seconds = round(history.seconds.iloc[-1])
    return {"lm_examples": len(passages), "lm_loss": round(-history.score.max(), 2), "lm_seconds": seconds}


def arith_stage(model: Reasoner, recipe: Pretraining, device: str, folder: Path, rehearse: bool) -> Report:
    """Train `model` on the table of operations, each once before any twice. With `rehearse`, English is mixed in."""
    schedule = recipe.schedule(recipe.arith_steps, device)
    table = OperationTable(recipe.arith_limit, recipe.arith_literals)
    seen = schedule.steps * schedule.batch_size
    passages = []
    if rehearse:
        count = min(len(table), seen) // _REHEARSAL
        passages = OBJECTIVES[recipe.lm_objective](english()[_HELD_OUT:], count, seed=-1 - recipe.seed)

    def pair(number: int) -> tuple[object, object]:
        if number >= len(table):
            return passages[number - len(table)]
        problem = table.problem(number, "train", variant=number // 26)
        return problem, problem.answer

    def size(number: int) -> int:
        """Operations are all short. English gets batches of its own, which saves padding them to its length."""
        return len(passages[number - len(table)][0]) if number >= len(table) else 0

    def loss(model: Reasoner, numbers: Sequence[int]) -> Tensor:
        return model.text_loss([pair(number) for number in numbers])

    validation = table.sample("validation", min(seen, len(table), 500))
    examples = range(len(table) + len(passages))  # numbers, since the thesis's 16 million problems would fill memory
    history = train(
        model,
        examples,
        schedule,
        loss=loss,
        validate=lambda model: model.accuracy(validation),
        size=size,
        folder=folder,
        label="Arith stage",
    )
    accuracy = model.accuracy(table.sample("test", min(seen, len(table), 2000)))
    return {
        "arith_examples": seen,
        "arith_coverage": round(min(100, 100 * seen / len(examples)), 2),
        "arith_accuracy": accuracy,
        "arith_seconds": round(history.seconds.iloc[-1]),
        "under_trained": accuracy < TRAINED,
    }
