"""Grading: marking exercises, scoring cells, and recording a class."""
