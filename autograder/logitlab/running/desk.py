"""Carries out tasks beside the student's code, in a worker and in a stock kernel alike."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from labkit.calling import Outcome, run, silence
from logitlab.running.messages import Sit


class Desk:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self._remembered: dict[str, dict[str, Any]] = {}
        self._reference: dict[str, Any] = {"__name__": "reference"}
        self._reference_cells_run = 0

    def remember(self, exercise: str) -> None:
        self._remembered[exercise] = then = dict(self.namespace)
        if type(then.get(exercise)) in (np.ndarray, list):  # a later cell may change it in place
            then[exercise] = copy.copy(then[exercise])

    def sit(self, request: Sit) -> tuple[list[Outcome], list[str]]:
        """The outcomes, and which of the replaced functions the answer called."""
        called: dict[str, None] = {}
        now = dict(self.namespace)
        then = now if request.at_end else self._remembered.get(request.task.name, now)
        stand_ins = {name: _refusal(name) for name in request.stopped}
        for name in request.replace:
            right = self._reference_function(name, request.reference_cells)
            stand_ins[name] = _recorded(right, functools.partial(called.setdefault, name))
        # The student's functions look names up in this very dictionary.
        self.namespace.clear()
        self.namespace.update(then | stand_ins)
        try:
            return run(request.task, self.namespace), list(called)
        finally:
            self.namespace.clear()
            self.namespace.update(now)

    def _reference_function(self, name: str, cells: list[str]) -> Callable[..., Any]:
        for cell in cells[self._reference_cells_run :]:
            with silence():
                exec(cell, self._reference)
            self._reference_cells_run += 1
        function: Callable[..., Any] = self._reference[name]
        return function


def _recorded(function: Callable[..., Any], record: Callable[[], None]) -> Callable[..., Any]:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        record()
        return function(*args, **kwargs)

    return stand_in


def _refusal(name: str) -> Callable[..., Any]:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(f"`{name}` had to be stopped earlier, so it was not called again")

    return stand_in
