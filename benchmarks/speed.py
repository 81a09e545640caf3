"""Grade the same distinct submissions with `nbgrader autograde` and `logitlab grade`.

Both run as whole commands with default settings, one after the other. Their scores must agree.
"""

import argparse
import shutil
import tempfile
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
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, help="time the slow runs on so many, and scale up")
    parser.add_argument("--figures", action="store_true", help="also time `grade --figures`")
    parser.add_argument("--split", action="store_true", help="also time two nbgrader processes")
    options = parser.parse_args()
    for assignment in options.assignments:
        with tempfile.TemporaryDirectory() as scratch:
            _side_by_side(Path(scratch), assignment, options)


def _side_by_side(scratch: Path, typed: str, options: argparse.Namespace) -> None:
    ours, assignment = new_course(scratch / "ours", typed)
    hand_in(ours, assignment, notebooks(ours, assignment, options.students))
    theirs, students = twin(ours, "theirs"), ours.students(assignment)
    sample = students[: options.sample]
    for student in students[len(sample) :]:
        shutil.rmtree(theirs.step("submitted") / student)
    split, drawn = twin(theirs, "split"), twin(theirs, "drawn")
    grade, autograde = ["logitlab", "grade", assignment], ["nbgrader", "autograde", assignment]

    def seconds(course: Course, commands: list[list[str]], idle: list[list[str]]) -> float:
        """`idle` starts up and finds nothing to do. That part does not grow with the class."""
        allowed = (0, 1) if course is drawn else (0,)  # a slow answer's experiment may time out
        whole = measure(*commands, cwd=course.root, allowed=allowed).seconds
        start_up = (
            measure(*idle, cwd=course.root, allowed=allowed).seconds if sample != students else 0
        )
        return start_up + (whole - start_up) * len(students) / len(sample)

    def show(name: str, time: float, ratio: float) -> None:
        scaled = f"   scaled from {len(sample)}" * (sample != students)
        print(f"  {name:25}{time:7.1f} s   {ratio:.1f}x{scaled}", flush=True)

    fast = measure(grade, cwd=ours.root)
    print(f"{assignment}, {len(students)} submissions")
    print(f"  {'logitlab grade':25}{fast.seconds:7.1f} s   peak {fast.peak_mb:.0f} MB", flush=True)
    slow = seconds(theirs, [autograde], [autograde])
    show("nbgrader autograde", slow, slow / fast.seconds)
    if options.split:
        exclude = "--CourseDirectory.student_id_exclude="
        halves = [[*autograde, exclude + ",".join(sample[half::2])] for half in (0, 1)]
        both = seconds(split, halves, halves)
        show("two nbgrader processes", both, both / fast.seconds)
    if options.figures:
        full = seconds(drawn, [[*grade, "--figures"]], [grade])
        show("logitlab grade --figures", full, slow / full)

    if different := [d for d in differences(theirs, ours, assignment)[1] if d.student in sample]:
        raise SystemExit(f"The scores differ: {different}")
    print(f"  scores are equal, cell for cell, for all {len(sample)} that both graded", flush=True)


if __name__ == "__main__":
    main()
