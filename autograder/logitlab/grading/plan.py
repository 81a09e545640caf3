"""All that is the same for every submission of an assignment, worked out once."""

from dataclasses import dataclass
from pathlib import Path

from logitlab.course import cells, digests
from logitlab.course.cells import Notebook
from logitlab.course.generate import load_templates
from logitlab.course.key import Key, load_key
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook
from logitlab.files import regular_files
from logitlab.running.access import read_access
from logitlab.running.limits import AssignmentLimits, read_limits


@dataclass(frozen=True)
class Plan:
    templates: dict[str, Notebook]
    key: Key
    limits: AssignmentLimits
    side_files: dict[str, Path]  # the master's copies, which replace the student's
    ignored: list[str]
    figures: bool


def make_plan(course: Course, assignment: str, figures: bool) -> Plan:
    own = course.config.Autograde.get("exclude_overwriting", {}).get(assignment, [])
    source = course.folder("source", assignment)
    beside = regular_files(source, [*course.ignored, "*.ipynb"], follow_links=True)
    return Plan(
        load_templates(course, assignment),
        load_key(course, assignment),
        limits_of(course, assignment),
        {name: path for name, path in beside.items() if name not in own},
        course.ignored,
        figures,
    )


def limits_of(course: Course, assignment: str) -> AssignmentLimits:
    masters = map(read_notebook, course.masters(assignment))
    ids = {cells.grade_id(cell) for master in masters for cell in master["cells"]}
    return read_limits(course, assignment, ids)


def basis(course: Course, assignment: str) -> dict[str, str]:
    """What, beside the submission, a result depends on. A change to any of it means a regrade."""
    return {
        "master": digests.of_master(course, assignment),
        "checks": digests.of_checks(course, assignment),
        "limits": digests.of_text(limits_of(course, assignment), read_access(course)),
        "grader": digests.of_grader(),
    }
