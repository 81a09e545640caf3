"""Finds the master's cells among the student's, from the surest sign to the weakest."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable

from logitlab.course.repair.draft import Draft
from logitlab.course.repair.master import Slot
from logitlab.course.repair.reading import Handed

_ALIKE = 0.5
_COMPARED = 20_000  # characters; past them is a pasted picture or table


def match_by_label_and_text(draft: Draft) -> None:
    _match_equal(draft, lambda slot: slot.grade_id, lambda cell: cell.grade_id)
    if _ids_are_stable(draft):
        _match_equal(draft, lambda slot: slot.id, lambda cell: cell.id)
    if not draft.missing():
        return
    count = Counter(slot.text for slot in draft.slots)
    _match_equal(
        draft,
        lambda slot: slot.text if count[slot.text] == 1 and not slot.is_written_answer else "",
        lambda cell: cell.source.strip(),
    )
    _match_alike(
        draft, [slot for slot in draft.missing() if not slot.is_answer and count[slot.text] == 1]
    )


def match_by_position(draft: Draft) -> None:
    """Pairs the slots missing after a found cell with the student's cells that follow it."""
    runs = draft.runs()
    given = draft.given_texts()
    for _, group in itertools.groupby(enumerate(draft.missing()), lambda at: at[1].index - at[0]):
        slots = [slot for _, slot in group]
        spare = given - {slot.text for slot in slots} | {""}
        cells = [cell for cell in runs[slots[0].index - 1] if cell.source.strip() not in spare]
        if [slot.kind for slot in slots] == [cell.kind for cell in cells]:
            pairs = list(zip(slots, cells, strict=True))
        else:
            pairs = _pair_in_order(slots, cells)
        for slot, cell in pairs:
            if _may_stand_for(slot, cell):
                draft.assign(slot, cell)


def likeness(first: str, second: str) -> float:
    return _overlap(_word_pairs(first), _word_pairs(second))


def _match_equal(
    draft: Draft, of_slot: Callable[[Slot], str], of_cell: Callable[[Handed], str]
) -> None:
    cells = defaultdict(list)
    for cell in draft.own:
        cells[of_cell(cell)].append(cell)
    equal = [(slot, cells.pop(key, [])) for slot in draft.missing() if (key := of_slot(slot))]
    for slot, copies in equal:
        if len(copies) == 1:
            draft.assign(slot, copies[0])
    for slot, copies in equal:
        if len(copies) > 1:  # the original is the one that still follows its neighbour
            start = _neighbour_place(draft, slot)
            draft.assign(slot, next((cell for cell in copies if cell.place > start), copies[0]))


def _neighbour_place(draft: Draft, slot: Slot) -> float:
    before = draft.slots[slot.index - 1]
    if slot.index and before.index not in draft.found:
        for cell in draft.own:
            if cell.source.strip() == before.text:
                return cell.place
    return draft.place_before(slot)


def _ids_are_stable(draft: Draft) -> bool:
    """False if ids count the cells, so that inserting one gave the others their neighbours' ids."""
    texts = draft.given_texts()
    by_id = {slot.id: slot for slot in draft.slots if not slot.is_answer}
    ids = {slot.id for slot in draft.slots}
    for cell in draft.own:
        text = cell.source.strip()
        if cell.id in ids and text and text in texts:
            slot = by_id.get(cell.id)
            if slot is None or slot.text != text:
                return False
    return all(
        cell.id == draft.slots[at].id or cell.id not in ids for at, cell in draft.found.items()
    )


def _match_alike(draft: Draft, slots: list[Slot]) -> None:
    if not slots:
        return
    cells = [
        (cell, _word_pairs(cell.source)) for cell in draft.own if not cell.role.get("solution")
    ]
    scored = []
    for slot in slots:
        pairs = _word_pairs(slot.text)
        for cell, cell_pairs in cells:
            if cell.kind == slot.kind:
                score = _overlap(pairs, cell_pairs)
                if pairs and pairs <= cell_pairs and f"\n{slot.text}" in f"\n{cell.source}":
                    score = max(score, _ALIKE)  # the student only added to it
                if score >= _ALIKE:
                    scored.append((score, slot, cell))
    for _, slot, cell in sorted(scored, key=lambda entry: -entry[0]):
        if slot.index not in draft.found and cell in draft.own:
            draft.assign(slot, cell)


def _pair_in_order(slots: list[Slot], cells: list[Handed]) -> list[tuple[Slot, Handed]]:
    """Cells with a slot's very text divide the run. Answers share out what lies between them."""
    pairs: list[tuple[Slot, Handed]] = []
    texts = [cell.source.strip() for cell in cells]
    waiting: list[Slot] = []
    start = 0
    for slot in slots:
        if slot.is_answer:
            waiting.append(slot)
        elif slot.text in texts[start:]:
            end = texts.index(slot.text, start)
            pairs += [*_share_out(waiting, cells[start:end]), (slot, cells[end])]
            waiting, start = [], end + 1
    return pairs + _share_out(waiting, cells[start:])


def _share_out(answers: list[Slot], cells: list[Handed]) -> list[tuple[Slot, Handed]]:
    pairs: list[tuple[Slot, Handed]] = []
    for is_code in (True, False):
        slots = [slot for slot in answers if (slot.kind == "code") == is_code]
        alike = [cell for cell in cells if (cell.kind == "code") == is_code]
        if is_code or len(slots) == len(alike):
            pairs += zip(slots, alike, strict=False)
    return pairs


def _may_stand_for(slot: Slot, cell: Handed) -> bool:
    """Position alone is no proof: a student's own cell often takes the place of a deleted one."""
    if slot.is_written_answer or (slot.is_answer and not slot.asks_for):
        return not cell.is_test
    return cell.source.strip() == slot.text or likeness(slot.text, cell.source) >= _ALIKE / 2


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(itertools.pairwise(re.findall(r"\w+", text[:_COMPARED].lower())))


def _overlap(first: set[tuple[str, str]], second: set[tuple[str, str]]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)
