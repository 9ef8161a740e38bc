"""What the correction widget works on: the sentences of a text, the saved trees and the unsaved ones.

A sentence is known by its text. So its correction is found again in any document that has it.
"""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from nrlib.errors import NrlibError
from nrlib.parsing.documents.sources import read_sentences
from nrlib.parsing.trees import Sentence
from nrlib.storage.files import user_path
from nrlib.viz.correction_files import TreeFile, as_checked, fault_of
from nrlib.viz.tree_edits import with_heads_in_range

if TYPE_CHECKING:
    from nrlib.parsing import TextParser

MAX_PASTED = 100_000  # characters; `nrlib parse` takes more


class Corrections:
    """Every change reaches the disk at once, so neither a new text nor a restart loses one."""

    def __init__(self, parser: "TextParser", path: Path | str) -> None:
        self._parser = parser
        self._saved_file = TreeFile(user_path(path))
        self._unsaved_file = TreeFile.of_unsaved(user_path(path))
        self._listed: dict[str, None] = {}  # an ordered set
        self.pasted: list[str] = []
        self.saved: dict[str, Sentence] = {}
        self.unsaved: dict[str, Sentence] = {}

    def load(self) -> None:
        """Read both files, which another notebook or an editor may have changed."""
        self.unsaved = {tree.text: tree for tree in self._unsaved_file.trees()} | self.unsaved
        self.saved = {tree.text: tree for tree in self._saved_file.trees()}

    def paste(self, text: str, markup: str) -> None:
        """Take the sentences of a new text. Damaged markup is an error, raised after the rest has been taken."""
        if len(text) > MAX_PASTED:
            raise NrlibError(f"the box takes {MAX_PASTED:,} characters: give longer texts to `nrlib parse`")
        self.pasted = []
        self._listed = {}
        for sentence, _ in read_sentences(io.StringIO(text, newline=None), "the text", markup):
            self.pasted.append(sentence)

    def sentences(self) -> list[str]:
        """Those of the text, then all others with a tree of the user's. Each keeps its place until the next text."""
        self._listed |= dict.fromkeys([*self.pasted, *self.unsaved, *self.saved])
        return list(self._listed)

    def tree(self, sentence: str) -> Sentence:
        """The unsaved tree, or else the saved one, or else the parser's."""
        own = self.unsaved.get(sentence) or self.saved.get(sentence)
        return with_heads_in_range(own) if own else self._parser.parse_sentence(sentence)

    def change(self, tree: Sentence) -> None:
        """Keep a changed tree as unsaved. A change that undoes all earlier ones leaves nothing to save."""
        original = self.saved.get(tree.text) or self._parser.parse_sentence(tree.text)
        if tree.bunsetsu == original.bunsetsu:
            self.discard(tree.text)
        else:
            self.unsaved[tree.text] = tree
            self._unsaved_file.put(tree)

    def discard(self, sentence: str) -> None:
        """Forget a sentence's unsaved tree."""
        self._unsaved_file.remove(sentence)
        self.unsaved.pop(sentence, None)

    def save(self, sentence: str) -> None:
        """Write a sentence's tree to the corrections file, if it is valid."""
        tree = self.tree(sentence)
        if fault := fault_of(tree):
            raise NrlibError(f"not saved, because {fault}")
        self._saved_file.put(as_checked(tree))
        self.discard(sentence)
        self.load()

    def remove(self, sentence: str) -> None:
        """Take a sentence's tree out of the corrections file. Until a restart it counts as unsaved, for a way back."""
        self._saved_file.remove(sentence)
        self.unsaved.setdefault(sentence, self.saved[sentence])
        self.load()
