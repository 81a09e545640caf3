"""How sure a classifier is, across the plane."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labkit.plain import Array
from labkit.plots.plane import AXES, GRID, draw_points
from labkit.plots.style import new_figure, numbers, show


def class_probabilities(
    data: Any, labels: Any, predict: Callable[[Array], Any], title: str
) -> None:
    """A panel for each class. `predict` takes points, shape (M, 2), to probabilities, (M, K)."""
    data, labels = numbers(data), numbers(labels)
    margin = 0.1 * np.ptp(data, axis=0)
    x, y = np.meshgrid(*np.linspace(data.min(0) - margin, data.max(0) + margin, GRID).T)
    maps = numbers(predict(np.column_stack([x.ravel(), y.ravel()]))).T
    at_samples = numbers(predict(data))
    figure, panels = new_figure(9.0, 3.3, columns=len(maps), sharey=True)
    summaries = []
    for label, (chances, panel) in enumerate(zip(maps, panels, strict=True)):
        shades = panel.pcolormesh(x, y, chances.reshape(x.shape), cmap="Greys", vmin=0, vmax=1)
        draw_points(panel, data, labels, (), size=14)
        panel.set(title=f"probability of class {label}", xlabel=AXES[0])
        summaries.append(f"{at_samples[labels == label, label].mean():.2f} for class {label}")
    panels[0].set(ylabel=AXES[1])
    figure.suptitle(title)
    figure.colorbar(shades, ax=panels, label="probability")
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=len(maps), frameon=False)
    show(figure, f"{title}. Mean probability of the true class: {', '.join(summaries)}.")
