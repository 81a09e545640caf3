"""Our steps in nbgrader's own commands, named so that reading the settings imports nothing."""

from traitlets.config import Config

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
    ignored = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", "labkit", "logitlab"]
    c.AutogradeApp.CourseDirectory.ignore = ignored
