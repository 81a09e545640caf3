"""An assignment's plan, worked out in the course and carried to Gradescope as plain data.

The hidden cases travel frozen, so the seed, the checks and the course's settings stay behind.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from labkit import plain
from logitlab.course.key import read_key
from logitlab.course.layout import Course
from logitlab.course.master import require_torch_if_used
from logitlab.errors import UserError
from logitlab.files import regular_files
from logitlab.grading.plan import Plan, make_plan
from logitlab.grading.pool import needs_of
from logitlab.running.limits import AssignmentLimits
from logitlab.running.messages import Limits

FORMAT = 1
_PLAN = "assignment/plan.json"
_SIDE_FILES = "assignment/files"


@dataclass(frozen=True)
class Bundle:
    plan: Plan
    preload: list[str]

    def files(self) -> dict[str, bytes]:
        stored = {
            "format": FORMAT,
            "templates": self.plan.templates,
            "key": plain.dumps(self.plan.key),
            "limits": plain.dumps(self.plan.limits),
            "preload": self.preload,
            "ignored": self.plan.ignored,
        }
        beside = self.plan.side_files.items()
        files = {f"{_SIDE_FILES}/{name}": path.read_bytes() for name, path in beside}
        return files | {_PLAN: json.dumps(stored).encode()}


def make_bundle(course: Course, assignment: str) -> Bundle:
    require_torch_if_used(course, assignment)
    setup = needs_of(course, assignment).setup
    if setup.kernel:
        raise UserError(f"{assignment} needs a kernel of its own. The zip installs Python only.")
    return Bundle(make_plan(course, assignment, figures=False), setup.preload)


def read_bundle(folder: Path) -> Bundle:
    stored = json.loads((folder / _PLAN).read_bytes())
    if stored["format"] != FORMAT:
        raise UserError(f"{folder / _PLAN} comes from another logitlab. Write the zip again.")
    limits = plain.loads(stored["limits"], (AssignmentLimits, Limits))
    side_files = regular_files(folder / _SIDE_FILES)
    key = read_key(stored["key"])
    plan = Plan(stored["templates"], key, limits, side_files, stored["ignored"], figures=False)
    return Bundle(plan, stored["preload"])
