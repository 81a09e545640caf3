"""Formulas that students type, judged by their value on random draws.

An author declares `Symbol`s and calls `freeze`, which leaves only numbers. `judge` marks a string
against those. A string passes through these modules in turn:

    tokens → chain → brackets → syntax → scopes → meaning → verdict
    spellings  = signs  pairing  grammar  reach    shapes    values
"""

from .limits import FormulaError
from .question import evaluate, freeze
from .symbols import Symbol
from .verdict import Verdict, judge

__all__ = ["FormulaError", "Symbol", "Verdict", "evaluate", "freeze", "judge"]
