"""Straight boundaries in the plane, drawn from their weights.

Each sample is a 1 followed by two features, and each target is -1 or +1.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labkit.plain import Array
from labkit.plots.line import FIT_COLOURS
from labkit.plots.plane import AXES, draw_points
from labkit.plots.style import DASHES, new_figure, numbers, show

CLASSES = ("t = −1", "t = +1")


def margins(data: Any, targets: Any, fits: Mapping[str, Any]) -> None:
    """A panel for each named vector of weights: its boundary, margins and support vectors."""
    data, targets = numbers(data), numbers(targets)
    size = 28 if len(fits) == 1 else 14
    figure, panels = new_figure(
        max(6.6, 2.6 * len(fits)), 5 if len(fits) == 1 else 3.4, 1, len(fits)
    )
    summaries = []
    for panel, (name, weights) in zip(panels, fits.items(), strict=True):
        weights = numbers(weights)
        _draw_samples(panel, data, targets, name, size)
        _frame(panel, data)
        _draw_level(panel, weights, 0, color="black", label="boundary")
        for level, label in ((1, "scores of ±1"), (-1, None)):
            _draw_level(panel, weights, level, color="#555555", linestyle="--", label=label)
        inside = (data * targets[:, None]).dot(weights) < 1
        ring = {"facecolors": "none", "edgecolors": "black", "linewidths": 0.6}
        panel.scatter(*data[inside, 1:].T, s=size * 4, label="support vector", **ring)
        summaries.append(f"{name}: {inside.sum()} of {len(data)} samples are support vectors")
    _add_legend(figure, panels[0])
    show(figure, f"Two classes, with the boundary and its margins. {'; '.join(summaries)}.")


def boundaries(scenes: Mapping[str, tuple[Any, Any, Mapping[str, Any]]]) -> None:
    """A panel for each named scene: its data, its targets, and named weights to compare."""
    figure, panels = new_figure(max(6.6, 3.3 * len(scenes)), 3.8, 1, len(scenes))
    # The same view in every panel lets the slopes be compared.
    everything = np.concatenate([numbers(data) for data, _, _ in scenes.values()])
    summaries = []
    for panel, (title, (data, targets, fits)) in zip(panels, scenes.items(), strict=True):
        _draw_samples(panel, numbers(data), numbers(targets), title, size=14)
        _frame(panel, everything)
        tilts = []
        for index, (name, weights) in enumerate(fits.items()):
            weights, style = numbers(weights), index % len(FIT_COLOURS)
            looks = {"color": FIT_COLOURS[style], "linestyle": DASHES[style], "linewidth": 2}
            _draw_level(panel, weights, 0, label=name, **looks)
            angle = (np.degrees(np.arctan2(weights[2], weights[1])) % 180) - 90
            tilts.append(f"{name} {angle:z.0f}°")
        summaries.append(f"{title}: {', '.join(tilts)}")
    _add_legend(figure, panels[0])
    show(figure, f"Straight boundaries, with their angles to the x1 axis. {'; '.join(summaries)}.")


def _draw_samples(panel: Any, data: Array, targets: Array, title: str, size: float) -> None:
    draw_points(panel, data[:, 1:], targets, CLASSES, size)
    panel.set(xlabel=AXES[0], ylabel=AXES[1], title=title)


def _frame(panel: Any, data: Array) -> None:
    """Fixed limits keep the lines from stretching the view."""
    xlim, ylim = np.c_[data[:, 1:].min(0) - 0.6, data[:, 1:].max(0) + 0.6]
    panel.set(xlim=xlim, ylim=ylim)


def _draw_level(panel: Any, weights: Array, score: float, **looks: Any) -> None:
    """The line of points that have this score, if there is one."""
    bias, normal = weights[0], weights[1:]
    if normal.any() and np.isfinite(weights).all():
        foot = np.linalg.lstsq(normal[None], [score - bias])[0]
        along = np.array([-normal[1], normal[0]]) / abs(normal).max()
        panel.axline(foot, foot + along, **looks)


def _add_legend(figure: Any, panel: Any) -> None:
    entries = panel.get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=5, frameon=False, columnspacing=1)
