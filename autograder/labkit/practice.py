"""What a student calls: `check(answer)` and `with experiment():`."""

import contextlib
import dataclasses
import dis
import functools
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from labkit import frozen
from labkit.calling import run, unfinished_stub
from labkit.judge import judge
from labkit.render import as_bundle, as_text
from labkit.report import Report, Verdict

# Where the notebook started, whatever it does with `os.chdir` later.
START = Path.cwd()


class CheckFailed(Exception):
    """Tells `nbgrader validate` that a check did not pass."""


def check(answer: object) -> None:
    """Try an answer on the practice cases, and show what is right and what is not."""
    mode = os.environ.get("NBGRADER_EXECUTION")
    if mode == "autograde":  # the hidden check that follows gives the verdict
        return
    caller = sys._getframe(1)
    exercises = _practice_cases()
    name = _name_of(answer, caller)
    if name not in exercises:
        print(f"There is no check for that. There are checks for: {', '.join(exercises)}.")
        return
    by_name = isinstance(answer, str) and answer == name
    namespace = caller.f_globals if by_name else caller.f_globals | {name: answer}
    report = _with_suspects(try_out(exercises[name], namespace), namespace)
    if mode == "validate" and report.verdict != Verdict.RIGHT:
        raise CheckFailed(as_text(report))
    show_report(report)


@contextlib.contextmanager
def experiment() -> Iterator[None]:
    """Run a block that uses the student's answers, or say which one it is waiting for."""
    try:
        yield
    except Exception as error:
        if not (stub := unfinished_stub(error) or _blank_value(error)):
            raise
        print(f"Waiting for {stub}: fill it in, run its cell, then run this cell again.")


def try_out(exercise: frozen.Exercise, namespace: dict[str, Any]) -> Report:
    return judge(exercise, [run(part.task, namespace) for part in exercise.parts])


def show_report(report: Report) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        display(as_bundle(report), raw=True)
    else:
        print(as_text(report))


def _blank_value(error: Exception) -> str:
    """A value that the failing code uses, and that is still `...`."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for name in frame.f_code.co_names:
            if frame.f_globals.get(name) is ...:
                return name
    return ""


def _name_of(answer: object, caller: FrameType) -> str:
    # Two equal answers can be one object, so the name that the caller read last comes first.
    done = (step for step in dis.get_instructions(caller.f_code) if step.offset <= caller.f_lasti)
    read: list[str] = [step.argval for step in done if step.opcode in dis.hasname]
    for name in (*reversed(read), *_practice_cases()):
        if name in _practice_cases() and caller.f_globals.get(name, caller) is answer:
            return name
    return answer if isinstance(answer, str) else getattr(answer, "__name__", "")


def _with_suspects(report: Report, namespace: dict[str, Any]) -> Report:
    """Point at a failing function that this one calls: the fault is often there."""
    code = getattr(namespace.get(report.exercise), "__code__", None)
    if report.verdict != Verdict.WRONG or code is None:
        return report
    notes = [
        f"It calls `{name}`, which does not pass its own check yet. Start there."
        for name, exercise in _practice_cases().items()
        if name in code.co_names and name != report.exercise
        if try_out(exercise, namespace).verdict != Verdict.RIGHT
    ]
    # An inherited fault can look like a known mistake, and its hint would then mislead.
    return dataclasses.replace(report, notes=notes, mistake="", hint="") if notes else report


@functools.cache
def _practice_cases() -> dict[str, frozen.Exercise]:
    # A master or a solution, two folders below the course, borrows the released cases.
    folders = [Path(__file__).parent.parent, START, START.parent.parent / "release" / START.name]
    for folder in folders:
        if (path := folder / frozen.PRACTICE_FILE).is_file():
            return frozen.loads(path.read_text(encoding="utf-8"))
    raise FileNotFoundError(
        f"{frozen.PRACTICE_FILE} is not beside this notebook. Keep the assignment's folder "
        "together as it was handed out. (Authors: run `logitlab build`.)"
    )
