"""Finds the notebooks in a submission and reads them, trusting nothing about their shape."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logitlab.errors import UserError

MAX_BYTES = 100_000_000
MAX_CELLS = 5_000
MAX_SOURCE = 20_000_000  # characters in all cells; Colab keeps pasted pictures there
MAX_NESTING = 500  # of JSON; the parser reads at least this much
MAX_NOTEBOOKS = 100
MAX_FILES = 50_000

_SKIPPED_FOLDERS = {"__MACOSX", "__pycache__", "site-packages"}
_EXPORTS = {".pdf": "a PDF", ".html": "a web page", ".htm": "a web page", ".py": "a Python script"}
_NOTEBOOK_START = re.compile(rb'\{.*"(cells|worksheets|nbformat|kernelspec)"\s*:', re.DOTALL)
_ADVICE = "Hand in the .ipynb file as Jupyter saves it."

Attachments = dict[str, dict[str, str]]


class Unreadable(UserError):
    """The submission cannot be graded. The message names the cause."""


@dataclass(eq=False, slots=True)
class Handed:
    """A cell of the student's notebook."""

    place: float  # its index; a piece split off a cell lies a fraction away from it
    kind: str
    source: str
    id: str = ""
    role: dict[str, Any] = field(default_factory=dict)
    tags: Any = None
    attachments: Attachments = field(default_factory=dict)

    @property
    def grade_id(self) -> str:
        return _text(self.role.get("grade_id"))

    @property
    def is_test(self) -> bool:
        return (
            self.kind == "code" and bool(self.role.get("grade")) and not self.role.get("solution")
        )

    def is_as_handed_out(self) -> bool:
        """By nbgrader's checksum, which tells a student's edit from a change to the master."""
        grade, solution = bool(self.role.get("grade")), bool(self.role.get("solution"))
        locked = not solution and (grade or bool(self.role.get("locked")))
        points = self.role.get("points") if grade else ""
        text = f"{self.source}{self.kind}{grade}{solution}{locked}{self.grade_id}"
        text += str(points) if isinstance(points, float) else ""
        digest = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
        return digest == self.role.get("checksum")


@dataclass(frozen=True)
class Saved:
    """A notebook file."""

    path: Path
    name: str  # relative to the submission, fit to print
    cells: list[Handed]
    kernel: str
    is_version_3: bool


def read_folder(folder: Path) -> tuple[list[Saved], list[str]]:
    """The notebooks that can be read, and what is wrong with those that cannot."""
    files = sorted(_regular_files(folder), key=lambda path: (len(path.parts), path))
    candidates = [path for path in files if _may_be_notebook(path)]
    if len(candidates) > MAX_NOTEBOOKS:
        raise Unreadable(f"The submission holds over {MAX_NOTEBOOKS} notebooks, the limit.")
    if not candidates:
        for path in files:
            if export := _EXPORTS.get(path.suffix.lower()):
                raise Unreadable(f"{_text(path.name)} is {export}, not a notebook. {_ADVICE}")
        raise Unreadable(f"The submission holds no notebook (links are not followed). {_ADVICE}")
    notebooks, faults = [], []
    for path in candidates:
        name = _text(path.relative_to(folder).as_posix())
        try:
            notebooks.append(_read(path, name))
        except Unreadable as fault:
            faults.append(f"{name} {fault}")
    return notebooks, faults


def _regular_files(folder: Path) -> Iterator[Path]:
    folders, seen = [folder], 0
    while folders:
        try:
            entries = list(os.scandir(folders.pop()))
        except OSError as error:
            raise Unreadable(f"A submitted folder cannot be opened: {error.strerror}.") from error
        if (seen := seen + len(entries)) > MAX_FILES:
            raise Unreadable(f"The submission holds over {MAX_FILES:,} files, the limit.")
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(Path(entry.path))
            elif entry.is_file(follow_symlinks=False):
                yield Path(entry.path)


def _may_be_notebook(path: Path) -> bool:
    suffix = path.suffix.lower()
    if ".ipynb" in path.name.lower():
        return suffix not in _EXPORTS
    if suffix not in (".json", ".txt", "") or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return bool(_NOTEBOOK_START.search(file.read(1024)))


def _read(path: Path, name: str) -> Saved:
    document = _mapping(_json(path))
    cells, sheets = document.get("cells"), document.get("worksheets")
    is_version_3 = cells is None and isinstance(sheets, list)
    if is_version_3:
        cells = [cell for sheet in _list(sheets) for cell in _list(_mapping(sheet).get("cells"))]
    if not isinstance(cells, list):
        raise Unreadable(f"is JSON but not a notebook: it has no list of cells. {_ADVICE}")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has {len(cells):,} cells, and the limit is {MAX_CELLS:,}.")
    handed = [_cell(place, cell) for place, cell in enumerate(cells) if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in handed) > MAX_SOURCE:
        raise Unreadable(f"has over {MAX_SOURCE:,} characters in its cells, the limit.")
    kernel = _mapping(_mapping(document.get("metadata")).get("kernelspec")).get("name")
    return Saved(path, name, handed, _text(kernel), is_version_3)


def _json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(
                f"is over the limit of {MAX_BYTES // 10**6} MB. Save it without its outputs."
            )
        data = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}.") from error
    try:
        # As floats, integers of any length are read, and points are as the checksum has them.
        return json.loads(data, strict=False, parse_int=float)
    except RecursionError:
        raise Unreadable(f"is nested deeper than the limit of {MAX_NESTING} levels.") from None
    except ValueError as error:
        raise Unreadable(f"{_diagnosis(data, error)}. {_ADVICE}") from error


def _diagnosis(data: bytes, error: ValueError) -> str:
    start = data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start:
        return "is empty"
    if start.startswith(b"{"):
        return f"is cut short or damaged, so its JSON cannot be read ({error})"
    for signature, what in ((b"%PDF", "a PDF"), (b"<", "a web page"), (b"PK", "a zip archive")):
        if start.startswith(signature):
            return f"is {what}, not a notebook"
    return "is a script or some other file, not a notebook"


def _cell(place: int, cell: dict[str, Any]) -> Handed:
    metadata, kind = _mapping(cell.get("metadata")), cell.get("cell_type")
    source = _text(cell.get("source", cell.get("input")))
    if "\r" in source:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
    return Handed(
        place,
        kind if kind in ("code", "raw") else "markdown",
        f"# {source}" if kind == "heading" else source,
        _text(metadata.get("id") or cell.get("id")),  # Colab keeps the id in the metadata
        _mapping(metadata.get("nbgrader")),
        metadata.get("tags"),
        {
            _text(name): {_text(mime): _text(data) for mime, data in bundle.items()}
            for name, bundle in _mapping(cell.get("attachments")).items()
            if _mapping(bundle)
        },
    )


def _text(value: Any) -> str:
    """A notebook's string or list of lines, without lone surrogates, which cannot be stored."""
    if isinstance(value, list):
        value = "".join([line for line in value if isinstance(line, str)])
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode(errors="replace").decode()


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
