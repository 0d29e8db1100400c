"""The figures of the lessons. They only draw: the numbers come from the cell that calls them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, cycle, product
from statistics import NormalDist
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

# Okabe and Ito's colours. Each has its own dashes and marker, so a figure reads in black and white.
STYLES = (("#0072B2", "-", "o"), ("#D55E00", "--", "s"), ("#009E73", "-.", "^"), ("#444444", ":", "D"))
CONFIDENCE = 0.99


def _axes(columns: int = 1, height: float = 4.0, **options: Any) -> list[Axes]:
    _, grid = plt.subplots(1, columns, figsize=(7.5, height), dpi=110, layout="constrained", squeeze=False, **options)
    for axes in grid[0]:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6e6e6", linewidth=0.7)
        axes.set_axisbelow(True)
    return list(grid[0])


def all_batches(population: Sequence[float], size: int) -> None:
    """The mean of every possible batch, without and with replacement. Each batch is a box."""
    schemes = {
        "Without replacement": list(combinations(population, size)),
        "With replacement": list(product(population, repeat=size)),
    }
    centre = float(np.mean(population))
    panels = _axes(2, 2.8, sharex=True, sharey=True)
    for axes, (name, batches), (colour, _, _) in zip(panels, schemes.items(), STYLES, strict=False):
        stacked: Counter[float] = Counter()
        means = [round(float(np.mean(batch)), 9) for batch in batches]
        for batch, mean in zip(batches, means, strict=True):
            stacked[mean] += 1
            if len(batches) <= 30:
                box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colour}
                label = ", ".join(f"{value:g}" for value in batch)
                axes.text(mean, stacked[mean], label, ha="center", va="center", size=8, bbox=box)
            axes.plot(mean, stacked[mean], ".", color=colour)
        axes.axvline(centre, color="#444444", linestyle=":", label="population mean")
        axes.set_title(f"{name}\n{len(batches)} batches, variance {np.var(means):.3g}", size=11)
        axes.set(xlabel="batch mean", yticks=[])
        axes.margins(x=0.09, y=0.3)
        axes.spines["left"].set_visible(False)
    panels[0].legend(frameon=False, loc="upper right", fontsize=8.5, handlelength=1.2, borderaxespad=0)
    plt.show()


def curves(
    x: ArrayLike,
    exact: Mapping[str, ArrayLike],
    simulated: Mapping[str, tuple[ArrayLike, ArrayLike]] | None = None,
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    log: str = "",
    ylim: tuple[float, float | None] | None = None,
) -> None:
    """A line for each of `exact`, and simulated means with their intervals.

    `simulated[name]` is a pair: positions, and for each an array of independent samples. The intervals are
    normal approximations. A name in both takes one colour. `log` is "x", "y" or "xy".
    """
    (axes,) = _axes()
    simulated = simulated or {}
    handles = []
    names = list(dict.fromkeys((*exact, *simulated)))
    for name, (colour, dashes, marker) in zip(names, cycle(STYLES)):
        parts: list[Any] = []
        if name in exact:
            parts += axes.plot(x, exact[name], color=colour, linestyle=dashes, linewidth=1.8)
        if name in simulated:
            positions, samples = map(np.asarray, simulated[name])
            means, errors = _interval(samples)
            parts.append(
                axes.errorbar(positions, means, errors, fmt=marker, color=colour, ms=4, mfc="white", capsize=2)
            )
        handles.append(tuple(parts))
    axes.set(xscale="log" if "x" in log else "linear", yscale="log" if "y" in log else "linear")
    axes.set(xlabel=xlabel, ylabel=ylabel, ylim=ylim)
    if "x" in log:
        axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.set_title(title, loc="left", size=12)
    key = f"markers: simulated, with {CONFIDENCE:.0%} intervals" if simulated else None
    axes.legend(handles, names, title=key, title_fontsize=9, alignment="left", handlelength=3, edgecolor="#dddddd")
    plt.show()


def _interval(samples: Any) -> tuple[Any, Any]:
    """The mean of each row, and the half-width of its interval."""
    quantile = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    return samples.mean(axis=1), quantile * samples.std(axis=1, ddof=1) / np.sqrt(samples.shape[1])


def side_by_side(errors: Mapping[str, ArrayLike], *, epoch: int, ylabel: str, paths: int = 12) -> None:
    """A panel for each scheme: some runs, and the root mean square of all. `errors[name]` is steps by runs."""
    panels = _axes(len(errors), 3.6, sharey=True)
    for axes, (name, runs), (colour, _, _) in zip(panels, errors.items(), cycle(STYLES)):
        values = np.asarray(runs)
        epochs = np.arange(len(values)) / epoch
        spread = np.sqrt((values**2).mean(axis=1))
        lines = axes.plot(epochs, values[:, :paths], color=colour, linewidth=0.7, alpha=0.5)
        lines += axes.plot(epochs, spread, epochs, -spread, color="black", linewidth=1.5)
        axes.set(xlabel="epochs", title=name)
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    panels[0].set_ylabel(ylabel)
    labels = [f"{paths} of the runs", "± root mean square of all runs"]
    panels[0].figure.legend([lines[0], lines[-1]], labels, loc="outside lower center", ncols=2, frameon=False)
    plt.show()
