"""Formulas as vectors, and which lie near each other (the paper's section 4.3)."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.compression import compress, pack, rebuild, unpack
from nrlib.parsing.formulas import formula_kind, formula_spans, formula_tokens
from nrlib.parsing.morphemes import Morpheme, analyse
from nrlib.storage.model_files import read_model, write_model
from nrlib.storage.quantisation import quantised, restored
from nrlib.training.inference import evaluating, in_batches

if TYPE_CHECKING:
    from nrlib.parsing.biaffine.encoder import Encoder

FORMAT_VERSION = 2  # version 1 has no packed arrays, no low-rank changes and no offset
_LEVELS, _COMPACT_LEVELS = 127, 31  # of a stored vector, on each side of zero: 8 bits and 6
_SAMPLE = 400  # sentences on which a stored encoder is compared with the true one


class FormulaIndex:
    """Every formula in some sentences, as a vector. Two are near if their cosine, u · v / (‖u‖ ‖v‖), is high.

    As in the paper, ExprBERT's vector sees only the formula. Any other is BERT's output at its place in the sentence.

    Args:
        encoder: Usually one that MLM has adapted.
        sentences: Texts with formulas between dollar signs.
        saved_rank: Above 0, `save` writes a compact file. It keeps only so many directions of what training changed
            in each layer, so the vectors of newly typed text are approximate.

    Attributes:
        table: One row a formula: `formula`, its `symbols`, its `kind` and its `sentence`.
        vectors: Of length 1 and shape (formulas, width), in the table's order.
    """

    def __init__(self, encoder: "Encoder", sentences: Iterable[str], *, saved_rank: int = 0) -> None:
        if saved_rank < 0:
            raise NrlibError(f"saved_rank must be 0 or more, not {saved_rank}")
        self.saved_rank = saved_rank
        self._encoder: Callable[[], Encoder] = lambda: encoder
        self._sentences = list(dict.fromkeys(sentences))
        self._offset = torch.zeros(())  # what rounding a stored encoder took from every vector
        self.table = _formula_table(self._sentences)
        self.vectors = _embed(encoder, self._sentences)

    def nearest(self, text: str, count: int = 5) -> pd.DataFrame:
        """The formulas nearest to the first one in a text: each once, and never that one itself.

        Args:
            text: A formula between dollar signs, with any words round it.
            count: How many.

        Returns:
            One row a neighbour, nearest first: `formula`, `kind`, `cosine` and `sentence`.
        """
        symbols = _formula_table([text]).symbols[0]
        known = self.table.index[self.table.sentence == text]
        query = self.vectors[known[0]] if len(known) else self._embed_new([text])[0]
        found = self.table.assign(cosine=(self.vectors @ query).numpy())
        found = found[found.symbols != symbols]
        found = found.sort_values("cosine", ascending=False, kind="stable").drop_duplicates("symbols")
        return found[["formula", "kind", "cosine", "sentence"]].head(count).reset_index(drop=True)

    def same_kind(self, count: int = 5) -> pd.DataFrame:
        """How often a formula's neighbours are of its own kind.

        Args:
            count: The neighbours to look at.

        Returns:
            One row a distinct formula: `formula`, `kind`, the percentage of its neighbours that are of the `same`
            kind, and the percentage that `chance` would give.
        """
        distinct = self.table.drop_duplicates("symbols")
        if len(distinct) <= count:
            raise NrlibError(f"{count} neighbours need more than the {len(distinct)} distinct formulas here")
        vectors = self.vectors[distinct.index.tolist()]
        cosines = (vectors @ vectors.T).fill_diagonal_(-torch.inf)
        neighbours = cosines.topk(count).indices.numpy()  # (formulas, count)
        kinds = distinct.kind.to_numpy()
        same = (kinds[neighbours] == kinds[:, None]).mean(1)
        others_of_its_kind = distinct.kind.map(distinct.kind.value_counts()) - 1
        chance = others_of_its_kind / (len(distinct) - 1)
        return distinct[["formula", "kind"]].assign(same=100 * same, chance=100 * chance)

    def save(self, path: Path | str) -> None:
        """Write the sentences, the vectors and the encoder's trained weights to one file, all numbers rounded."""
        encoder = self._encoder()
        with_formulas = list(dict.fromkeys(self.table.sentence))
        sample = with_formulas[:: len(with_formulas) // _SAMPLE + 1]
        arrays = compress(encoder, self.saved_rank, run=partial(_embed, encoder, sample))
        stored_encoder = rebuild(encoder.recipe, restored(arrays))
        arrays["offset"] = (self._embed_new(sample) - _embed(stored_encoder, sample)).mean(0).numpy()

        mean = self.vectors.mean(0)  # most of each vector, so the rest is rounded more finely without it
        arrays["mean"] = mean.numpy()
        arrays |= quantised("rest", (self.vectors - mean).numpy(), _COMPACT_LEVELS if self.saved_rank else _LEVELS)
        settings = {"encoder": encoder.recipe, "sentences": self._sentences}
        write_model(path, "FormulaIndex", FORMAT_VERSION, settings, pack(arrays))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """The index that `save` wrote to `path`. Its encoder is fetched only when `nearest` meets a new sentence."""
        settings, arrays = read_model(path, "FormulaIndex", FORMAT_VERSION, "numpy")
        floats = restored(unpack(arrays))
        index = cls.__new__(cls)
        index.saved_rank = 0
        index._encoder = cache(partial(rebuild, settings["encoder"], floats))
        index._sentences = settings["sentences"]
        index._offset = torch.as_tensor(floats.get("offset", 0.0))
        index.table = _formula_table(settings["sentences"])
        index.vectors = functional.normalize(torch.from_numpy(floats["mean"] + floats["rest"]))
        return index

    def _embed_new(self, sentences: Sequence[str]) -> Tensor:
        return functional.normalize(_embed(self._encoder(), sentences) + self._offset)


def _formula_table(sentences: Sequence[str]) -> pd.DataFrame:
    rows = []
    for sentence in sentences:
        for start, end in formula_spans(sentence):
            formula = sentence[start:end]
            rows.append((formula, "".join(formula_tokens(formula)), formula_kind(formula), sentence))
    if not rows:
        raise NrlibError("the text has no formula: write one between dollar signs, as in 点$P$")
    return pd.DataFrame(rows, columns=["formula", "symbols", "kind", "sentence"])


def _embed(encoder: "Encoder", sentences: Sequence[str]) -> Tensor:
    """A vector of length 1 for each row of the sentences' `_formula_table`."""
    texts = [analyse(sentence) for sentence in sentences]
    with evaluating(encoder):
        by_sentence = in_batches(partial(_formula_vectors, encoder), texts, len, batch_size=32)
    return functional.normalize(torch.cat(by_sentence).cpu())


def _formula_vectors(encoder: "Encoder", texts: Sequence[Sequence[Morpheme]]) -> list[Tensor]:
    """For each text, a tensor of shape (its formulas, width)."""
    positions = [_marked_formulas(text) for text in texts]
    if encoder.recipe["formulas"] != "exprbert":
        return [vectors[own] for vectors, own in zip(encoder(texts), positions, strict=True)]
    formulas = [text[position].text for text, own in zip(texts, positions, strict=True) for position in own]
    rows, table = encoder.formulas(formulas, encoder.word_embeddings)
    vectors = table[[row for (row,) in rows]]
    return list(vectors.split([len(own) for own in positions]))


def _marked_formulas(text: Sequence[Morpheme]) -> list[int]:
    """Their positions. `analyse` also finds formulas with no dollar signs, which the table does not list."""
    return [index for index, morpheme in enumerate(text) if morpheme.is_formula and formula_spans(morpheme.text)]
