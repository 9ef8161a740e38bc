"""Formulas as vectors, and which lie near each other (the paper's section 4.3)."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from nrlib.errors import NrlibError
from nrlib.parsing.formulas import formula_kind, formula_spans, formula_tokens
from nrlib.parsing.morphemes import Morpheme, analyse
from nrlib.storage.model_files import read_model, write_model
from nrlib.storage.quantisation import quantised, restored
from nrlib.training.inference import evaluating, in_batches

if TYPE_CHECKING:
    from nrlib.parsing.biaffine.encoder import Encoder

FORMAT_VERSION = 1


class FormulaIndex:
    """Every formula in some sentences: a row of `table` and a row of `vectors` each.

    As in the paper, ExprBERT's vector sees only the formula. Any other is BERT's output at its place in the sentence.
    """

    def __init__(self, encoder: "Encoder", sentences: Iterable[str]) -> None:
        self._encoder: Callable[[], Encoder] = lambda: encoder
        self._sentences = list(dict.fromkeys(sentences))
        self.table, self.vectors = _table(self._sentences), _embedded(encoder, self._sentences)

    def save(self, path: Path | str) -> None:
        """One small file. The trained weights are rounded to 8 bits, and the vectors are made anew with those."""
        encoder = self._encoder()
        arrays: dict[str, np.ndarray] = {}
        for name, parameter in encoder.named_parameters():
            unused = "pooler" in name or (encoder.recipe["formulas"] == "exprbert" and name.startswith("bert.encoder"))
            if parameter.requires_grad and not unused:
                weight = parameter.detach().cpu().numpy()
                arrays |= quantised(name, weight) if weight.ndim == 2 else {name: weight}
        vectors = _embedded(_rebuilt(encoder.recipe, arrays), self._sentences).numpy()
        arrays |= {"mean": vectors.mean(0), **quantised("rest", vectors - vectors.mean(0))}
        settings = {"encoder": encoder.recipe, "sentences": self._sentences}
        write_model(path, "FormulaIndex", FORMAT_VERSION, settings, arrays)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """The index that `save` wrote. Its encoder is fetched only when `nearest` meets a new sentence."""
        settings, arrays = read_model(path, "FormulaIndex", FORMAT_VERSION, "numpy")
        index, floats = cls.__new__(cls), restored(arrays)
        index._encoder = cache(lambda: _rebuilt(settings["encoder"], arrays))
        index._sentences, index.table = settings["sentences"], _table(settings["sentences"])
        index.vectors = functional.normalize(torch.from_numpy(floats["mean"] + floats["rest"]))
        return index

    def nearest(self, text: str, count: int = 5) -> pd.DataFrame:
        """The formulas nearest by cosine to the first one in `text`: each once, and never that one itself."""
        symbols, known = _table([text]).symbols[0], self.table.index[self.table.sentence == text]
        vector = self.vectors[known[0]] if len(known) else _embedded(self._encoder(), [text])[0]
        others = self.table.assign(cosine=(self.vectors @ vector).numpy())[self.table.symbols != symbols]
        best = others.sort_values("cosine", ascending=False, kind="stable").drop_duplicates("symbols")
        return best[["formula", "kind", "cosine", "sentence"]].head(count).reset_index(drop=True)

    def same_kind(self, count: int = 5) -> pd.DataFrame:
        """For each distinct formula, the percentage of its `count` nearest others that share its kind, and `chance`."""
        distinct = self.table.drop_duplicates("symbols")
        if len(distinct) <= count:
            raise NrlibError(f"{count} neighbours need more than the {len(distinct)} distinct formulas here")
        vectors, kinds = self.vectors[distinct.index.tolist()], distinct.kind.to_numpy()
        nearest = (vectors @ vectors.T).fill_diagonal_(-torch.inf).topk(count).indices.numpy()
        chance = (distinct.kind.map(distinct.kind.value_counts()) - 1) / (len(distinct) - 1)
        same = (kinds[nearest] == kinds[:, None]).mean(1)
        return distinct[["formula", "kind"]].assign(same=100 * same, chance=100 * chance)


def _table(sentences: Sequence[str]) -> pd.DataFrame:
    found = [(sentence[start:end], sentence) for sentence in sentences for start, end in formula_spans(sentence)]
    if not found:
        raise NrlibError("the text has no formula: write one between dollar signs, as in 点$P$")
    rows = [(text, "".join(formula_tokens(text)), formula_kind(text), sentence) for text, sentence in found]
    return pd.DataFrame(rows, columns=["formula", "symbols", "kind", "sentence"])


def _embedded(encoder: "Encoder", sentences: Sequence[str]) -> Tensor:
    with evaluating(encoder):
        parts = in_batches(partial(_vectors, encoder), [analyse(text) for text in sentences], len, batch_size=32)
    return functional.normalize(torch.cat(parts).cpu())


def _vectors(encoder: "Encoder", texts: Sequence[Sequence[Morpheme]]) -> list[Tensor]:
    places = [[i for i, morpheme in enumerate(text) if morpheme.is_formula] for text in texts]
    if encoder.recipe["formulas"] != "exprbert":
        return [row[at] for row, at in zip(encoder(texts), places, strict=True)]
    formulas = [text[i].text for text, at in zip(texts, places, strict=True) for i in at]
    rows, table = encoder.formulas(formulas, encoder.words)
    return list(table[[row for (row,) in rows]].split([len(at) for at in places]))


def _rebuilt(recipe: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Encoder":
    from nrlib.parsing.biaffine.encoder import (
        Encoder,  # transformers is slow to import, and a stored index may never need it
    )

    encoder = Encoder.build(**recipe)
    encoder.load_state_dict({name: torch.from_numpy(array) for name, array in restored(arrays).items()}, strict=False)
    return encoder
