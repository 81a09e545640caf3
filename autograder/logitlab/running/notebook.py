"""Running a notebook's cells so that a hang or a crash costs only the cell where it happens."""

import dataclasses
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from logitlab.course import cells, code
from logitlab.course.cells import Cell
from logitlab.running import outputs
from logitlab.running.limits import AssignmentLimits
from logitlab.running.messages import MB, Limits, Remember, RunCell, Sit
from logitlab.running.sitting import Reply, Sitting, Stopped

SKIPPED = "Not run while grading: no mark depends on it. `logitlab grade --figures` runs it.\n"
SHORT_SHARE = 0.1  # of the time limit, for code that calls what has already hung
HANGS_IN_FULL = 3  # after so many, every cell that carries no marks gets the short limit
MAX_INCIDENTS = 20  # after so many, such cells are not run
OUTPUT_CELLS = 10  # a notebook keeps as much output as so many cells may have


@dataclass
class NotebookRun:
    sitting: Sitting
    notebook: list[Cell]
    limits: AssignmentLimits
    declared_tests: dict[str, str]  # exercises by the id of their test cell
    incidents: list[str] = field(default_factory=list)
    _hung: list[Cell] = field(default_factory=list)
    _finished_tests: list[Cell] = field(default_factory=list)
    _hung_exercises: set[str] = field(default_factory=set)
    _finished_exercises: set[str] = field(default_factory=set)

    def run(self, figures: bool) -> None:
        """Fill in the cells' outputs. Declared exercises are marked afterwards."""
        idle = self._idle_experiments()
        room = OUTPUT_CELLS * self.limits.usual.output_mb * MB
        for index, cell in enumerate(self.notebook):
            if not cells.is_code(cell) or not cell["source"].strip():
                continue
            if exercise := self.declared_tests.get(cells.grade_id(cell)):
                self._remember(exercise)
            elif index in idle and not figures:
                cell["outputs"] = [outputs.printed(SKIPPED)]
            elif cells.grade_id(cell) or len(self.incidents) < MAX_INCIDENTS:
                produced = self._run_cell(cell, index + 1)
                room -= len(str(produced))
                cell["outputs"] = produced if room > 0 or cells.is_test(cell) else []
        self.sitting.never_replay([RunCell(self.notebook[index]["source"]) for index in idle])

    def changed_after_their_tests(self) -> set[str]:
        """The exercises of which the answer, or something that it uses, is defined further down."""
        running = [c for c in self.notebook if cells.is_code(c) and not cells.is_experiment(c)]
        changed, below = set(), set[str]()
        for index, cell in reversed(list(enumerate(running))):
            exercise = self.declared_tests.get(cells.grade_id(cell))
            if exercise is None:
                below |= code.names(cell["source"]).defined
                continue
            # Seldom is a later name even mentioned above, and following calls takes a while.
            mentioned = {exercise}.union(*(code.names(c["source"]).used for c in running[:index]))
            if below & mentioned and below & self._reach([exercise]):
                changed.add(exercise)
        return changed

    def sit(self, request: Sit, read: Callable[[Any], Reply]) -> Reply:
        """Once an exercise has hung, others that share untried code with it get the short limit."""
        name = request.task.name
        limits = self.limits.of(name)
        if hung := self._hung_exercises:
            reached = self._reach([name])
            suspects = self._reach(hung) - self._reach(self._finished_exercises - hung)
            # Right helpers can hardly mend a hang in code that never mentions them.
            is_past_help = name in hung and request.replace and reached.isdisjoint(request.replace)
            if is_past_help or reached & suspects & self._functions.keys():
                limits = _short(limits)
        try:
            reply = self.sitting.ask(request, limits, read)
        except Stopped as stop:
            hung.update([name] * stop.timed_out)
            raise
        self._finished_exercises.add(name)
        return reply

    def _remember(self, exercise: str) -> None:
        try:
            self.sitting.ask(Remember(exercise), self.limits.usual, lambda reply: None)
        except Stopped as stop:  # by something that an earlier cell left running
            self.incidents.append(f"Code above the check of {exercise} {stop}.")

    def _run_cell(self, cell: Cell, number: int) -> list[outputs.Output]:
        limits = self.limits.of(cells.grade_id(cell))
        limits = _short(limits) if self._expected_to_hang(cell) else limits
        try:
            produced = self.sitting.ask(RunCell(cell["source"]), limits, outputs.read_outputs)
        except Stopped as stop:
            place = cells.label(cell, number)
            self.incidents.append(f"The code in {place} {stop}. Grading went on without it.")
            self._hung += [cell] * stop.timed_out
            self._salvage(cell, _short(limits))
            return [outputs.error("Stopped", f"This cell {stop}.")]
        self._finished_tests += [cell] * cells.is_test(cell)
        return produced

    def _salvage(self, cell: Cell, limits: Limits) -> None:
        """A right function is still right when the line below it hangs."""
        every_name = code.names(cell["source"]).used
        attempts = (code.only_definitions(cell["source"], a) for a in (self._functions, every_name))
        for source in dict.fromkeys(attempts):
            try:
                return self.sitting.ask(RunCell(source), limits, lambda reply: None)
            except Stopped:
                continue
        return None

    def _expected_to_hang(self, cell: Cell) -> bool:
        if not self._hung:
            return False
        if not cells.is_test(cell):
            often = len(self._hung) >= HANGS_IN_FULL and not cells.grade_id(cell)
            return often or bool(self._calls([cell]) & self._calls(self._hung))
        # A student's own endless experiment says nothing about how long a test will take.
        suspects = self._calls(filter(cells.is_test, self._hung)) - self._calls(
            self._finished_tests
        )
        return bool(self._calls([cell]) & suspects)

    def _calls(self, some: Iterable[Cell]) -> set[str]:
        """The notebook's own functions that running these cells may call."""
        used = [name for cell in some for name in code.used_at_once(cell["source"])]
        return self._reach(used) & self._functions.keys()

    def _reach(self, names: Collection[str]) -> set[str]:
        reached, pending = set(names), list(names)
        while pending:
            new = self._functions.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return reached

    @cached_property
    def _functions(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for cell in filter(cells.is_code, self.notebook):
            for name, used in code.functions(cell["source"]).items():
                found.setdefault(name, set()).update(used)
        return found

    def _idle_experiments(self) -> set[int]:
        """The experiments that import nothing, and define nothing which other code uses."""
        running = [(i, cell) for i, cell in enumerate(self.notebook) if cells.is_code(cell)]
        optional = {i for i, c in running if cells.is_experiment(c) and not cells.is_answer(c)}
        others = (code.names(cell["source"]) for i, cell in running if i not in optional)
        idle, needed = set(), set[str]().union(*(names.used_in_functions for names in others))
        for index, cell in reversed(running):
            names, imports = code.names(cell["source"]), "import " in cell["source"]
            if index in optional and not imports and needed.isdisjoint(names.defined):
                idle.add(index)
            else:
                needed |= names.used
        return idle


def _short(limits: Limits) -> Limits:
    seconds = max(limits.seconds * SHORT_SHARE, min(limits.seconds, 0.5))
    return dataclasses.replace(limits, seconds=seconds)
