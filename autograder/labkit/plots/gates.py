"""Logic gates: functions on the corners of the unit square."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from labkit.plain import Array
from labkit.plots.plane import AXES, draw_points, draw_regions
from labkit.plots.style import new_figure, numbers, show

NAMES = ("should give 0", "should give 1")


def gates(
    corners: Any, tables: Mapping[str, Any], classify: Callable[[Array], Any] | None = None
) -> None:
    """A panel for each named truth table. With `classify`, its regions lie behind the corners."""
    corners = numbers(corners)
    figure, panels = new_figure(2.0 + 2.7 * len(tables), 2.9, columns=len(tables))
    summaries = []
    for (name, table), panel in zip(tables.items(), panels, strict=True):
        outputs = numbers(table)
        summaries.append(f"{name} should give {', '.join(f'{output:g}' for output in outputs)}")
        if classify:
            wrong = draw_regions(panel, corners, outputs, classify, NAMES, size=70, border=0.6)
            summaries.append(f"the classifier gets {wrong} of them wrong")
        else:
            draw_points(panel, corners, outputs, NAMES, size=70)
        ticks, limits = np.arange(2), (-0.6, 1.6)
        panel.set(title=name, xlabel=AXES[0], ylabel=AXES[1], xticks=ticks, yticks=ticks)
        panel.set(xlim=limits, ylim=limits)
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside right center", frameon=False, labelspacing=1.2)
    show(figure, f"The corners of the unit square: {'; '.join(summaries)}.")
