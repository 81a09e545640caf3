"""Running nbgrader's `generate_assignment` on a course, into a folder of our choosing."""

import copy
import json
import logging
import tempfile
import traceback
from pathlib import Path
from typing import Any

from logitlab.course.cells import Notebook, label
from logitlab.course.hooks import FINISH_RELEASE, RECORD_CELLS, RELEASE_STEPS
from logitlab.course.key import cached
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook
from logitlab.errors import UserError


def generate_release(course: Course, assignment: str, scratch: Path) -> Path:
    steps = [step for step in _steps(course) if not _saves_cells(step) and step != FINISH_RELEASE]
    return _generate(course, assignment, scratch, [*steps, FINISH_RELEASE])


def load_templates(course: Course, assignment: str) -> dict[str, Notebook]:
    """The masters with stubs for answers, and with their hidden tests."""
    templates: dict[str, Notebook] = json.loads(cached(course, assignment, "templates", _templates))
    return templates


def _templates(course: Course, assignment: str) -> str:
    steps = _steps(course)
    end = next((index for index, step in enumerate(steps) if _saves_cells(step)), len(steps))
    with tempfile.TemporaryDirectory() as scratch:
        folder = _generate(course, assignment, Path(scratch), steps[:end])
        names = [path.name for path in course.masters(assignment)]
        return json.dumps({Path(name).stem: read_notebook(folder / name) for name in names})


def _steps(course: Course) -> list[Any]:
    steps = course.config.GenerateAssignment.get("preprocessors", RELEASE_STEPS)
    return list(steps if isinstance(steps, list) else steps.get_value(list(RELEASE_STEPS)))


def _saves_cells(step: Any) -> bool:
    return step == RECORD_CELLS or str(getattr(step, "__name__", step)).endswith("SaveCells")


def _generate(course: Course, assignment: str, scratch: Path, steps: list[Any]) -> Path:
    from nbgrader.converters import GenerateAssignment, NbGraderException
    from nbgrader.coursedir import CourseDirectory

    failures: list[BaseException] = []

    class Generate(GenerateAssignment):  # type: ignore[misc]
        def convert_single_notebook(self, notebook_filename: str) -> None:
            try:
                super().convert_single_notebook(notebook_filename)
            except Exception as error:  # nbgrader logs it, and raises one that says nothing
                failures.append(error)
                raise

    config = copy.deepcopy(course.config)
    config.CourseDirectory.update(
        assignment_id=assignment, release_directory=str(scratch / "release")
    )
    config.GenerateAssignment.update(preprocessors=steps, no_database=True)
    log = logging.Logger("quiet", logging.CRITICAL)
    coursedir = CourseDirectory(config=config, log=log)
    try:
        Generate(coursedir=coursedir, config=config, log=log).start()
    except NbGraderException as error:
        cause = failures[0] if failures else error
        if isinstance(cause, UserError):
            raise cause from None
        raise UserError(f"nbgrader cannot build {assignment}{_place(cause)}: {cause}") from error
    return Path(coursedir.format_path(coursedir.release_directory, ".", assignment))


def _place(error: BaseException) -> str:
    """nbgrader's messages seldom name the cell, but nbconvert's loop over the cells knows it."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if {"cell", "index"} <= frame.f_locals.keys():
            return f", {label(frame.f_locals['cell'], frame.f_locals['index'] + 1)}"
    return ""
