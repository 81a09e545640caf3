"""The page on which one submission is marked. Model answers join it only as it is served."""

import html
import secrets
from pathlib import Path
from typing import Any

from jinja2 import pass_context
from nbconvert.exporters import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.server_extensions.formgrader.handlers import template_path

from labkit.render import as_html
from labkit.report import Report
from logitlab.course import cells
from logitlab.course.cells import Cell
from logitlab.course.master import read_notebook, without_solution_delimiters
from logitlab.course.results import read_result
from logitlab.files import regular_files
from logitlab.reports import markup, outputs

_NAMES = ("student", "first_name", "last_name", "notebook_path")


class MarkingExporter(HTMLExporter):
    """nbgrader's page, with all that came from a student cleaned as it is for feedback."""

    def __init__(self, coursedir: Any) -> None:
        folders = [str(Path(__file__).with_name("templates")), template_path]
        super().__init__(  # type: ignore[no-untyped-call]
            template_name="marking", extra_template_basedirs=folders, extra_template_paths=folders
        )
        self.coursedir, self.nonce = coursedir, ""

    def next_policy(self) -> str:
        """The Content-Security-Policy of the next page, which lets only our own scripts run."""
        self.nonce = secrets.token_hex(16)
        return f"script-src 'nonce-{self.nonce}'; object-src 'none'; base-uri 'none'"

    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        return _shown(context["cell"], Path(context["resources"]["metadata"]["path"]))

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict[str, Any], **options: Any
    ) -> tuple[str, dict[str, Any]]:
        result = read_result(Path(resources["metadata"]["path"]))
        reports = {mark.grade_id: mark.report for mark in result.marks} if result else {}
        for cell in nb.cells:
            _disarm(cell, reports.get(cells.grade_id(cell)))
        resources |= {name: html.escape(resources[name] or "") for name in _NAMES}
        resources |= {"nonce": self.nonce, "model_answers": self._model_answers(resources)}
        return super().from_notebook_node(nb, resources, **options)

    def _model_answers(self, resources: dict[str, Any]) -> dict[str, str]:
        where = self.coursedir
        folder = where.format_path(where.source_directory, ".", resources["assignment_id"])
        master = Path(folder, f"{resources['notebook_id']}.ipynb")
        return {
            cells.grade_id(cell): _shown(
                cell | {"source": without_solution_delimiters(cell["source"])}, master.parent
            )
            for cell in (read_notebook(master)["cells"] if master.is_file() else [])
            if cells.is_answer(cell) and cells.is_marked_by_hand(cell)
        }


def _shown(cell: Cell, folder: Path) -> str:
    if cells.is_code(cell):
        return str(markup.verbatim(cell["source"]))
    pictures = outputs.pictures(cell, lambda: regular_files(folder))
    return str(markup.prose(cell["source"], pictures, html=True))


def _disarm(cell: NotebookNode, report: Report | None) -> None:
    # A notebook that stock nbgrader graded still has the student's own metadata.
    cell.metadata = NotebookNode({"nbgrader": role} if (role := cells.role(cell)) else {})
    if role:
        role["grade_id"] = html.escape(cells.grade_id(cell))
    if not cells.is_code(cell):
        return
    if report:  # drawn afresh, because cleaning takes every style away
        cell.outputs = [_as_output(as_html(report, markup.mathematics))]
    else:  # the template escapes streams and tracebacks itself
        cell.outputs = [
            _as_output("".join(outputs.shown([output]))) if "data" in output else output
            for output in cell.outputs
        ]


def _as_output(page: str) -> NotebookNode:
    output: NotebookNode = new_output("display_data", {"text/html": page})
    return output
