"""Gives locked cells their text back, and keeps what the student had added to them."""

from collections.abc import Iterable

from logitlab.course.repair.draft import Draft
from logitlab.course.repair.master import Slot
from logitlab.course.repair.matching import likeness
from logitlab.course.repair.reading import Handed
from logitlab.course.repair.statements import statements, with_support


def restore_locked_cells(draft: Draft, slots: Iterable[Slot]) -> None:
    for slot in slots:
        cell = draft.found.get(slot.index)
        if slot.is_locked and cell and _is_edited(cell, slot.text):
            kept = _keep_additions(draft, cell, slot.kind, slot.text)
            ending = ", and what was added to it is in a cell of its own" if kept else ""
            draft.note(f"The {slot} differed from the assignment's and was restored{ending}.")


def settle_labelled_strays(draft: Draft) -> None:
    """Spare copies of locked cells, and cells that another assignment or version labelled."""
    by_label: dict[str, Slot] = {slot.grade_id: slot for slot in draft.slots}
    for cell in [cell for cell in draft.own if cell.grade_id]:
        slot = by_label.get(cell.grade_id)
        if slot and slot.is_answer:
            continue
        what = (
            f"A second copy of the {slot}" if slot else "A cell from another assignment or version"
        )
        if cell.is_test:
            del draft.own[cell]
            original = slot.text if slot else ""
            kept = _is_edited(cell, original) and _keep_additions(draft, cell, "code", original)
            draft.note(f"{what} was left out{', but for its definitions' if kept else ''}.")
        else:
            draft.note(f"{what} was kept as an ordinary cell.")


def added_prose(source: str, original: str) -> str:
    """What `source` says beyond `original`, leaving out lines that were only reworded."""
    lines = [line.strip() for line in source.split("\n")]
    known = {line.strip() for line in original.split("\n")} - {""}
    gone = sorted(known - set(lines), key=len, reverse=True)
    added = []
    for line, as_typed in zip(lines, source.split("\n"), strict=True):
        if start := next((old for old in gone if line.startswith(old)), ""):
            added.append(line.removeprefix(start).strip())
        elif line not in known and not any(likeness(old, line) >= 0.5 for old in gone):
            added.append(as_typed)
    return "\n".join(added).strip()


def _is_edited(cell: Handed, original: str) -> bool:
    return cell.source.strip() != original and not cell.is_as_handed_out()


def _keep_additions(draft: Draft, cell: Handed, kind: str, original: str) -> bool:
    if kind == "code":
        added, place = _added_code(cell.source, original), cell.place - 0.25
    else:
        added, place = added_prose(cell.source, original), cell.place + 0.25
    if added:
        draft.add_own(place, kind, added).attachments = cell.attachments
    return bool(added)


def _added_code(source: str, original: str) -> str:
    known = set(statements(original))
    # A test's own tools are not the student's to redefine.
    tools = {name for old in known for name in old.uses if name.startswith(("check", "assert"))}
    cell = [new for new in statements(source) if new in known or not new.sets & tools]
    added = {new for new in cell if new.sets and new not in known and not new.is_check}
    return with_support(cell, added)
