"""The executed solution: the master without its markup, with every output and figure."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert.preprocessors import CoalesceStreamsPreprocessor

from logitlab.course.cells import has_hidden_check
from logitlab.course.master import without_solution_delimiters
from logitlab.course.regions import HIDDEN_TESTS, without_regions
from logitlab.errors import UserError

CELL_SECONDS = 600


def write_solution(master: Path, folder: Path) -> None:
    notebook = nbformat.read(master, as_version=4)
    for cell in notebook.cells:
        if has_hidden_check(cell):  # its score would depend on the secret seed
            cell.source = without_regions(cell.source, [HIDDEN_TESTS])
        cell.source = without_solution_delimiters(cell.source)
        cell.metadata.pop("nbgrader", None)
    metadata = dict(notebook.metadata)
    client = NotebookClient(
        notebook,
        timeout=CELL_SECONDS,
        record_timing=False,
        resources={"metadata": {"path": str(folder)}},
        extra_arguments=["--IPKernelApp.log_level=ERROR"],
    )
    try:
        client.execute()
    except CellExecutionError as error:
        raise UserError(f"The solution {master.name} does not run:\n{error}") from error
    notebook.metadata = nbformat.from_dict(metadata)  # not this machine's Python version
    CoalesceStreamsPreprocessor().preprocess(notebook, {})
    nbformat.write(notebook, folder / master.name)
