"""The limits that `logitlab.toml` sets for a course, an assignment and an exercise."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

from logitlab.course.layout import Course
from logitlab.course.master import TEST_SUFFIX
from logitlab.course.settings_file import settings_file, table
from logitlab.running.messages import Limits

NO_TIME_LIMIT = 1e9
_FIELDS = [field.name for field in dataclasses.fields(Limits)]
_OWN_KEYS = [*_FIELDS, "exercises"]


@dataclass(frozen=True)
class AssignmentLimits:
    usual: Limits
    by_cell: dict[str, Limits]

    def of(self, grade_id: str) -> Limits:
        exercise = grade_id.removesuffix(TEST_SUFFIX)
        return self.by_cell.get(grade_id) or self.by_cell.get(exercise) or self.usual

    @property
    def ceiling(self) -> Limits:
        every = map(dataclasses.astuple, (self.usual, *self.by_cell.values()))
        return Limits(*map(max, zip(*every, strict=True)))


def read_limits(course: Course, assignment: str, grade_ids: set[str]) -> AssignmentLimits:
    with settings_file(course) as (top, assignments):
        own = assignments.get(assignment, {})
        own = table(own.get("limits", {}) if isinstance(own, dict) else own, "limits", _OWN_KEYS)
        exercises = table(own.pop("exercises", {}), "limits.exercises", sorted(grade_ids - {""}))
        usual = _updated(_updated(_nbgrader_limits(course), top.get("limits", {})), own)
        return AssignmentLimits(
            usual, {name: _updated(usual, exercises[name]) for name in exercises}
        )


def _nbgrader_limits(course: Course) -> Limits:
    config = course.config
    seconds = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", 30))
    return Limits(seconds=seconds if seconds and seconds > 0 else NO_TIME_LIMIT)


def _updated(limits: Limits, changes: Any) -> Limits:
    for name, value in table(changes, "limits", _FIELDS).items():
        if type(value) not in (int, float) or not 0 < value < math.inf:
            raise ValueError(f"{name} must be a number above 0, not {value!r}.")
    return dataclasses.replace(limits, **changes)
