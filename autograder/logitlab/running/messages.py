"""What the judge asks of a student's process. Requests are pickled; replies are only ever JSON."""

from dataclasses import dataclass, field
from typing import Any

from labkit.calling import Task

OUT_OF_MEMORY = 77  # the exit status of a process that ran into its memory limit
MB = 2**20


@dataclass(frozen=True)
class Limits:
    """For one cell, or for one part of an exercise."""

    seconds: float = 30
    memory_mb: float = 2048
    output_mb: float = 5
    processes: float = 64
    files_mb: float = 256


@dataclass(frozen=True)
class Setup:
    """What is the same for every submission. It holds no secret."""

    preload: list[str]
    readable: list[str] | None  # None runs unconfined
    ceiling: Limits  # the highest that any cell is allowed
    kernel: dict[str, Any] | None = None  # a kernel spec, unless cells run in this Python
    user: int | None = None  # without Landlock, root can run student code under this id instead


@dataclass(frozen=True)
class RunCell:
    source: str


@dataclass(frozen=True)
class Remember:
    """Keep the namespace as it is at an exercise's test cell. Marking comes after the last cell."""

    exercise: str


@dataclass(frozen=True)
class Sit:
    """Carry out a task."""

    task: Task
    at_end: bool = False  # with the namespace as the last cell left it
    stopped: list[str] = field(default_factory=list)  # functions known to hang or crash
    reference_cells: list[str] = field(default_factory=list)
    replace: list[str] = field(default_factory=list)  # functions to take from those cells


Request = RunCell | Remember | Sit
