"""Notebook cells as plain dictionaries, and the roles that nbgrader gives them."""

import ast
from typing import Any

from logitlab.course.code import parse

Cell = dict[str, Any]  # as in the notebook's JSON, with `source` joined into one string
Notebook = dict[str, Any]
CellId = tuple[str, str]  # a notebook's name and a grade id


def role(cell: Cell) -> dict[str, Any]:
    found: dict[str, Any] = cell["metadata"].get("nbgrader", {})
    return found


def grade_id(cell: Cell) -> str:
    return str(role(cell).get("grade_id", ""))


def label(cell: Cell, number: int) -> str:
    return f"cell {number} ({grade_id(cell)})" if grade_id(cell) else f"cell {number}"


def points(cell: Cell) -> float:
    return float(role(cell).get("points", 0))


def is_code(cell: Cell) -> bool:
    return bool(cell["cell_type"] == "code")


def is_answer(cell: Cell) -> bool:
    """The student writes here, in code or in words."""
    return bool(role(cell).get("solution"))


def is_test(cell: Cell) -> bool:
    return bool(role(cell).get("grade")) and not is_answer(cell) and is_code(cell)


def has_hidden_check(cell: Cell) -> bool:
    """It asks `logitlab.kernel` for a declared exercise's marks."""
    return "logitlab.kernel" in cell["source"]


def is_marked_by_hand(cell: Cell) -> bool:
    return bool(role(cell).get("task")) or (bool(role(cell).get("grade")) and not is_test(cell))


def is_locked(cell: Cell) -> bool:
    """Grading uses the master's text of this cell, whatever the student made of it."""
    return not is_answer(cell) and bool(role(cell).get("grade") or role(cell).get("locked"))


def is_blank(answer: Cell, stub: str) -> bool:
    return answer["source"].split() in ([], stub.split())


def is_experiment(cell: Cell) -> bool:
    """The whole cell is one `with experiment():` block, which shows and defines nothing marked."""
    if not is_code(cell) or "experiment()" not in cell["source"]:
        return False
    match parse(cell["source"]).body:
        case [ast.With(items=[ast.withitem(ast.Call(ast.Name("experiment")))])]:
            return True
    return False
