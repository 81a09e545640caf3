"""Judge a typed answer against a frozen question."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from .comparing import Values, agree, frames_of, slip, values_of
from .frames import Frame
from .limits import Budget, Misfit, Unreadable
from .reader import Reader, Reading, contenders, disagreement, vocabulary_of
from .steps import Working, check_steps
from .symbols import Dim, Shape, Symbol, describe

FORMAT = 1
_PLACEHOLDERS = ("", "...", "…", "?", "todo", "your answer here", "your formula here")
_DERIVATIVE = "The last line still holds a derivative. Work it out."
_PROBABILITY = "The last line still holds a probability, P(… | …). Write it out as a formula."


@dataclass(frozen=True)
class Verdict:
    """`latex` is safe to put in a page as it is. `message` and `hint` are plain text."""

    outcome: Literal["right", "wrong", "unreadable", "blank"]
    message: str
    latex: str = ""
    position: int | None = None  # the offset in the answer of what could not be read, or fitted
    mistake: str = ""
    hint: str = ""
    broken_step: int | None = None  # the first = sign that does not hold, counted from 1


def judge(frozen: Mapping[str, Any], answer: str) -> Verdict:
    """Never raises on account of the answer. Threads may share one frozen question."""
    if frozen.get("format") != FORMAT:
        raise ValueError("This question was frozen by another version of labkit. Build it again.")
    blank = Verdict("blank", "There is no formula yet.")
    if answer.strip("$ \t\r\n").lower() in _PLACEHOLDERS:
        return blank
    vocabulary = vocabulary_of(tuple(Symbol(**fields) for fields in frozen["symbols"]))
    wanted = Dim(*frozen["shape"][0]), Dim(*frozen["shape"][1])
    budget = Budget()
    frames = frames_of(frozen["batches"], budget)
    try:
        reader = Reader(answer, vocabulary, budget, wanted, frozen["solves"])
        if not reader.statements:
            return blank
        readings = list(reader.readings(reader.result.sides[-1]))
        reading, verdict = _decide(frozen, readings, wanted, frames)
    except Unreadable as error:
        return Verdict("unreadable", str(error), position=min(error.at, len(answer) - 1))
    solves, last = frozen["solves"], reader.result
    implicit = solves in {token.text for token in last.sides[0][1:]} and not last.subject
    if implicit and verdict.outcome == "wrong" and not verdict.hint:
        verdict = replace(verdict, hint=f"Solve for {solves}: end with {solves} alone on the left.")
    working = check_steps(reader, reading, frames[0])
    lines = [
        " = ".join(working.shown.get(id(side), r"\ldots") for side in s.sides)
        for s in reader.statements
    ]
    latex = (
        lines[0]
        if len(lines) == 1
        else r"\begin{gathered} " + r" \\ {} ".join(lines) + r" \end{gathered}"
    )
    return replace(
        verdict,
        message=verdict.message + _on_steps(working),
        latex=latex,
        broken_step=working.broken,
    )


def _decide(
    frozen: Mapping[str, Any], readings: list[Reading], wanted: Shape, frames: list[Frame]
) -> tuple[Reading, Verdict]:
    """Settle on one reading, or raise Unreadable."""
    values = {id(reading): _values(reading, frames) for reading in readings}
    reading, *rivals = contenders(readings, wanted)
    if undone := _left_undone(reading):
        return reading, Verdict("wrong", undone, mistake="unevaluated")
    if isinstance(reading.error, Unreadable):
        raise reading.error
    if not reading.term:
        at = reading.error.at if reading.error else None
        message = f"{reading.error} {reading.context.remark}".strip()
        return reading, Verdict("wrong", message, position=at, mistake="shape")

    actual, expected = values[id(reading)], [np.asarray(stack) for stack in frozen["expected"]]
    right = reading.term.shape == wanted and agree(actual, expected)
    for rival in rivals:
        if not agree(values[id(rival)], actual) and np.isfinite(actual[0]).all():
            raise disagreement(reading, rival)
    # What would be right by a less usual reading is not called wrong.
    for other in [] if right else readings:
        if other.term and other.term.shape == wanted and agree(values[id(other)], expected):
            raise disagreement(reading, other)
    broken = _broken_rule(frozen, reading.context.used, right)
    if broken:
        return reading, broken
    if right:
        return reading, Verdict("right", "Right.")
    return reading, _diagnose(frozen, reading, reading.term.shape, wanted, actual, expected, frames)


def _values(reading: Reading, frames: list[Frame]) -> Values:
    """Some misfits, such as a subscript out of range, show only in the numbers."""
    try:
        return values_of(reading.term, frames) if reading.term else []
    except Misfit as error:
        reading.term, reading.error = None, error
        return []


def _left_undone(reading: Reading) -> str:
    """What to say if the last line names a quantity in place of working it out."""
    kinds = {node.kind for node in reading.tree.walk()} if reading.tree else set()
    if "derivative" in kinds | reading.context.used:
        return _DERIVATIVE
    return _PROBABILITY if "given" in kinds else ""


def _broken_rule(frozen: Mapping[str, Any], used: set[str], right: bool) -> Verdict | None:
    if frozen["solves"] in used:
        name = frozen["solves"]
        return Verdict(
            "wrong", f"Solve for {name}: the last line may not use it.", mistake="unsolved"
        )
    for name, text in frozen["forbid"].items():
        if name in used:
            return Verdict("wrong", text, mistake="forbidden")
    for name, text in frozen["require"].items():
        if right and name not in used:
            return Verdict("wrong", text, mistake="form")
    return None


def _diagnose(
    frozen: Mapping[str, Any],
    reading: Reading,
    shape: Shape,
    wanted: Shape,
    actual: Values,
    expected: Values,
    frames: list[Frame],
) -> Verdict:
    message = "This does not equal the answer."
    if shape != wanted:
        message = f"The answer is {describe(wanted)}, and this is {describe(shape)}."
        message += "".join(
            f" The index {letter} belongs to no sum." for letter in reading.context.free
        )
    message = f"{message} {reading.context.remark}".strip()
    known = (
        (m["name"], m["hint"])
        for m in frozen["mistakes"]
        if agree(actual, [np.asarray(v) for v in m["values"]])
    )
    name, hint = (
        next(known, None) or slip(actual, expected, frames) or ("shape" * (shape != wanted), "")
    )
    return Verdict("wrong", message, mistake=name, hint=hint)


def _on_steps(working: Working) -> str:
    if working.broken:
        return f" Step {working.broken} does not follow: the two sides of that = differ."
    if working.unchecked:
        return f" Step {', '.join(map(str, working.unchecked))} could not be checked."
    return ""
