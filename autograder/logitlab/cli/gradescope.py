"""`gradescope`, at the terminal."""

from pathlib import Path

from logitlab.cli.terminal import near, say
from logitlab.course import cells
from logitlab.course.layout import Course
from logitlab.course.lock import exclusively
from logitlab.gradescope.archive import write_archive
from logitlab.gradescope.bundle import make_bundle


def run_gradescope(folder: Path, typed: str) -> None:
    course = Course.open(folder)
    assignment = course.find(typed)
    with exclusively(course):
        bundle = make_bundle(course, assignment)
        path = write_archive(bundle, course.exports(assignment))
    every = [cell for template in bundle.plan.templates.values() for cell in template["cells"]]
    points = sum(map(cells.points, filter(cells.is_test, every)))
    say(f"Wrote {near(path)}. It holds solutions, so keep it from students.", "bold")
    say(f"In Gradescope, set Autograder Points to {points:g}.")
    if by_hand := list(filter(cells.is_marked_by_hand, every)):
        listed = ", ".join(f"{cells.grade_id(cell)} ({cells.points(cell):g})" for cell in by_hand)
        say(f"Enable Manual Grading, with these questions: {listed}.")
