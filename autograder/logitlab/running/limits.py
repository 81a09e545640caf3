"""The limits that `logitlab.toml` sets for a course, an assignment and an exercise."""

import dataclasses
import math
import tomllib
from dataclasses import dataclass
from typing import Any

from logitlab.course.layout import Course
from logitlab.course.master import TEST_SUFFIX
from logitlab.errors import UserError
from logitlab.running.messages import Limits

SETTINGS_FILE = "logitlab.toml"
NO_TIME_LIMIT = 1e9
_FIELDS = [field.name for field in dataclasses.fields(Limits)]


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
    path = course.root / SETTINGS_FILE
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error
    own = dict(settings.get("assignments", {}).get(assignment, {}).get("limits", {}))
    exercises = own.pop("exercises", {})
    if unknown := exercises.keys() - grade_ids:
        raise UserError(f"{path} sets limits for {min(unknown)!r}, which {assignment} lacks.")
    usual = _updated(_updated(_nbgrader_limits(course), settings.get("limits", {})), own)
    return AssignmentLimits(usual, {name: _updated(usual, new) for name, new in exercises.items()})


def _nbgrader_limits(course: Course) -> Limits:
    config = course.config
    seconds = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", 30))
    return Limits(seconds=seconds if seconds and seconds > 0 else NO_TIME_LIMIT)


def _updated(limits: Limits, changes: dict[str, Any]) -> Limits:
    for name, value in changes.items():
        if name not in _FIELDS:
            raise UserError(f"{SETTINGS_FILE}: {name!r} is not one of {', '.join(_FIELDS)}.")
        if type(value) not in (int, float) or not 0 < value < math.inf:
            raise UserError(f"{SETTINGS_FILE}: {name} must be a number above 0, not {value!r}.")
    return dataclasses.replace(limits, **changes)
