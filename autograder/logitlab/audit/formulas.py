"""Holding a reference formula to the code that it describes, to calculus, and to the page."""

import keyword
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from labkit import formulas
from labkit.compare import Close
from labkit.plain import Array, to_plain
from logitlab.course import cells
from logitlab.course.master import Master
from logitlab.declare import Formula
from logitlab.declare.freeze import generator
from logitlab.declare.inputs import call_with

STEP = 1e-6
_MATHS = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$", re.DOTALL)


def formula_problems(master: Master, formula: Formula) -> Iterator[str]:
    question = formula.question(master.reference, generator("audit", formula.name))
    solution = master.reference.namespace
    text, integral = (
        solution[formula.name],
        solution.get(formula.derivative_of, formula.derivative_of),
    )
    if re.search("gradient|derivative|hessian", formula.name) and not integral:
        yield "it is a derivative, so it needs `derivative_of`"
    for values in _draws(question, formula):
        value = formulas.evaluate(text, formula.symbols, values)
        arguments = {_parameter(name): item for name, item in values.items()}
        coded = call_with(formula.describes, arguments | {"ref": SimpleNamespace(**solution)})
        if problem := Close().mismatch(to_plain(coded), value):
            yield f"it disagrees with the code that it describes: {problem.message}"
            break
        if integral and Close(1e-4, 1e-5).mismatch(_derivative(integral, formula, values), value):
            yield f"it is not the numeric derivative of {formula.derivative_of}"
            break
    for shown in _shown_formulas(master):
        if formulas.judge(question, shown).outcome == "right":
            yield f"the notebook gives it away as {shown.strip()}"


def _draws(question: dict[str, Any], formula: Formula) -> Iterator[dict[str, Any]]:
    whole = {symbol.name for symbol in formula.symbols if symbol.domain in ("binary", "class")}
    for batch in question["batches"]:
        for index in range(2):
            values = {
                name: stack[index].astype(int if name in whole else float)
                for name, stack in batch["values"].items()
            }
            if solved := question["solves"]:  # it is stored as a result is, with two axes
                values[solved] = values[solved].squeeze()
            yield batch["sizes"] | values


def _parameter(symbol: str) -> str:
    name = re.sub(r"\W", "", symbol)
    return f"{name}_" if keyword.iskeyword(name) else name


def _derivative(integral: str, formula: Formula, values: dict[str, Any]) -> Array:
    point = np.asarray(values[formula.by])

    def at(moved: Array) -> Array:
        return formulas.evaluate(integral, formula.symbols, values | {formula.by: moved})

    nudges = STEP * np.eye(point.size).reshape(-1, *point.shape)
    slopes = np.array([(at(point + nudge) - at(point - nudge)) / (2 * STEP) for nudge in nudges])
    return slopes.reshape(point.shape + slopes.shape[1:])


def _shown_formulas(master: Master) -> Iterator[str]:
    """Each side of each equation that a student can read."""
    for cell in master.notebook["cells"]:
        if not cells.is_code(cell) and not cells.is_answer(cell):
            for display, inline in _MATHS.findall(cell["source"]):
                for statement in re.split(r"\\q?quad|\\\\", display or inline):
                    sides = re.split(r"=(?![^{]*\})", statement)
                    yield from (side.strip(" \n&.,") for side in sides)
