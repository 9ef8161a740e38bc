"""Raw text in, trees out."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self

import numpy as np

from nrlib.errors import NrlibError
from nrlib.parsing.documents.sources import markup_of, read_sentences
from nrlib.parsing.raw_text.decoding import decode
from nrlib.parsing.raw_text.features import tag_words
from nrlib.parsing.raw_text.onnx_network import OnnxNetwork
from nrlib.parsing.raw_text.vocabulary import Vocabulary, sentence_rows
from nrlib.parsing.trees import LABELS, Bunsetsu, Sentence, Treebank
from nrlib.storage.files import DATA, open_text
from nrlib.storage.model_files import read_model, write_model

if TYPE_CHECKING:
    from nrlib.parsing.raw_text.training.network import Network

FORMAT_VERSION = 1
FILE_NAME = "text_parser.safetensors"
MAX_SENTENCE = 50_000  # characters
_JAPANESE = re.compile(r"[\u3041-\u30fa\u4e00-\u9fff\uff66-\uff9d]")


class TextParser:
    """Cuts text into sentences and bunsetsu, and gives each bunsetsu a head, a label and a confidence."""

    def __init__(self, vocabulary: Vocabulary, shape: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        self._vocabulary, self._shape, self._arrays = vocabulary, shape, arrays
        self._network = OnnxNetwork(shape, arrays)

    @classmethod
    def load(cls, path: Path | str = DATA / "models") -> Self:
        """The shipped parser, or the folder or file that `save` wrote."""
        file = _file(path)
        settings, arrays = read_model(file, "TextParser", FORMAT_VERSION, "numpy")
        try:
            return cls(Vocabulary(settings["pieces"], settings["tags"]), settings["shape"], arrays)
        except Exception as error:  # the runtime's and the tokenizer's errors have no narrower base
            raise NrlibError(f"{file} is damaged: its weights do not fit its settings") from error

    @classmethod
    def of(cls, network: "Network", vocabulary: Vocabulary) -> Self:
        return cls(vocabulary, network.shape, network.to_arrays())

    def save(self, path: Path | str) -> None:
        """Write one file: `path` if it ends in .safetensors, and otherwise a file in the folder `path`."""
        settings = {"shape": self._shape, "pieces": self._vocabulary.pieces, "tags": self._vocabulary.tags}
        write_model(_file(path), "TextParser", FORMAT_VERSION, settings, self._arrays)

    def parse(self, text: str, markup: str = "text") -> Treebank:
        """The trees of a text. `markup` is text, lines (one sentence a line), markdown, latex, html, csv or tsv."""
        return Treebank(self._stream(io.StringIO(text, newline=None), "", markup))

    def parse_file(self, path: Path | str, markup: str | None = None, encoding: str = "utf-8") -> Iterator[Sentence]:
        """A file's trees, one by one. Its suffix gives the markup, unless `markup` does."""
        with open_text(path, encoding) as file:
            yield from self._stream(
                file, "standard input" if path == "-" else str(path), markup or markup_of(Path(path))
            )

    def _stream(self, file: IO[str], name: str, markup: str) -> Iterator[Sentence]:
        """In a document with markup, what has no Japanese is left out: a cell of numbers, a template's tag, English.

        A sentence over the limit is an error, raised after all the others have been given.
        """
        number, too_long, stem = 0, [], re.sub(r"\s", "_", Path(name).stem) or "text"
        for text, place in read_sentences(file, name, markup):
            if len(text) > MAX_SENTENCE:
                too_long.append(str(place.line))
            elif markup in ("text", "lines") or _JAPANESE.search(text):
                number += 1
                yield Sentence(self.parse_sentence(text).bunsetsu, f"{stem}-{number}", place)
        if too_long:
            where = f"{name or 'the text'}, line {', '.join(too_long[:10])}"
            raise NrlibError(f"{where}: left out a sentence over the limit of {MAX_SENTENCE:,} characters")

    def fine_tuned(self, trees: Sequence[Sentence], *, steps: int = 60, seed: int = 0) -> Self:
        """A copy that has also learned these trees. This needs torch, which parsing does not."""
        from nrlib.parsing.raw_text.training.fine_tuning import fine_tune

        return self.of(fine_tune(self._shape, self._arrays, self._vocabulary, trees, steps, seed), self._vocabulary)

    def parse_sentence(self, text: str) -> Sentence:
        """The tree of `text` as one sentence. Its bunsetsu spell `text` exactly."""
        if not 0 < len(text) <= MAX_SENTENCE:
            raise NrlibError(f"a sentence has 1 to {MAX_SENTENCE:,} characters, and {text[:20]!r} has {len(text):,}")
        if not (words := tag_words(text)):
            return Sentence((Bunsetsu(text, confidence=1.0),))
        rows = [self._vocabulary.rows(word) for word in words]
        firsts = list(accumulate(map(len, rows[:-1]), initial=1))
        logits, roles = self._network.encode(np.array(sentence_rows(rows)))
        starts = [n for n, first in enumerate(firsts) if n == 0 or logits[first] > 0]
        summed = np.add.reduceat(roles[:-1], [firsts[n] for n in starts])
        arcs = decode(len(starts), lambda places: self._network.arc_scores(summed, places))
        texts = [text[a:b] for a, b in pairwise([0, *(words[n].start for n in starts[1:]), len(text)])]
        parts = zip(texts, arcs, strict=True)
        return Sentence(tuple(Bunsetsu(t, head, LABELS[k], confidence=chance) for t, (head, k, chance) in parts))


def _file(path: Path | str) -> Path:
    path = Path(path).expanduser()
    return path if path.suffix == ".safetensors" else path / FILE_NAME
