"""A master notebook, and the hidden checks that are declared for it."""

import importlib.util
import json
import re
import runpy
import traceback
from dataclasses import dataclass
from pathlib import Path

from logitlab.course import cells, code
from logitlab.course.cells import Cell, Notebook
from logitlab.course.layout import Course
from logitlab.declare import Exercise
from logitlab.declare.reference import Reference
from logitlab.errors import UserError

TEST_SUFFIX = "_test"
_SOLUTION_DELIMITER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


class MissingPackage(UserError):
    pass


def read_notebook(path: Path) -> Notebook:
    """One of the course's own notebooks. `logitlab.course.repair` reads the students'."""
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a readable notebook: {error!r}") from error
    return notebook


def without_solution_delimiters(source: str) -> str:
    return _SOLUTION_DELIMITER.sub("", source).rstrip()


def master_imports(course: Course, assignment: str) -> list[str]:
    notebooks = map(read_notebook, course.masters(assignment))
    sources = [cell["source"] for nb in notebooks for cell in nb["cells"] if cells.is_code(cell)]
    return sorted({module for source in sources for module in code.imported_modules(source)})


def require_torch_if_used(course: Course, assignment: str) -> None:
    uses_torch = any(name.split(".")[0] == "torch" for name in master_imports(course, assignment))
    if uses_torch and not importlib.util.find_spec("torch"):
        raise MissingPackage(f"{assignment} needs PyTorch. Install it with `pip install torch`.")


@dataclass(frozen=True)
class Master:
    """An assignment with declared exercises."""

    notebook: Notebook
    exercises: dict[str, Exercise]  # in the notebook's order
    points: dict[str, float]
    reference: Reference

    @classmethod
    def load(cls, course: Course, assignment: str) -> "Master":
        checks, paths = course.checks(assignment), course.masters(assignment)
        if not checks.is_file():
            raise UserError(f"{assignment} has no declared exercises: {checks} does not exist.")
        if len(paths) != 1:
            names = ", ".join(path.name for path in paths)
            raise UserError(f"{assignment} has checks, so it must have one notebook, not {names}.")
        require_torch_if_used(course, assignment)
        notebook = read_notebook(paths[0])
        declared = _declared_in(checks)
        tests = _test_cells(notebook, declared, checks)
        exercises = {name: declared[name] for name in tests}
        points = {name: cells.points(cell) for name, cell in tests.items()}
        return cls(notebook, exercises, points, _reference(notebook))


def _declared_in(checks: Path) -> dict[str, Exercise]:
    try:
        found = runpy.run_path(str(checks)).values()
    except Exception as error:
        lines = [s.lineno for s in traceback.extract_tb(error.__traceback__) if s[0] == str(checks)]
        place = f"{checks}, line {lines[-1]}" if lines else checks
        raise UserError(f"{place}: {type(error).__name__}: {error}") from error
    return {exercise.name: exercise for exercise in found if isinstance(exercise, Exercise)}


def _test_cells(notebook: Notebook, declared: dict[str, Exercise], checks: Path) -> dict[str, Cell]:
    answers = {cells.grade_id(c): c for c in notebook["cells"] if cells.is_answer(c)}
    tests = {}
    for cell in filter(cells.is_test, notebook["cells"]):
        name = cells.grade_id(cell).removesuffix(TEST_SUFFIX)
        marks = re.search(
            rf"""^mark\(["']{re.escape(name)}["']\)\s*(#.*\s*)*\Z""", cell["source"], re.M
        )
        if name in declared and marks and cells.grade_id(cell) != name:
            tests[name] = cell
        elif cells.has_hidden_check(cell) and name not in declared:
            raise UserError(f"The cell {cells.grade_id(cell)} has no exercise in {checks}.")
    for name in declared:
        if name not in answers or name not in code.names(answers[name]["source"]).defined:
            raise UserError(f"The master needs an answer cell with the id {name} that defines it.")
        if name not in tests:
            raise UserError(
                f"The master needs a test cell with the id {name}{TEST_SUFFIX} whose hidden "
                f'tests end with `mark("{name}")`.'
            )
    return tests


def _reference(notebook: Notebook) -> Reference:
    """The answer cells, the cells that import or define things, and what those depend on."""
    kept: list[tuple[str, str]] = []
    needed: set[str] = set()
    for cell in reversed(notebook["cells"]):
        if not cells.is_code(cell) or cells.is_test(cell) or cells.is_experiment(cell):
            continue
        source = code.without_magics(without_solution_delimiters(cell["source"]))
        names = code.names(source)
        provides = re.search(r"^(import|from|def|class) ", source, re.MULTILINE)
        if cells.is_answer(cell) or provides or names.defined & needed:
            needed |= names.used
            kept.insert(0, (cells.grade_id(cell) if cells.is_answer(cell) else "", source))
    answers = {name: index for index, (name, _) in enumerate(kept) if name}
    return Reference([source for _, source in kept], answers)
