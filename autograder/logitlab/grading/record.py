"""Entering marks in nbgrader's gradebook, many at a time, with manual marks left as they are."""

import logging
from typing import Any

import nbformat
from nbgrader import api
from sqlalchemy import Boolean, Float, bindparam, case, insert, select, update

from logitlab.course import submission
from logitlab.course.layout import Course
from logitlab.grading.staging import Staged

NO_RESPONSE = "No response."  # nbgrader's own comment on a blank answer
_GRADE, _COMMENT = api.Grade.__table__, api.Comment.__table__
_HANDIN, _NOTEBOOK = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__


def record(course: Course, gradebook: Any, assignment: str, batch: list[Staged]) -> None:
    db, entry = gradebook.db, gradebook.find_assignment(assignment)
    students = [staged.result.student for staged in batch]
    _ids(db, api.Student.__table__, [{"id": student} for student in students])
    handins = _ids(db, _HANDIN, [{"student_id": s, "assignment_id": entry.id} for s in students])
    times = [submission.timestamp(course, assignment, student) for student in students]
    if dated := [{"row": i, "timestamp": t} for i, t in zip(handins, times, strict=True) if t]:
        db.execute(update(_HANDIN).where(_HANDIN.c.id == bindparam("row")), dated)
    for notebook in entry.notebooks:
        rows = _ids(
            db, _NOTEBOOK, [{"assignment_id": i, "notebook_id": notebook.id} for i in handins]
        )
        _record_notebook(db, notebook, dict(zip(rows, batch, strict=True)))
    db.commit()
    for student, time in zip(students, times, strict=True):
        if time and entry.duedate:
            _assign_late_penalties(course, entry, student)


def _record_notebook(db: Any, notebook: Any, batch: dict[str, Staged]) -> None:
    graded = {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells}
    grades = [
        {
            "row": row,
            "cell": graded[mark.grade_id],
            "score": mark.score,
            "reopened": (notebook.name, mark.grade_id) in staged.reopened,
        }
        for row, staged in batch.items()
        for mark in staged.result.marks
        if mark.notebook == notebook.name
    ]
    score = bindparam("score", type_=Float)
    # Decided in the database, because a marker may be saving a mark at this moment.
    needs_marking = case(
        (_GRADE.c.manual_score.is_(None), score.is_(None)),
        (bindparam("reopened", type_=Boolean), True),
        else_=_GRADE.c.needs_manual_grade,
    )
    _set_cells(db, _GRADE, grades, auto_score=score, needs_manual_grade=needs_marking)

    comments = [
        {
            "row": row,
            "cell": cell.id,
            "text": NO_RESPONSE if (notebook.name, cell.name) in staged.blank else None,
        }
        for cell in notebook.solution_cells + notebook.task_cells
        for row, staged in batch.items()
    ]
    _set_cells(db, _COMMENT, comments, auto_comment=bindparam("text"))


def _set_cells(db: Any, table: Any, rows: list[dict[str, Any]], **values: Any) -> None:
    if rows:
        _ids(db, table, [{"notebook_id": row["row"], "cell_id": row["cell"]} for row in rows])
        place = (table.c.notebook_id == bindparam("row"), table.c.cell_id == bindparam("cell"))
        db.execute(update(table).where(*place).values(**values), rows)


def _ids(db: Any, table: Any, keys: list[dict[str, str]]) -> list[str]:
    """The id of the row with each key, made if it is not there."""
    columns = [table.c[name] for name in keys[0]]
    among = (column.in_({key[column.name] for key in keys}) for column in columns)
    known = {
        tuple(key): id_ for id_, *key in db.execute(select(table.c.id, *columns).where(*among))
    }
    new = {
        tuple(key.values()): {"id": api.new_uuid(), **key}
        for key in keys
        if tuple(key.values()) not in known
    }
    if new:
        db.execute(insert(table), list(new.values()))
    known |= {key: row["id"] for key, row in new.items()}
    return [known[tuple(key.values())] for key in keys]


def _assign_late_penalties(course: Course, entry: Any, student: str) -> None:
    """As nbgrader does, for its own export and feedback. Ours works penalties out afresh."""
    from nbgrader.preprocessors import AssignLatePenalties

    step = AssignLatePenalties(config=course.config, log=logging.Logger("quiet", logging.ERROR))
    for notebook in entry.notebooks:
        place = {"assignment": entry.name, "notebook": notebook.name, "student": student}
        step.preprocess(nbformat.v4.new_notebook(), {"nbgrader": place | {"db_url": course.db_url}})
