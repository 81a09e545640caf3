"""Functions of one variable."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from labkit.plots.style import COLOURS, DASHES, new_figure, numbers, show


def curves(
    x: Any,
    lines: Mapping[str, Any],
    xlabel: str,
    ylabel: str,
    title: str,
    colours: Sequence[str] = COLOURS,
    **axes: Any,
) -> None:
    """Several named curves over the same `x`. `axes` goes to Matplotlib, as in `yscale="log"`."""
    points = {name: (numbers(x), numbers(y)) for name, y in lines.items()}
    _draw(points, colours, xlabel=xlabel, ylabel=ylabel, title=title, **axes)


def loss_curves(runs: Mapping[str, Any], title: str = "Loss during training", **axes: Any) -> None:
    """Each named run is a list of losses, one after each step."""
    points = {name: (np.arange(1, len(run) + 1), numbers(run)) for name, run in runs.items()}
    _draw(points, COLOURS, **({"xlabel": "step", "ylabel": "loss", "title": title} | axes))


def _draw(points: Mapping[str, tuple[Any, Any]], colours: Sequence[str], **axes: Any) -> None:
    figure, (panel,) = new_figure(7.0, 3.6)
    summaries = []
    for index, (name, (x, y)) in enumerate(points.items()):
        style = index % len(colours)
        panel.plot(x, y, color=colours[style], linestyle=DASHES[style], label=name)
        summaries.append(f"{name} goes from {y[0]:.3g} to {y[-1]:.3g}")
    panel.set(**axes)
    panel.grid(alpha=0.25)
    figure.legend(loc="outside right center", frameon=False)
    about = f"{axes['title']}: {axes['ylabel']} against {axes['xlabel']}"
    show(figure, f"{about}. {'; '.join(summaries)}.")
