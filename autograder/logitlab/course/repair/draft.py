"""A notebook under repair: which of the student's cells stands for each cell of the master."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from logitlab.course.repair.master import Slot
from logitlab.course.repair.reading import Handed


@dataclass
class Draft:
    slots: tuple[Slot, ...]
    own: dict[Handed, None]  # an ordered set of the cells that stand for no slot
    found: dict[int, Handed] = field(default_factory=dict)  # by the slot's index
    repairs: list[str] = field(default_factory=list)
    # Answers taken from elsewhere: they say nothing of the order of the student's cells.
    fetched: set[int] = field(default_factory=set)

    def assign(self, slot: Slot, cell: Handed) -> None:
        self.own.pop(cell, None)
        self.found[slot.index] = cell

    def add_own(self, place: float, kind: str, source: str) -> Handed:
        cell = Handed(place, kind, source)
        self.own[cell] = None
        return cell

    def note(self, repair: str) -> None:
        if repair not in self.repairs:
            self.repairs.append(repair)

    def missing(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.index not in self.found]

    def given_texts(self) -> set[str]:
        """A copy of one of these is nobody's answer."""
        return {slot.text for slot in self.slots if not slot.is_answer}

    def copies(self, slot: Slot) -> list[Handed]:
        """The spare cells that carry this slot's label."""
        return [cell for cell in self.own if cell.role and cell.grade_id == slot.grade_id]

    def place_before(self, slot: Slot) -> float:
        """Where the nearest earlier cell of the master is in the student's notebook."""
        earlier = (index for index in range(slot.index - 1, -1, -1) if index in self.found)
        return next((self.found[index].place for index in earlier), -1)

    def runs(self) -> dict[int, list[Handed]]:
        """The student's own cells, by the index of the slot that they follow (-1 for none)."""
        runs = defaultdict(list)
        for previous, cell in self._own_in_order():
            runs[previous].append(cell)
        return runs

    def _own_in_order(self) -> Iterator[tuple[int, Handed]]:
        index_of = {cell: index for index, cell in self.found.items() if index not in self.fetched}
        previous = -1
        for cell in sorted([*index_of, *self.own], key=lambda cell: cell.place):
            if cell in index_of:
                previous = index_of[cell]
            else:
                yield previous, cell
