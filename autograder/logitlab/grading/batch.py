"""`logitlab grade`: find what is new or changed, grade it, and record it."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace

from logitlab.course import exported, submission
from logitlab.course.database import Scores, auto_scores
from logitlab.course.layout import Course
from logitlab.course.master import require_torch_if_used
from logitlab.course.results import Result, Status, read_result
from logitlab.grading.canary import Canary
from logitlab.grading.cluster import open_cluster
from logitlab.grading.one import working_files
from logitlab.grading.plan import Plan, basis, make_plan
from logitlab.grading.pool import Workers, needs_of, open_pool
from logitlab.grading.staging import Staged, stage
from logitlab.running.threads import available_cores

SECONDS_BETWEEN_SAVES = 2.0
BATCH = 200


@dataclass(frozen=True)
class Options:
    jobs: int | None = None  # one a core
    force: bool = False
    figures: bool = False
    confined: bool = True
    fork: bool = True
    students: frozenset[str] = frozenset()  # empty means everyone
    scheduler: str = ""  # the address of a Dask cluster


@dataclass(frozen=True)
class Move:
    """An automatic score that a regrade changed."""

    student: str
    cells: dict[str, tuple[float | None, float | None]]
    because: list[str]


@dataclass
class Summary:
    results: dict[str, Result] = field(default_factory=dict)  # the whole class
    graded: list[str] = field(default_factory=list)  # in this run
    moves: list[Move] = field(default_factory=list)
    withdrew_exports: bool = False


def grade_class(
    course: Course,
    assignment: str,
    options: Options,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    require_torch_if_used(course, assignment)
    return _Run(course, assignment, options, on_progress).finish()


class _Run:
    def __init__(
        self,
        course: Course,
        assignment: str,
        options: Options,
        on_progress: Callable[[int, int], None],
    ) -> None:
        self.course, self.assignment, self.options = course, assignment, options
        self.on_progress = on_progress
        self.basis = basis(course, assignment)
        self.graded_from = functools.cache(self._graded_from)
        self.summary = Summary()
        self.stack = contextlib.ExitStack()
        self.pending: dict[str, Future[Staged]] = {}
        everyone = course.students(assignment)
        self.students = [s for s in everyone if not options.students or s in options.students]
        self.earlier = {
            student: result
            for student in self.students
            if (result := read_result(course.folder("autograded", assignment, student)))
        }

    def finish(self) -> Summary:
        with self.stack:
            for student in self.students:
                if self.options.force or self._out_of_date(student):
                    self._start(student)
            recorded = auto_scores(self.course, self.assignment)
            for student, result in self.earlier.items():
                if _not_recorded(result, recorded) and student not in self.pending:
                    self._start(student)
            self.summary.results = dict(self.earlier)
            if self.pending:
                self._record_as_they_finish(recorded)
        return self.summary

    def _record_as_they_finish(self, recorded: dict[str, Scores]) -> None:
        # nbgrader takes a second to import, so the workers are set going first.
        from logitlab.course.gradebook import open_gradebook, record_master
        from logitlab.grading.record import record

        course, assignment = self.course, self.assignment
        gradebook = self.stack.enter_context(open_gradebook(course))
        record_master(course, gradebook, assignment, self.plan.templates)
        for batch in self._batches():
            changed = [s.result.student for s in batch if self._differs(s.result, recorded)]
            self.summary.withdrew_exports |= exported.withdraw(course, assignment, changed)
            if readable := [s for s in batch if s.result.status == Status.GRADED]:
                record(course, gradebook, assignment, readable)
            for staged in batch:
                staged.publish()
                self._note(staged.result, recorded.get(staged.result.student))

    @functools.cached_property
    def workers(self) -> Workers:
        options = self.options
        needs = needs_of(
            self.course, self.assignment, options.confined, options.fork, options.figures
        )
        if options.scheduler:
            return self.stack.enter_context(open_cluster(options.scheduler, needs))
        jobs = min(options.jobs or available_cores(), len(self.students))
        return self.stack.enter_context(open_pool(needs, jobs))

    @functools.cached_property
    def threads(self) -> ThreadPoolExecutor:
        threads = ThreadPoolExecutor(self.workers.jobs)
        self.stack.callback(threads.shutdown, cancel_futures=True)
        self.stack.callback(self.workers.cancel)
        return threads

    @functools.cached_property
    def plan(self) -> Plan:
        return make_plan(self.course, self.assignment, self.options.figures)

    @functools.cached_property
    def canary(self) -> Canary:
        return Canary(self.workers, self.plan, self.course.folder("source", self.assignment))

    def _graded_from(self, student: str) -> dict[str, str]:
        return self.basis | {"submission": submission.digest(self.course, self.assignment, student)}

    def _out_of_date(self, student: str) -> bool:
        if (earlier := self.earlier.get(student)) is None:
            return True
        return earlier.graded_from != self.graded_from(student) or self.options.figures

    def _start(self, student: str) -> None:
        threads = self.threads  # first, so that the workers warm up while the plan is made
        self.pending[student] = threads.submit(self._grade, self.plan, student)

    def _grade(self, plan: Plan, student: str) -> Staged:
        course = self.course
        folder = course.folder("submitted", self.assignment, student)
        graded_from = self.graded_from(student)
        graded = self.workers.grade(plan, student, folder)
        if self.options.confined:
            self.canary.check(graded)
        result = replace(graded.result, graded_from=graded_from, confined=self.options.confined)
        graded = replace(graded, result=result)
        files = working_files(plan, folder) if graded.notebooks else {}
        target = course.folder("autograded", self.assignment, student)
        return stage(graded, files, target)

    def _batches(self) -> Iterator[list[Staged]]:
        batch, saved, total = [], time.monotonic(), len(self.pending)
        self.on_progress(0, total)
        for done, future in enumerate(as_completed(self.pending.values()), 1):
            batch.append(future.result())
            self.on_progress(done, total)
            overdue = time.monotonic() - saved > SECONDS_BETWEEN_SAVES
            if overdue or len(batch) == BATCH or done == total:
                yield batch
                batch, saved = [], time.monotonic()

    def _differs(self, result: Result, recorded: dict[str, Scores]) -> bool:
        """Whether what was exported of this student is now out of date."""
        if (earlier := self.earlier.get(result.student)) is None:
            return True
        if _not_recorded(result, recorded):
            return True
        upgraded = earlier.graded_from | {"grader": self.basis["grader"]}
        return replace(earlier, graded_from=upgraded) != result

    def _note(self, result: Result, before: Scores | None) -> None:
        student, after = result.student, result.scores
        self.summary.results[student] = result
        self.summary.graded.append(student)
        if (earlier := self.earlier.get(student)) and earlier.marks:
            before = earlier.scores  # a build may have taken cells out of the gradebook since
        if before is None or result.status != Status.GRADED:
            return
        moved = {
            cell[1]: (before.get(cell), after.get(cell))
            for cell in before | after
            if (before.get(cell) or 0) != (after.get(cell) or 0)
        }
        if moved:
            old = earlier.graded_from if earlier else {"grader": ""}
            because = [part for part in old if old[part] != result.graded_from.get(part)]
            self.summary.moves.append(Move(student, moved, because))


def _not_recorded(result: Result, recorded: dict[str, Scores]) -> bool:
    return result.status == Status.GRADED and recorded.get(result.student, {}) != result.scores
