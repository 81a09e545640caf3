"""`logitlab export`: grades, feedback pages and the class report."""

import secrets
import zipfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from logitlab.course import exported
from logitlab.course.database import auto_scores
from logitlab.course.layout import Course
from logitlab.course.results import Result, read_result
from logitlab.course.submission import TIMESTAMP_FILE
from logitlab.files import write_atomically
from logitlab.grading.plan import basis
from logitlab.lms.senders import SECRET_FILE, Sender
from logitlab.lms.sheets import write_grades
from logitlab.lms.standing import Standing, Status, standings
from logitlab.reports.feedback import feedback_html
from logitlab.reports.figures import Figures
from logitlab.reports.outline import Outline
from logitlab.reports.overview import report_html

HALF_RECORDED = "the gradebook and its result file disagree: run `logitlab grade` again"


@dataclass(frozen=True)
class Exported:
    standings: list[Standing]
    warnings: list[str]
    pages: dict[str, Path]  # each student's first
    grades: Path
    archive: Path
    report: Path


def export(course: Course, assignment: str, to: str, roster: Path | None) -> Exported:
    everyone, warnings = _verified(course, assignment, standings(course, assignment, roster))
    grades = write_grades(course, assignment, everyone, to, roster)
    archive, report = grades.with_name(exported.FEEDBACK_ZIP), grades.with_name(exported.REPORT)
    for path in (archive, report):  # so that a run cut short leaves no old file beside a new one
        path.unlink(missing_ok=True)
    served = [s for s in everyone if s.raw_score is not None or s.status == Status.UNREADABLE]
    others = set(course.students(assignment, "feedback")) - {s.student for s in served}
    exported.withdraw_pages(course, assignment, others)

    figures = Figures(Outline(course, assignment))
    draft = archive.with_name(f".{archive.name}.draft")
    pages = {}
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for standing in served:
            result = read_result(course.folder("autograded", assignment, standing.student))
            pages[standing.student] = _write_pages(figures.outline, standing, result, packed)[0]
            figures.add(standing, result)
    draft.replace(archive)
    write_atomically(report, report_html(figures, everyone, warnings))
    return Exported(everyone, warnings, pages, grades, archive, report)


def _verified(
    course: Course, assignment: str, everyone: list[Standing]
) -> tuple[list[Standing], list[str]]:
    """The standings, less marks that were only half recorded, and what has changed since."""
    recorded = auto_scores(course, assignment)
    current = {part: now for part, now in basis(course, assignment).items() if part != "grader"}
    checked, changes = [], Counter[str]()
    for standing in everyone:
        folder = course.folder("autograded", assignment, standing.student)
        if standing.raw_score is not None and (result := read_result(folder)):
            changes.update(
                part for part in current if result.graded_from.get(part) != current[part]
            )
            if recorded.get(standing.student, {}) != result.scores:
                standing = replace(standing, status=Status.NOT_GRADED, cause=HALF_RECORDED)
                standing = replace(standing, score=None, raw_score=None, penalty=0.0, cells=[])
        checked.append(standing)
    return checked, [
        f"The {part} changed after {number} of these submissions had been graded. "
        f"Run `logitlab grade {assignment}`, then export again."
        for part, number in changes.items()
    ]


def _write_pages(
    outline: Outline, standing: Standing, result: Result | None, packed: zipfile.ZipFile
) -> list[Path]:
    course, assignment, student = outline.course, outline.assignment, standing.student
    _address(course, assignment, student)
    paths = []
    for notebook in outline.notebooks:
        page = feedback_html(outline, standing, result, notebook)
        paths.append(path := exported.feedback_page(course, assignment, student, notebook))
        write_atomically(path, page)
        packed.writestr((standing.sender or Sender(student)).feedback_name(path.name), page)
    return paths


def _address(course: Course, assignment: str, student: str) -> None:
    """`nbgrader release_feedback` stops at the first page that lacks either of these files."""
    submitted, feedback = (course.folder(s, assignment, student) for s in ("submitted", "feedback"))
    for name, stand_in in ((TIMESTAMP_FILE, ""), (SECRET_FILE, secrets.token_hex(32))):
        if (own := submitted / name).is_file() and not own.is_symlink():
            write_atomically(feedback / name, own.read_bytes())
        elif not (feedback / name).exists():
            write_atomically(feedback / name, stand_in)
