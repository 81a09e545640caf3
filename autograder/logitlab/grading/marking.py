"""Marking declared exercises. `logitlab grade` and stock nbgrader both come through here.

The order keeps secrets from coming back out. Practice cases go first, and only they supply text
for feedback. Hidden cases go next. Reference functions go last, for follow-through credit, and
each arrives only when every exercise up to its own has been marked.

To train a model twice is dear, so an exercise with held-out data is practised only if it failed
in a way of its own: at the very end, in a new process that has seen none of this.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from labkit import frozen
from labkit.calling import Outcome
from labkit.compare import SameFormula
from labkit.judge import judge, judge_mistake
from labkit.report import Report, Verdict
from logitlab.course.key import Entry
from logitlab.running.messages import Sit

Sitter = Callable[[Sit], tuple[list[Outcome], list[str]]]
ONLY_HIDDEN = "It fails on other inputs of the same kind as the practice cases."


class Interrupted(Exception):
    """The answer hung or crashed. The message completes "It …"."""


@dataclass(frozen=True)
class _Attempt:
    entry: Entry
    at_end: bool
    hidden: Report


@dataclass
class Marking:
    sit: Sitter
    restart: Callable[[], object] | None = None  # given only if nothing can outlive a restart
    incidents: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    # From which part on an answer is not run again, and why.
    _stopped: dict[tuple[str, bool], tuple[int, str]] = field(default_factory=dict)
    _practised: dict[tuple[str, bool], Report] = field(default_factory=dict)

    def mark(self, entries: list[Entry], changed_later: Collection[str] = ()) -> dict[str, Report]:
        """One that is `changed_later`, or lacks a name, is also tried as the last cell left it."""

        def is_unsettled(report: Report) -> bool:
            return report.exercise in changed_later or report.problem.startswith("NameError")

        first = [entry for entry in entries if not self._can_wait(entry)]
        practice = [self._practise(entry, False) for entry in first]
        for entry, report in zip(first, practice, strict=True):
            if is_unsettled(report):
                self._practise(entry, True)

        best = {entry.name: self._attempt(entry, False) for entry in entries}
        for entry in entries:
            earlier = best[entry.name]
            seen = self._practised.get((entry.name, False), earlier.hidden)
            if earlier.hidden.share < 1 and is_unsettled(seen):
                best[entry.name] = max(earlier, self._attempt(entry, True), key=_merit)
        for name in (name for name, attempt in best.items() if attempt.at_end):
            self.repairs.append(
                f"`{name}` was marked as cells further down the notebook define it."
            )

        helped: dict[str, Report] = {}
        # For each function that went wrong above, the ones at the root of its trouble.
        faults: dict[str, list[str]] = {}
        for name, attempt in sorted(best.items(), key=lambda item: len(item[1].entry.cells_above)):
            if second := self._follow_through(attempt, faults):
                helped[name] = second
            if attempt.hidden.share < 1:
                report = second or attempt.hidden
                faults[name] = report.follow_through + [name] * (report.share < 1)

        if self.restart:
            self.restart()  # the new process starts only if something is asked of it
        return {name: helped.get(name) or self._feedback(attempt) for name, attempt in best.items()}

    def _can_wait(self, entry: Entry) -> bool:
        held_out = any(case.held_out for part in entry.hidden.parts for case in part.cases)
        return held_out and self.restart is not None

    def _practise(self, entry: Entry, at_end: bool) -> Report:
        if (entry.name, at_end) not in self._practised:
            self._practised[entry.name, at_end] = self._judge(_shown(entry), at_end)[0]
        return self._practised[entry.name, at_end]

    def _attempt(self, entry: Entry, at_end: bool) -> _Attempt:
        if _shown(entry) is entry.hidden:
            return _Attempt(entry, at_end, self._practise(entry, at_end))
        return _Attempt(entry, at_end, self._judge(entry.hidden, at_end)[0])

    def _feedback(self, attempt: _Attempt) -> Report:
        """The hidden cases' marks and hint, with the practice cases' words and example."""
        hidden = attempt.hidden
        report = replace(hidden, problem="", where="", example=None)
        if hidden.share == 1 or hidden.verdict == Verdict.NOT_ATTEMPTED:
            return report
        if self._can_wait(attempt.entry) and hidden.mistake and not hidden.where:
            shown = judge_mistake(attempt.entry.practice, hidden.mistake)
        else:
            shown = self._practise(attempt.entry, attempt.at_end)
        if _first_failure(shown) != _first_failure(hidden):
            return replace(report, problem=ONLY_HIDDEN)
        return replace(report, problem=shown.problem, where=shown.where, example=shown.example)

    def _follow_through(self, attempt: _Attempt, faults: dict[str, list[str]]) -> Report | None:
        entry, first = attempt.entry, attempt.hidden
        if first.share == 1 or first.verdict == Verdict.NOT_ATTEMPTED or not entry.functions_above:
            return None
        if not entry.hidden.parts[0].task.is_function:
            return None
        if faults.keys() & entry.functions_above:  # its hang may have been inherited
            self._stopped.pop((entry.name, attempt.at_end), None)
        second, called = self._judge(entry.hidden, attempt.at_end, entry)
        improved = second.share > first.share or (second.mistake and not first.mistake)
        if not called or not improved or second.share < first.share:
            return None
        replaced = list({root: 0 for name in called for root in faults.get(name, [])}) or called
        listed = " and ".join(f"`{name}`" for name in replaced)
        note = f"Marked with a right {listed} in place of yours, so that one slip is charged once."
        problem = "" if second.share == 1 else "It still fails with that help."
        return replace(
            second, problem=problem, where="", example=None, notes=[note], follow_through=replaced
        )

    def _judge(
        self, exercise: frozen.Exercise, at_end: bool, helped: Entry | None = None
    ) -> tuple[Report, list[str]]:
        """The report, and the reference functions that the answer called."""
        name, outcomes, called = exercise.name, [], set()
        cells, functions = (helped.cells_above, helped.functions_above) if helped else ([], [])
        others = [other for other, when in self._stopped if other != name and when == at_end]
        for index, part in enumerate(exercise.parts):
            first_lost, cause = self._stopped.get((name, at_end), (len(exercise.parts), ""))
            if index < first_lost:
                try:
                    calls, used = self.sit(Sit(part.task, at_end, others, cells, functions))
                    outcomes.append(calls)
                    called.update(used)
                    continue
                except Interrupted as stop:
                    self._stopped[name, at_end] = index, (cause := str(stop))
                    if (incident := f"`{name}` {cause}.") not in self.incidents:
                        self.incidents.append(incident)
            outcomes.append([Outcome(error=f"It {cause}.")] * len(part.cases))
        return judge(exercise, outcomes), [other for other in functions if other in called]


def points_earned(entry: Entry, report: Report) -> float:
    return entry.points if report.share == 1 else round(entry.points * report.share, 4)


def _shown(entry: Entry) -> frozen.Exercise:
    """The cases that feedback may quote. A formula's draws never leave the judge, nor show."""
    is_formula = isinstance(entry.hidden.parts[0].compare, SameFormula)
    return entry.hidden if is_formula else entry.practice


def _merit(attempt: _Attempt) -> tuple[float, bool]:
    return attempt.hidden.share, attempt.hidden.verdict != Verdict.NOT_ATTEMPTED


def _first_failure(report: Report) -> str:
    return next((part.name for part in report.parts if part.credit < 1), "")
