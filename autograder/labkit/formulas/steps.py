"""Check that each side of a chain equals the one before it."""

from dataclasses import dataclass, field

import numpy as np

from .comparing import agree, values_of
from .frames import Array, Frame
from .latex import typeset
from .limits import FormulaError, Misfit
from .reader import Reader, Reading, contenders
from .syntax import bare
from .tokens import Token


@dataclass
class Working:
    """The sides before the result. Step n is the nth = sign of the answer."""

    shown: dict[int, str] = field(default_factory=dict)  # LaTeX, by the id of the side
    broken: int | None = None
    unchecked: list[int] = field(default_factory=list)


def check_steps(reader: Reader, result: Reading, frame: Frame) -> Working:
    working, step = Working(), 0
    answer = reader.result.sides[-1]
    for statement in reader.statements:
        known: list[tuple[Array, bool]] = []
        solves = "" if statement.sides[1:] == [answer] else reader.solves  # w = answer is no step
        for i, side in enumerate(statement.sides):
            step += i > 0
            readings = [result] if side is answer else _readings(reader, side)
            if readings and readings[0].tree:
                working.shown[id(side)] = typeset(readings[0].tree, readings[0].context.signs)
            if len(statement.sides) == 1 or (i == 0 and _is_label(readings, solves)):
                continue
            try:
                values = [_value(reading, frame) for reading in readings]
            except FormulaError:
                values = []
                if i and side is not answer and _misshapen(readings):
                    working.broken = working.broken or step
            if not values:
                working.unchecked += [step] * (i > 0 and side is not answer and not statement.aside)
                continue
            if known and not any(_follows(a, b) for a in known for b in values):
                working.broken = working.broken or step
            known = values
    return working


def _readings(reader: Reader, side: list[Token]) -> list[Reading]:
    try:
        return contenders(list(reader.readings(side)), reader.wanted)
    except FormulaError:
        return []


def _is_label(readings: list[Reading], solves: str) -> bool:
    """A left-hand side such as p_K names the result, whatever that symbol means elsewhere."""
    tree = readings[0].tree if readings else None
    return not tree or (bare(tree).kind in ("name", "subscript") and not tree.is_name(solves))


def _misshapen(readings: list[Reading]) -> bool:
    """A subscript out of range does not count: working may use a w_K that the answer may not."""
    return isinstance(readings[0].error, Misfit) and not _differentiates(readings)


def _differentiates(readings: list[Reading]) -> bool:
    return any("derivative" in reading.context.used for reading in readings)


def _value(reading: Reading, frame: Frame) -> tuple[Array, bool]:
    if not reading.term:
        raise reading.error or AssertionError
    return values_of(reading.term, [frame])[0], _differentiates([reading])


def _follows(before: tuple[Array, bool], after: tuple[Array, bool]) -> bool:
    (a, a_numeric), (b, b_numeric) = before, after
    if not a.any() or not b.any():  # a plain 0 stands for a zero of any shape
        a, b = (np.abs(x).max(axis=(1, 2), keepdims=True) for x in (a, b))
    if a_numeric or b_numeric:  # and a derivative may be laid out either way
        return any(agree([x], [b], 1e-3, 1e-5) for x in (a, a.swapaxes(1, 2)))
    return agree([a], [b], 1e-6, 1e-9)
