"""Brings each written answer into the cell where the marker will look for it."""

from logitlab.course.repair.draft import Draft
from logitlab.course.repair.master import Slot
from logitlab.course.repair.reading import Attachments, Handed
from logitlab.course.repair.restoring import added_prose
from logitlab.course.repair.statements import statements


def settle_written_answers(draft: Draft) -> None:
    slots = [slot for slot in draft.slots if slot.is_written_answer]
    blank = [slot for slot in slots if not _is_worked(draft.found.get(slot.index), slot)]
    runs = draft.runs() if blank else {}
    for slot in blank:
        if parts := _nearby(draft, slot, runs) or _in_question(draft, slot):
            _merge(draft, slot, parts)
            draft.note(f"Text written beside the blank {slot} was put into it.")
    for slot in slots:
        if copies := draft.copies(slot):
            _merge(draft, slot, [draft.found[slot.index], *copies])
            draft.note(f"The {slot} was there more than once, and all its text was kept.")


def _is_worked(cell: Handed | None, slot: Slot) -> bool:
    return cell is not None and cell.source.strip() not in ("", slot.text)


def _nearby(draft: Draft, slot: Slot, runs: dict[int, list[Handed]]) -> list[Handed]:
    """The student's prose between the question and the next cell of the master."""
    cells = list(runs.get(slot.index, []))
    before = slot.index - 1
    if slot.index not in draft.found:
        while before >= 0 and before not in draft.found and not draft.slots[before].is_answer:
            before -= 1
    if before < 0 or not draft.slots[before].is_written_answer:  # else they continue that answer
        cells = runs.get(before, []) + cells
    labels = {"", *(other.grade_id for other in draft.slots)}
    if slot.index in draft.found and any(cell.grade_id not in labels for cell in cells):
        return []  # a question that is not, or no longer, in this assignment
    placed = draft.given_texts() | {cell.source.strip() for cell in draft.found.values()}
    return [
        cell
        for cell in cells
        if cell in draft.own
        and _is_worked(cell, slot)
        and cell.source.strip() not in placed
        and not cell.is_as_handed_out()
        and (cell.kind != "code" or not statements(cell.source))  # comments, or prose typed as code
    ]


def _in_question(draft: Draft, slot: Slot) -> list[Handed]:
    cell, question = draft.found.get(slot.index - 1), draft.slots[slot.index - 1]
    if not cell or question.kind == "code" or question.is_answer or question.is_locked:
        return []
    added = added_prose(cell.source, question.text)
    return [Handed(cell.place + 0.25, slot.kind, added, attachments=cell.attachments)] * bool(added)


def _merge(draft: Draft, slot: Slot, parts: list[Handed]) -> None:
    texts: dict[str, None] = {}
    attachments: Attachments = {}
    for number, part in enumerate(sorted(parts, key=lambda part: part.place)):
        draft.own.pop(part, None)
        text = part.source
        for name, bundle in part.attachments.items():
            if attachments.setdefault(name, bundle) != bundle:  # each paste is called image.png
                attachments[f"{number}-{name}"] = bundle
                text = text.replace(f"attachment:{name}", f"attachment:{number}-{name}")
        if _is_worked(part, slot):
            texts[text] = None
    home = draft.found.get(slot.index, parts[0])
    source = "\n\n".join(texts) or home.source
    draft.assign(
        slot, Handed(home.place, slot.kind, source, role=home.role, attachments=attachments)
    )
