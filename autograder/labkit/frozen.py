"""Exercises frozen to numbers. Practice cases and hidden cases share this one format."""

from dataclasses import dataclass, field
from typing import Any

from labkit import plain
from labkit.calling import Outcome, Task
from labkit.compare import AtLeast, Close, Comparison, SameFormula, Tiers

FORMAT = 1
PRACTICE_FILE = "practice.json"


@dataclass(frozen=True)
class Case:
    """What only the judge knows about one of a task's inputs."""

    expected: Any
    held_out: dict[str, Any] = field(default_factory=dict)
    shape: list[int] | None = None  # of the answer's output, where `measure` is judged instead


@dataclass(frozen=True)
class Part:
    name: str
    share: float
    task: Task
    cases: list[Case]  # one for each of the task's inputs, smallest first
    compare: Comparison | SameFormula
    hint: str = ""
    measure: str = ""  # source of `measure(output, **inputs, **held_out)`, run by the judge
    mistakes: dict[str, list[Outcome]] = field(default_factory=dict)


@dataclass(frozen=True)
class Exercise:
    name: str
    parts: list[Part]
    hints: dict[str, str] = field(default_factory=dict)  # by the name of the mistake


CLASSES = (Exercise, Part, Case, Task, Outcome, Close, AtLeast, Tiers, SameFormula)


def dumps(exercises: dict[str, Exercise]) -> str:
    """One exercise a line, so that a diff shows which one changed."""
    lines = ",\n".join(plain.dumps(exercise) for exercise in exercises.values())
    return f'{{"format":{FORMAT},"exercises":[\n{lines}\n]}}\n'


def loads(text: str) -> dict[str, Exercise]:
    stored = plain.loads(text, CLASSES)
    if stored["format"] > FORMAT:
        raise ValueError("These practice cases need a newer labkit than the one imported.")
    return {exercise.name: exercise for exercise in stored["exercises"]}
