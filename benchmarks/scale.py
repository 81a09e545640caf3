"""Time and memory of `grade` and `export` as a class grows, and of a run with nothing to do.

The simulated class has wrong answers, and by number: 1 in 50 sleeps for a second, 1 in 400 hangs
for the default 30 s, and 1 in 10 has 2 MB of saved output.
"""

import argparse
import base64
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from classes import hand_in, new_course, notebooks
from harness import measure

from logitlab.course import cells
from logitlab.course.cells import Notebook

PICTURE = base64.b64encode(random.Random(0).randbytes(1_500_000)).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[400, 4000])
    parser.add_argument("--nbgrader", action="store_true", help="time its feedback and export too")
    options = parser.parse_args()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            course, assignment = new_course(Path(scratch, "course"), "02")
            hand_in(course, assignment, _realistic(notebooks(course, assignment, size)))
            commands = {
                "logitlab grade": ["logitlab", "grade", assignment],
                "the same again": ["logitlab", "grade", assignment],
                "logitlab export": ["logitlab", "export", assignment],
            }
            if options.nbgrader:
                feedback = ["nbgrader", "generate_feedback", assignment, "--force"]
                commands |= {
                    "nbgrader generate_feedback": feedback,
                    "nbgrader export": ["nbgrader", "export"],
                }
            print(f"{size} submissions")
            for name, command in commands.items():
                took = measure(
                    command, cwd=course.root, allowed=(0, 1) if "grade" in command else (0,)
                )
                print(f"  {name:27}{took.seconds:7.1f} s   peak {took.peak_mb:.0f} MB", flush=True)


def _realistic(work: Iterator[Notebook]) -> Iterator[Notebook]:
    for number, notebook in enumerate(work):
        answer = next(cell for cell in notebook["cells"] if cells.grade_id(cell) == "accuracy")
        if number % 400 == 123:
            answer["source"] = (
                "def accuracy(labels_gt, labels_pred):\n    while True:\n        pass"
            )
        elif number % 50 == 7:
            answer["source"] += "\nimport time\ntime.sleep(1)"
        if number % 10 == 5:
            saved = {"output_type": "display_data", "data": {"image/png": PICTURE}, "metadata": {}}
            answer["outputs"] = [saved]
        yield notebook


if __name__ == "__main__":
    main()
