"""The verdict on one exercise, as plain data. `labkit.render` shows it."""

from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    NOT_ATTEMPTED = "not attempted"
    WAITING = "waiting"  # it calls a stub that is not filled in yet
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class PartMark:
    name: str
    share: float
    credit: float  # from 0 to 1


@dataclass(frozen=True)
class Example:
    """The smallest input on which an answer fails, ready to print."""

    inputs: dict[str, str]
    expected: str
    actual: str


@dataclass(frozen=True)
class Report:
    exercise: str
    verdict: str
    parts: list[PartMark] = field(default_factory=list)
    problem: str = ""
    where: str = ""  # the student's own line, or the place in a formula
    example: Example | None = None
    mistake: str = ""  # the name of the known mistake that the answer matches
    hint: str = ""
    notes: list[str] = field(default_factory=list)
    typeset: str = ""  # LaTeX of a formula, as it was understood
    follow_through: list[str] = field(default_factory=list)  # right functions put in its place
    signature: str = ""  # equal for wrong answers that return the same values

    @property
    def share(self) -> float:
        """The share of the exercise's points that the answer earns."""
        return round(sum(part.share * part.credit for part in self.parts), 6)


CLASSES = (Report, PartMark, Example)
