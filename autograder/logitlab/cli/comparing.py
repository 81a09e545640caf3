"""`compare`, at the terminal."""

from pathlib import Path

from logitlab.cli.grading import require_submissions
from logitlab.cli.terminal import console, count, say, table
from logitlab.compare import compare
from logitlab.course.layout import Course
from logitlab.grading.batch import Options


def run_compare(folder: Path, typed: str, options: Options) -> int:
    course = Course.open(folder)
    assignment = course.find(typed)
    require_submissions(course, assignment, options)
    with console.status("Grading with logitlab, then with nbgrader"):
        found = compare(course, assignment, options)
    if found.differences:
        rows = [(d.student, d.cell, d.nbgrader, d.logitlab) for d in found.differences]
        table(["Student", "Cell", "nbgrader", "logitlab"], rows, "nbgrader,logitlab")
    say(f"{count(len(found.differences), 'difference')} in {count(found.cells, 'mark')}.", "bold")
    say(
        f"nbgrader took {found.nbgrader_seconds:.1f} s and logitlab {found.logitlab_seconds:.1f} s."
    )
    return int(bool(found.differences))
