"""What a student may be told of a graded notebook, which holds hidden tests and mark schemes."""

import builtins
import re

from logitlab.course import cells
from logitlab.course.cells import Cell
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook
from logitlab.course.regions import HIDDEN_TESTS, MARK_SCHEME, delimiters, without_regions
from logitlab.reports.outputs import joined, without_colour

# The line that was running in each frame, as IPython or Python itself points at it.
_POINTED_AT = re.compile(r'^(?:-*> *\d+ |  File ".*", line \d+.*\n)(.*)$', re.MULTILINE)
_ERRORS = {name for name in dir(builtins) if name.endswith("Error")}


class Secrecy:
    def __init__(self, course: Course, assignment: str) -> None:
        # Work that was graded before a delimiter was configured has the usual one.
        usual, own = [HIDDEN_TESTS, MARK_SCHEME], delimiters(course)
        self._hidden = dict(usual + [own[kind] for kind in usual]).items()
        # A course may hide text in ways of its own, so what was handed out has the last word.
        self._released = {
            (path.stem, cells.grade_id(cell)): cell["source"]
            for path in course.folder("release", assignment).glob("[!.]*.ipynb")
            for cell in read_notebook(path)["cells"]
            if cells.is_locked(cell)
        }

    def public(self, notebook: str, cell: Cell) -> str:
        source = str(self._released.get((notebook, cells.grade_id(cell)), cell["source"]))
        return without_regions(source, self._hidden)

    def hides(self, notebook: str, cell: Cell) -> bool:
        return bool(self.public(notebook, cell).strip() != cell["source"].strip())

    def failure(self, notebook: str, test: Cell, shown: list[Cell]) -> tuple[str, list[str]]:
        """The kind of error that stopped a test, and the visible lines where it arose.

        A message or a traceback may quote a hidden test, so it only chooses among words that
        the student already has: Python's own errors, and the lines of the cells `shown`.
        """
        error = first_error(test)
        if not error:
            return "", []
        name = error["ename"] if error["ename"] in _ERRORS else "An error"
        frames = without_colour("\n".join(map(joined, error["traceback"])))
        lines = [line.strip() for line in _POINTED_AT.findall(frames) if line.strip()]
        visible = {line.strip() for c in shown for line in self.public(notebook, c).split("\n")}
        return name, [line for line in dict.fromkeys(lines[:1] + lines[-1:]) if line in visible]


def first_error(cell: Cell) -> Cell | None:
    return next((o for o in cell.get("outputs", []) if o["output_type"] == "error"), None)
