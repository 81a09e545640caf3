"""A result as Gradescope's `results.json`. Every string in it is declared to be plain text."""

from dataclasses import replace
from typing import Any

from labkit.render import as_text
from logitlab.course.results import Mark, Result, Status

_SHOWN_AS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def as_results(result: Result) -> dict[str, Any]:
    if result.status != Status.GRADED:  # Gradescope insists on a score
        output = f"Your work could not be read, so it has not been graded.\n{result.cause}"
        return _SHOWN_AS | {"score": 0, "output": output, "tests": []}
    several = len({mark.notebook for mark in result.marks}) > 1
    tests = [_test(mark, several) for mark in result.marks if not mark.by_hand]
    if result.incidents:  # when an answer hangs or crashes can depend on the hidden inputs
        tests.append(_held_back("Hangs and crashes", "\n".join(result.incidents)))
    lines = ["Your work was read. Its marks appear when grades are published."]
    lines += [f"Repaired: {repair}" for repair in result.repairs]
    lines += [
        f"The answer to {mark.grade_id} is blank."
        for mark in result.marks
        if mark.by_hand and mark.score is not None
    ]
    return _SHOWN_AS | {"score": result.auto_score, "output": "\n".join(lines), "tests": tests}


def _test(mark: Mark, name_notebook: bool) -> dict[str, Any]:
    if mark.report:  # its typeset form is LaTeX, which plain text would show raw
        name, output = mark.report.exercise, as_text(replace(mark.report, typeset=""))
    else:  # a plain test cell's traceback would quote its hidden lines
        name = mark.grade_id
        output = "The tests pass." if mark.score == mark.max_score else "Not all the tests pass."
    name = f"{mark.notebook}: {name}" if name_notebook else name
    return _held_back(name, output) | {"score": mark.score, "max_score": mark.max_score}


def _held_back(name: str, output: str) -> dict[str, Any]:
    """Marks shown at each upload would let students probe the hidden cases."""
    return {"name": name, "output": output, "visibility": "after_published"}
