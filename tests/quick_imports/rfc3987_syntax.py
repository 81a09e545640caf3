"""Hides a grammar that jsonschema takes over a second to compile, in each nbgrader command."""

raise ImportError("left out of the tests")
