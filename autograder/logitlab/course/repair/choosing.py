"""Decides which of the files handed in is the student's copy of each master."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from logitlab.course.cells import Notebook, grade_id, is_answer
from logitlab.course.repair.assembling import repaired, untouched
from logitlab.course.repair.master import Slot, slots_of
from logitlab.course.repair.reading import Saved, Unreadable, read_folder
from logitlab.course.repair.statements import functions, spelled_out

_FITS = 0.5
_RIGHT_NAME = 0.1  # a file's name tips the balance, but makes no wrong notebook right


@dataclass
class Rebuilt:
    notebooks: dict[str, Notebook]  # by the master's name
    repairs: list[str]
    files: dict[str, Path]  # the file used for each master; none for one that was not handed in


@dataclass(frozen=True)
class _Attempt:
    file: Saved
    notebook: Notebook
    repairs: list[str]
    answers: dict[str, str]  # those that are not blank


def rebuild(folder: Path, templates: dict[str, Notebook]) -> Rebuilt:
    """The submission in `folder`, as one sound notebook for each template. Changes neither."""
    files, faults = read_folder(folder)
    masters = {name: slots_of(template) for name, template in templates.items()}
    attempts = defaultdict(list)
    for file in files:
        fit, name = max((_fit(file, name, slots), name) for name, slots in masters.items())
        if fit >= _FITS:
            attempts[name].append(_attempt(file, templates[name], masters[name]))
    chosen = {name: _choose(name, rivals) for name, rivals in attempts.items()}
    # A blank copy beside a broken file would turn the student's work into a zero.
    if faults and not any(attempt.answers for attempt in chosen.values()):
        raise Unreadable(" ".join(faults))
    if not chosen:
        raise Unreadable(
            f"{_listed(file.name for file in files)} does not look like this assignment. "
            f"Hand in your copy of {_listed((f'{name}.ipynb' for name in templates), 'and')}."
        )
    rebuilt = Rebuilt({}, [f"A file was passed over: {fault}" for fault in faults], {})
    for name, template in templates.items():
        if (attempt := chosen.get(name)) is None:
            rebuilt.notebooks[name] = untouched(template, masters[name])
            rebuilt.repairs.append(f"No copy of {name}.ipynb was found, so it counts as blank.")
            continue
        rebuilt.notebooks[name], rebuilt.files[name] = attempt.notebook, attempt.file.path
        rebuilt.repairs += _file_repairs(name, attempt, attempts[name])
        prefix = f"{name}.ipynb: " if len(templates) > 1 else ""
        rebuilt.repairs += [prefix + repair for repair in attempt.repairs]
    return rebuilt


def _fit(file: Saved, name: str, slots: tuple[Slot, ...]) -> float:
    """How well labels, names and text agree with a master: about 0 to 1, and more if all do."""
    bonus = _RIGHT_NAME * (file.path.name == f"{name}.ipynb")
    labels = {cell.grade_id for cell in file.cells if cell.role} - {""}
    expected = {slot.grade_id for slot in slots} - {""}
    texts = {cell.source.strip() for cell in file.cells}
    given = [slot.text in texts for slot in slots if not slot.is_answer]
    if labels == expected and (share := fmean(given or [1])) >= 0.75:
        return 1 + share + bonus
    code = "\n".join(texts)
    lines = _lines("\n".join(slot.text for slot in slots))
    signs = [len(lines & _lines(code)) / (len(lines) or 1)]
    if labels and expected:
        signs.append(_overlap(labels, expected))
    if asked := {name for slot in slots for name in slot.asks_for}:
        signs.append(_overlap(functions(code) | (spelled_out(code) & asked), asked))
    return fmean(signs) + bonus


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (min(len(first), len(second)) or 1)


def _attempt(file: Saved, template: Notebook, slots: tuple[Slot, ...]) -> _Attempt:
    notebook, repairs = repaired(file.cells, template, slots)
    stubs = {slot.grade_id: slot.text for slot in slots if slot.is_answer}
    old_stubs = {
        cell.source for cell in file.cells if cell.role.get("solution") and cell.is_as_handed_out()
    }
    answers = {
        grade_id(cell): cell["source"].strip()
        for cell in notebook["cells"]
        if is_answer(cell)
        and cell["source"].strip() != stubs[grade_id(cell)]
        and cell["source"] not in old_stubs
    }
    return _Attempt(file, notebook, repairs, answers)


def _choose(name: str, attempts: list[_Attempt]) -> _Attempt:
    """The copy that holds all the work, else the one that goes furthest, else the one so named."""
    named = [attempt for attempt in attempts if attempt.file.name == f"{name}.ipynb"]
    for attempt in named + attempts:
        if all(other.answers.items() <= attempt.answers.items() for other in attempts):
            return attempt
    furthest = [
        attempt
        for attempt in attempts
        if not any(other.answers.keys() > attempt.answers.keys() for other in attempts)
    ]
    if all(attempt.answers == furthest[0].answers for attempt in furthest):
        return furthest[0]
    if named and named[0] in furthest:
        return named[0]
    raise Unreadable(
        f"{_listed((attempt.file.name for attempt in furthest), 'and')} hold different answers to "
        f"{name}.ipynb. Keep only the one that should be graded."
    )


def _file_repairs(name: str, attempt: _Attempt, rivals: list[_Attempt]) -> list[str]:
    file, repairs = attempt.file, []
    if others := [rival.file.name for rival in rivals if rival is not attempt]:
        repairs.append(f"{file.name} was graded, and not {_listed(others)}.")
    elif file.name != f"{name}.ipynb":
        repairs.append(f"{file.name} was graded as {name}.ipynb.")
    if file.is_version_3:
        repairs.append(f"{file.name} was converted from notebook format 3.")
    kernel = attempt.notebook["metadata"].get("kernelspec", {}).get("name")
    if kernel and file.kernel and file.kernel != kernel:
        repairs.append(f"{file.name} was run with the kernel {kernel!r}, not {file.kernel[:60]!r}.")
    return repairs


def _listed(names: Iterable[str], word: str = "or") -> str:
    return f" {word} ".join(names)
