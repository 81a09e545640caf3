"""An assignment's questions, and a notebook's cells grouped by the question that they belong to."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from logitlab.course import cells
from logitlab.course.cells import Cell, CellId
from logitlab.course.layout import Course
from logitlab.course.master import TEST_SUFFIX, read_notebook
from logitlab.files import regular_files
from logitlab.reports.secrecy import Secrecy


class Outline:
    """All that the pages of one assignment share."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.secrecy = Secrecy(course, assignment)
        masters = {path.stem: read_notebook(path) for path in course.masters(assignment)}
        self.languages = {
            name: str(master["metadata"].get("kernelspec", {}).get("language", "python")).lower()
            for name, master in masters.items()
        }
        self.notebooks = list(masters)
        every = [(name, cell) for name, master in masters.items() for cell in master["cells"]]
        self.marked: dict[CellId, Cell] = {
            (name, cells.grade_id(cell)): cell for name, cell in every if _is_marked(cell)
        }
        self._given = {cell["source"] for _, cell in every if not cells.is_answer(cell)}
        source = course.folder("source", assignment)
        self.side_files = regular_files(source, course.ignored, follow_links=True)

    def is_given(self, cell: Cell) -> bool:
        """The instructor wrote this cell."""
        labelled = cells.is_locked(cell) or _is_marked(cell)
        return not cells.is_answer(cell) and (labelled or cell["source"] in self._given)

    def graded_cells(self, student: str, notebook: str) -> list[Cell]:
        path = self.course.folder("autograded", self.assignment, student) / f"{notebook}.ipynb"
        found: list[Cell] = read_notebook(path)["cells"] if path.is_file() else []
        return found

    def questions(self, notebook: list[Cell]) -> Iterator["Question"]:
        """Each ends with a cell that carries points, or with the work below a task."""
        question = Question()
        for cell in notebook:
            if question.marked:
                is_work = not self.is_given(cell) and not cells.grade_id(cell)
                if is_work and cells.role(question.marked).get("task"):
                    question.body.append(cell)
                    continue
                yield question
                question = Question()
            asks = self.is_given(cell) and not cells.is_code(cell)
            if asks and not any(map(cells.is_answer, question.body)):
                question.before += question.body
                question.body = []
            question.body.append(cell)
            question.marked = cell if _is_marked(cell) else None
        if question.body:
            yield question


@dataclass
class Question:
    before: list[Cell] = field(default_factory=list)  # what leads up to it
    body: list[Cell] = field(default_factory=list)
    marked: Cell | None = None  # the cells after the last question have none


def title(grade_id: str) -> str:
    return grade_id.removesuffix(TEST_SUFFIX)


def _is_marked(cell: Cell) -> bool:
    return cells.is_test(cell) or cells.is_marked_by_hand(cell)
