"""`grade`, at the terminal."""

import statistics
import time
from collections import defaultdict
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from logitlab.cli.terminal import console, count, near, say, table
from logitlab.course.layout import Course
from logitlab.course.lock import exclusively
from logitlab.course.results import Mark, Result, Status
from logitlab.errors import UserError
from logitlab.grading.batch import Move, Options, Summary, grade_class
from logitlab.grading.tally import commonest_mistakes
from logitlab.lms.collect import collect, collect_exchange
from logitlab.lms.ledger import Collected, Fate
from logitlab.lms.names import record_names

LISTED_STUDENTS = 40  # a larger class gets the figures by exercise only
LISTED_MISTAKES = 5


def run_grade(folder: Path, typed: str, inbox: Path | None, options: Options) -> int:
    started = time.monotonic()
    course = Course.open(folder)
    assignment = course.find(typed)
    with exclusively(course):
        found = (
            collect(course, assignment, inbox) if inbox else collect_exchange(course, assignment)
        )
        if found:
            _show_collected(found)
        require_submissions(course, assignment, options)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, refresh_per_second=4) as progress:
            task = progress.add_task("Grading", total=None)
            summary = grade_class(
                course,
                assignment,
                options,
                lambda done, total: progress.update(task, completed=done, total=total),
            )
        record_names(course, assignment, summary.graded)
    status = _show_summary(summary, time.monotonic() - started)
    if summary.withdrew_exports:
        say(f"Out-of-date exports were removed. Run `logitlab export {assignment}` again.", "bold")
    return status


def require_submissions(course: Course, assignment: str, options: Options) -> None:
    students = course.students(assignment)
    if not students:
        raise UserError(
            f"{near(course.step('submitted'))} has no work for {assignment}. "
            f"Name a zip, folder or notebook: logitlab grade {assignment} INBOX"
        )
    if unknown := options.students - set(students):
        raise UserError(f"{min(unknown)} has handed in nothing for {assignment}.")


def _show_collected(found: Collected) -> None:
    say(
        f"Collected {count(len(found.students), 'submission')} ({found.layout}): "
        f"{len(found.new)} new, {len(found.replaced)} replaced, {len(found.unchanged)} unchanged."
    )
    for file in found.having(Fate.SUPERSEDED) + found.having(Fate.SET_ASIDE):
        say(f"  {file.fate}: {file.source}: {file.reason}", "yellow")
    for upload in found.suspect:
        say(f"  check who sent this: {upload}", "yellow")
    if clutter := found.having(Fate.CLUTTER):
        say(f"  left out as clutter: {count(len(clutter), 'file')}", "dim")


def _show_summary(summary: Summary, seconds: float) -> int:
    results = [summary.results[student] for student in sorted(summary.results)]
    graded = [result for result in results if result.status == Status.GRADED]
    if summary.graded and graded:
        _show_marks(graded)
    for result in (result for result in results if result.student in summary.graded):
        for repair in result.repairs:
            say(f"{result.student}: repaired: {repair}", "dim")
    for move in sorted(summary.moves, key=lambda move: move.student):
        say(_describe(move))
    troubles = [f"{r.student}: unreadable: {r.cause}" for r in results if r.status != Status.GRADED]
    troubles += [f"{r.student}: {incident}" for r in results for incident in r.incidents]
    for trouble in troubles:
        say(trouble, "yellow")
    unchanged = len(results) - len(summary.graded)
    say(
        f"Graded {count(len(summary.graded), 'submission')} in {seconds:.1f} s"
        + f"; {unchanged} unchanged" * bool(unchanged)
        + f"; {len(results) - len(graded)} unreadable" * (len(graded) < len(results))
        + ".",
        "bold",
    )
    return int(bool(troubles))


def _show_marks(graded: list[Result]) -> None:
    if len(graded) <= LISTED_STUDENTS:
        rows = [(r.student, f"{r.auto_score:.2f} / {r.max_auto_score:g}") for r in graded]
        table(["Student", "Automatic marks"], rows, "Automatic marks")
    by_cell: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    for mark in (mark for result in graded for mark in result.marks if not mark.by_hand):
        by_cell[mark.notebook, mark.report.exercise if mark.report else mark.grade_id].append(mark)
    figures = [
        (
            name,
            f"{statistics.fmean(mark.score or 0 for mark in marks):.2f} / {marks[0].max_score:g}",
            f"{sum(mark.score == mark.max_score for mark in marks)} of {len(marks)}",
        )
        for (_, name), marks in by_cell.items()
    ]
    table(["Exercise", "Mean", "Full marks"], figures, "Mean,Full marks")
    if mistakes := commonest_mistakes(graded)[:LISTED_MISTAKES]:
        listed = [(mistake.students, mistake.exercise, mistake.hint) for mistake in mistakes]
        table(["Students", "Exercise", "Commonest mistakes"], listed, "Students")


def _describe(move: Move) -> str:
    def shown(score: float | None) -> str:
        return "none" if score is None else f"{score:g}"

    cells = ", ".join(
        f"{cell} {shown(old)} → {shown(new)}" for cell, (old, new) in move.cells.items()
    )
    why = f"the {' and the '.join(move.because)} changed" if move.because else "graded again"
    return f"{move.student}: {cells} ({why})"
