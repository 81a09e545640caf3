import pytest
from courses import ASSIGNMENTS, copy_course, hand_in, master, result, run, scores, solved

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
