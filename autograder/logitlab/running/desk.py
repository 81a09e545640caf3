"""Carries out tasks beside the student's code, in a worker and in a stock kernel alike."""

import contextlib
import copy
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from labkit.calling import Outcome, run
from labkit.isolation import silence
from logitlab.running.messages import Sit

Namespace = dict[str, Any]
_CHANGED_IN_PLACE = (dict, list, set, np.ndarray)


@dataclass(frozen=True)
class _Moment:
    names: Namespace
    torch_dtype: object

    @classmethod
    def of(cls, namespace: Namespace) -> "_Moment":
        torch = sys.modules.get("torch")
        return cls(dict(namespace), torch and torch.get_default_dtype())

    def return_to(self, namespace: Namespace) -> None:
        # The student's functions look names up in this very dictionary.
        namespace.clear()
        namespace.update(self.names)
        if self.torch_dtype:
            sys.modules["torch"].set_default_dtype(self.torch_dtype)


class Desk:
    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self._remembered: dict[str, _Moment] = {}
        self._reference: Namespace = {"__name__": "reference"}
        self._reference_cells_run = 0

    def remember(self, exercise: str) -> None:
        self._remembered[exercise] = then = _Moment.of(self.namespace)
        for name in _reached(exercise, self.namespace):
            if type(then.names[name]) in _CHANGED_IN_PLACE:
                then.names[name] = copy.copy(then.names[name])

    def sit(self, request: Sit) -> tuple[list[Outcome], list[str]]:
        """The outcomes, and which of the replaced functions the answer called."""
        called: dict[str, None] = {}
        with contextlib.ExitStack() as restore:
            restore.callback(_Moment.of(self.namespace).return_to, self.namespace)
            if not request.at_end and request.task.name in self._remembered:
                self._remembered[request.task.name].return_to(self.namespace)
            for name in set(request.stopped) - set(request.replace):
                self._substitute(restore, name, _refusal(name))
            for name in request.replace:
                right = self._reference_function(name, request.reference_cells)
                self._substitute(restore, name, _in_place_of(self.namespace, name, right, called))
            return run(request.task, self.namespace), list(called)

    def _substitute(
        self, restore: contextlib.ExitStack, name: str, new: Callable[..., Any]
    ) -> None:
        own, self.namespace[name] = self.namespace.get(name), new
        # A default argument, a closure or a `partial` holds the function itself, not its name.
        if (
            isinstance(own, FunctionType)
            and own.__globals__ is self.namespace
            and not own.__closure__
        ):
            for field, value in (("__code__", _forward.__code__), ("__kwdefaults__", {"_to": new})):
                restore.callback(setattr, own, field, getattr(own, field))
                setattr(own, field, value)

    def _reference_function(self, name: str, cells: list[str]) -> Callable[..., Any]:
        for cell in cells[self._reference_cells_run :]:
            with silence():
                exec(cell, self._reference)
            self._reference_cells_run += 1
        function: Callable[..., Any] = self._reference[name]
        return function


def _forward(*args: Any, _to: Callable[..., Any], **kwargs: Any) -> Any:
    return _to(*args, **kwargs)


def _in_place_of(
    namespace: Namespace, name: str, right: Callable[..., Any], called: dict[str, None]
) -> Callable[..., Any]:
    """The right function, callable by whatever names the student gave its parameters."""
    own = namespace.get(name)
    theirs = inspect.signature(own).parameters if isinstance(own, FunctionType) else {}
    ours = inspect.signature(right).parameters
    renamed = {old: new for old, new in zip(theirs, ours, strict=False) if old not in ours}

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        called[name] = None
        return right(*args, **{renamed.get(key, key): value for key, value in kwargs.items()})

    return stand_in


def _refusal(name: str) -> Callable[..., Any]:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(f"`{name}` had to be stopped earlier, so it was not called again")

    return stand_in


def _reached(name: str, namespace: Namespace) -> set[str]:
    """The global names that an answer's code, or code that it calls, mentions."""
    reached: set[str] = set()
    pending: list[object] = [name]
    while pending:
        item = pending.pop()
        if isinstance(item, CodeType):
            pending += [*item.co_names, *(c for c in item.co_consts if isinstance(c, CodeType))]
        elif isinstance(item, str) and item in namespace and item not in reached:
            reached.add(item)
            if isinstance(namespace[item], FunctionType):
                pending.append(namespace[item].__code__)
    return reached
