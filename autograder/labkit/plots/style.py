"""What all figures share. Matplotlib is imported only when one is drawn."""

import base64
import io
from typing import TYPE_CHECKING, Any

import numpy as np

from labkit.plain import Array, as_array, to_plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette. Markers and dashes carry the same meaning again, without colour.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")
MARKERS = ("o", "^", "s", "D", "v", "P")
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))
DPI = 100


def new_figure(
    width: float = 6.0, height: float = 3.8, rows: int = 1, columns: int = 1, **shared: Any
) -> tuple["Figure", list[Any]]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), dpi=DPI, layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def show(figure: "Figure", alt: str) -> None:
    from IPython.display import display

    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    bundle = {"image/png": base64.b64encode(picture.getvalue()).decode(), "text/plain": alt}
    display(bundle, raw=True, metadata={"image/png": {"alt": alt}})


def numbers(value: Any) -> Array:
    """An array, a list or a tensor, as an array of floats."""
    if (array := as_array(to_plain(value))) is None:
        raise TypeError(f"The plot needs numbers, but got {value!r:.60}. Does its check pass?")
    return np.asarray(array, dtype=float)
