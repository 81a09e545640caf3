"""The course's figures. Each is labelled, safe for colour-blind readers, and has alt text."""

from labkit.plots.borders import boundaries, margins
from labkit.plots.curves import curves, loss_curves
from labkit.plots.gates import gates
from labkit.plots.grids import confusion, pictures
from labkit.plots.line import FIT_COLOURS, line_fits
from labkit.plots.plane import decision_regions, scatter, training_steps
from labkit.plots.probabilities import class_probabilities

__all__ = [
    "FIT_COLOURS",
    "boundaries",
    "class_probabilities",
    "confusion",
    "curves",
    "decision_regions",
    "gates",
    "line_fits",
    "loss_curves",
    "margins",
    "pictures",
    "scatter",
    "training_steps",
]
