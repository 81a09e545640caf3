"""Lets pytest run the hidden checks."""
