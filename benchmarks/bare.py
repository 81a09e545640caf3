"""`logitlab grade` beside the bare compute of the same submissions.

The bare compute is the students' own code alone: their cells, less the experiments, and one call
for each hidden input. A warm process on each core shares it out. Nothing is imported, repaired,
confined, judged or written in that time.
"""

import argparse
import contextlib
import multiprocessing
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from logitlab.running.threads import ONE_THREAD, available_cores

os.environ.update(ONE_THREAD)  # before NumPy is imported

from classes import hand_in, new_course, notebooks
from harness import measure

from labkit.calling import run
from logitlab.course import cells
from logitlab.course.cells import Notebook
from logitlab.course.key import Key, load_key
from logitlab.declare.reference import execute

KEY: Key = {}  # the processes inherit it, so that sending it is not timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", nargs="?", default="06")
    parser.add_argument("--students", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        course, assignment = new_course(Path(scratch, "course"), options.assignment)
        work = list(notebooks(course, assignment, options.students))
        hand_in(course, assignment, work)
        ours = measure(["logitlab", "grade", assignment], cwd=course.root, memory=False)
        KEY.update(load_key(course, assignment))
    _compute(work[0])  # for its imports
    with multiprocessing.get_context("fork").Pool(available_cores()) as pool:
        started = time.perf_counter()
        pool.map(_compute, work, chunksize=5)
        bare = time.perf_counter() - started
    print(f"{assignment}, {len(work)} submissions")
    print(f"  bare compute over {available_cores()} cores {bare:7.1f} s")
    print(f"  logitlab grade            {ours.seconds:7.1f} s   {ours.seconds / bare:.2f}x")


def _compute(notebook: Notebook) -> None:
    code = [c for c in notebook["cells"] if cells.is_code(c) and not cells.is_test(c)]
    sources = [cell["source"] for cell in code if not cells.is_experiment(cell)]
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for source in sources:
        with contextlib.suppress(Exception):  # as a notebook goes on after an error
            execute(source, namespace)
    for entry in KEY.values():
        for part in entry.hidden.parts:
            run(part.task, namespace)


if __name__ == "__main__":
    main()
