"""The checkout's own course, for tests to read."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from logitlab.course.cells import grade_id
from logitlab.course.database import auto_scores
from logitlab.course.handout import copy_labkit
from logitlab.course.layout import CHECKS, Course
from logitlab.course.master import Master, read_notebook
from logitlab.course.results import read_result
from logitlab.simulate import filled_in

ROOT = Path(__file__).parent.parent


@cache
def master(assignment):
    return Master.load(Course.open(ROOT), assignment)


def solution(assignment):
    """The functions and values that a master's cells define."""
    return SimpleNamespace(**master(assignment).reference.namespace)


@cache
def printed(assignment):
    """What the worked solution prints, with each run of white space as one space."""
    notebook = json.loads((ROOT / "solutions" / assignment / f"{assignment}.ipynb").read_bytes())
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    return " ".join(word for output in outputs for word in "".join(output.get("text", "")).split())


ASSIGNMENT = "02-logistic-regression"
ASSIGNMENTS = sorted(path.name for path in (ROOT / "source").iterdir())
PROGRAMS = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "200"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command compiles the project anew


def run(program, *arguments, cwd, status=0, env=None, prefix=()):
    """Run one of the venv's commands, and return all that it printed."""
    done = subprocess.run(
        [*prefix, PROGRAMS / program, *map(str, arguments)],
        cwd=cwd.root if isinstance(cwd, Course) else cwd,
        env=ENVIRONMENT | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def copy_course(folder, *assignments):
    """Some of the checkout's assignments, as a course with a fixed seed."""
    for assignment in assignments:
        for step in ("source", "release", "solutions"):
            shutil.copytree(ROOT / step / assignment, folder / step / assignment)
        copy_labkit(folder / "release" / assignment)
    shutil.copytree(ROOT / CHECKS, folder / CHECKS)
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    (folder / "secret-seed.txt").write_text("the-seed-of-the-test-suite\n")
    return Course.open(folder)


def hand_in(course, assignment, student, notebook, name=None):
    path = course.folder("submitted", assignment, student) / f"{name or assignment}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook))
    return path


def solved(course, assignment=ASSIGNMENT, **changes):
    """The handed-out notebook with every exercise right, but for `changes`."""
    reference = master(assignment).reference
    answers = {name: reference.solution(name) for name in reference.answers}
    return filled_in(course, assignment, answers | changes)


def variant(exercise, name, assignment=ASSIGNMENT):
    """The source of a declared mistake or right answer."""
    loaded = master(assignment)
    return loaded.exercises[exercise].variants[name].write(loaded.reference.solution(exercise))


def scores(course, assignment=ASSIGNMENT):
    """The gradebook's automatic scores, by student and cell."""
    found = auto_scores(course, assignment)
    return {s: {cell: score for (_, cell), score in marks.items()} for s, marks in found.items()}


def result(course, student, assignment=ASSIGNMENT):
    return read_result(course.folder("autograded", assignment, student))


def edit_master(course, assignment, change):
    (path,) = course.masters(assignment)
    notebook = read_notebook(path)
    change(notebook["cells"])
    path.write_text(json.dumps(notebook))


def cell_of(cells, wanted):
    return next(cell for cell in cells if grade_id(cell) == wanted)
