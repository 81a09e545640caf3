"""`export`, at the terminal."""

from pathlib import Path

from logitlab.cli.terminal import count, near, say
from logitlab.course.layout import Course
from logitlab.course.lock import exclusively
from logitlab.lms.standing import Standing, Status
from logitlab.reports.export import Exported, export


def run_export(folder: Path, typed: str, to: str = "csv", roster: Path | None = None) -> Exported:
    course = Course.open(folder)
    assignment = course.find(typed)
    with exclusively(course):
        done = export(course, assignment, to, roster)
    for status in Status:
        if status != Status.GRADED:
            _list(status, [standing for standing in done.standings if standing.status == status])
    for warning in done.warnings:
        say(warning, "bold yellow")
    final = sum(standing.status == Status.GRADED for standing in done.standings)
    say(f"Final scores for {final} of {count(len(done.standings), 'student')}.", "bold")
    say(f"  Grades:        {near(done.grades)}")
    say(f"  Feedback:      {near(done.archive)}, for {count(len(done.pages), 'student')}")
    say(f"  Class report:  {near(done.report)}")
    return done


def _list(status: Status, standings: list[Standing]) -> None:
    by_cause: dict[str, list[str]] = {}
    for standing in standings:
        cause = "" if status == Status.AWAITING_MARKING else standing.cause
        by_cause.setdefault(cause, []).append(standing.student or standing.name)
    for cause, students in by_cause.items():
        listed = f"{status.capitalize()} ({len(students)}): {', '.join(students)}"
        say(f"{listed}: {cause}" if cause else listed, "yellow")
    if standings and status == Status.AWAITING_MARKING:
        say("  Mark their answers in nbgrader's formgrader, then export again.")
