"""Puts into each code answer cell the work that the student meant for it."""

import math
import re
from dataclasses import replace

from logitlab.course.repair.draft import Draft
from logitlab.course.repair.master import Slot
from logitlab.course.repair.reading import Handed
from logitlab.course.repair.statements import (
    Statement,
    as_code,
    joined,
    spelled_out,
    statements,
    with_support,
)

_STUB_SIGNS = re.compile(r"NotImplementedError|\.\.\.|= *(None|r?\"\"|r?'')|\bpass\b")


def settle_code_answers(draft: Draft) -> None:
    for slot in draft.slots:
        if slot.is_code_answer:
            cell = draft.found.get(slot.index)
            if cell and cell.kind != "code":
                draft.assign(slot, replace(cell, source=as_code(cell.source)))
            _settle_copies(draft, slot)
            cell = draft.found.get(slot.index)
            if slot.asks_for and not (cell and _answers(cell.source, slot, slot.asks_for)):
                _fetch(draft, slot)
            _drop_spare_stubs(draft, slot)


def _answers(source: str, slot: Slot, wanted: frozenset[str]) -> bool:
    """The code is an attempt at one of the wanted names, and no longer the stub."""
    if source.strip() in ("", slot.text):
        return False
    if not slot.asks_for:
        return True
    if not any(name in source for name in wanted):
        return False
    is_spelled_out = bool(spelled_out(source) & wanted)
    if is_spelled_out and not _STUB_SIGNS.search(source) and wanted == {slot.grade_id}:
        return True  # the usual case, known without parsing
    if not (parsed := statements(source)):
        return is_spelled_out
    return any(found.sets & wanted and not _is_stub(found, slot) for found in parsed)


def _is_stub(statement: Statement, slot: Slot) -> bool:
    return statement.is_placeholder or statement in statements(slot.text)


def _settle_copies(draft: Draft, slot: Slot) -> None:
    """Of several cells with this label, the last worked one that runs is in force."""
    if not (copies := draft.copies(slot)):
        return
    first = draft.found[slot.index]
    cells = sorted([first, *copies], key=lambda cell: cell.place)
    worked = [cell for cell in cells if _answers(cell.source, slot, slot.asks_for)]
    running = [cell for cell in worked if cell.kind == "code" and statements(cell.source)]
    chosen = (running or worked or [first])[-1]
    for cell in cells:
        draft.own.pop(cell, None)
        if cell.source.strip() not in (slot.text, chosen.source.strip()):
            draft.add_own(cell.place, cell.kind, cell.source)
    draft.assign(slot, chosen)
    if chosen is not first:
        draft.fetched.add(slot.index)
    draft.note(f"The {slot} was there more than once, and the last worked copy was used.")


def _fetch(draft: Draft, slot: Slot) -> None:
    """Looks in every other cell for the answer that this one lacks."""
    blank = draft.found.get(slot.index)
    start, end = _surroundings(draft, slot)
    hosts = [
        (cell, slot.asks_for if start < cell.place < end else slot.alone_asks_for)
        for cell in draft.own
    ]
    for index, cell in draft.found.items():
        host = draft.slots[index]
        if host.kind == "code" and host is not slot and not host.is_locked:
            given = {name for statement in statements(host.text) for name in statement.sets}
            hosts.append((cell, slot.alone_asks_for - given))
    rivals = [cell for cell, wanted in hosts if _holds_answer(cell, slot, wanted)]
    if not rivals:
        return
    # What is in force when the test runs, or else the first attempt after it.
    cell = max(
        rivals,
        key=lambda cell: (
            cell.kind == "code" and bool(statements(cell.source)),
            cell.place if cell.place < end else -1 - cell.place,
        ),
    )
    source = cell.source if cell.kind == "code" else as_code(cell.source)
    is_whole_cell = cell in draft.own
    if is_whole_cell:
        del draft.own[cell]
    else:
        parsed = statements(source)
        source = with_support(parsed, {found for found in parsed if found.sets & slot.asks_for})
    answer = replace(cell, source=source or cell.source)
    draft.assign(slot, answer)
    _keep_rest_of_stub(draft, slot, blank.source if blank else slot.text)
    if blank or not is_whole_cell or not start < cell.place < end:
        draft.fetched.add(slot.index)
        draft.note(f"The work for the {slot} was in another cell and was moved there.")


def _holds_answer(cell: Handed, slot: Slot, wanted: frozenset[str]) -> bool:
    if cell.kind == "code":
        return _answers(cell.source, slot, wanted)
    source = as_code(cell.source)
    return _answers(source, slot, wanted) and bool(statements(source))


def _surroundings(draft: Draft, slot: Slot) -> tuple[float, float]:
    """The places of the marked cells before and after this answer."""
    places = [
        (index, cell.place)
        for index, cell in sorted(draft.found.items())
        if (draft.slots[index].is_test or draft.slots[index].is_code_answer)
        and index not in draft.fetched
    ]
    start = next((place for index, place in reversed(places) if index < slot.index), -1)
    return start, next((place for index, place in places if index > slot.index), math.inf)


def _keep_rest_of_stub(draft: Draft, slot: Slot, stub: str) -> None:
    """The cell that the answer replaces may also have held imports, data or helpers."""
    answer = draft.found[slot.index]
    present = statements(answer.source)
    taken = {name for statement in present for name in statement.sets}
    rest = [
        statement
        for statement in statements(stub)
        if statement.sets - taken and not statement.is_placeholder and not statement.is_check
    ]
    answered = taken & slot.asks_for
    after = [statement for statement in rest if statement.uses & answered]
    before = [statement for statement in rest if not statement.uses & answered]
    for part, offset in ((before, -0.125), (after, 0.125)):
        if part:
            draft.add_own(answer.place + offset, "code", joined(part))


def _drop_spare_stubs(draft: Draft, slot: Slot) -> None:
    """A spare stub would undo the answer."""
    if slot.index not in draft.found:
        return
    for cell in [cell for cell in draft.own if cell.kind == "code"]:
        if not any(name in cell.source for name in slot.alone_asks_for):
            continue
        if not _STUB_SIGNS.search(cell.source):
            continue
        parsed = statements(cell.source)
        stubs = {found for found in parsed if found.is_placeholder and found.sets & slot.asks_for}
        if stubs and not _answers(cell.source, slot, slot.asks_for):
            del draft.own[cell]
            if rest := joined(found for found in parsed if found not in stubs):
                draft.add_own(cell.place, "code", rest)
            draft.note(f"A blank copy of the {slot} was left out.")
