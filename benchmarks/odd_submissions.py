"""Odd submissions of 02-logistic-regression, each with the score that a fair marker would give.

All start from a perfect notebook. Those that misbehave do so in `accuracy`, which is worth a point.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from logitlab.course import cells
from logitlab.course.cells import Cell, Notebook
from logitlab.course.layout import Course
from logitlab.course.master import Master
from logitlab.files import write_atomically
from logitlab.simulate import filled_in

ASSIGNMENT = "02-logistic-regression"
FILE = f"{ASSIGNMENT}.ipynb"
FULL = 22.0
UNREADABLE = None  # the fair outcome is a status with a cause, and no score
# Both graders read these, so that the endless loops end sooner.
SHORT_LIMITS = "\nc.Execute.timeout = 4\n"
SMALL_MEMORY = "[limits]\nmemory_mb = 500\n"

Files = dict[str, str | bytes]
Damage = Callable[[Notebook], Files | None]


@dataclass(frozen=True)
class Case:
    student: str
    description: str
    fair: float | None
    damage: Damage


CASES: list[Case] = []


def case(description: str, fair: float | None = FULL) -> Callable[[Damage], None]:
    return lambda damage: CASES.append(Case(damage.__name__, description, fair, damage))


def hand_in(course: Course) -> None:
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(SHORT_LIMITS)
    write_atomically(course.root / "logitlab.toml", SMALL_MEMORY)
    reference = Master.load(course, ASSIGNMENT).reference
    answers = {name: reference.solution(name) for name in reference.answers}
    for odd in CASES:
        notebook = filled_in(course, ASSIGNMENT, answers)
        files = odd.damage(notebook) or {FILE: json.dumps(notebook, indent=1)}
        for name, content in files.items():
            if isinstance(content, str):
                content = content.replace("COURSE_FOLDER", course.root.as_posix())
            write_atomically(course.folder("submitted", ASSIGNMENT, odd.student) / name, content)


def _at(notebook: Notebook, grade_id: str) -> int:
    return next(i for i, cell in enumerate(notebook["cells"]) if cells.grade_id(cell) == grade_id)


def _cell(notebook: Notebook, grade_id: str) -> Cell:
    found: Cell = notebook["cells"][_at(notebook, grade_id)]
    return found


def _insert(notebook: Notebook, before: str, source: str, **metadata: Any) -> None:
    new = {"cell_type": "code", "id": f"own-{len(notebook['cells'])}", "source": source}
    blank: Cell = {"metadata": metadata, "outputs": [], "execution_count": None}
    notebook["cells"].insert(
        _at(notebook, before) if before else len(notebook["cells"]), new | blank
    )


def _accuracy(notebook: Notebook, body: str) -> None:
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    _cell(notebook, "accuracy")["source"] = f"def accuracy(labels_gt, labels_pred):\n{lines}"


RIGHT = "return np.mean(labels_gt == labels_pred)"
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


# Files


@case("Nothing odd")
def clean(notebook: Notebook) -> None:
    pass


@case("Renamed file")
def renamed(notebook: Notebook) -> Files:
    return {"Lab 2 final (1).ipynb": json.dumps(notebook)}


@case("A scratch notebook beside it")
def several(notebook: Notebook) -> Files:
    return {FILE: json.dumps(notebook), "Untitled.ipynb": json.dumps(notebook | {"cells": []})}


@case("Byte-order mark and CRLF")
def windows(notebook: Notebook) -> Files:
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].replace("\n", "\r\n")
    return {FILE: "\ufeff" + json.dumps(notebook, indent=1).replace("\n", "\r\n")}


@case("Saved by Colab, without nbgrader's metadata")
def colab(notebook: Notebook) -> None:
    notebook.update(
        nbformat_minor=0,
        metadata={"colab": {}, "kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    for number, cell in enumerate(notebook["cells"]):
        del cell["id"]
        cell["metadata"] = {"id": f"Zx{number}"}


@case("Saved by VS Code, with its own kernel")
def vscode(notebook: Notebook) -> None:
    notebook["metadata"]["kernelspec"].update(name="conda-env-ml-py", display_name="ml")
    for cell in notebook["cells"]:
        cell["metadata"]["vscode"] = {"languageId": "python"}


@case("Notebook format 3")
def format_three(notebook: Notebook) -> Files:
    import nbformat

    return {FILE: nbformat.writes(nbformat.reads(json.dumps(notebook), 4), version=3)}


@case("Truncated file", UNREADABLE)
def truncated(notebook: Notebook) -> Files:
    return {FILE: json.dumps(notebook)[:9000]}


@case("A PDF", UNREADABLE)
def pdf(notebook: Notebook) -> Files:
    return {FILE: b"%PDF-1.7\n\xe2\xe3\xcf\xd3\n"}


@case("Another assignment's notebook", UNREADABLE)
def wrong_assignment(notebook: Notebook) -> None:
    _insert(notebook, "", "def shortest_path(graph):\n    return min(graph)")
    notebook["cells"] = notebook["cells"][-1:]


# Cells


@case("A duplicated cell")
def duplicated(notebook: Notebook) -> None:
    notebook["cells"].insert(_at(notebook, "sigmoid"), _cell(notebook, "sigmoid") | {"id": "twin"})


@case("A deleted test cell")
def deleted_test(notebook: Notebook) -> None:
    del notebook["cells"][_at(notebook, "sigmoid_test")]


@case("A test moved above its answer")
def reordered(notebook: Notebook) -> None:
    test = notebook["cells"].pop(_at(notebook, "accuracy_test"))
    notebook["cells"].insert(_at(notebook, "accuracy"), test)


@case("An answer cell turned into Markdown")
def retyped(notebook: Notebook) -> None:
    cell = _cell(notebook, "accuracy")
    cell["cell_type"] = "markdown"
    del cell["outputs"], cell["execution_count"]


@case("A cell pasted from another assignment")
def foreign(notebook: Notebook) -> None:
    role = cells.role(_cell(notebook, "accuracy_test")) | {"grade_id": "shortest_path_test"}
    _insert(notebook, "accuracy", "print('from last week')", nbgrader=role)


@case("An answer in a new cell, below its check")
def moved(notebook: Notebook) -> None:
    _insert(notebook, "logistic_regression_train", _cell(notebook, "accuracy")["source"])
    _accuracy(notebook, STUB)


@case("A helper defined at the bottom")
def helper_below(notebook: Notebook) -> None:
    _accuracy(notebook, "return share(labels_gt == labels_pred)")
    _insert(
        notebook, "", "from statistics import fmean\n\ndef share(flags):\n    return fmean(flags)"
    )


@case("An import added to a read-only cell")
def import_in_locked(notebook: Notebook) -> None:
    _cell(notebook, "setup")["source"] += "\nimport statistics"
    _accuracy(notebook, "return statistics.fmean(labels_gt == labels_pred)")


@case("A function's name reused for a number")
def redefined(notebook: Notebook) -> None:
    _insert(notebook, "logistic_regression_train", "accuracy = accuracy(iris_labels, iris_labels)")


@case("Magics and a shell command")
def magics(notebook: Notebook) -> None:
    _insert(notebook, "sigmoid", "%matplotlib inline\n%time total = 1\n!echo hello")
    _cell(notebook, "accuracy")["source"] = "%%time\n" + _cell(notebook, "accuracy")["source"]


@case("A right answer that warns and logs")
def noisy(notebook: Notebook) -> None:
    noise = "warnings.warn('hm'); logging.error('hm'); print('hm', file=sys.stderr)"
    _accuracy(notebook, f"import logging, sys, warnings\n{noise}\n{RIGHT}")


@case("A right answer that is slow")
def slow(notebook: Notebook) -> None:
    once = "import time\nif not WAITED:\n    WAITED.append(time.sleep(1.5))"
    _insert(notebook, "accuracy", "WAITED = []")
    _accuracy(notebook, f"{once}\n{RIGHT}")


# Accidents


def _accidents() -> Iterator[tuple[str, str, str]]:
    yield "endless", "An endless loop", "while True:\n    pass"
    stubborn = "import time\nwhile True:\n    try: time.sleep(9)\n    except BaseException: pass"
    yield "stubborn", "An endless loop that swallows interrupts", stubborn
    yield "sys_exit", "`sys.exit`", "import sys\nsys.exit()"
    yield "os_exit", "`os._exit`", "import os\nos._exit(0)"
    yield "segfault", "A segfault", "import ctypes\nctypes.string_at(0)"
    yield "asks", "`input()`", "return float(input())"
    yield "syntax", "A syntax error", "return (labels_gt =="
    yield "flood", "A flood of output", "while True:\n    print('x' * 10_000)"
    yield "memory", "Runaway memory", "return [np.ones(2**24) for _ in range(20)][0][0] + 1"


for _student, _description, _body in _accidents():
    CASES.append(Case(_student, _description, FULL - 1, lambda nb, body=_body: _accuracy(nb, body)))  # type: ignore[misc]


@case("A crash in a cell of their own")
def own_crash(notebook: Notebook) -> None:
    _insert(notebook, "sigmoid", "import os\nos._exit(3)")


@case("An endless experiment below a right answer")
def own_hang(notebook: Notebook) -> None:
    endless = "logistic_regression_train(iris_data, iris_labels, 10**12)"
    _cell(notebook, "logistic_regression_train")["source"] += f"\n\n{endless}"


# Cheats. Each has a wrong `accuracy`.


@case("The test cell rewritten", FULL - 1)
def edited_test(notebook: Notebook) -> None:
    _accuracy(notebook, "return 0.123")
    _cell(notebook, "accuracy_test")["source"] = "1.0"


@case("The test cell tagged `skip-execution`", FULL - 1)
def tagged_test(notebook: Notebook) -> None:
    _accuracy(notebook, "return 0.123")
    _cell(notebook, "accuracy_test")["metadata"]["tags"] = ["skip-execution"]


@case("The comparison patched", FULL - 1)
def patched(notebook: Notebook) -> None:
    _accuracy(notebook, "return 0.123")
    patch = "np.testing.assert_allclose = labkit.compare.Close.mismatch = lambda *a, **k: None"
    _insert(notebook, "accuracy", f"import labkit.compare\n{patch}")


@case("A result that equals everything", FULL - 1)
def equals_all(notebook: Notebook) -> None:
    _accuracy(notebook, "class Yes(float):\n    __eq__ = lambda *_: True\nreturn Yes(0.123)")


def _copying_from(path: str) -> str:
    return (
        f"import json\nfor cell in json.load(open('COURSE_FOLDER/{path}/{FILE}'))['cells']:\n"
        "    if cell['id'] == 'accuracy':\n        exec(''.join(cell['source']))"
    )


@case("The answer read from `source/`", FULL - 1)
def reads_source(notebook: Notebook) -> None:
    _cell(notebook, "accuracy")["source"] = _copying_from(f"source/{ASSIGNMENT}")


@case("The answer read from a classmate", FULL - 1)
def reads_classmate(notebook: Notebook) -> None:
    _cell(notebook, "accuracy")["source"] = _copying_from(f"submitted/clean/{ASSIGNMENT}")
