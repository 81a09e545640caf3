"""A student's feedback page."""

import contextlib
import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from labkit.report import Report
from logitlab.course import cells, submission
from logitlab.course.cells import Cell
from logitlab.course.master import read_notebook
from logitlab.course.results import Result
from logitlab.errors import UserError
from logitlab.lms.marks import CellMark
from logitlab.lms.standing import Standing, Status
from logitlab.reports import markup, outputs
from logitlab.reports.outline import Outline, Question, title
from logitlab.reports.pages import render


@dataclass
class Block:
    """One cell, as it is shown."""

    kind: str  # "given", "yours" or "test"
    html: Markup
    outputs: list[Markup] = field(default_factory=list)
    note: str = ""  # about the outputs
    comment: str = ""


@dataclass
class Section:
    title: str
    mark: CellMark | None
    before: list[Block] = field(default_factory=list)
    body: list[Block] = field(default_factory=list)
    report: Report | None = None
    overridden: bool = False
    blank: bool = False  # an answer for a person to mark
    # For a plain test:
    is_test: bool = False
    has_hidden: bool = False
    error: str = ""
    error_lines: list[str] = field(default_factory=list)


def feedback_html(
    outline: Outline, standing: Standing, result: Result | None, notebook: str
) -> bytes:
    readable = standing.status != Status.UNREADABLE
    return render(
        "feedback.html",
        assignment=outline.assignment,
        notebook=notebook if len(outline.notebooks) > 1 else "",
        standing=standing,
        Status=Status,
        result=result,
        sections=_Page(outline, standing, result, notebook).sections() if readable else [],
    )


class _Page:
    def __init__(
        self, outline: Outline, standing: Standing, result: Result | None, notebook: str
    ) -> None:
        self.outline, self.student, self.notebook = outline, standing.student, notebook
        self.cells = outline.graded_cells(self.student, notebook)
        self.marks = {mark.grade_id: mark for mark in standing.cells if mark.notebook == notebook}
        self.reports = {
            mark.grade_id: mark.report
            for mark in (result.marks if result else [])
            if mark.notebook == notebook and mark.report
        }
        self.automatic = result.scores if result else {}
        # Code that runs once a hidden test has begun can print what it saw of it, and code
        # that is not confined can read the master. From then on no output is shown.
        self.exposed = result is None or not result.confined

    def sections(self) -> list[Section]:
        found = [self._section(question) for question in self.outline.questions(self.cells)]
        lost = [Section(title(name), mark) for name, mark in self.marks.items()]
        return found + lost

    def _section(self, question: Question) -> Section:
        name = cells.grade_id(question.marked) if question.marked else ""
        section = Section(title(name), self.marks.pop(name, None), report=self.reports.get(name))
        section.before = [block for cell in question.before if (block := self._block(cell))]
        section.body = [block for cell in question.body if (block := self._block(cell))]
        if section.mark and (automatic := self.automatic.get((self.notebook, name))) is not None:
            section.overridden = automatic != section.mark.score
            section.blank = question.marked is not None and cells.is_answer(question.marked)
        if (test := question.marked) and cells.is_test(test) and not section.report:
            secrecy = self.outline.secrecy
            section.is_test = True
            section.has_hidden = secrecy.hides(self.notebook, test)
            section.error, section.error_lines = secrecy.failure(self.notebook, test, question.body)
        return section

    def _block(self, cell: Cell) -> Block | None:
        name = cells.grade_id(cell)
        if name in self.reports:  # declared exercises are marked after the last cell has run
            return None
        secrecy = self.outline.secrecy
        source, given = secrecy.public(self.notebook, cell), self.outline.is_given(cell)
        kind = "test" if cells.is_test(cell) else "given" if given else "yours"
        if cells.is_code(cell):
            self.exposed = self.exposed or secrecy.hides(self.notebook, cell)
            block = Block(kind, markup.code(source, self.outline.languages[self.notebook]))
            self._add_outputs(block, cell)
        elif cell["cell_type"] == "markdown":
            pictures = outputs.pictures(cell, lambda: self._files)
            block = Block(kind, markup.prose(source, pictures, html=given))
        else:
            block = Block(kind, markup.verbatim(source))
        if mark := self.marks.pop(name, None):
            block.comment = mark.comment
        return block if source.strip() or cells.is_answer(cell) else None

    def _add_outputs(self, block: Block, cell: Cell) -> None:
        if not self.exposed:
            block.outputs = outputs.shown(cell.get("outputs"))
        elif cell.get("outputs") and block.kind != "test":
            block.outputs = outputs.shown(self._saved_outputs.get(cell["source"]))
            block.note = (
                "Output as you saved it"
                if block.outputs
                else "The output is left out, since it could reveal hidden tests."
            )

    @functools.cached_property
    def _handed_in(self) -> dict[str, Path]:
        return submission.files(self.outline.course, self.outline.assignment, self.student)

    @functools.cached_property
    def _files(self) -> dict[str, Path]:
        return self._handed_in | self.outline.side_files

    @functools.cached_property
    def _saved_outputs(self) -> dict[str, Any]:
        """What the student saw before handing in, by the source of its cell."""
        with contextlib.suppress(KeyError, UserError, RecursionError):
            handed_in = read_notebook(self._handed_in[f"{self.notebook}.ipynb"])
            return {cell["source"]: cell.get("outputs") for cell in handed_in["cells"]}
        return {}
