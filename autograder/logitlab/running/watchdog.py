"""Holds a student's processes to their limits, from outside."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from logitlab.running.launch import kill, members
from logitlab.running.messages import MB, Limits

TICK = 0.05
MAX_FILES = 20_000
# However busy the machine, a step ends after this many times its limit on the clock.
PATIENCE = 20


@dataclass
class Watch:
    pid: int
    folder: Path
    handed_in: int  # bytes that were in the folder to begin with
    limits: Limits = Limits()  # noqa: RUF009
    seconds: float = 0.0  # charged to the step under way
    cpu: float | None = None
    ticks: int = 0
    baseline: int = 0  # resident bytes of an idle process
    broke: str = ""
    timed_out: bool = False

    def begin(self, limits: Limits) -> None:
        self.limits, self.seconds = limits, 0.0


class Watchdog:
    """One thread for all jobs. It looks only at processes that have lived for a whole tick."""

    def __init__(self) -> None:
        self.watches: dict[int, Watch] = {}
        self.cancelled = False

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        finished = threading.Event()
        thread = threading.Thread(target=self._patrol, args=(finished,))
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()

    def _patrol(self, finished: threading.Event) -> None:
        last = time.monotonic()
        while not finished.wait(TICK):
            now = time.monotonic()
            elapsed, last = min(now - last, 1.0), now  # a laptop may have slept
            watches = list(self.watches.values())
            groups = members([watch.pid for watch in watches if watch.ticks])
            for watch in watches:
                watch.ticks += 1
                if self.cancelled or (
                    watch.pid in groups and not _within_limits(watch, groups[watch.pid], elapsed)
                ):
                    kill(watch.pid)


def _within_limits(watch: Watch, group: list[psutil.Process], elapsed: float) -> bool:
    limits = watch.limits
    if len(group) > limits.processes:
        watch.broke = f"started more than {limits.processes:g} processes"
        return False
    cpu, resident, states = 0.0, [], {}
    for process in group:
        with contextlib.suppress(psutil.Error), process.oneshot():
            states[process.pid] = process.status()
            cpu += sum(process.cpu_times()[:4])
            resident.append(process.memory_info().rss)
    if states.get(watch.pid) == psutil.STATUS_ZOMBIE:  # its children may hold its channel open
        return False

    # Time spent waiting for a core is the machine's, not the student's. Time asleep is theirs.
    used, watch.cpu = cpu - (cpu if watch.cpu is None else watch.cpu), cpu
    busy = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP} & set(states.values())
    watch.seconds += min(elapsed, max(used, elapsed / PATIENCE)) if busy else elapsed
    if watch.seconds > limits.seconds:
        watch.broke, watch.timed_out = f"ran for more than {limits.seconds:g} s", True
    elif sum(max(0, size - watch.baseline) for size in resident) > limits.memory_mb * MB:
        watch.broke = f"used more than {limits.memory_mb:g} MB of memory"
    elif watch.ticks % 4 == 0 and _disk_use(watch.folder) - watch.handed_in > limits.files_mb * MB:
        watch.broke = f"wrote more than {limits.files_mb:g} MB or {MAX_FILES:,} files"
    return not watch.broke


def _disk_use(folder: Path) -> float:
    size, count, pending = 0, 0, [str(folder)]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if (count := count + 1) > MAX_FILES:
                    return float("inf")
                size += entry.stat(follow_symlinks=False).st_size
                pending += [entry.path] * entry.is_dir(follow_symlinks=False)
    return size
