"""The table that ends a notebook: each of a paper's claims against our measurement."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

_COLUMNS = ("claim", "the paper's figure", "ours (95% interval)", "budget", "verdict")


@dataclass(frozen=True)
class _Claims:
    """pandas' own display would cut long cells short."""

    table: pd.DataFrame

    def __repr__(self) -> str:
        return "\n".join(" | ".join(row) for row in [_COLUMNS, *self.table.to_numpy()])

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False, justify="left", classes="mathjax_ignore tex2jax_ignore")


def claims_table(rows: Iterable[tuple[object, object, object, object, object]]) -> _Claims:
    """Show rows of claim, the paper's figure, ours, budget and verdict in full."""
    return _Claims(pd.DataFrame([map(str, row) for row in rows], columns=_COLUMNS))
