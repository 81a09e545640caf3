"""Courses with a simulated class handed in, for the benchmarks."""

import json
import random
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import measure

from logitlab.audit.mutants import mutants
from logitlab.course import cells
from logitlab.course.cells import Notebook
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook, without_solution_delimiters
from logitlab.files import write_atomically
from logitlab.simulate import filled_in, simulate_class

PLAIN_COURSE = Path(__file__).with_name("plain-course")
WRONG_SHARE = 0.1


def new_course(folder: Path, assignment: str) -> tuple[Course, str]:
    """Ready for work to come in: built, and entered in the gradebook."""
    if assignment.startswith("plain"):
        course = Course.open(shutil.copytree(PLAIN_COURSE, folder))
        measure(["nbgrader", "generate_assignment", course.find(assignment)], cwd=folder)
    else:
        measure(["logitlab", "init", folder.name], cwd=folder.parent)
        course = Course.open(folder)
    return course, course.find(assignment)


def notebooks(course: Course, assignment: str, size: int) -> Iterator[Notebook]:
    if course.checks(assignment).is_file():
        return simulate_class(course, assignment, size)
    return _plain_class(course, assignment, size)


def hand_in(course: Course, assignment: str, work: Iterable[Notebook]) -> None:
    for number, notebook in enumerate(work):
        folder = course.folder("submitted", assignment, f"student-{number:04}")
        write_atomically(folder / f"{assignment}.ipynb", json.dumps(notebook, indent=1))


def _plain_class(course: Course, assignment: str, size: int) -> Iterator[Notebook]:
    """A wrong answer is the solution with its result negated."""
    rng, master = random.Random(0), read_notebook(course.masters(assignment)[0])
    answers = [cell for cell in master["cells"] if cells.is_answer(cell) and cells.is_code(cell)]
    wrong = {
        cells.grade_id(cell): [code for name, code in mutants(cell["source"]) if "return -" in name]
        for cell in answers
    }
    for number in range(size):
        chosen = {
            name: rng.choice(wrong[name])
            if rng.random() < WRONG_SHARE
            else without_solution_delimiters(cell["source"])
            for name, cell in zip(wrong, answers, strict=True)
        }
        signed = {name: f"# Simulated student {number}\n{code}" for name, code in chosen.items()}
        yield filled_in(course, assignment, signed | {"why": f"Simulated answer {number}."})
