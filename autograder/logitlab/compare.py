"""`logitlab compare`: a class through stock nbgrader and through us, with nothing recorded."""

import copy
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from logitlab.course.database import auto_scores
from logitlab.course.gradebook import open_gradebook
from logitlab.course.layout import Course
from logitlab.errors import UserError
from logitlab.grading.batch import Options, grade_class

NOT_GRADED = "not graded"


@dataclass(frozen=True)
class Difference:
    student: str
    cell: str
    nbgrader: float | str | None
    logitlab: float | str | None


@dataclass(frozen=True)
class Comparison:
    cells: int
    differences: list[Difference]
    nbgrader_seconds: float
    logitlab_seconds: float


def compare(course: Course, assignment: str, options: Options) -> Comparison:
    # Inside the course, where a hidden test in a stock kernel looks for the checks.
    with tempfile.TemporaryDirectory(dir=course.state()) as scratch:
        theirs, ours = (_redirected(course, Path(scratch, name)) for name in ("nbgrader", "ours"))
        started = time.monotonic()
        grade_class(ours, assignment, options)
        logitlab_seconds = time.monotonic() - started

        with open_gradebook(theirs):  # made here, as nbgrader would need `alembic` on the PATH
            pass
        if (built := _nbgrader(theirs, "generate_assignment", assignment)).returncode:
            raise UserError(f"nbgrader cannot build {assignment}:\n{built.stderr}")
        started = time.monotonic()
        for only in [[f"--student={student}"] for student in sorted(options.students)] or [[]]:
            _nbgrader(theirs, "autograde", assignment, *only)
        nbgrader_seconds = time.monotonic() - started
        return Comparison(
            *differences(theirs, ours, assignment), nbgrader_seconds, logitlab_seconds
        )


def differences(theirs: Course, ours: Course, assignment: str) -> tuple[int, list[Difference]]:
    """How many marks two gradebooks hold between them, and those on which they differ."""
    books = auto_scores(theirs, assignment), auto_scores(ours, assignment)
    places = sorted({(s, cell) for book in books for s, scores in book.items() for cell in scores})
    pairs = (
        Difference(
            student, cell[1], *(book.get(student, {}).get(cell, NOT_GRADED) for book in books)
        )
        for student, cell in places
    )
    return len(places), [pair for pair in pairs if pair.nbgrader != pair.logitlab]


_OUTPUTS = ("release", "autograded", "feedback")


def _nbgrader(course: Course, *arguments: str) -> subprocess.CompletedProcess[str]:
    places = [f"--CourseDirectory.{step}_directory={course.step(step)}" for step in _OUTPUTS]
    command = [sys.executable, "-m", "nbgrader", *arguments, *places, f"--db={course.db_url}"]
    return subprocess.run(command, cwd=course.root, capture_output=True, text=True, check=False)


def _redirected(course: Course, folder: Path) -> Course:
    folder.mkdir()
    config = copy.deepcopy(course.config)
    config.CourseDirectory.update({f"{step}_directory": str(folder / step) for step in _OUTPUTS})
    config.CourseDirectory.db_url = f"sqlite:///{folder / 'gradebook.db'}"
    return replace(course, config=config)
