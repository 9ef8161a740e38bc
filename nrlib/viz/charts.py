"""Learning curves and accuracies."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from nrlib.viz.theme import INK, PALETTE, PAPERS, new_figure


def learning_curves(
    histories: Mapping[str, pd.DataFrame], title: str, baselines: Mapping[str, float] | None = None
) -> Figure:
    """The training loss and validation accuracy in histories that `train` returned, with a line at each baseline."""
    figure, (left, right) = new_figure(9, 3.4, ncols=2)
    for name, history in histories.items():
        left.plot(history.examples, history.loss, marker="o", markersize=4, label=name)
        right.plot(history.examples, history.score, marker="o", markersize=4, clip_on=False)
    if baselines:
        for (name, level), style in zip(baselines.items(), cycle(["--", ":", "-."])):
            right.axhline(level, color=INK, linestyle=style, linewidth=1, label=name)
        right.legend(fontsize=9)
    left.set(xlabel="training examples seen", ylabel="training loss", ylim=(0, None))
    right.set(xlabel="training examples seen", ylabel="validation accuracy (%)", ylim=(0, 100))
    for axes in (left, right):
        axes.locator_params(axis="x", nbins=4)  # long numbers would run into each other
        axes.xaxis.set_major_formatter("{x:,.0f}")
    left.legend()
    figure.suptitle(title, size=12, parse_math=False)
    return figure


def accuracy_bars(
    ours: Mapping[str, tuple[float, float, float]], title: str, papers: Mapping[str, float] | None = None
) -> Figure:
    """Our accuracies as (value, low, high), in blue; a paper's own in hatched grey."""
    papers = papers or {}
    figure, axes = new_figure(9, 1.3 + 0.33 * (len(ours) + len(papers)))
    if ours:
        values = [value for value, _, _ in ours.values()]
        errors = [[max(0, v - low) for v, low, _ in ours.values()], [max(0, high - v) for v, _, high in ours.values()]]
        bars = axes.barh(range(len(ours)), values, xerr=errors, color=PALETTE[0], label="ours, with 95% interval")
        axes.bar_label(bars, fmt="%.1f", padding=3, size=10)
    if papers:
        rows = range(len(ours), len(ours) + len(papers))
        bars = axes.barh(rows, list(papers.values()), color=PAPERS, hatch="//", label="the paper's")
        axes.bar_label(bars, fmt="%.2f", padding=3, size=10)
    axes.set_yticks(range(len(ours) + len(papers)), [*ours, *papers], parse_math=False)
    axes.set(xlabel="accuracy (%)", xlim=(0, 112), xticks=range(0, 101, 20))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    figure.legend(loc="outside lower right", ncols=2, frameon=False, fontsize=10)
    figure.suptitle(title, size=12, parse_math=False)
    return figure
