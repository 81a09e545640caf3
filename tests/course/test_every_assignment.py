from dataclasses import replace

import numpy as np
import pytest
from courses import ASSIGNMENTS, ROOT, copy_course, hand_in, master, result, run, scores, solved

from labkit import frozen
from labkit.plain import Tensor
from labkit.practice import try_out
from logitlab.declare import Formula
from logitlab.declare.freeze import namespace_of
from logitlab.declare.variants import WRONG
from logitlab.simulate import filled_in


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_solution_earns_everything_and_the_blank_nothing_under_both(tmp_path, assignment):
    course = copy_course(tmp_path, assignment)
    hand_in(course, assignment, "solution", solved(course, assignment))
    hand_in(course, assignment, "blank", filled_in(course, assignment, {}))
    run("logitlab", "grade", assignment, cwd=course)
    ours = scores(course, assignment)
    points = {f"{name}_test": full for name, full in master(assignment).points.items()}
    assert {cell: score for cell, score in ours["solution"].items() if score} == points
    assert set(ours["blank"].values()) == {0}

    run("nbgrader", "autograde", assignment, "--force", cwd=course)
    assert result(course, "solution", assignment) is None
    assert scores(course, assignment) == ours


def rounded_otherwise(value, rng):
    """With the last digit disturbed, but for round numbers, which make ties on purpose."""
    if isinstance(value, Tensor):
        return replace(value, array=rounded_otherwise(value.array, rng))
    if isinstance(value, np.ndarray) and value.dtype == float:
        return np.where(value * 8 % 1 == 0, value, value * rng.normal(1, 1e-15, value.shape))
    return value


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_mistake_gets_its_hint_however_the_students_machine_rounds(assignment):
    rng, loaded = np.random.default_rng(0), master(assignment)
    released = frozen.loads((ROOT / "release" / assignment / frozen.PRACTICE_FILE).read_text())
    for name, exercise in loaded.exercises.items():
        if isinstance(exercise, Formula):
            continue
        for inputs in (inputs for part in released[name].parts for inputs in part.task.inputs):
            inputs.update({key: rounded_otherwise(value, rng) for key, value in inputs.items()})
        for mistake in exercise.variants_of(*WRONG):
            report = try_out(released[name], namespace_of(mistake, exercise, loaded.reference))
            assert report.hint == mistake.hint, (name, mistake.name)
