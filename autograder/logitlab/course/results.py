"""What grading found out about one submission. It is stored beside the graded notebook."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from labkit import plain, report
from labkit.report import Report
from logitlab.course.cells import CellId
from logitlab.errors import UserError

FORMAT = 1
RESULT_FILE = "logitlab-result.json"


class Status(StrEnum):
    GRADED = "graded"
    UNREADABLE = "unreadable"  # nothing could be graded; `cause` says why


@dataclass(frozen=True)
class Mark:
    """One cell that carries points."""

    notebook: str
    grade_id: str
    max_score: float
    score: float | None  # None until a person marks it; the gradebook has that mark
    by_hand: bool = False
    report: Report | None = None  # for a declared exercise; safe to show to the student


@dataclass(frozen=True)
class Result:
    student: str
    status: str
    cause: str = ""
    marks: list[Mark] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)  # worded for student and instructor alike
    incidents: list[str] = field(default_factory=list)  # hangs, crashes and limits, likewise
    graded_from: dict[str, str] = field(default_factory=dict)  # digests of what it depends on
    confined: bool = True  # if not, its outputs could quote anything
    format: int = FORMAT

    @property
    def scores(self) -> dict[CellId, float | None]:
        return {(mark.notebook, mark.grade_id): mark.score for mark in self.marks}

    @property
    def auto_score(self) -> float:
        return round(sum(mark.score or 0.0 for mark in self.marks), 6)

    @property
    def max_auto_score(self) -> float:
        return sum(mark.max_score for mark in self.marks if not mark.by_hand)


def read_result(folder: Path) -> Result | None:
    """The result in a student's `autograded/` folder. Stock nbgrader leaves none."""
    path = folder / RESULT_FILE
    if not path.is_file():
        return None
    try:
        result = plain.loads(path.read_bytes(), (Result, Mark, *report.CLASSES))
    except (ValueError, TypeError, KeyError):
        return None  # graded again, as if it were new
    if not isinstance(result, Result):
        return None
    if result.format > FORMAT:
        raise UserError(f"{path} was written by a newer logitlab. Upgrade to read it.")
    return result
