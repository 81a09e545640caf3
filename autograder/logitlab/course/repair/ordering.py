"""Puts the master's cells in the master's order, and the student's own among them."""

from collections import defaultdict

from logitlab.course.code import names
from logitlab.course.repair.draft import Draft
from logitlab.course.repair.master import Slot
from logitlab.course.repair.reading import Handed


def in_order(draft: Draft) -> list[Slot | Handed]:
    places = [cell.place for at, cell in sorted(draft.found.items()) if at not in draft.fetched]
    is_shuffled = places != sorted(places)
    if is_shuffled:
        draft.note("The cells were put back in the assignment's order.")
    before: dict[int, list[Handed]] = defaultdict(list)
    for previous, run in draft.runs().items():
        for cell in run:
            before[_next_slot(draft, previous, cell)].append(cell)
    order: list[Slot | Handed] = []
    for slot in draft.slots:
        order += [*before[slot.index], slot]
    order += before[len(draft.slots)]
    if is_shuffled or draft.fetched:
        for slot in draft.slots:
            if slot.is_code_answer and slot.index in draft.found:
                order = _with_helpers_first(draft, order, slot)
    return order


def _next_slot(draft: Draft, previous: int, cell: Handed) -> int:
    """Cells that come back go before the student's, so as not to undo them. Tests go after."""
    for slot in draft.slots[previous + 1 :]:
        found = draft.found.get(slot.index)
        if slot.is_test or (
            found and (slot.index not in draft.fetched or found.place > cell.place)
        ):
            return slot.index
    return len(draft.slots)


def _with_helpers_first(
    draft: Draft, order: list[Slot | Handed], slot: Slot
) -> list[Slot | Handed]:
    """An answer that moved up takes along the cells that it needs, and its earlier drafts."""
    at, answer = order.index(slot), draft.found[slot.index]
    later = [item for item in order[at:] if isinstance(item, Handed) and item.kind == "code"]
    if not later:
        return order
    defined = set(names(answer.source).defined)
    for item in order[:at]:
        cell = item if isinstance(item, Handed) else draft.found.get(item.index)
        if cell and cell.kind == "code":
            defined |= names(cell.source).defined
    setters = defaultdict(list)
    for cell in later:
        for name in names(cell.source).defined:
            setters[name].append(cell)
    helpers = set()
    needed = [*names(answer.source).used, *slot.asks_for]
    while needed:
        name = needed.pop()
        for cell in setters.pop(name, []):
            follows_answer = names(cell.source).used & slot.asks_for & defined
            if cell.place < answer.place or not (name in defined or follows_answer):
                helpers.add(cell)
                needed += names(cell.source).used
    rest = [item for item in order[at:] if item not in helpers]
    return [*order[:at], *sorted(helpers, key=lambda cell: cell.place), *rest]
