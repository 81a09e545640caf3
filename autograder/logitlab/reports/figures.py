"""The figures of the class report, gathered one student at a time."""

import statistics
from collections import Counter
from dataclasses import dataclass, field

from labkit.report import Report, Verdict
from logitlab.course import cells
from logitlab.course.cells import Cell, CellId
from logitlab.course.results import Mark, Result
from logitlab.lms.marks import CellMark
from logitlab.lms.standing import Standing
from logitlab.reports.outline import Outline, title
from logitlab.reports.secrecy import first_error

BINS = 10
MAX_ERROR = 300  # characters of an error that a group is known by


@dataclass
class Difficulty:
    title: str
    by_hand: bool
    max_score: float
    total: float = 0.0
    outcomes: Counter[str] = field(default_factory=Counter)

    @property
    def marked(self) -> int:
        return self.outcomes.total() - self.outcomes["waiting"]

    @property
    def rated(self) -> bool:
        """Blank answers are marked first, so a mean means little until most others are."""
        return self.marked > self.outcomes["waiting"]

    @property
    def share(self) -> float:
        return self.total / (self.marked * self.max_score)


@dataclass
class Group:
    """Wrong answers that match no known mistake, and behave alike."""

    cell: CellId
    error: str  # of a plain test
    students: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Distribution:
    shares: list[float]  # of the maximum, one a student

    @property
    def bins(self) -> list[int]:
        counts = Counter(min(max(int(round(s * BINS, 6)), 0), BINS - 1) for s in self.shares)
        return [counts[index] for index in range(BINS)]

    @property
    def median(self) -> float:
        return statistics.median(self.shares)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.shares)


class Figures:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        several = len(outline.notebooks) > 1
        self.difficulties = {
            (notebook, name): Difficulty(
                f"{notebook}: " * several + title(name),
                cells.is_marked_by_hand(cell),
                cells.points(cell),
            )
            for (notebook, name), cell in outline.marked.items()
        }
        self.groups: dict[tuple[CellId, str], Group] = {}
        self.automatic: dict[str, float] = {}  # each student's share of the automatic marks
        self.incidents: dict[str, list[str]] = {}

    def add(self, standing: Standing, result: Result | None) -> None:
        student, earned, possible = standing.student, 0.0, 0.0
        found = {(m.notebook, m.grade_id): m for m in (result.marks if result else [])}
        failed: list[CellId] = []
        for mark in standing.cells:
            if not (difficulty := self.difficulties.get(cell := (mark.notebook, mark.grade_id))):
                continue
            report = found[cell].report if cell in found else None
            difficulty.outcomes[outcome := _outcome(mark, found.get(cell))] += 1
            difficulty.total += 0 if mark.needs_marking else mark.score
            if difficulty.by_hand:
                continue
            earned, possible = earned + mark.score, possible + mark.max_score
            if outcome in ("part", "none") and not report:
                failed.append(cell)
            elif outcome in ("part", "none") and report and report.signature and not report.mistake:
                self._join(cell, report.signature, student)
        self._group_by_error(student, failed)
        if possible:
            self.automatic[student] = earned / possible
        if result and result.incidents:
            self.incidents[student] = result.incidents

    def _group_by_error(self, student: str, failed: list[CellId]) -> None:
        for notebook in dict.fromkeys(notebook for notebook, _ in failed):
            for test in self.outline.graded_cells(student, notebook):
                cell = (notebook, cells.grade_id(test))
                if cell in failed and (error := _error(test)):
                    self._join(cell, error, student, error)

    def _join(self, cell: CellId, key: str, student: str, error: str = "") -> None:
        self.groups.setdefault((cell, key), Group(cell, error)).students.append(student)


def _outcome(mark: CellMark, automatic: Mark | None) -> str:
    if mark.needs_marking:
        return "waiting"
    if mark.score >= mark.max_score:
        return "full"
    if mark.score > 0:
        return "part"
    match automatic:
        case Mark(by_hand=True, score=0) | Mark(report=Report(verdict=Verdict.NOT_ATTEMPTED)):
            return "blank"
    return "none"


def _error(test: Cell) -> str:
    error = first_error(test)
    if not error or error["ename"] == "NotImplementedError":
        return ""
    return f"{error['ename']}: {error['evalue'].strip()}".removesuffix(": ")[:MAX_ERROR]
