"""Raw text in, trees out."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nrlib.errors import NrlibError
from nrlib.parsing.documents.sources import DocumentError
from nrlib.parsing.raw_text.arcs import find_arcs
from nrlib.parsing.raw_text.features import tag_words
from nrlib.parsing.raw_text.inputs import MAX_SENTENCE, RawSentence, file_sentences, input_files, text_sentences
from nrlib.parsing.raw_text.onnx_network import OnnxNetwork
from nrlib.parsing.raw_text.parallel import map_in_order
from nrlib.parsing.raw_text.vocabulary import Vocabulary, sentence_rows
from nrlib.parsing.trees import LABELS, Bunsetsu, Sentence, Treebank
from nrlib.storage.files import DATA, user_path
from nrlib.storage.model_files import read_model, write_model

if TYPE_CHECKING:
    from nrlib.parsing.raw_text.training.network import Network

FORMAT_VERSION = 1
FILE_NAME = "text_parser.safetensors"
SHIPPED = DATA / "models"


class TextParser:
    """Cuts text into sentences and bunsetsu, and gives each bunsetsu a head, a label and a confidence.

    Get one from `TextParser.load()`. Every tree is valid: its arcs point right and never cross. A sentence's tree
    depends on that sentence alone. A parser can be pickled, so its methods can be given to a process pool.
    """

    def __init__(self, vocabulary: Vocabulary, shape: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        self._vocabulary = vocabulary
        self._shape = shape
        self._arrays = arrays
        self._network = OnnxNetwork(shape, arrays)
        self._is_shipped = False
        self._key = uuid.uuid4()  # by which a process knows a parser that it was sent before

    @classmethod
    def load(cls, path: Path | str = SHIPPED) -> Self:
        """Load a parser.

        Args:
            path: The folder or file that `save` wrote. By default it is the parser that comes with nrlib.
        """
        file = _model_file(path)
        settings, arrays = read_model(file, "TextParser", FORMAT_VERSION, "numpy")
        try:
            parser = cls(Vocabulary(settings["pieces"], settings["tags"]), settings["shape"], arrays)
        except Exception as error:  # the runtime's and the tokenizer's errors have no narrower base
            raise NrlibError(f"{file} is damaged: its weights do not fit its settings") from error
        parser._is_shipped = path == SHIPPED
        return parser

    @classmethod
    def from_network(cls, network: "Network", vocabulary: Vocabulary) -> Self:
        """The parser of a network that was trained with this vocabulary. Its weights are rounded for storage."""
        return cls(vocabulary, network.shape, network.to_arrays())

    def save(self, path: Path | str) -> None:
        """Write the parser as one file, for `load` and `nrlib parse --model`.

        Args:
            path: The file, if it ends in .safetensors, and otherwise the folder that will hold it.
        """
        settings = {"shape": self._shape, "pieces": self._vocabulary.pieces, "tags": self._vocabulary.tags}
        write_model(_model_file(path), "TextParser", FORMAT_VERSION, settings, self._arrays)

    def parse(self, text: str, markup: str = "text") -> Treebank:
        """Parse a text.

        Args:
            text: Any number of sentences.
            markup: As for `nrlib parse --markup`, or `lines` for one sentence a line.

        Returns:
            Each sentence's tree, with its `place` in `text`.

        Raises:
            NrlibError: If some of the text cannot be read. `parse_many` gives the other trees before it raises.
        """
        faults: list[str] = []
        sentences = list(text_sentences(text, markup, faults.append))
        _raise_if_any(faults)
        return Treebank(map(self.parse_raw, sentences))

    def parse_many(self, texts: Iterable[str], markup: str = "text", *, jobs: int = 1) -> Iterator[Treebank]:
        """Parse many texts, such as a table's column.

        Args:
            texts: Any number of strings. They are read as they are needed.
            markup: As for `parse`.
            jobs: How many processes parse. The trees and their order stay the same.

        Yields:
            For each text in turn its trees, which are none if it is blank. The third text's ids start with `text_3`.

        Raises:
            NrlibError: After the last text, if something could not be read. It names the texts and lines.
        """
        if isinstance(texts, str):
            raise NrlibError("parse_many takes a list of texts: for one text, use parse")
        faults: list[str] = []

        def sentences() -> Iterator[RawSentence | None]:
            for number, text in enumerate(texts, 1):
                if isinstance(text, str):
                    yield from text_sentences(text, markup, faults.append, f"text {number}")
                else:  # such as the NaN that pandas puts in an empty cell
                    faults.append(f"text {number} is a {type(text).__name__}, not a string")
                yield None  # the end of this text

        trees: list[Sentence] = []
        for tree in map_in_order(self._parse_unless_none, sentences(), jobs):
            if tree is None:
                yield Treebank(trees)
                trees = []
            else:
                trees.append(tree)
        _raise_if_any(faults)

    def parse_file(
        self, path: Path | str, markup: str | None = None, encoding: str = "utf-8", *, jobs: int = 1
    ) -> Iterator[Sentence]:
        """Parse a file, or the documents under a folder, as `nrlib parse` does.

        Args:
            path: The file or folder. `-` is standard input.
            markup: As for `parse`. By default each file's suffix decides.
            encoding: Of the files, such as `shift_jis`.
            jobs: How many processes parse. The trees and their order stay the same.

        Yields:
            Each sentence's tree, with its `place` in its file.

        Raises:
            NrlibError: After the last tree, if something could not be read. It names the files and lines.
        """
        faults: list[str] = []
        files = input_files([path], encoding, faults.append)
        sentences = (sentence for file in files for sentence in file_sentences(file, markup, encoding, faults.append))
        yield from map_in_order(self.parse_raw, sentences, jobs)
        _raise_if_any(faults)

    def parse_sentence(self, text: str) -> Sentence:
        """Parse a text as one sentence, whatever stops it holds.

        Args:
            text: From 1 to 50,000 characters.

        Returns:
            Its tree, whose bunsetsu spell `text` exactly. It has no `id` or `place`.
        """
        if not 0 < len(text) <= MAX_SENTENCE:
            raise NrlibError(f"a sentence has 1 to {MAX_SENTENCE:,} characters, and {text[:20]!r} has {len(text):,}")
        words = tag_words(text)
        if not words:
            return Sentence((Bunsetsu(text, confidence=1.0),))
        word_rows = [self._vocabulary.rows(word) for word in words]
        start_logits, roles = self._network.encode(np.array(sentence_rows(word_rows)))

        # A word starts a bunsetsu if its first subword says so. Token 0 is the opening token.
        first_token = list(accumulate(map(len, word_rows[:-1]), initial=1))
        first_words = [0, *(word for word in range(1, len(words)) if start_logits[first_token[word]] > 0)]
        boundaries = [0, *(words[word].start for word in first_words[1:]), len(text)]

        spans = pairwise([*first_words, len(words)])
        arcs = find_arcs(self._network, [list(chain(*word_rows[first:last])) for first, last in spans], roles)

        bunsetsu = []
        for (start, end), arc in zip(pairwise(boundaries), arcs, strict=True):
            bunsetsu.append(Bunsetsu(text[start:end], arc.head, LABELS[arc.label], confidence=arc.confidence))
        return Sentence(tuple(bunsetsu))

    def parse_raw(self, sentence: RawSentence) -> Sentence:
        """The tree of a sentence that a reader found, with that sentence's id and place."""
        return replace(self.parse_sentence(sentence.text), id=sentence.id, place=sentence.place)

    def fine_tuned(self, trees: Sequence[Sentence], *, steps: int = 60, seed: int = 0) -> Self:
        """Learn some corrected trees, mixed with old ones so as not to forget. This needs torch; parsing does not.

        Args:
            trees: Your trees. Their arcs must point right and not cross.
            steps: Each shows four of them, so raise it for more than about 20 trees.
            seed: For the order of the trees, and for dropout.

        Returns:
            A new parser. This one is left as it is.
        """
        from nrlib.parsing.raw_text.training.fine_tuning import fine_tune

        network = fine_tune(self._shape, self._arrays, self._vocabulary, trees, steps, seed)
        return self.from_network(network, self._vocabulary)

    def _parse_unless_none(self, sentence: RawSentence | None) -> Sentence | None:
        return None if sentence is None else self.parse_raw(sentence)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pool sends the parser with every task. Each worker builds it once, and the shipped one is not even sent."""
        if self._is_shipped:
            return _shipped_parser, (type(self),)
        parts = (self._vocabulary.pieces, self._vocabulary.tags, self._shape, self._arrays)
        return _received_parser, (type(self), self._key, *parts)


@cache
def _shipped_parser(cls: type[TextParser]) -> TextParser:
    return cls.load()


_last_received: dict[uuid.UUID, TextParser] = {}


def _received_parser(
    cls: type[TextParser],
    key: uuid.UUID,
    pieces: Sequence[tuple[str, float]],
    tags: Sequence[str],
    shape: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
) -> TextParser:
    if key not in _last_received:
        _last_received.clear()
        _last_received[key] = cls(Vocabulary(pieces, tags), shape, arrays)
    return _last_received[key]


def _model_file(path: Path | str) -> Path:
    path = user_path(path)
    return path if path.suffix == ".safetensors" else path / FILE_NAME


def _raise_if_any(faults: list[str]) -> None:
    if faults:
        raise DocumentError(*faults)
