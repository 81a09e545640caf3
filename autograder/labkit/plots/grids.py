"""Grids of numbers: small pictures and confusion matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from labkit.plots.style import new_figure, numbers, show

COLUMNS = 10


def pictures(rows: Any, captions: Sequence[Any], title: str, scale: str = "") -> None:
    """Each row as a square picture. Signed values need `scale`, the label of their colour bar."""
    rows = numbers(rows)
    if not len(rows):
        print(f"{title}: there are none.")
        return
    side, lines, top = round(rows.shape[1] ** 0.5), -(-len(rows) // COLUMNS), abs(rows).max()
    figure, panels = new_figure(9.0, 0.45 + 1.15 * lines, lines, COLUMNS)
    looks = {"cmap": "RdBu_r", "vmin": -top} if scale else {"cmap": "Greys", "vmin": 0}
    for panel in panels:
        panel.set_axis_off()
    for row, caption, panel in zip(rows, captions, panels, strict=False):
        image = panel.imshow(row.reshape(side, side), vmax=top, **looks)
        panel.set_title(str(caption), fontsize=10)
    if scale:
        figure.colorbar(image, ax=panels, label=scale, aspect=8, pad=0.02)
    figure.suptitle(title)
    show(figure, f"{title}: {len(rows)} small pictures, labelled {', '.join(map(str, captions))}.")


def confusion(matrices: Mapping[str, Any], names: Sequence[Any]) -> None:
    """Named confusion matrices side by side, each with a row for each true class."""
    side = 2.9 + 0.17 * len(names)
    figure, panels = new_figure((side + 0.5) * len(matrices), side, 1, len(matrices))
    summaries = []
    for (title, matrix), panel in zip(matrices.items(), panels, strict=True):
        counts = numbers(matrix)
        shades = np.sqrt(counts / counts.max())  # so that a few errors still show
        panel.imshow(shades, cmap="Blues", vmin=0)
        for (row, column), count in np.ndenumerate(counts):
            ink = "white" if shades[row, column] > 0.6 else "black" if count else "#767676"
            panel.text(column, row, f"{count:g}", color=ink, ha="center", va="center")
        panel.set_xticks(range(len(names)), names)
        panel.set_yticks(range(len(names)), names)
        panel.set(xlabel="predicted class", ylabel="true class", title=title)
        summaries.append(f"{title}: {counts.trace():g} of {counts.sum():g} on the diagonal")
    show(figure, f"Confusion matrix. {'; '.join(summaries)}.")
