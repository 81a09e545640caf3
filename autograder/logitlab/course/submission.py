"""The files of one student's submission."""

from datetime import datetime
from pathlib import Path

from logitlab.course import digests
from logitlab.course.layout import Course
from logitlab.files import regular_files

TIMESTAMP_FILE = "timestamp.txt"


def files(course: Course, assignment: str, student: str) -> dict[str, Path]:
    return regular_files(course.folder("submitted", assignment, student), course.ignored)


def digest(course: Course, assignment: str, student: str) -> str:
    return digests.of_files(files(course, assignment, student).items())


def timestamp(course: Course, assignment: str, student: str) -> datetime | None:
    """When the work was handed in, in UTC, if that is on record and can be read."""
    from nbgrader.utils import parse_utc

    path = course.folder("submitted", assignment, student) / TIMESTAMP_FILE
    if path.is_symlink() or not path.is_file():
        return None
    try:
        moment: datetime = parse_utc(path.read_text(encoding="utf-8-sig").strip())
    except (ValueError, OverflowError):
        return None
    return moment
