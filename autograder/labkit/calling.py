"""Calling an answer. This is the only step of a check that runs beside the student's code."""

import functools
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from labkit.isolation import repeatable, silence
from labkit.plain import as_array, to_native, to_plain

MAX_ERROR_LENGTH = 300
HOOK_FILE = "<check>"


@dataclass(frozen=True)
class Task:
    """What an answer is asked to do. It holds no expected value."""

    name: str
    inputs: list[dict[str, Any]]
    keywords: list[str] = field(default_factory=list)  # the inputs that are passed by name
    call: str = ""  # source of `call(answer, **inputs)`, in place of a direct call
    is_function: bool = True


@dataclass(frozen=True)
class Outcome:
    """What one call did."""

    value: Any = None
    error: str = ""
    where: str = ""  # the student's line that raised the error
    unfinished: str = ""  # the stub that the call ran into
    changed: str = ""  # an argument that the call changed in place

    def __post_init__(self) -> None:
        """Students write these, so they may be huge, or not be text that a file can hold."""
        for name in ("error", "where", "unfinished", "changed"):
            if (text := getattr(self, name)) != "":
                tamed = text[:MAX_ERROR_LENGTH].encode(errors="replace").decode()
                object.__setattr__(self, name, tamed)


def run(task: Task, namespace: dict[str, Any]) -> list[Outcome]:
    """Call the answer that `namespace` holds on each of the task's inputs."""
    if task.name not in namespace:
        missing = Outcome(error=f"`{task.name}` is not defined. Its cell must run without error.")
        return [missing] * len(task.inputs)
    answer = namespace[task.name]
    if answer is ... or (isinstance(answer, str) and not answer.strip()):
        return [Outcome(unfinished=task.name)] * len(task.inputs)
    with silence(), repeatable():
        return [_call(task, answer, inputs) for inputs in task.inputs]


@functools.cache
def hook(source: str) -> Callable[..., Any]:
    """The one function that `source` defines. It may use `np`, and import what else it needs."""
    defined: dict[str, Any] = {}
    # Its annotations may name types that only its author's module imports.
    code = compile(f"from __future__ import annotations\n{source}", HOOK_FILE, "exec")
    exec(code, {"np": np}, defined)
    function: Callable[..., Any] = defined.popitem()[1]
    return function


def unfinished_stub(error: BaseException) -> str:
    """The name of the stub that raised `error`, if a stub did."""
    if type(error) is not NotImplementedError or error.args:
        return ""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_code.co_name


def _call(task: Task, answer: Any, inputs: dict[str, Any]) -> Outcome:
    given = to_native(inputs)
    try:
        if task.call:
            value = hook(task.call)(answer, **given)
        elif task.is_function:
            positional = [item for name, item in given.items() if name not in task.keywords]
            value = answer(*positional, **{k: v for k, v in given.items() if k in task.keywords})
        else:
            value = answer
        changed = (name for name in inputs if _differs(inputs[name], given[name]))
        return Outcome(to_plain(value), changed=next(changed, ""))
    except (Exception, SystemExit) as error:
        if stub := unfinished_stub(error):
            return Outcome(unfinished=stub)
        return Outcome(error=f"{type(error).__name__}: {error}", where=_student_line(error, answer))


def _differs(before: Any, after: Any) -> bool:
    old, new = as_array(before), as_array(to_plain(after))
    if old is None:
        return False
    return new is None or old.shape != new.shape or old.tobytes() != new.tobytes()


def _student_line(error: BaseException, answer: Any) -> str:
    """The innermost line of the traceback that is in the notebook rather than in a library."""
    notebook = getattr(answer, "__globals__", None)
    steps = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in steps if frame.f_globals is notebook]
    if not own:
        return ""
    return traceback.StackSummary.extract(iter(own[-1:]))[0].line or ""
