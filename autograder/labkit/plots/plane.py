"""Labelled points in the plane, and how a classifier divides it.

`classify` is always a function from an array of points, shape (M, 2), to their M classes.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from labkit.datasets import with_bias
from labkit.plain import Array
from labkit.plots.style import COLOURS, MARKERS, new_figure, numbers, show

AXES = ("$x_1$", "$x_2$")
GRID = 250
MAX_PANELS = 6


def scatter(
    data: Any, labels: Any, title: str, names: Sequence[str] = (), axes: Sequence[str] = AXES
) -> None:
    figure, (panel,) = new_figure(6.6, 4.0)
    counts = draw_points(panel, numbers(data), numbers(labels), names)
    panel.set(xlabel=axes[0], ylabel=axes[1], title=title)
    figure.legend(loc="outside right center", frameon=False)
    show(figure, f"{title}: a scatter plot of {axes[1]} against {axes[0]}, with {counts}.")


def decision_regions(
    data: Any,
    labels: Any,
    classify: Callable[[Array], Any],
    title: str,
    names: Sequence[str] = (),
    axes: Sequence[str] = AXES,
) -> None:
    figure, (panel,) = new_figure(6.6, 4.0)
    wrong = draw_regions(panel, numbers(data), numbers(labels), classify, names)
    panel.set(xlabel=axes[0], ylabel=axes[1], title=title)
    figure.legend(loc="outside right center", frameon=False)
    show(figure, f"{title}: decision regions, with {wrong} of {len(labels)} points misclassified.")


def training_steps(
    data: Any,
    labels: Any,
    history: Sequence[Any],
    classify: Callable[[Array, Any], Any],
    names: Sequence[str] = (),
) -> None:
    """The predictions after some of the steps. `history` has the weights after each one."""
    data, labels = numbers(data), numbers(labels)
    biased = data.shape[1] == 3 and bool((data[:, 0] == 1).all())
    if not history or data.shape[1] - biased != 2:
        print("The step-by-step plot needs at least one step, and data with two features.")
        return
    steps = np.unique(np.geomspace(1, len(history), MAX_PANELS).round().astype(int))
    columns = min(len(steps), 3)
    rows = -(-len(steps) // columns)
    figure, panels = new_figure(3 * columns, 0.5 + 2.5 * rows, rows, columns)
    summaries = []
    for step, panel in zip(steps, panels, strict=False):

        def at_step(points: Array, weights: Any = history[step - 1]) -> Any:
            return classify(with_bias(points) if biased else points, weights)

        wrong = draw_regions(panel, data[:, -2:], labels, at_step, names, size=14)
        summaries.append(f"step {step}: {wrong} wrong")
        panel.set(title=summaries[-1], xlabel=AXES[0], ylabel=AXES[1])
    for unused in panels[len(steps) :]:
        unused.remove()
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=4, frameon=False)
    show(figure, f"Predictions step by step. {'; '.join(summaries)}.")


def draw_points(
    panel: Any, data: Array, labels: Array, names: Sequence[str], size: float = 28
) -> str:
    """Return how many there are of each class, in words."""
    counts = []
    for index, label in enumerate(np.unique(labels)):
        name = names[index] if names else f"class {label:g}"
        x, y = data[labels == label].T
        looks = {"color": COLOURS[index], "marker": MARKERS[index], "edgecolors": "white"}
        panel.scatter(x, y, s=size * 1.3, linewidths=0.4, label=name, zorder=2, **looks)
        counts.append(f"{len(x)} of {name}")
    return " and ".join(counts)


def ring_errors(panel: Any, points: Array, size: float) -> None:
    """Hollow discs under the points, so that a crowd of errors gets one outline and no blot."""
    ring = {"facecolors": "white", "edgecolors": "black", "linewidths": 0.9}
    panel.scatter(*points.T, s=size * 4, label="misclassified", zorder=1.8, **ring)
    panel.scatter(*points.T, s=((size * 4) ** 0.5 - 0.9) ** 2, c="white", lw=0, zorder=1.9)


def draw_regions(
    panel: Any,
    data: Array,
    labels: Array,
    classify: Callable[[Array], Any],
    names: Sequence[str],
    size: float = 28,
    border: float = 0.1,
) -> int:
    """Tint each class's region and ring the misclassified points. Return how many those are."""
    margin = border * np.ptp(data, axis=0)
    x, y = np.meshgrid(*np.linspace(data.min(0) - margin, data.max(0) + margin, GRID).T)
    predicted = numbers(classify(np.column_stack([x.ravel(), y.ravel()]))).reshape(x.shape)
    for index, label in enumerate(np.unique(labels)):
        region = (predicted == label).astype(float)
        panel.contourf(x, y, region, [0.5, 1.5], colors=[COLOURS[index]], alpha=0.16)
        if 0 < region.mean() < 1:
            panel.contour(x, y, region, [0.5], colors="#555555", linewidths=0.6)
    draw_points(panel, data, labels, names, size)
    wrong = numbers(classify(data)).ravel() != labels
    ring_errors(panel, data[wrong], size)
    return int(wrong.sum())
