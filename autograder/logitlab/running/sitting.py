"""A submission's process, seen by the judge. If it dies, its cells are run again in a new one."""

import contextlib
import pickle
import shutil
import signal
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil

from labkit import plain
from labkit.calling import Outcome
from logitlab.errors import UserError
from logitlab.files import copy_files
from logitlab.running.launch import Launch, Process
from logitlab.running.messages import MB, OUT_OF_MEMORY, Limits, Request, Sit
from logitlab.running.watchdog import Watch, Watchdog

MAX_REPLY = 64 * MB
Reply = TypeVar("Reply")


class Stopped(Exception):
    """The process died or was killed. The message completes "The cell …"."""

    def __init__(self, cause: str, timed_out: bool = False) -> None:
        super().__init__(cause)
        self.timed_out = timed_out


class Cancelled(Exception):
    """The run was interrupted, which says nothing about the submission."""


@dataclass
class Sitting:
    launch: Launch
    watchdog: Watchdog
    scratch: Path
    files: Mapping[str, Path]  # what the working folder starts with
    confined: bool
    _history: list[tuple[Request, Limits]] = field(default_factory=list)
    _live: tuple[Process, Watch] | None = None

    def ask(self, request: Request, limits: Limits, read: Callable[[Any], Reply]) -> Reply:
        """`read` checks the reply, which student code may have forged, and raises if it is bad."""
        while self._live is None:
            self._start()
            self._replay()
        reply = self._exchange(request, limits, read)
        if not isinstance(request, Sit):
            self._history.append((request, limits))
        return reply

    def never_replay(self, requests: Collection[Request]) -> None:
        self._history = [step for step in self._history if step[0] not in requests]

    def close(self) -> int:
        if self._live is None:
            return 0
        (process, watch), self._live = self._live, None
        self.watchdog.watches.pop(process.pid, None)
        status = process.end()
        process.channel.close()
        with contextlib.suppress(RecursionError):
            shutil.rmtree(watch.folder, ignore_errors=True)
        return status

    def _start(self) -> None:
        if self.watchdog.cancelled:
            raise Cancelled
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        copy_files(self.files, folder)
        handed_in = sum(path.stat().st_size for path in self.files.values())
        try:
            process = self.launch(folder)
            self._live = process, (watch := Watch(process.pid, folder, handed_in))
            if failure := process.channel.recv_bytes():
                raise OSError(failure.decode())
            # Pages shared with the warm parent count as resident once they are touched.
            watch.baseline = psutil.Process(process.pid).memory_info().rss + 200 * MB
        except (EOFError, OSError, psutil.Error) as error:
            raise UserError(
                f"A worker could not start ({str(error) or 'it died'}), so grading stopped."
            ) from error
        self.watchdog.watches[process.pid] = watch

    def _replay(self) -> None:
        for index, (request, limits) in enumerate(self._history):
            try:
                self._exchange(request, limits, lambda reply: reply)
            except Stopped:  # it survived the first time only by luck
                del self._history[index]
                return

    def _exchange(self, request: Request, limits: Limits, read: Callable[[Any], Reply]) -> Reply:
        assert self._live is not None
        process, watch = self._live
        watch.begin(limits)
        try:
            process.channel.send_bytes(pickle.dumps((request, limits)))
            return read(plain.loads(process.channel.recv_bytes(MAX_REPLY), [Outcome]))
        except Exception:  # it is dead, or it sent what our code in it never would
            status = self.close()
        if self.watchdog.cancelled:
            raise Cancelled
        raise Stopped(watch.broke or _cause(status, limits), watch.timed_out)


def _cause(status: int, limits: Limits) -> str:
    if status == OUT_OF_MEMORY:
        return f"used more than {limits.memory_mb:g} MB of memory"
    if status < 0:
        return f"crashed Python ({signal.strsignal(-status)})"
    return "ended the Python process"
