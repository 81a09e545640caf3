"""Where each student stands on an assignment, and their final score if they have one."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from logitlab.course import results, submission
from logitlab.course.layout import Course
from logitlab.course.settings_file import SETTINGS_FILE
from logitlab.errors import UserError
from logitlab.lms import store
from logitlab.lms.deadlines import Deadlines
from logitlab.lms.marks import CellMark, Entered, Marks, read_marks
from logitlab.lms.people import Directory, Person, with_roster
from logitlab.lms.roster import read_roster
from logitlab.lms.senders import ANONYMOUS_PREFIX, MOODLE_PREFIX, Sender, sender
from logitlab.lms.settings import Settings, read_settings


class Status(StrEnum):
    GRADED = "graded"
    AWAITING_MARKING = "awaiting marking"
    LATENESS_UNKNOWN = "lateness unknown"
    NOT_GRADED = "not graded"  # never, or not since it changed
    UNREADABLE = "unreadable"
    MISSING = "missing"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Standing:
    student: str
    name: str
    status: Status
    max_score: float
    cause: str = ""  # why it is not graded; if it is, how late it was
    raw_score: float | None = None  # so far, if marking is under way
    penalty: float = 0.0
    score: float | None = None  # final: None unless graded
    cells: list[CellMark] = field(default_factory=list)
    handed_in: datetime | None = None
    sender: Sender | None = None
    roster_line: int | None = None


def standings(course: Course, assignment: str, roster: Path | None = None) -> list[Standing]:
    settings = read_settings(course, assignment)
    listed = read_roster(roster) if roster else None
    marks = read_marks(course, assignment)
    with store.exclusively(course, assignment):
        people = _people(course, assignment, marks)
    if listed:
        people = with_roster(people, listed)
    named = _named(settings, people, roster)
    deadlines = Deadlines(
        course,
        assignment,
        settings,
        marks,
        listed,
        {named[typed]: extension for typed, extension in settings.extensions.items()},
        {named[typed]: time for typed, time in settings.handed_in.items()},
    )
    excused = {named[typed] for typed in settings.excused}
    left_out = course.setting("student_id_exclude", "").split(",")
    return [
        _standing(person, person in excused, deadlines)
        for person in sorted({*people, *named.values()}, key=lambda p: (p.student, p.name))
        if person.student not in left_out
    ]


def _people(course: Course, assignment: str, marks: Marks) -> list[Person]:
    people = {
        person.student: person
        for person in marks.students
        if person.student in marks.submissions
        or not person.student.startswith((MOODLE_PREFIX, ANONYMOUS_PREFIX))
    }
    for student in course.students(assignment):
        person = people.setdefault(student, Person(student))
        person.sender = sender(course, assignment, student)
        person.name = person.name or person.sender.name
        person.ids.append(person.sender.lms_id)
    return list(people.values())


def _named(settings: Settings, people: list[Person], roster: Path | None) -> dict[str, Person]:
    directory, named = Directory(people), {}
    for typed in (*settings.extensions, *settings.handed_in, *settings.excused):
        if not (person := directory.named(typed, SETTINGS_FILE)):
            problem = f"{SETTINGS_FILE} names {typed!r}, who matches nobody"
            if roster:
                raise UserError(f"{problem} in {roster} or the gradebook.{directory.hint(typed)}")
            # With no roster, this may be a real student who has never handed anything in.
            person = Person(typed, doubt=f"{problem} without a roster.{directory.hint(typed)}")
        named[typed] = person
    return named


def _standing(person: Person, excused: bool, deadlines: Deadlines) -> Standing:
    entered = deadlines.marks.submissions.get(person.student)
    standing = Standing(
        person.student,
        person.name,
        Status.EXCUSED if excused else Status.MISSING,
        deadlines.marks.max_score,
        person.doubt,
        sender=person.sender,
        roster_line=person.row.line if person.row else None,
    )
    if excused or not (person.sender or entered):
        return standing
    if obstacle := _obstacle(deadlines.course, deadlines.assignment, person, entered):
        return replace(standing, status=obstacle[0], cause=obstacle[1])
    assert entered
    raw = round(sum(cell.score for cell in entered.cells), 6)
    verdict = deadlines.judge(person, entered, raw)
    penalty = round(verdict.penalty or 0.0, 6)
    standing = replace(
        standing, raw_score=raw, penalty=penalty, cells=entered.cells, handed_in=verdict.time
    )
    if unmarked := [cell.grade_id for cell in entered.cells if cell.needs_marking]:
        return replace(standing, status=Status.AWAITING_MARKING, cause=", ".join(unmarked))
    if verdict.penalty is None:
        return replace(standing, status=Status.LATENESS_UNKNOWN, cause=verdict.note)
    score = max(0.0, round(raw - penalty, 6))
    return replace(standing, status=Status.GRADED, cause=verdict.note, score=score)


def _obstacle(
    course: Course, assignment: str, person: Person, entered: Entered | None
) -> tuple[Status, str] | None:
    """Why the gradebook's rows, if there are any, are not marks for the work that is there."""
    graded = course.folder("autograded", assignment, person.student)
    result = results.read_result(graded)
    if not result and not (entered and any(graded.glob("*.ipynb"))):
        return Status.NOT_GRADED, "handed in, but not graded yet"
    if person.sender and _changed(course, assignment, person.student, result, entered):
        return Status.NOT_GRADED, "the work has changed since it was graded"
    if result and result.status == results.Status.UNREADABLE:
        problems = person.sender.problems if person.sender else []
        return Status.UNREADABLE, "; ".join([result.cause, *problems])
    if not (entered and entered.complete):
        return Status.NOT_GRADED, "the gradebook lacks some of its marks: grade it with --force"
    return None


def _changed(
    course: Course,
    assignment: str,
    student: str,
    result: results.Result | None,
    entered: Entered | None,
) -> bool:
    if result:
        return result.graded_from.get("submission") != submission.digest(
            course, assignment, student
        )
    # Stock nbgrader keeps no digest, so dates have to do.
    stamp = submission.timestamp(course, assignment, student)
    recorded = entered.timestamp.replace(tzinfo=None) if entered and entered.timestamp else None
    graded = course.folder("autograded", assignment, student).glob("*.ipynb")
    when = max(path.stat().st_mtime for path in graded)
    files = submission.files(course, assignment, student).values()
    return bool(stamp and stamp != recorded) or any(p.stat().st_mtime > when for p in files)
