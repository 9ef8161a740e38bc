"""Yoshida and Matsuzaki's study: dependency parsing of Japanese math text."""

from typing import TYPE_CHECKING

from nrlib.lazy import lazy_exports
from nrlib.parsing.corpora import load_corpus, load_treebank, load_wac, read_trees
from nrlib.parsing.folds import cross_validation
from nrlib.parsing.formulas import formula_kind
from nrlib.parsing.metrics import gain, score, score_by_type, score_raw
from nrlib.parsing.morphemes import analyse
from nrlib.parsing.trees import Bunsetsu, Sentence, Treebank
from nrlib.parsing.writers import format_tree, write_trees

if TYPE_CHECKING:
    from nrlib.parsing.adaptation import Adaptation, split_texts
    from nrlib.parsing.biaffine import Parser
    from nrlib.parsing.compact.parser import TextParser
    from nrlib.parsing.documents import load_math_text
    from nrlib.parsing.encoder import Encoder
    from nrlib.parsing.masking import MaskedModel
    from nrlib.parsing.neighbours import FormulaIndex
    from nrlib.parsing.structures import compare_arcs, noun_lists, structure

__getattr__ = lazy_exports(
    __name__,
    adaptation=["Adaptation", "split_texts"],
    biaffine=["Parser"],
    **{"compact.parser": ["TextParser"]},
    documents=["load_math_text"],
    encoder=["Encoder"],
    masking=["MaskedModel"],
    neighbours=["FormulaIndex"],
    structures=["compare_arcs", "noun_lists", "structure"],
)
__all__ = [
    "Adaptation",
    "Bunsetsu",
    "Encoder",
    "FormulaIndex",
    "MaskedModel",
    "Parser",
    "Sentence",
    "TextParser",
    "Treebank",
    "analyse",
    "compare_arcs",
    "cross_validation",
    "format_tree",
    "formula_kind",
    "gain",
    "load_corpus",
    "load_math_text",
    "load_treebank",
    "load_wac",
    "noun_lists",
    "read_trees",
    "score",
    "score_by_type",
    "score_raw",
    "split_texts",
    "structure",
    "write_trees",
]
