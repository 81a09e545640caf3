"""The notebook transforms that we add to `nbgrader generate_assignment`."""

import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from logitlab.course import cells
from logitlab.course.gradebook import open_gradebook, record_master
from logitlab.course.handout import add_student_files
from logitlab.course.layout import Course
from logitlab.course.leaks import find_leaks
from logitlab.course.regions import HIDDEN_TESTS, delimiters
from logitlab.declare.formula import FORMULA_SUFFIX
from logitlab.errors import UserError

Resources = dict[str, Any]


class Step(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        self.converter: Any = self.parent.parent
        course = Course.open(Path(self.converter.coursedir.root))
        self.apply(course, resources["nbgrader"]["assignment"], resources["unique_key"], nb)
        return nb, resources

    def apply(self, course: Course, assignment: str, name: str, notebook: NotebookNode) -> None:
        raise NotImplementedError


class BlankValues(Step):
    """Outside a function, nbgrader's stub raises at once and stops Run All. Ours assigns."""

    def apply(self, course: Course, assignment: str, name: str, notebook: NotebookNode) -> None:
        if not course.checks(assignment).is_file():
            return
        stub = re.compile(r"^# YOUR CODE HERE\nraise NotImplementedError\(\)", re.MULTILINE)
        for cell in notebook.cells:
            answer = cells.grade_id(cell)
            if cells.is_answer(cell) and answer.isidentifier():
                blank = 'r""' if answer.endswith(FORMULA_SUFFIX) else "..."
                cell.source = stub.sub(f"{answer} = {blank}  # YOUR ANSWER HERE", cell.source)


class ReclaimCheck(Step):
    """A student may reuse the name `check`. In a stock kernel the hidden test has to be reached."""

    def apply(self, course: Course, assignment: str, name: str, notebook: NotebookNode) -> None:
        begin, end = delimiters(course)[HIDDEN_TESTS]
        again = f"### {begin}\nfrom labkit import check\n### {end}\n"
        for cell in filter(cells.is_test, notebook.cells):
            if cell["source"].startswith("check(") and cells.has_hidden_check(cell):
                cell["source"] = again + cell["source"]


class RecordCells(Step):
    """As nbgrader's SaveCells, but cells may come and go after work has been graded."""

    def apply(self, course: Course, assignment: str, name: str, notebook: NotebookNode) -> None:
        if not self.converter.no_database:
            with open_gradebook(course) as gradebook:
                record_master(course, gradebook, assignment, {name: notebook})


class FinishRelease(Step):
    """Add what the folder needs to run alone, and refuse it if it gives anything away."""

    def apply(self, course: Course, assignment: str, name: str, notebook: NotebookNode) -> None:
        coursedir = self.converter.coursedir
        folder = Path(coursedir.format_path(coursedir.release_directory, ".", assignment))
        if course.checks(assignment).is_file():
            add_student_files(course, assignment, folder)
        if leaks := find_leaks(course, assignment, notebook, folder):
            listed = "".join(f"\n  {leak}" for leak in leaks)
            raise UserError(f"{assignment} would give answers away, so it was not built:{listed}")
