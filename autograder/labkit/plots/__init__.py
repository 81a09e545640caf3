"""The course's figures. Each is labelled, safe for colour-blind readers, and has alt text."""

from labkit.plots.curves import curves, loss_curves
from labkit.plots.grids import confusion, pictures
from labkit.plots.line import line_fits
from labkit.plots.plane import decision_regions, scatter, training_steps

__all__ = [
    "confusion",
    "curves",
    "decision_regions",
    "line_fits",
    "loss_curves",
    "pictures",
    "scatter",
    "training_steps",
]
