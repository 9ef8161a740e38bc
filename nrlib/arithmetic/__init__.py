"""Kudo's study: numerical reasoning in a formal language."""

from typing import TYPE_CHECKING

from nrlib.arithmetic.generators import Language, generate, generate_arith
from nrlib.arithmetic.language import Equation, Problem, read
from nrlib.arithmetic.tokens import tokenize
from nrlib.lazy import lazy_exports

if TYPE_CHECKING:
    from nrlib.arithmetic.bart import Reasoner
    from nrlib.arithmetic.pretraining import Pretraining, starting_point

__getattr__ = lazy_exports(__name__, Reasoner="bart", Pretraining="pretraining", starting_point="pretraining")
__all__ = [
    "Equation",
    "Language",
    "Pretraining",
    "Problem",
    "Reasoner",
    "generate",
    "generate_arith",
    "read",
    "starting_point",
    "tokenize",
]
