import json

import nbformat
import pytest
from courses import ASSIGNMENT, copy_course, result, run, scores
from odd_submissions import CASES, hand_in

from logitlab.files import regular_files


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("odd"), ASSIGNMENT)
    hand_in(course)
    before = {
        name: path.read_bytes() for name, path in regular_files(course.step("submitted")).items()
    }
    printed = run("logitlab", "grade", ASSIGNMENT, cwd=course, status=1)
    return course, printed, scores(course), before


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.student)
def test_gets_the_fair_score(graded, case):
    course, printed, marks, _ = graded
    found = result(course, case.student)
    if case.fair is None:
        assert (found.status, case.student in marks) == ("unreadable", False)
        assert f"{case.student}: unreadable: {found.cause}" in printed
    else:
        assert sum(filter(None, marks[case.student].values())) == case.fair
        notebook = course.folder("autograded", ASSIGNMENT, case.student) / f"{ASSIGNMENT}.ipynb"
        nbformat.validate(json.loads(notebook.read_text()))


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("endless", "`accuracy` ran for more than 4 s."),
        ("stubborn", "`accuracy` ran for more than 4 s."),
        ("segfault", "`accuracy` crashed Python (Segmentation fault)."),
        ("os_exit", "`accuracy` ended the Python process."),
        ("memory", "`accuracy` used more than 500 MB of memory."),
    ],
)
def test_a_hang_or_crash_is_reported_once_by_student_and_cause(graded, student, cause):
    course, printed, _, _ = graded
    assert result(course, student).incidents == [cause]
    assert f"{student}: {cause}" in printed


def test_repairs_are_recorded_and_a_clean_notebook_has_none(graded):
    course = graded[0]
    for student in ("renamed", "colab", "duplicated", "deleted_test", "helper_below", "moved"):
        assert result(course, student).repairs, student
    assert result(course, "clean").repairs == []


def test_what_was_handed_in_is_never_changed(graded):
    course, _, _, before = graded
    files = regular_files(course.step("submitted"))
    assert {name: path.read_bytes() for name, path in files.items()} == before
