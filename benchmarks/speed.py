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
    parser.add_argument("--sample", type=int, help="give nbgrader only so many, and scale its time")
    parser.add_argument("--figures", action="store_true", help="also time `grade --figures`")
    parser.add_argument("--split", action="store_true", help="also time two nbgrader processes")
    options = parser.parse_args()
    for assignment in options.assignments:
        with tempfile.TemporaryDirectory() as scratch:
            _side_by_side(Path(scratch), assignment, options)


def _side_by_side(scratch: Path, typed: str, options: argparse.Namespace) -> None:
    ours, assignment = new_course(scratch / "ours", typed)
    hand_in(ours, assignment, notebooks(ours, assignment, options.students))
    drawn, theirs = twin(ours, "drawn"), twin(ours, "theirs")
    students = ours.students(assignment)
    sample = students[: options.sample]
    for student in students[len(sample) :]:
        shutil.rmtree(theirs.step("submitted") / student)
    split = twin(theirs, "split")

    fast = measure(["logitlab", "grade", assignment], cwd=ours.root)
    print(f"{assignment}, {len(students)} submissions", flush=True)
    print(
        f"  logitlab grade           {fast.seconds:7.1f} s   peak {fast.peak_mb:.0f} MB", flush=True
    )
    slow = _nbgrader_seconds(theirs, assignment, [sample], len(students))
    note = f"   scaled from {len(sample)}" * (sample != students)
    print(
        f"  nbgrader autograde       {slow:7.1f} s   {slow / fast.seconds:.1f}x{note}", flush=True
    )
    if options.split:
        both = _nbgrader_seconds(split, assignment, [sample[::2], sample[1::2]], len(students))
        print(f"  two nbgrader processes   {both:7.1f} s   {both / fast.seconds:.1f}x{note}")
    if options.figures:
        full = measure(["logitlab", "grade", assignment, "--figures"], cwd=drawn.root).seconds
        print(f"  logitlab grade --figures {full:7.1f} s   {slow / full:.1f}x")

    different = [d for d in differences(theirs, ours, assignment)[1] if d.student in sample]
    if different:
        raise SystemExit(f"The scores differ: {different}")
    print(f"  scores are equal, cell for cell, for all {len(sample)} that both graded", flush=True)


def _nbgrader_seconds(course: Course, assignment: str, shares: list[list[str]], size: int) -> float:
    everyone = course.students(assignment)
    commands = [
        ["nbgrader", "autograde", assignment]
        + [f"--CourseDirectory.student_id_exclude={','.join(others)}"] * bool(others)
        for others in ([s for s in everyone if s not in share] for share in shares)
    ]
    seconds = measure(*commands, cwd=course.root).seconds
    if len(everyone) == size:
        return seconds
    # Run again, it starts up and finds nothing to do. That part does not grow with the class.
    start_up = measure(*commands, cwd=course.root).seconds
    return start_up + (seconds - start_up) * size / len(everyone)


if __name__ == "__main__":
    main()
