"""Students' names, from their downloads into the gradebook, for markers to see."""

from collections.abc import Collection

from logitlab.course.layout import Course
from logitlab.lms.senders import sender


def record_names(course: Course, assignment: str, students: Collection[str]) -> None:
    """A name that the gradebook already has is left alone."""
    names = {student: sender(course, assignment, student).name for student in students}
    if not any(names.values()):
        return
    from nbgrader.api import Student
    from sqlalchemy import bindparam, update

    from logitlab.course.gradebook import open_gradebook

    columns = Student.__table__.c
    nameless = (columns.first_name.is_(None), columns.last_name.is_(None))
    change = update(Student.__table__).where(columns.id == bindparam("student"), *nameless)
    rows = [{"student": student, "last_name": name} for student, name in names.items() if name]
    with open_gradebook(course) as gradebook:
        gradebook.db.execute(change, rows)
        gradebook.db.commit()
