"""What a master's cells looked like when handed out, and how to know each one again."""

import builtins
import functools
from collections import Counter
from dataclasses import dataclass, replace

from logitlab.course import cells
from logitlab.course.code import names
from logitlab.course.regions import HIDDEN_TESTS, without_regions
from logitlab.course.repair.statements import functions, spelled_out


@dataclass(frozen=True)
class Slot:
    """A cell of the master."""

    index: int
    kind: str
    id: str
    grade_id: str
    text: str  # as handed out, without blank space around it
    is_answer: bool
    is_test: bool
    is_locked: bool
    asks_for: frozenset[str] = frozenset()  # the names that a code answer has to define
    alone_asks_for: frozenset[str] = frozenset()  # those that no other answer defines

    @property
    def is_code_answer(self) -> bool:
        return self.is_answer and self.kind == "code"

    @property
    def is_written_answer(self) -> bool:
        return self.is_answer and self.kind != "code"

    def __str__(self) -> str:
        if self.is_answer:
            named = self.grade_id.startswith("cell-") and self.asks_for
            return f"answer cell '{min(self.asks_for) if named else self.grade_id}'"
        if self.is_locked:
            return f"{'test' if self.is_test else 'read-only'} cell '{self.grade_id}'"
        first_line = self.text.partition("\n")[0]
        return f"cell that starts '{first_line[:40]}'"


def slots_of(template: cells.Notebook) -> tuple[Slot, ...]:
    return _studied(
        tuple(
            (
                cell["cell_type"],
                cell["id"],
                cells.grade_id(cell),
                cell["source"],
                cells.is_answer(cell),
                cells.is_test(cell),
                cells.is_locked(cell),
            )
            for cell in template["cells"]
        )
    )


@functools.lru_cache(maxsize=64)
def _studied(rows: tuple[tuple[str, str, str, str, bool, bool, bool], ...]) -> tuple[Slot, ...]:
    slots = []
    for index, (kind, cell_id, grade_id, source, answer, test, locked) in enumerate(rows):
        text = without_regions(source, [HIDDEN_TESTS]).strip()
        slots.append(Slot(index, kind, cell_id, grade_id, text, answer, test, locked))
    given = set(dir(builtins))
    unexplained: dict[int, set[str]] = {}  # what the tests after each answer use and nothing gives
    for slot in slots:
        if slot.kind == "code":
            found = names(slot.text)
            given |= found.defined
            if slot.is_answer:
                unexplained[slot.index] = set()
            elif slot.is_test and unexplained:
                unexplained[max(unexplained)] |= found.used - given
                given |= found.used
    asked = {index: _asked_for(slots[index], used) for index, used in unexplained.items()}
    count = Counter(name for wanted in asked.values() for name in wanted)
    for index, wanted in asked.items():
        alone = frozenset(name for name in wanted if count[name] == 1)
        slots[index] = replace(slots[index], asks_for=frozenset(wanted), alone_asks_for=alone)
    return tuple(slots)


def _asked_for(slot: Slot, used_by_tests: set[str]) -> set[str]:
    defined = spelled_out(slot.text)
    if slot.grade_id in defined:
        return {slot.grade_id}
    return functions(slot.text) or defined | used_by_tests
