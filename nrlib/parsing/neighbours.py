"""Formulas as vectors, and which lie near each other (the paper's section 4.3)."""

from collections.abc import Iterable, Sequence

import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from nrlib.errors import NrlibError
from nrlib.parsing.encoder import Encoder
from nrlib.parsing.formulas import formula_kind, formula_tokens
from nrlib.parsing.morphemes import Morpheme, analyse
from nrlib.parsing.representations import ExprBert
from nrlib.training.devices import evaluating, in_batches


class FormulaIndex:
    """Every formula in some sentences: a row of `table` and a row of `vectors` each.

    As in the paper, ExprBERT's vector sees only the formula. Any other is BERT's output at its place in the sentence.
    """

    def __init__(self, encoder: Encoder, sentences: Iterable[str]) -> None:
        self._encoder = encoder
        self.table, self.vectors = self._embed(list(sentences))

    def nearest(self, text: str, count: int = 5) -> pd.DataFrame:
        """The formulas nearest by cosine to the first one in `text`: each once, and never that one itself."""
        query, vectors = self._embed([text])
        others = self.table.assign(cosine=(self.vectors @ vectors[0]).numpy())[self.table.symbols != query.symbols[0]]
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

    def _embed(self, sentences: list[str]) -> tuple[pd.DataFrame, Tensor]:
        texts = [analyse(sentence) for sentence in sentences]
        rows = [
            (m.text, "".join(formula_tokens(m.text)), formula_kind(m.text), sentence)
            for sentence, text in zip(sentences, texts, strict=True)
            for m in text
            if m.is_formula
        ]
        if not rows:
            raise NrlibError("the text has no formula: write one between dollar signs, as in 点$P$")
        with evaluating(self._encoder):
            vectors = torch.cat(in_batches(self._vectors, texts, len, batch_size=32))
        table = pd.DataFrame(rows, columns=["formula", "symbols", "kind", "sentence"])
        return table, functional.normalize(vectors.cpu())

    def _vectors(self, texts: Sequence[Sequence[Morpheme]]) -> list[Tensor]:
        places = [[i for i, morpheme in enumerate(text) if morpheme.is_formula] for text in texts]
        if not isinstance(self._encoder.formulas, ExprBert):
            return [row[at] for row, at in zip(self._encoder(texts), places, strict=True)]
        formulas = [text[i].text for text, at in zip(texts, places, strict=True) for i in at]
        rows, table = self._encoder.formulas(formulas, self._encoder.words)
        return list(table[[row for (row,) in rows]].split([len(at) for at in places]))
