"""Where a user's corrections are kept: saved trees in their file, and unsaved ones in a hidden file beside it."""

import hashlib
import re
import warnings
from pathlib import Path

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.readers import MAX_FILE_MB, READERS
from nrlib.parsing.corpora.writers import format_tree
from nrlib.parsing.trees import Sentence
from nrlib.storage.files import files_under, read_text, replacing, user_path

_ONE_TREE = {".jsonl": re.compile(r"\S.*"), ".knp": re.compile(r"\S.*?^EOS$", re.DOTALL | re.MULTILINE)}


def read_corrections(path: Path | str, missing_ok: bool = False) -> list[Sentence]:
    """Read the trees that `explore_text` saved. Unlike `read_trees`, this skips none, and it warns of unsaved ones.

    Args:
        path: A `.jsonl` or `.knp` file, or a folder of them.
        missing_ok: Whether it may be that nothing has been saved yet.

    Returns:
        The trees, with the one that was saved last at the end.

    Raises:
        NrlibError: If a tree is invalid, or if there is none and `missing_ok` is false.
    """
    path = user_path(path)
    if unsaved := TreeFile.of_unsaved(path).trees():
        warnings.warn(f"unsaved corrections are left out: {len(unsaved)}. Save or discard them first", stacklevel=2)
    trees = []
    for file in files_under(path, READERS) if path.exists() else []:
        for number, tree in enumerate(TreeFile(file).trees(), 1):
            if fault := fault_of(tree):
                raise NrlibError(f"{file}, tree {number} ({tree.text[:20]!r}): {fault}. Correct it, or remove it")
            trees.append(tree)
    if not trees and not missing_ok:
        cause = f"{path} holds no tree" if path.exists() else f"there is no file {path}"
        raise NrlibError(f"{cause}: check the path of the corrections, or save a tree in the widget first")
    return trees


def fault_of(tree: Sentence) -> str | None:
    """Why a tree is invalid, if it is. Bunsetsu are counted from 1, as the widget shows them."""
    if not tree.is_tree:
        return "every bunsetsu but the last needs a head to its right, and the last has none"
    heads = tree.heads
    for outer, head in enumerate(heads):
        for inner in range(outer + 1, head):
            if heads[inner] > head:
                return f"the arcs of bunsetsu {outer + 1} and {inner + 1} cross"
    return None


def as_checked(tree: Sentence) -> Sentence:
    """A tree that its user vouches for: without the parser's confidences, and with an id that no other text has."""
    digest = hashlib.sha256(tree.text.encode(errors="surrogatepass")).hexdigest()
    arcs = tree.with_arcs(tree.heads, [bunsetsu.label for bunsetsu in tree.bunsetsu])
    return Sentence(arcs.bunsetsu, tree.id or f"corrected-{digest[:8]}")


class TreeFile:
    """A `.jsonl` or `.knp` file in which one sentence's tree changes at a time.

    Every change reads the file anew and copies the other trees as they are written. So it keeps what another notebook
    saved meanwhile, fields of the user's own, and trees that are invalid.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()  # a link stays a link
        self._suffix = path.suffix.lower()

    @classmethod
    def of_unsaved(cls, corrections: Path) -> "TreeFile":
        """The file of unsaved trees that goes with a corrections file. It is hidden, so `read_trees` passes it over."""
        return cls(corrections.parent / f".{corrections.name}.unsaved.jsonl")

    def trees(self) -> list[Sentence]:
        """All its trees, valid or not. A file that does not exist yet has none."""
        return [tree for tree, _ in self._records()]

    def put(self, tree: Sentence) -> None:
        """Add a tree at the end, in place of any with the same text."""
        others = self._records_without(tree.text)
        self._write([*others, format_tree(tree, self._suffix[1:]).rstrip("\n")])

    def remove(self, text: str) -> None:
        """Remove the trees of this text. With its last tree, the file goes too."""
        if others := self._records_without(text):
            self._write(others)
        else:
            self.path.unlink(missing_ok=True)

    def _records_without(self, text: str) -> list[str]:
        return [record for tree, record in self._records() if tree.text != text]

    def _records(self) -> list[tuple[Sentence, str]]:
        """Each tree, with its lines in the file."""
        if self._suffix not in READERS:
            raise NrlibError(f"corrections go in a .jsonl or .knp file, and {self.path} is neither")
        if not self.path.exists():
            return []
        text = read_text(self.path, MAX_FILE_MB).rstrip()
        trees = list(READERS[self._suffix](text, str(self.path)))
        return list(zip(trees, _ONE_TREE[self._suffix].findall(text), strict=True))

    def _write(self, records: list[str]) -> None:
        with replacing(self.path) as partial:
            partial.write_text("".join(f"{record}\n" for record in records), encoding="utf-8", newline="\n")
