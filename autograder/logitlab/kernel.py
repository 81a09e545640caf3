"""The hidden test of a declared exercise, as stock nbgrader runs it in the notebook's kernel."""

import functools
import subprocess
import sys
from pathlib import Path

from labkit.practice import START, show_report
from logitlab.course.key import Key, key_text, load_key
from logitlab.course.layout import CHECKS, Course
from logitlab.errors import UserError
from logitlab.grading.marking import Marking, points_earned
from logitlab.running.desk import Desk


class Points(float):
    def __repr__(self) -> str:
        """nbgrader reads the text, which a student's `%precision` would round for a plain float."""
        return float.__repr__(self)


def mark(exercise: str) -> float:
    """Show the verdict and return the points, which nbgrader reads as partial credit."""
    entry = _key()[exercise]
    desk = Desk(sys._getframe(1).f_globals)
    report = Marking(desk.sit).mark([entry])[exercise]
    show_report(report)
    return Points(points_earned(entry, report))


@functools.cache
def _key() -> Key:
    for root in START.parents:
        for assignment in reversed(START.relative_to(root).parts):
            if (root / CHECKS / f"{assignment}.py").is_file():
                return load_key(Course.open(root), assignment, _in_a_clean_process)
    raise UserError(f"No course with hidden checks for this notebook lies above {START}.")


def _in_a_clean_process(course: Course, assignment: str) -> str:
    """The key is cached for the class, so nothing that this student has patched may touch it."""
    command = [sys.executable, "-P", "-m", __name__, str(course.root), assignment]
    made = subprocess.run(command, capture_output=True, text=True, check=False)
    if made.returncode:
        raise UserError(f"The hidden checks cannot be loaded: {made.stderr.splitlines()[-1]}")
    return made.stdout


if __name__ == "__main__":
    print(key_text(Course.open(Path(sys.argv[1])), sys.argv[2]))
