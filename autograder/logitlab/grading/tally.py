"""Figures about a whole class."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from logitlab.course.results import Result


@dataclass(frozen=True)
class CommonMistake:
    exercise: str
    name: str
    hint: str
    students: int


def commonest_mistakes(results: Iterable[Result]) -> list[CommonMistake]:
    reports = (mark.report for result in results for mark in result.marks if mark.report)
    tally = Counter((r.exercise, r.mistake, r.hint) for r in reports if r.mistake and r.hint)
    ranked = sorted(tally.items(), key=lambda item: (-item[1], item[0]))
    return [CommonMistake(*mistake, students) for mistake, students in ranked]
