"""Tables shown whole and as text: pandas' own display cuts long cells short, and lets MathJax read their dollars."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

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
    """Show a table that holds formulas or sentences."""
    return _Shown(table, index=not isinstance(table.index, pd.RangeIndex))


def claims_table(rows: Iterable[tuple[object, object, object, object, object]]) -> _Shown:
    """The table that ends a notebook: rows of claim, the paper's figure, ours, budget and verdict."""
    return text_table(pd.DataFrame([map(str, row) for row in rows], columns=_CLAIM_COLUMNS))
