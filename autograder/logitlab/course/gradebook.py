"""An assignment's cells in nbgrader's gradebook. `logitlab.grading.record` enters the marks."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import delete, select

from logitlab.course import cells
from logitlab.course.cells import Cell, Notebook
from logitlab.course.database import database_url
from logitlab.course.layout import Course

REMOVED_MARKS_FILE = "removed-marks.jsonl"


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()


# For a new gradebook nbgrader runs the `alembic` command, which takes seconds and must be on PATH.
api.get_alembic_version = _schema_version


@contextlib.contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    course_id = course.setting("course_id", "")
    with database_url(course) as url, api.Gradebook(url, course_id) as gradebook:
        yield gradebook


def record_master(
    course: Course, gradebook: Any, assignment: str, templates: dict[str, Notebook]
) -> None:
    """Make the gradebook's cells those of the templates, in one transaction."""
    db = gradebook.db
    try:
        entry = gradebook.find_assignment(assignment)
    except api.MissingEntry:
        entry = gradebook.add_assignment(assignment)
    notebooks = {notebook.name: notebook for notebook in entry.notebooks}
    for name, template in templates.items():
        if name not in notebooks:
            notebooks[name] = api.Notebook(name=name, assignment=entry)
            db.add(notebooks[name])
        notebooks[name].kernelspec = json.dumps(template["metadata"].get("kernelspec", {}))
        _record_cells(course, db, notebooks[name], template["cells"])
    for name in notebooks.keys() - {path.stem for path in course.masters(assignment)}:
        _record_cells(course, db, notebooks[name], [])
        db.execute(delete(api.SubmittedNotebook).filter_by(notebook_id=notebooks[name].id))
        db.delete(notebooks[name])
    db.commit()


def _record_cells(course: Course, db: Any, notebook: Any, template: list[Cell]) -> None:
    recorded = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    existing = {(type(row), row.name): row for row in (*recorded, *notebook.source_cells)}
    for cell in template:
        for table, fields in _rows(cell):
            if (row := existing.pop((table, cells.grade_id(cell)), None)) is None:
                db.add(table(name=cells.grade_id(cell), notebook=notebook, **fields))
            else:
                for field, value in fields.items():
                    setattr(row, field, value)
    for row in existing.values():
        _save_manual_marks(course, db, row)
        for table in (api.Grade, api.Comment):
            db.execute(delete(table).filter_by(cell_id=row.id))
        db.delete(row)


def _rows(cell: Cell) -> Iterator[tuple[Any, dict[str, Any]]]:
    role = cells.role(cell)
    graded = {"max_score": cells.points(cell), "cell_type": cell["cell_type"]}
    if role.get("grade"):
        yield api.GradeCell, graded
    if role.get("task"):
        yield api.TaskCell, graded
    if role.get("solution"):
        yield api.SolutionCell, {}
    if any(role.get(flag) for flag in ("grade", "task", "solution", "locked")):
        source = {"source": cell["source"], "checksum": role.get("checksum")}
        yield (
            api.SourceCell,
            source | {"cell_type": cell["cell_type"], "locked": cells.is_locked(cell)},
        )


def _save_manual_marks(course: Course, db: Any, cell: Any) -> None:
    """A person's marks on a cell that has left the master are written down before they go."""
    lines = []
    for table, column in (
        (api.Grade, api.Grade.manual_score),
        (api.Grade, api.Grade.extra_credit),
        (api.Comment, api.Comment.manual_comment),
    ):
        for row in db.scalars(select(table).filter_by(cell_id=cell.id).where(column.is_not(None))):
            place = {
                "assignment": cell.assignment.name,
                "cell": cell.name,
                "student": row.student.id,
            }
            lines.append(json.dumps({"format": 1, **place, column.key: getattr(row, column.key)}))
    if lines:
        with (course.root / REMOVED_MARKS_FILE).open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
