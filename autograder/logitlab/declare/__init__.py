"""What a module in `autograder/checks/` uses to declare its exercises."""

from labkit.compare import AtLeast, Close, Tiers
from labkit.formulas import Symbol
from logitlab.declare.exercise import Exercise
from logitlab.declare.formula import Formula
from logitlab.declare.inputs import (
    HeldOut,
    Inputs,
    Integers,
    Labels,
    Normal,
    OneOf,
    Targets,
    Uniform,
)

__all__ = [
    "AtLeast",
    "Close",
    "Exercise",
    "Formula",
    "HeldOut",
    "Inputs",
    "Integers",
    "Labels",
    "Normal",
    "OneOf",
    "Symbol",
    "Targets",
    "Tiers",
    "Uniform",
]
