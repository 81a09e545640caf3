"""Our steps in nbgrader's own commands, named so that reading the settings imports nothing."""

import sys

from traitlets.config import Config
from traitlets.utils.importstring import import_item

NBGRADER_IGNORES = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")  # its default
_STOCK = "nbgrader.preprocessors."
_OURS = "logitlab.course.steps."
RECORD_CELLS = _OURS + "RecordCells"
FINISH_RELEASE = _OURS + "FinishRelease"

# Up to RECORD_CELLS these make the template that submissions are graded against.
RELEASE_STEPS = [
    _STOCK + "IncludeHeaderFooter",
    _STOCK + "InstantiateTests",
    _STOCK + "LockCells",
    _STOCK + "ClearSolutions",
    _OURS + "BlankValues",
    _OURS + "ReclaimCheck",
    _STOCK + "ClearOutput",
    _STOCK + "CheckCellMetadata",
    _STOCK + "ComputeChecksums",
    RECORD_CELLS,
    _STOCK + "ClearHiddenTests",
    _STOCK + "ClearMarkScheme",
    _STOCK + "ComputeChecksums",
    _STOCK + "CheckCellMetadata",
    FINISH_RELEASE,
]


def configure(c: Config) -> None:
    """Call this from `nbgrader_config.py`."""
    c.GenerateAssignment.preprocessors = RELEASE_STEPS
    c.GenerateFeedback.preprocessors = [
        _STOCK + "GetGrades",
        _STOCK + "ClearHiddenTests",
        _STOCK + "ClearMarkScheme",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]
    # A student's copy of labkit must not stand in for the installed one while it is graded.
    ignored = [*NBGRADER_IGNORES, "labkit", "logitlab"]
    ignored.append("logitlab-*.json")  # nor a forged result for ours
    # Nested, because nbgrader takes a top-level AutogradeApp for an outdated name and moves it.
    c.NbGraderApp.AutogradeApp.CourseDirectory.ignore = ignored
    # The formgrader has no setting for its pages, so a running Jupyter server is given ours.
    c.Logitlab.autograde_button = True
    jupyter = sys.modules.get("jupyter_server.serverapp")
    if jupyter and jupyter.ServerApp.initialized():
        import_item("logitlab.formgrader.handlers.add_routes")(jupyter.ServerApp.instance().web_app)
