"""The answer key: all that is needed to mark an assignment's exercises, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from labkit import frozen, plain
from logitlab.course import digests
from logitlab.course.layout import Course
from logitlab.course.master import Master
from logitlab.declare.freeze import PRACTICE_SEED, freeze
from logitlab.files import write_atomically


@dataclass(frozen=True)
class Entry:
    name: str
    points: float
    practice: frozen.Exercise
    hidden: frozen.Exercise
    # For follow-through credit: the reference's cells above this answer, and their functions.
    cells_above: list[str]
    functions_above: list[str]


Key = dict[str, Entry]


def practice_cases(master: Master) -> dict[str, frozen.Exercise]:
    return {
        name: freeze(exercise, master.reference, PRACTICE_SEED)
        for name, exercise in master.exercises.items()
    }


def make_key(master: Master, seed: str) -> Key:
    reference, key = master.reference, {}
    for name, practice in practice_cases(master).items():
        position = reference.answers[name]
        functions = [
            other
            for other in master.exercises
            if reference.answers[other] < position and callable(reference.namespace[other])
        ]
        hidden = freeze(master.exercises[name], reference, seed)
        above = reference.cells[:position]
        key[name] = Entry(name, master.points[name], practice, hidden, above, functions)
    return key


def key_text(course: Course, assignment: str) -> str:
    return plain.dumps(make_key(Master.load(course, assignment), course.secret_seed()))


def read_key(text: str) -> Key:
    key: Key = plain.loads(text, (Entry, *frozen.CLASSES))
    return key


def load_key(
    course: Course, assignment: str, compute: Callable[[Course, str], str] = key_text
) -> Key:
    """Computed once for a class, and again when the master, the checks or the seed change."""
    if not course.checks(assignment).is_file():
        return {}
    return read_key(cached(course, assignment, "key", compute))


def cached(
    course: Course, assignment: str, kind: str, compute: Callable[[Course, str], str]
) -> str:
    stamp = digests.of_text(
        digests.of_master(course, assignment),
        digests.of_checks(course, assignment),
        digests.of_grader(),
    )
    path = Path(course.state(), assignment, f"{kind}.cache")
    if path.is_file():
        stored_stamp, _, text = path.read_text(encoding="utf-8").partition("\n")
        if stored_stamp == stamp:
            return text
    text = compute(course, assignment)
    write_atomically(path, f"{stamp}\n{text}")
    return text
