"""Reading the gradebook's tables without importing nbgrader, which takes over a second."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import DateTime, Executable, NullPool, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from logitlab.course.cells import CellId
from logitlab.course.layout import Course
from logitlab.errors import UserError

Scores = dict[CellId, float | None]

_DUE_DATE = text("SELECT duedate FROM assignment WHERE name = :name").columns(duedate=DateTime)
_AUTO_SCORES = text("""
    SELECT submitted_assignment.student_id, notebook.name, base_cell.name, grade.auto_score
    FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN notebook ON notebook.id = submitted_notebook.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = submitted_assignment.assignment_id
    WHERE assignment.name = :name
""")


@contextlib.contextmanager
def database_url(course: Course) -> Iterator[str]:
    """A database error inside is reported as the gradebook's."""
    url = course.db_url
    # A marker's click in the formgrader may hold the lock for a moment.
    patience = "?timeout=60" if url.startswith("sqlite") and "?" not in url else ""
    try:
        yield url + patience
    except DBAPIError as error:
        raise UserError(
            f"The gradebook cannot be used: {error.orig}. Its marks are as they were. "
            "If nbgrader was upgraded, run `nbgrader db upgrade`."
        ) from error


def auto_scores(course: Course, assignment: str) -> dict[str, Scores]:
    """What the gradebook holds, by student."""
    scores: dict[str, Scores] = defaultdict(dict)
    for student, notebook, cell, score in _rows(course, _AUTO_SCORES, assignment):
        scores[student][notebook, cell] = score
    return dict(scores)


def due_date(course: Course, assignment: str) -> datetime | None:
    """In UTC, with no zone attached, as nbgrader stores it."""
    return next((due for (due,) in _rows(course, _DUE_DATE, assignment)), None)


def _rows(course: Course, query: Executable, assignment: str) -> Sequence[Any]:
    with database_url(course) as url, create_engine(url, poolclass=NullPool).connect() as db:
        if not inspect(db).has_table("assignment"):  # nothing has been recorded yet
            return []
        return db.execute(query, {"name": assignment}).all()
