"""Runs the repairs on one notebook and writes the result."""

import json
import re
from typing import Any

from logitlab.course.cells import Cell, Notebook
from logitlab.course.repair.code_answers import settle_code_answers
from logitlab.course.repair.draft import Draft
from logitlab.course.repair.master import Slot
from logitlab.course.repair.matching import match_by_label_and_text, match_by_position
from logitlab.course.repair.ordering import in_order
from logitlab.course.repair.reading import Attachments, Handed
from logitlab.course.repair.restoring import restore_locked_cells, settle_labelled_strays
from logitlab.course.repair.written_answers import settle_written_answers

_VALID_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_ATTACHED = re.compile(r"""(?:(?<=[(<"'])|(?<=\]: ))attachment:([^)\s"'>]*)""")


def repaired(
    cells: list[Handed], template: Notebook, slots: tuple[Slot, ...]
) -> tuple[Notebook, list[str]]:
    draft = Draft(slots, dict.fromkeys(cells))
    match_by_label_and_text(draft)
    restore_locked_cells(draft, slots)
    settle_code_answers(draft)
    if missing := draft.missing():  # answers found by name are landmarks for the cells between them
        match_by_position(draft)
        restore_locked_cells(draft, missing)
    settle_labelled_strays(draft)
    settle_written_answers(draft)
    _note_changes(draft, template)
    return _notebook(draft, template), draft.repairs


def untouched(template: Notebook, slots: tuple[Slot, ...]) -> Notebook:
    return _notebook(Draft(slots, {}), template)


def _note_changes(draft: Draft, template: Notebook) -> None:
    for slot in draft.slots:
        cell = draft.found.get(slot.index)
        if cell is None:
            if slot.kind == "code" or slot.is_answer or slot.is_locked:
                ending = "was added blank" if slot.is_answer else "was added"
                draft.note(f"The {slot} was missing and {ending}.")
            continue
        if cell.kind != slot.kind:
            draft.note(f"The {slot} had become a {cell.kind} cell and is {slot.kind} again.")
        if not slot.grade_id:
            continue
        if cell.grade_id != slot.grade_id and slot.index not in draft.fetched:
            draft.note(
                "Cells that had lost their grading labels were recognised and labelled again."
            )
        if cell.tags and cell.tags != template["cells"][slot.index]["metadata"].get("tags"):
            draft.note(f"Tags added to the {slot} were removed.")


def _notebook(draft: Draft, template: Notebook) -> Notebook:
    originals = template["cells"]
    # One copy of all the metadata, so that callers may change what they are given.
    metadata, *of_cells = json.loads(
        json.dumps([template["metadata"], *(cell["metadata"] for cell in originals)])
    )
    ids = {slot.id for slot in draft.slots}
    cells = []
    for item in in_order(draft):
        if isinstance(item, Handed):
            cell_id = _fresh_id(item.id, ids)
            cells.append(_cell(item.kind, cell_id, {}, item.source, item.attachments))
            continue
        source = originals[item.index]["source"]
        attachments = dict(originals[item.index].get("attachments", {}))
        found = draft.found.get(item.index)
        if found and not item.is_locked and found.source.strip():
            source = found.source
            attachments |= found.attachments
        cells.append(_cell(item.kind, item.id, of_cells[item.index], source, attachments))
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _fresh_id(wish: str, taken: set[str]) -> str:
    number = len(taken)
    while wish in taken or not _VALID_ID.fullmatch(wish):
        wish, number = f"own-{number}", number + 1
    taken.add(wish)
    return wish


def _cell(
    kind: str, cell_id: str, metadata: dict[str, Any], source: str, attachments: Attachments
) -> Cell:
    cell: Cell = {"cell_type": kind, "id": cell_id, "metadata": metadata, "source": source}
    if kind == "code":
        return cell | {"execution_count": None, "outputs": []}
    if attachments:
        cell["attachments"] = attachments
    if "attachment:" in source:  # nbconvert refuses a whole notebook over one lost picture
        cell["source"] = _ATTACHED.sub(
            lambda link: link[0] if link[1] in attachments else f"missing-{link[0]}", source
        )
    return cell
