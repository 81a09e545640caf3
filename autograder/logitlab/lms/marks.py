"""One assignment's marks, read from nbgrader's gradebook in a few queries."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from logitlab.course.layout import Course
from logitlab.errors import UserError
from logitlab.lms.people import Person


@dataclass(frozen=True)
class CellMark:
    """An answer that has a comment but no points of its own is listed with a maximum of 0."""

    notebook: str
    grade_id: str
    score: float
    max_score: float
    needs_marking: bool
    comment: str  # a marker's


@dataclass(frozen=True)
class Entered:
    timestamp: datetime | None
    extension: timedelta | None
    cells: list[CellMark]
    complete: bool  # every cell that carries points has a row


@dataclass(frozen=True)
class Marks:
    due: datetime | None
    max_score: float
    students: list[Person]
    submissions: dict[str, Entered]


def read_marks(course: Course, assignment: str) -> Marks:
    from nbgrader import api

    from logitlab.course.gradebook import open_gradebook

    with open_gradebook(course) as gradebook:
        db = gradebook.db
        entry = (
            db.query(api.Assignment.id, api.Assignment.duedate).filter_by(name=assignment).first()
        )
        if entry is None:
            raise UserError(f"{assignment} is not in the gradebook yet. Run `logitlab grade`.")
        points = {
            cell: maximum
            for table in (api.GradeCell, api.TaskCell)
            for cell, maximum in db.query(table.id, table.max_score)
            .join(api.Notebook, api.Notebook.id == table.notebook_id)
            .filter(api.Notebook.assignment_id == entry.id)
        }
        cells, counts = _cells(db, api, entry.id, points)
        table = api.SubmittedAssignment
        submissions = {
            student: Entered(_utc(time), extension, cells[student], counts[student] == len(points))
            for student, time, extension in db.query(
                table.student_id, table.timestamp, table.extension
            ).filter_by(assignment_id=entry.id)
        }
        table = api.Student
        students = [
            Person(student, f"{first or ''} {last or ''}".strip(), [*filter(None, ids)])
            for student, first, last, *ids in db.query(
                table.id, table.first_name, table.last_name, table.email, table.lms_user_id
            )
        ]
    return Marks(_utc(entry.duedate), round(sum(points.values()), 6), students, submissions)


def _cells(
    db: Any, api: Any, assignment_id: str, points: dict[str, float]
) -> tuple[dict[str, list[CellMark]], dict[str, int]]:
    def rows(table: Any, *columns: Any) -> Any:
        return (
            db.query(api.SubmittedAssignment.student_id, api.Notebook.name, api.BaseCell.name)
            .add_columns(*columns)
            .select_from(table)
            .join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.notebook_id)
            .join(api.SubmittedNotebook.assignment)
            .join(api.BaseCell, api.BaseCell.id == table.cell_id)
            .join(api.Notebook, api.Notebook.id == api.BaseCell.notebook_id)
            .filter(api.SubmittedAssignment.assignment_id == assignment_id)
            .order_by(api.Notebook.name, api.BaseCell.name)
        )

    written = rows(api.Comment, api.Comment.manual_comment).filter(api.Comment.manual_comment != "")
    comments = {(student, notebook, name): text for student, notebook, name, text in written}
    cells: dict[str, list[CellMark]] = defaultdict(list)
    grades = rows(api.Grade, api.Grade.cell_id, api.Grade.score, api.Grade.needs_manual_grade)
    for student, notebook, name, cell, score, unmarked in grades:
        comment = comments.pop((student, notebook, name), "")
        cells[student].append(CellMark(notebook, name, score, points[cell], unmarked, comment))
    counts = defaultdict(int, {student: len(own) for student, own in cells.items()})
    for (student, notebook, name), comment in comments.items():
        cells[student].append(CellMark(notebook, name, 0.0, 0.0, False, comment))
    return cells, counts


def _utc(time: datetime | None) -> datetime | None:
    return time.replace(tzinfo=UTC) if time else None
