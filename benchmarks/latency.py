"""What people wait for: `check`, `import labkit`, `logitlab --help` and the demo."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import measure

from logitlab.course.layout import Course
from logitlab.course.master import Master

REPEATS = 5
# In a fresh interpreter, so that the first check pays for loading the cases and the grammar.
CHECKS = """
import json, sys, time
cells, names = json.load(sys.stdin)
for _cell in cells:
    exec(_cell)
_times = {}
for _name in names:
    _start = time.perf_counter()
    check(_name)
    _times[_name] = time.perf_counter() - _start
print(json.dumps(_times))
"""
IMPORT = (
    "import numpy, time; t = time.perf_counter(); import labkit; print(time.perf_counter() - t)"
)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(f"logitlab demo: {measure(['logitlab', 'demo'], cwd=folder).seconds:.1f} s")
        helps = [measure(["logitlab", "--help"], cwd=folder).seconds for _ in range(REPEATS)]
        print(f"logitlab --help: {statistics.median(helps):.2f} s")
        imports = [float(_python(IMPORT, folder)) for _ in range(REPEATS)]
        print(f"import labkit, after NumPy: {statistics.median(imports) * 1000:.0f} ms")

        course = Course.open(folder / "demo-course")
        for assignment in course.assignments():
            master = Master.load(course, assignment)
            given = json.dumps([master.reference.cells, list(master.exercises)])
            release = course.folder("release", assignment)
            runs = [json.loads(_python(CHECKS, release, given)) for _ in range(REPEATS)]
            times = {name: statistics.median(run[name] for run in runs) * 1000 for name in runs[0]}
            slowest = max(times, key=times.__getitem__)
            typical = statistics.median(times.values())
            print(f"{assignment}: check takes {typical:.0f} ms; {slowest} {times[slowest]:.0f} ms")


def _python(script: str, folder: Path, given: str = "") -> str:
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, input=given, text=True).splitlines()[-1]


if __name__ == "__main__":
    main()
