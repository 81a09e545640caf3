"""Samples with one feature, and the curves fitted to them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from labkit.plain import Array
from labkit.plots.plane import draw_points, ring_errors
from labkit.plots.style import COLOURS, DASHES, new_figure, numbers, show

FIT_COLOURS = ("black", *COLOURS[2:])  # the first two are the classes'


def line_fits(
    data: Any,
    targets: Any,
    fits: Mapping[str, Any],
    title: str,
    link: Callable[[Array], Any] | None = None,
) -> None:
    """The samples, and for each named pair of weights (bias, slope) its score and its boundary.

    The feature is the last column of `data`, and the targets are -1 and +1. With `link`, a function
    from an array of scores to probabilities, those are drawn in place of the scores.
    A single fit has its errors ringed.
    """
    x, targets = numbers(data)[:, -1], numbers(targets)
    low = 0 if link else -1
    figure, (panel,) = new_figure(8.0, 3.4)
    points = np.c_[x, np.where(targets > 0, 1, low)]
    counts = draw_points(panel, points, targets, ("t = −1", "t = +1"), size=20)
    grid = np.linspace(x.min() - 0.5, x.max() + 0.5, 400)
    summaries = [f"{title}: samples on a line, {counts}"]
    for index, (name, weights) in enumerate(fits.items()):
        bias, slope = numbers(weights).ravel()
        style = index % len(FIT_COLOURS)
        scores, colour = bias + slope * grid, FIT_COLOURS[style]
        curve = numbers(link(scores)) if link else scores
        panel.plot(grid, curve, color=colour, linestyle=DASHES[style], label=name)
        if slope:
            panel.axvline(-bias / slope, color=colour, linewidth=0.8, zorder=1.95)
            panel.plot(-bias / slope, (low + 1) / 2, "D", color=colour, markersize=5)
            course = "rises" if slope > 0 else "falls"
            summaries.append(f"{name} {course}, with its boundary at {-bias / slope:z.2f}")
        wrong = (bias + slope * x >= 0) != (targets > 0)
        if len(fits) == 1 and wrong.any():
            ring_errors(panel, points[wrong], size=20)
            summaries.append(f"{wrong.sum()} samples are misclassified")
    if fits:
        panel.plot([], [], "D", color="#555555", markersize=5, label="boundary")
        panel.axhline((low + 1) / 2, color="#999999", linewidth=0.6, zorder=0)
    ylabel = "probability of t = +1" if link else "target and score" if fits else "target"
    ylim = (-0.1, 1.1) if link else (-2, 2)
    panel.set(xlabel="$x$", ylabel=ylabel, title=title, xlim=grid[[0, -1]], ylim=ylim)
    figure.legend(loc="outside right center", frameon=False)
    show(figure, f"{'; '.join(summaries)}.")
