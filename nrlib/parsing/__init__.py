"""Yoshida and Matsuzaki's study: dependency parsing of Japanese math text."""

from typing import TYPE_CHECKING

from nrlib.lazy import lazy_exports
from nrlib.parsing.corpora import load_treebank, load_wac, read_trees
from nrlib.parsing.metrics import score
from nrlib.parsing.trees import Bunsetsu, Sentence, Treebank

if TYPE_CHECKING:
    from nrlib.parsing.biaffine import Parser
    from nrlib.parsing.encoder import Encoder

__getattr__ = lazy_exports(__name__, encoder=["Encoder"], biaffine=["Parser"])
__all__ = ["Bunsetsu", "Encoder", "Parser", "Sentence", "Treebank", "load_treebank", "load_wac", "read_trees", "score"]
