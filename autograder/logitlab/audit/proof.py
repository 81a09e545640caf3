"""The audit of one assignment's exercises."""

import contextlib
import signal
from collections.abc import Iterator
from dataclasses import dataclass, field

from labkit import frozen
from labkit.practice import try_out
from labkit.report import Report
from logitlab.audit.formulas import formula_problems
from logitlab.audit.mutants import mutants
from logitlab.course import cells, code
from logitlab.course.cells import Notebook
from logitlab.course.generate import load_templates
from logitlab.course.layout import Course
from logitlab.course.master import Master
from logitlab.declare import Exercise, Formula
from logitlab.declare.freeze import PRACTICE_SEED, freeze, namespace_of
from logitlab.declare.variants import Kind, Variant

SEEDS = 200
QUICK_SEEDS = 2
RIGHT_ANSWERS = 2
MUTANT_SEEDS = 5
MUTANT_SECONDS = 20


@dataclass
class Finding:
    exercise: str
    right_answers: int
    mistakes: int
    mutants: int = 0
    equivalent: dict[str, str] = field(default_factory=dict)  # survivors, with the reason
    problems: list[str] = field(default_factory=list)


def audit(course: Course, assignment: str, seeds: int) -> Iterator[Finding]:
    """The course's own secret seed is the first of the seeds."""
    master = Master.load(course, assignment)
    (template,) = load_templates(course, assignment).values()
    others = [f"audit-{number}" for number in range(1, seeds)]
    for exercise in master.exercises.values():
        yield _audit_exercise(master, exercise, template, [course.secret_seed(), *others])


def _audit_exercise(
    master: Master, exercise: Exercise, template: Notebook, seeds: list[str]
) -> Finding:
    reference, right = master.reference, exercise.variants_of(Kind.RIGHT)
    finding = Finding(exercise.name, len(right), len(exercise.variants) - len(right))
    if len(right) < RIGHT_ANSWERS:
        finding.problems.append(f"it needs {RIGHT_ANSWERS} differently written right answers")

    stub = code.without_magics(_answer_cell(template, exercise))
    answers = [
        Variant("the solution", Kind.RIGHT, "", lambda solution: solution),
        *exercise.variants.values(),
    ]
    namespaces = [namespace_of(answer, exercise, reference) for answer in answers]
    faults: dict[str, list[str]] = {}
    for seed in (PRACTICE_SEED, *seeds):
        cases = freeze(exercise, reference, seed)
        for answer, namespace in zip(answers, namespaces, strict=True):
            if fault := _fault(answer, try_out(cases, namespace)):
                faults.setdefault(f"{answer.name} {fault}", []).append(seed)
        if _share(master, cases, stub) > 0:
            faults.setdefault("the stub earns points", []).append(seed)
    finding.problems += [f"{fault} {_on(found, len(seeds))}" for fault, found in faults.items()]

    if isinstance(exercise, Formula):
        finding.problems += formula_problems(master, exercise)
    else:
        _try_mutants(master, exercise, seeds[:MUTANT_SEEDS], finding)
    return finding


def _fault(answer: Variant, report: Report) -> str:
    lowest, highest = answer.kind.value
    if not lowest <= report.share <= highest:
        allowed = "all" if answer.kind is Kind.RIGHT else f"{lowest:.0%} to {highest:.0%}"
        return f"earns {report.share:.0%} instead of {allowed}"
    if answer.kind is not Kind.RIGHT and (not report.mistake or report.hint != answer.hint):
        return f"is taken for {report.mistake}" if report.mistake else "does not get its own hint"
    return ""


def _on(found: list[str], total: int) -> str:
    hidden = [seed for seed in found if seed != PRACTICE_SEED]
    places = ["the practice cases"] * (PRACTICE_SEED in found)
    return "on " + " and ".join(places + [f"{len(hidden)} of {total} seeds"] * bool(hidden))


def _try_mutants(master: Master, exercise: Exercise, seeds: list[str], finding: Finding) -> None:
    """A mutant survives if it gets full marks on any of the seeds."""
    suites = [freeze(exercise, master.reference, seed) for seed in seeds]
    survivors = []
    for name, source in mutants(_answer_cell(master.notebook, exercise)):
        finding.mutants += 1
        if any(_share(master, cases, source) == 1 for cases in suites):
            survivors.append(name)
    for name in dict.fromkeys(survivors):
        if name in exercise.equivalents:
            finding.equivalent[name] = exercise.equivalents[name]
        else:
            finding.problems.append(f"the mutant {name!r} gets full marks")
    for name in exercise.equivalents.keys() - set(survivors):
        finding.problems.append(f"{name!r} is recorded as equivalent, but no such mutant survives")


def _answer_cell(notebook: Notebook, exercise: Exercise) -> str:
    return next(str(c["source"]) for c in notebook["cells"] if cells.grade_id(c) == exercise.name)


class _TooSlow(BaseException):
    """Not an Exception, or the call under test would report it and carry on."""


def _share(master: Master, cases: frozen.Exercise, source: str) -> float:
    try:
        with _time_limit():
            return try_out(cases, master.reference.with_cell(source)).share
    except (_TooSlow, Exception):
        return 0.0


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise _TooSlow

    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return
    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, MUTANT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
