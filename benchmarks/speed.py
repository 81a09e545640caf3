"""Grade the same distinct submissions with `nbgrader autograde` and `logitlab grade`.

Both run as whole commands with default settings, one after the other. Their scores must agree.

Two more runs can stand beside them: two nbgrader processes that split the class, and `grade` with
every figure drawn. With --sample, those two grade only the first students, and are scaled up by
how much longer nbgrader took over the whole class than over them.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from classes import hand_in, new_course, notebooks
from harness import measure, twin

from logitlab.compare import differences
from logitlab.course.layout import Course


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "assignments", nargs="*", default=["02"], help="01 to 06, plain-numpy, plain-torch"
    )
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, help="students for --figures and --split")
    parser.add_argument("--figures", action="store_true", help="also time `grade --figures`")
    parser.add_argument("--split", action="store_true", help="also time two nbgrader processes")
    options = parser.parse_args()
    for assignment in options.assignments:
        with tempfile.TemporaryDirectory() as scratch:
            _side_by_side(Path(scratch), assignment, options)


def _side_by_side(scratch: Path, typed: str, options: argparse.Namespace) -> None:
    ours, assignment = new_course(scratch / "ours", typed)
    hand_in(ours, assignment, notebooks(ours, assignment, options.students))
    students = ours.students(assignment)
    sample = students[: options.sample]
    theirs, split = twin(ours, "theirs"), twin(ours, "split")
    for student in students[len(sample) :]:
        shutil.rmtree(split.step("submitted") / student)
    drawn = twin(split, "drawn")
    grade, autograde = ["logitlab", "grade", assignment], ["nbgrader", "autograde", assignment]

    print(f"{assignment}, a class of {len(students)}")
    fast = measure(grade, cwd=ours.root)
    print(f"  {'logitlab grade':25}{fast.seconds:7.1f} s   peak {fast.peak_mb:.0f} MB", flush=True)
    started, slow = time.time(), _seconds(theirs, autograde)
    _show("nbgrader autograde", slow, slow / fast.seconds)
    marks, different = differences(theirs, ours, assignment)
    if different:
        raise SystemExit(f"The scores differ: {different}")
    print(f"  all {marks} scores are equal", flush=True)

    # nbgrader goes through the class in order, and writes each notebook as it finishes with it.
    last = theirs.folder("autograded", assignment, sample[-1]) / f"{assignment}.ipynb"
    for_sample, idle = last.stat().st_mtime - started, _seconds(theirs, autograde)
    growth = 1.0 if sample == students else (slow - idle) / (for_sample - idle)
    note = f"scaled from {len(sample)}" * (sample != students)

    def scaled(whole: float, start_up: float) -> float:
        return start_up + (whole - start_up) * growth

    if options.split:
        exclude = "--CourseDirectory.student_id_exclude="
        halves = [[*autograde, exclude + ",".join(sample[half::2])] for half in (0, 1)]
        both = scaled(_seconds(split, *halves), idle)
        _show("two nbgrader processes", both, both / fast.seconds, note)
    if options.figures:
        full = scaled(_seconds(drawn, [*grade, "--figures"]), _seconds(drawn, grade))
        _show("logitlab grade --figures", full, slow / full, note)


def _seconds(course: Course, *commands: list[str]) -> float:
    allowed = (0, 1) if "grade" in commands[0] else (0,)  # a slow answer's experiment may time out
    return measure(*commands, cwd=course.root, allowed=allowed, memory=False).seconds


def _show(name: str, seconds: float, ratio: float, note: str = "") -> None:
    print(f"  {name:25}{seconds:7.1f} s   {ratio:.1f}x   {note}".rstrip(), flush=True)


if __name__ == "__main__":
    main()
