"""Kudo's study: numerical reasoning in a formal language."""

from typing import TYPE_CHECKING

from nrlib.arithmetic.generators import Language, generate, generate_arith
from nrlib.arithmetic.graphs import Lessons, generate_graphs
from nrlib.arithmetic.language import Equation, Problem, read
from nrlib.arithmetic.probes import add_distractor, add_hop, ask, chain, cut_at, order_matters
from nrlib.arithmetic.steps import show, work
from nrlib.arithmetic.tokens import tokenize
from nrlib.lazy import lazy_exports

if TYPE_CHECKING:
    from nrlib.arithmetic.analysis import blind_level, chance_level, diagnose, error_shares, position_confusion
    from nrlib.arithmetic.bart import Reasoner
    from nrlib.arithmetic.looking import attention, attention_test
    from nrlib.arithmetic.pairing import meta_pairs
    from nrlib.arithmetic.pretraining import Pretraining, starting_point
    from nrlib.arithmetic.rivals import DirectSolver, StepTransformer
    from nrlib.arithmetic.solver import Solver

__getattr__ = lazy_exports(
    __name__,
    analysis=["blind_level", "chance_level", "diagnose", "error_shares", "position_confusion"],
    bart=["Reasoner"],
    looking=["attention", "attention_test"],
    pairing=["meta_pairs"],
    pretraining=["Pretraining", "starting_point"],
    rivals=["DirectSolver", "StepTransformer"],
    solver=["Solver"],
)
__all__ = [
    "DirectSolver",
    "Equation",
    "Language",
    "Lessons",
    "Pretraining",
    "Problem",
    "Reasoner",
    "Solver",
    "StepTransformer",
    "add_distractor",
    "add_hop",
    "ask",
    "attention",
    "attention_test",
    "blind_level",
    "chain",
    "chance_level",
    "cut_at",
    "diagnose",
    "error_shares",
    "generate",
    "generate_arith",
    "generate_graphs",
    "meta_pairs",
    "order_matters",
    "position_confusion",
    "read",
    "show",
    "starting_point",
    "tokenize",
    "work",
]
