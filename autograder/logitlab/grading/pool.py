"""Grading many submissions at once: a judge thread and a student's process for each core."""

import contextlib
import queue
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from logitlab.course.layout import Course
from logitlab.course.master import master_imports
from logitlab.grading.one import OpenSitting
from logitlab.grading.plan import limits_of
from logitlab.running.launch import Launch, can_fork, launchers, require_confinement
from logitlab.running.messages import Setup
from logitlab.running.readable import readable_paths
from logitlab.running.sitting import Sitting
from logitlab.running.watchdog import Watchdog

Done = TypeVar("Done")
ALWAYS_PRELOADED = ["numpy", "numpy.random", "matplotlib.pyplot"]


@dataclass(frozen=True)
class Pool:
    _threads: ThreadPoolExecutor
    _idle: "queue.SimpleQueue[Launch]"
    _watchdog: Watchdog
    _scratch: Path

    def submit(self, work: Callable[[OpenSitting], Done]) -> Future[Done]:
        return self._threads.submit(self._with_launcher, work)

    def _with_launcher(self, work: Callable[[OpenSitting], Done]) -> Done:
        launch = self._idle.get()

        def open_sitting(files: Mapping[str, Path]) -> Sitting:
            return Sitting(launch, self._watchdog, self._scratch, files)

        try:
            return work(open_sitting)
        finally:
            self._idle.put(launch)


@contextlib.contextmanager
def open_pool(
    course: Course, assignment: str, jobs: int, confined: bool = True, fork: bool = True
) -> Iterator[Pool]:
    """The workers warm up in the background from here on."""
    if confined:
        require_confinement()
    imports = [
        name for name in master_imports(course, assignment) if not name.startswith("logitlab")
    ]
    with contextlib.ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="logitlab-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder)).resolve()
        readable = readable_paths(course, scratch) if confined else None
        setup = Setup(ALWAYS_PRELOADED + imports, readable, limits_of(course, assignment).ceiling)
        idle: queue.SimpleQueue[Launch] = queue.SimpleQueue()
        for launch in stack.enter_context(launchers(setup, jobs, scratch, fork and can_fork())):
            idle.put(launch)
        watchdog = Watchdog()
        stack.enter_context(watchdog.running())
        threads = ThreadPoolExecutor(jobs)
        try:
            yield Pool(threads, idle, watchdog, scratch)
        finally:
            watchdog.cancelled = True
            threads.shutdown(cancel_futures=True)
