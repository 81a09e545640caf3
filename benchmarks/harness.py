"""Running whole commands, and measuring their time and memory."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from logitlab.course.layout import Course

SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float  # proportional set size, summed over the command's processes


def start(program: str, *arguments: str, cwd: Path) -> subprocess.Popen[bytes]:
    programs = Path(sys.executable).parent
    path = os.pathsep.join([str(programs), os.environ["PATH"]])
    with (cwd / f"{program}.log").open("ab") as log:
        command = [str(programs / program), *arguments]
        return subprocess.Popen(
            command, cwd=cwd, stdout=log, stderr=log, env=os.environ | {"PATH": path}
        )


def measure(
    *commands: list[str], cwd: Path, allowed: tuple[int, ...] = (0,), memory: bool = True
) -> Measured:
    """Run the commands side by side, until the last one ends. Sampling memory costs a little."""
    started, peak, sampled = time.perf_counter(), 0, 0.0
    running = [start(*command, cwd=cwd) for command in commands]
    while any(process.poll() is None for process in running):
        time.sleep(0.01)
        if memory and time.perf_counter() - sampled > SAMPLE_SECONDS:
            peak = max(peak, sum(_memory(process.pid) for process in running))
            sampled = time.perf_counter()
    seconds = time.perf_counter() - started
    for command, process in zip(commands, running, strict=True):
        if process.returncode not in allowed:
            log = (cwd / f"{command[0]}.log").read_text()[-3000:]
            raise SystemExit(f"{' '.join(command)} ended with status {process.returncode}:\n{log}")
    return Measured(seconds, peak / 2**20)


def twin(course: Course, name: str) -> Course:
    return Course.open(shutil.copytree(course.root, course.root.with_name(name)))


def _memory(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in (root := psutil.Process(pid), *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
