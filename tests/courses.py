"""The checkout's own course, for tests to read."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace

from logitlab.course.layout import Course
from logitlab.course.master import Master

ROOT = Path(__file__).parent.parent


@cache
def master(assignment):
    return Master.load(Course.open(ROOT), assignment)


def solution(assignment):
    """The functions and values that a master's cells define."""
    return SimpleNamespace(**master(assignment).reference.namespace)
