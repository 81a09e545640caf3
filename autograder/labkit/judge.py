"""Judging the outcomes of calls against a frozen exercise."""

import dataclasses
import hashlib
from typing import Any

import numpy as np

from labkit.calling import Outcome, hook
from labkit.compare import FLAWED, AtLeast, Close, Mismatch, SameFormula, unusable, wrong_shape
from labkit.frozen import Case, Exercise, Part
from labkit.plain import Opaque, Tensor, as_array, to_plain, without_torch
from labkit.report import Example, PartMark, Report, Verdict

MAX_SHOWN = 600


def judge(exercise: Exercise, outcomes: list[list[Outcome]]) -> Report:
    """`outcomes` has a list for each part, with an outcome for each case."""
    name, parts = exercise.name, exercise.parts
    stubs = {outcome.unfinished for outcome in outcomes[0]}
    if "" not in stubs:
        return _unfinished(exercise, min(stubs))
    if isinstance(parts[0].compare, SameFormula):
        from labkit.judge_formula import judge_formula  # keeps `import labkit` quick

        return judge_formula(name, parts[0].compare, outcomes[0][0])

    seen = [observe(part, calls) for part, calls in zip(parts, outcomes, strict=True)]
    return _compared(exercise, seen)


def judge_mistake(exercise: Exercise, mistake: str) -> Report:
    """The report on a known mistake, from what it did when the exercise was frozen."""
    return _compared(exercise, [part.mistakes[mistake] for part in exercise.parts])


def _compared(exercise: Exercise, seen: list[list[Outcome]]) -> Report:
    name, parts = exercise.name, exercise.parts
    problems = [_problems(part, calls) for part, calls in zip(parts, seen, strict=True)]
    marks = [
        PartMark(part.name, part.share, min((p.credit for p in found.values()), default=1.0))
        for part, found in zip(parts, problems, strict=True)
    ]
    failed = next((index for index, found in enumerate(problems) if found), None)
    if failed is None:
        return Report(name, Verdict.RIGHT, marks)

    part = parts[failed]
    case = min(problems[failed], key=lambda index: problems[failed][index].credit)
    mistake = _known_mistake(exercise, seen, failed)
    return Report(
        name,
        Verdict.WRONG,
        marks,
        problem=problems[failed][case].message,
        where=seen[failed][case].where,
        example=_example(part, case, seen[failed][case]),
        mistake=mistake,
        hint=exercise.hints.get(mistake, part.hint),
        signature=_signature(seen[failed]),
    )


def observe(part: Part, outcomes: list[Outcome]) -> list[Outcome]:
    """The outcomes as the part compares them: measured, if it has a measure."""
    if not part.measure:
        return outcomes
    cases = zip(part.task.inputs, part.cases, outcomes, strict=True)
    return [_measured(part.measure, *case) for case in cases]


def _measured(measure: str, inputs: dict[str, Any], case: Case, outcome: Outcome) -> Outcome:
    if outcome.error or outcome.unfinished:
        return outcome
    output = outcome.value
    if case.shape is not None:
        if problem := unusable(output):
            return Outcome(error=problem.message)
        output = np.asarray(as_array(output))
        if list(output.shape) != case.shape:
            return Outcome(error=wrong_shape(output.shape, tuple(case.shape)).message)
    given = {name: without_torch(item) for name, item in (inputs | case.held_out).items()}
    try:
        with np.errstate(all="ignore"):
            return dataclasses.replace(outcome, value=to_plain(hook(measure)(output, **given)))
    except AssertionError as verdict:  # the measure's own words on a well-formed result
        return Outcome(error=str(verdict))
    except Exception as error:  # the output is the student's, so anything can happen
        return Outcome(error=f"The result could not be used: {error}")


def _unfinished(exercise: Exercise, stub: str) -> Report:
    marks = [PartMark(part.name, part.share, 0.0) for part in exercise.parts]
    if stub == exercise.name:
        return Report(exercise.name, Verdict.NOT_ATTEMPTED, marks)
    problem = f"It calls `{stub[:80]}`, which is not filled in yet."
    return Report(exercise.name, Verdict.WAITING, marks, problem)


def _problems(part: Part, outcomes: list[Outcome]) -> dict[int, Mismatch]:
    found = (_problem(part, *pair) for pair in zip(part.cases, outcomes, strict=True))
    return {index: problem for index, problem in enumerate(found) if problem}


def _problem(part: Part, case: Case, outcome: Outcome) -> Mismatch | None:
    if outcome.error or outcome.unfinished:
        return Mismatch(outcome.error or f"`{outcome.unfinished}` raised NotImplementedError.")
    assert not isinstance(part.compare, SameFormula)
    if problem := part.compare.mismatch(outcome.value, case.expected):
        return problem
    if outcome.changed:
        return Mismatch(f"The result is right, but the call changed `{outcome.changed}`.", FLAWED)
    return None


def _known_mistake(exercise: Exercise, seen: list[list[Outcome]], failed: int) -> str:
    """The mistake that behaves as the answer does on every draw of the part that failed.

    If several do, the other parts decide. A tie names none: a wrong hint misleads.
    """

    def matches(mistake: str, index: int) -> bool:
        part = exercise.parts[index]
        close = part.compare if isinstance(part.compare, Close) else Close()
        pairs = zip(seen[index], part.mistakes[mistake], strict=True)
        return all(_alike(close, mine, theirs) for mine, theirs in pairs)

    agreement = {
        mistake: sum(matches(mistake, index) for index in range(len(seen)))
        for mistake in exercise.hints
        if matches(mistake, failed)
    }
    best = [name for name, count in agreement.items() if count == max(agreement.values())]
    return best[0] if len({exercise.hints[name] for name in best}) == 1 else ""


def _alike(close: Close, mine: Outcome, theirs: Outcome) -> bool:
    return (
        (mine.error, mine.changed) == (theirs.error, theirs.changed)
        and not mine.unfinished
        and close.mismatch(mine.value, theirs.value) is None
        and close.mismatch(theirs.value, mine.value) is None
    )


def _example(part: Part, index: int, outcome: Outcome) -> Example:
    inputs = {name: show(value) for name, value in part.task.inputs[index].items()}
    actual = "" if outcome.error or outcome.unfinished else show(outcome.value)
    if isinstance(part.compare, AtLeast):
        return Example(inputs, f"at least {part.compare.threshold:g}", actual)
    expected = show(part.cases[index].expected)
    if expected == actual:  # they differ further to the right
        expected, actual = show(part.cases[index].expected, 15), show(outcome.value, 15)
    return Example(inputs, expected, actual)


def _signature(outcomes: list[Outcome]) -> str:
    text = "\n".join(o.error or o.changed + show(o.value, digits=4) for o in outcomes)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def show(value: Any, digits: int = 6) -> str:
    if isinstance(value, Tensor):
        grad = " (requires grad)" if value.requires_grad else ""
        return show(value.array, digits) + grad
    if isinstance(value, Opaque):
        return str(value.description)[:MAX_SHOWN]
    if isinstance(value, dict):
        text = "\n".join(f"{key}: {show(item, digits)}" for key, item in value.items())
    elif isinstance(value, list):
        text = f"[{', '.join(show(item, digits) for item in value[:MAX_SHOWN])}]"
    elif isinstance(value, np.ndarray):
        text = np.array2string(
            value, 72, digits, True, ", ", threshold=40, edgeitems=3, legacy=False
        )
    else:
        text = f"{value:.{digits}g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + " …"
