"""Print the table of odd submissions in docs/fairness.md: `python benchmarks/fairness.py`."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

import psutil
from harness import measure, start, twin
from odd_submissions import ASSIGNMENT, CASES, hand_in

from logitlab.course.database import auto_scores
from logitlab.course.layout import Course
from logitlab.course.results import Status, read_result

GIVE_UP_SECONDS = 90


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(["logitlab", "init", "ours"], cwd=Path(scratch))
        ours = Course.open(Path(scratch, "ours"))
        theirs = twin(ours, "theirs")
        for course in (ours, theirs):
            hand_in(course)
        measure(["logitlab", "grade", ASSIGNMENT], cwd=ours.root, allowed=(0, 1))
        # One run each, because one odd notebook can end nbgrader's run for the whole class.
        finished = {case.student: _autograde(theirs, case.student) for case in CASES}
        our_scores, their_scores = _totals(ours), _totals(theirs)

        print("| Submission | Fair | logitlab | nbgrader |\n|---|--:|--:|--:|")
        fair = [0, 0]
        for case in CASES:
            result = read_result(ours.folder("autograded", ASSIGNMENT, case.student))
            refused = result is not None and result.status == Status.UNREADABLE
            wanted = "unreadable" if case.fair is None else f"{case.fair:g}"
            mine = "unreadable" if refused else f"{our_scores[case.student]:g}"
            stock = f"{their_scores.get(case.student, 0):g}"  # what `nbgrader export` writes
            stock = stock if finished[case.student] else "never ends"
            fair = [fair[0] + (mine == wanted), fair[1] + (stock == wanted)]
            shown = [got if got == wanted else f"**{got}** ✗" for got in (mine, stock)]
            print(f"| {case.description} | {wanted} | {' | '.join(shown)} |")
        print(f"| **Graded fairly, of {len(CASES)}** | | **{fair[0]}** | **{fair[1]}** |")


def _autograde(course: Course, student: str) -> bool:
    process = start("nbgrader", "autograde", ASSIGNMENT, f"--student={student}", cwd=course.root)
    try:
        process.wait(GIVE_UP_SECONDS)
    except subprocess.TimeoutExpired:
        root = psutil.Process(process.pid)
        for started in (*root.children(recursive=True), root):
            with contextlib.suppress(psutil.Error):
                started.kill()
        return False
    return True


def _totals(course: Course) -> dict[str, float]:
    scores = auto_scores(course, ASSIGNMENT)
    return {student: sum(filter(None, marks.values())) for student, marks in scores.items()}


if __name__ == "__main__":
    main()
