"""Small nbgrader courses that have never heard of logitlab."""

import copy
import json

from nbformat import v4

from logitlab.course.cells import grade_id
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook

PYTHON = {"name": "python3", "language": "python", "display_name": "Python 3"}


def _cell(make, name, source, **role):
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    metadata = {"nbgrader": flags | {"grade_id": name, "schema_version": 3} | role}
    return make(source, metadata=metadata, id=name)


def code(source):
    return v4.new_code_cell(source)


def answer(name, source="pass"):
    return _cell(v4.new_code_cell, name, source, solution=True)


def graded(name, source, points=1):
    return _cell(v4.new_code_cell, name, source, grade=True, locked=True, points=points)


def written(name, points=2):
    text = "The model answer, which no student may see."
    return _cell(v4.new_markdown_cell, name, text, grade=True, solution=True, points=points)


def task(name, points=2):
    return _cell(v4.new_markdown_cell, name, "Do a thing.", task=True, locked=True, points=points)


def make_course(folder, config="", kernel=PYTHON, source="source", **notebooks):
    """One assignment, `lab`, with these notebooks."""
    (folder / source / "lab").mkdir(parents=True)
    (folder / "nbgrader_config.py").write_text(f"c = get_config()\n{config}")
    for name, cells in notebooks.items():
        notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        (folder / source / "lab" / f"{name}.ipynb").write_text(json.dumps(notebook))
    return Course.open(folder)


def submit(course, student, **answers):
    """Hand in each released notebook, or else each master, with some cells rewritten."""
    folder = course.folder("submitted", "lab", student)
    folder.mkdir(parents=True, exist_ok=True)
    released = sorted(course.folder("release", "lab").glob("*.ipynb"))
    for path in released or course.masters("lab"):
        notebook = copy.deepcopy(read_notebook(path))
        for cell in notebook["cells"]:
            cell["source"] = answers.get(grade_id(cell), cell["source"])
        (folder / path.name).write_text(json.dumps(notebook))
    return folder
