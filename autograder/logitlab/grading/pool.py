"""Workers on this machine. Each call of `grade` takes one, and judges in the calling thread."""

import contextlib
import queue
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from logitlab.course.kernelspec import foreign_kernel
from logitlab.course.layout import Course
from logitlab.course.master import master_imports
from logitlab.grading.one import Graded, grade_one
from logitlab.grading.plan import Plan, limits_of
from logitlab.running.access import Access, read_access
from logitlab.running.launch import Launch, can_fork, launchers, require_confinement
from logitlab.running.messages import Setup
from logitlab.running.readable import course_secrets, readable_paths
from logitlab.running.sitting import Sitting
from logitlab.running.watchdog import Watchdog

ALWAYS_PRELOADED = ["numpy", "numpy.random", "matplotlib.font_manager"]  # which writes a cache


class Workers(Protocol):
    @property
    def jobs(self) -> int:
        """How many threads may usefully call `grade` at once."""

    def grade(self, plan: Plan, student: str, folder: Path) -> Graded: ...

    def cancel(self) -> None:
        """Make every call that is under way raise soon."""


@dataclass(frozen=True)
class Needs:
    """What an assignment asks of workers, on whichever machine they are."""

    setup: Setup
    secrets: list[Path]
    confined: bool
    fork: bool
    access: Access = field(default_factory=Access)


def needs_of(
    course: Course, assignment: str, confined: bool = True, fork: bool = True, figures: bool = False
) -> Needs:
    imports = [m for m in master_imports(course, assignment) if not m.startswith("logitlab")]
    imports += ["matplotlib.pyplot"] * figures
    kernel = foreign_kernel(course, assignment)
    preload = ["logitlab.running.kernels"] if kernel else ALWAYS_PRELOADED + imports
    setup = Setup(preload, None, limits_of(course, assignment).ceiling, kernel)
    return Needs(setup, course_secrets(course), confined, fork, read_access(course))


@dataclass(frozen=True)
class Pool:
    jobs: int
    _idle: "queue.SimpleQueue[Launch]"
    _watchdog: Watchdog
    _scratch: Path
    _confined: bool

    def grade(self, plan: Plan, student: str, folder: Path) -> Graded:
        launch = self._idle.get()

        def open_sitting(files: Mapping[str, Path]) -> Sitting:
            return Sitting(launch, self._watchdog, self._scratch, files, self._confined)

        try:
            return grade_one(plan, student, folder, open_sitting)
        finally:
            self._idle.put(launch)

    def cancel(self) -> None:
        self._watchdog.cancelled = True


@contextlib.contextmanager
def open_pool(needs: Needs, jobs: int) -> Iterator[Pool]:
    """The workers warm up in the background from here on."""
    with contextlib.ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="logitlab-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder)).resolve()
        setup = needs.setup
        if needs.confined:
            require_confinement()
            readable = readable_paths([*needs.secrets, scratch], needs.access.read, setup.kernel)
            setup = replace(setup, readable=readable)
        elif setup.user is not None:
            scratch.chmod(0o711)  # each working folder lies inside it
        idle: queue.SimpleQueue[Launch] = queue.SimpleQueue()
        fork = needs.fork and can_fork()
        ready = launchers(setup, jobs, scratch, fork, needs.access.environment)
        for launch in stack.enter_context(ready):
            idle.put(launch)
        watchdog = Watchdog()
        stack.enter_context(watchdog.running())
        yield Pool(jobs, idle, watchdog, scratch, needs.confined)
