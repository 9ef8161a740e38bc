"""Tables shown whole and as text: pandas' own display cuts long cells short, and lets MathJax read their dollars."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from nrlib.claims import Claim

_CLAIM_COLUMNS = ("claim", "the paper's figure", "ours (95% interval)", "budget", "verdict")


@dataclass(frozen=True)
class _Shown:
    table: pd.DataFrame
    index: bool

    def __repr__(self) -> str:
        return self.table.to_csv(sep="|", index=self.index)

    def _repr_html_(self) -> str:
        return self.table.to_html(index=self.index, justify="left", classes="mathjax_ignore tex2jax_ignore")


def text_table(table: pd.DataFrame) -> _Shown:
    """Show a table that holds formulas or sentences: whole, and as text. End a cell with it to display it.

    A missing value is left blank.
    """
    with_blanks = table.astype(object).where(table.notna(), "")
    return _Shown(with_blanks, index=not isinstance(table.index, pd.RangeIndex))


def claims_table(rows: Iterable[Claim | tuple[object, object, object, object, object]]) -> _Shown:
    """The table that ends a notebook.

    `rows` are a run's `claims`, or tuples of the claim, the paper's figure, ours, the budget and the verdict.
    """
    texts = [map(str, row.row() if isinstance(row, Claim) else row) for row in rows]
    return text_table(pd.DataFrame(texts, columns=_CLAIM_COLUMNS))
