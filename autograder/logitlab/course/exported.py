"""The files that `logitlab export` writes, and their removal once they are out of date."""

from collections.abc import Iterable
from pathlib import Path

from logitlab.course.layout import Course

GRADES, FEEDBACK_ZIP, REPORT = "grades.csv", "feedback.zip", "report.html"


def feedback_page(course: Course, assignment: str, student: str, notebook: str) -> Path:
    """Where `nbgrader generate_feedback` puts its page too."""
    return course.folder("feedback", assignment, student) / f"{notebook}.html"


def withdraw_pages(course: Course, assignment: str, students: Iterable[str]) -> bool:
    """Whether there was any to remove."""
    notebooks = [master.stem for master in course.masters(assignment)]
    return _remove(feedback_page(course, assignment, s, n) for s in students for n in notebooks)


def withdraw(course: Course, assignment: str, students: list[str]) -> bool:
    """Remove all that shows these students' results, and say whether there was anything."""
    files = (course.exports(assignment) / name for name in (GRADES, FEEDBACK_ZIP, REPORT))
    return bool(students) and _remove(files) | withdraw_pages(course, assignment, students)


def _remove(paths: Iterable[Path]) -> bool:
    present = [path for path in paths if path.is_file()]
    for path in present:
        path.unlink()
    return bool(present)
