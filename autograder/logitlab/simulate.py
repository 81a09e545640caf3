"""A simulated class, written from an assignment's declared mistakes and other right answers."""

import copy
import io
import json
import random
import zipfile
from collections.abc import Iterator, Mapping

from logitlab.course import cells
from logitlab.course.cells import Notebook
from logitlab.course.layout import Course
from logitlab.course.master import Master, read_notebook
from logitlab.declare.variants import WRONG, Kind

GIVES_UP = 0.04  # the chance of leaving an answer blank


def filled_in(course: Course, assignment: str, answers: Mapping[str, str]) -> Notebook:
    """The handed-out notebook, with these sources in its answer cells."""
    released = course.folder("release", assignment) / course.masters(assignment)[0].name
    notebook = read_notebook(released)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cells.grade_id(cell), cell["source"])
    return notebook


def simulate_class(course: Course, assignment: str, size: int, seed: int = 0) -> Iterator[Notebook]:
    """No two notebooks share the text of an answer."""
    master, rng = Master.load(course, assignment), random.Random(seed)
    blank = filled_in(course, assignment, {})
    for number in range(1, size + 1):
        notebook, error_rate = copy.deepcopy(blank), rng.betavariate(1.3, 4)
        for cell in filter(cells.is_answer, notebook["cells"]):
            if rng.random() < GIVES_UP:
                continue
            if (name := cells.grade_id(cell)) in master.exercises:
                answer = _answer(master, name, rng.random() < error_rate, rng)
                cell["source"] = f"# Simulated student {number}\n{answer}"
            elif not cells.is_code(cell):
                cell["source"] = f"The written answer of simulated student {number}."
        yield notebook


def canvas_zip(assignment: str, notebooks: Iterator[Notebook]) -> bytes:
    """The notebooks as Canvas would name them in a download."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, notebook in enumerate(notebooks, 1):
            name = f"simulated{number:02}_{1000 + number}_{50000 + number}_{assignment}.ipynb"
            archive.writestr(name, json.dumps(notebook, indent=1))
    return content.getvalue()


def _answer(master: Master, name: str, wrong: bool, rng: random.Random) -> str:
    exercise, solution = master.exercises[name], master.reference.solution(name)
    if wrong and (mistakes := exercise.variants_of(*WRONG)):
        # As in a real class, a few mistakes are much commoner than the rest.
        weights = [1 / rank for rank in range(1, len(mistakes) + 1)]
        return rng.choices(mistakes, weights)[0].write(solution)
    others = [variant.write(solution) for variant in exercise.variants_of(Kind.RIGHT)]
    return rng.choice([solution, *others])
