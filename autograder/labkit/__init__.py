"""The student's side of the course: `check`, `experiment`, data sets and plots."""

from labkit.practice import check, experiment

__all__ = ["check", "experiment"]
