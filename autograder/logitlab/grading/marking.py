"""Marking declared exercises. `logitlab grade` and stock nbgrader both come through here.

The order keeps secrets from coming back out. Practice cases go first, and only they supply text
for feedback. Hidden cases go next. Reference functions go last, for follow-through credit, and
each arrives only when every exercise up to its own has been marked.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from labkit import frozen
from labkit.calling import Outcome
from labkit.compare import SameFormula
from labkit.judge import judge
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
    practice: Report
    hidden: Report


@dataclass
class Marking:
    sit: Sitter
    incidents: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    # From which part on an answer is not run again, and why.
    _stopped: dict[tuple[str, bool], tuple[int, str]] = field(default_factory=dict)

    def mark(self, entries: list[Entry], changed_later: Collection[str] = ()) -> dict[str, Report]:
        """One that is `changed_later`, or lacks a name, is also tried as the last cell left it."""
        practice = [(entry, False, self._judge(_shown(entry), False)[0]) for entry in entries]
        practice += [
            (entry, True, self._judge(_shown(entry), True)[0])
            for entry, _, report in practice
            if entry.name in changed_later or report.problem.startswith("NameError")
        ]

        best: dict[str, _Attempt] = {}
        for entry, at_end, practised in practice:
            if at_end and best[entry.name].hidden.share == 1:
                continue
            judged = _shown(entry) is entry.hidden
            hidden = practised if judged else self._judge(entry.hidden, at_end)[0]
            attempt = _Attempt(entry, at_end, practised, hidden)
            best[entry.name] = max(best.get(entry.name, attempt), attempt, key=_merit)
        for name in (name for name, attempt in best.items() if attempt.at_end):
            self.repairs.append(
                f"`{name}` was marked as cells further down the notebook define it."
            )

        reports: dict[str, Report] = {}
        for attempt in sorted(best.values(), key=lambda attempt: len(attempt.entry.cells_above)):
            # For each function that went wrong above, the ones at the root of its trouble.
            faults = {
                name: report.follow_through + [name] * (report.share < 1)
                for name, report in reports.items()
                if best[name].hidden.share < 1
            }
            reports[attempt.entry.name] = self._follow_through(attempt, faults) or _feedback(
                attempt
            )
        return reports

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


def _feedback(attempt: _Attempt) -> Report:
    """The hidden cases' marks and hint, with the practice cases' words and example."""
    hidden, practice = attempt.hidden, attempt.practice
    report = replace(hidden, problem="", where="", example=None, typeset=practice.typeset)
    report = replace(report, notes=practice.notes)
    if hidden.share == 1 or hidden.verdict == Verdict.NOT_ATTEMPTED:
        return report
    if _first_failure(practice) != _first_failure(hidden):
        return replace(report, problem=ONLY_HIDDEN)
    return replace(report, problem=practice.problem, where=practice.where, example=practice.example)


def _first_failure(report: Report) -> str:
    return next((part.name for part in report.parts if part.credit < 1), "")
