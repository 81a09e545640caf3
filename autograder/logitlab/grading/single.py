"""Grading one notebook file, with nothing recorded."""

import tempfile
from pathlib import Path

from logitlab.course.generate import load_templates
from logitlab.course.layout import Course
from logitlab.course.repair import Unreadable, rebuild
from logitlab.course.results import Result
from logitlab.errors import UserError
from logitlab.files import copy_files
from logitlab.grading.plan import make_plan
from logitlab.grading.pool import needs_of, open_pool


def grade_file(course: Course, notebook: Path, confined: bool = True) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        copy_files({notebook.name: notebook}, folder)
        assignment = _assignment_of(course, notebook, folder)
        with open_pool(needs_of(course, assignment, confined), 1) as pool:
            plan = make_plan(course, assignment, figures=False)
            return pool.grade(plan, notebook.stem, folder).result


def _assignment_of(course: Course, notebook: Path, folder: Path) -> str:
    causes = []
    for assignment in sorted(course.assignments(), key=lambda name: name not in notebook.parts):
        try:
            rebuild(folder, load_templates(course, assignment))
        except Unreadable as error:
            causes.append(str(error))
        else:
            return assignment
    raise UserError(f"{notebook} is none of this course's assignments. {causes[0]}")
