"""A class list: a Canvas gradebook, a Moodle grading worksheet, or any table with ids."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from logitlab.errors import UserError
from logitlab.files import decode
from logitlab.lms.text import halfwidth, squash

MAX_BYTES = 50 * 10**6
HEADER_WITHIN = 30  # rows
# Headings without case, accents or punctuation. The first that a row fills in is its id.
ID_COLUMNS = (
    *("studentid", "id", "identifier", "username", "userid", "login", "loginid", "netid"),
    *("sisloginid", "sisuserid", "orgdefinedid", "idnumber", "studentnumber", "sid", "lmsuserid"),
    *("email", "emailaddress"),
)
NAME_COLUMNS = ("name", "fullname", "studentname", "student")
FIRST_NAMES, LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    ids: list[str]
    name: str
    lms_id: str  # Canvas's user id, or Moodle's participant number


@dataclass(frozen=True)
class Worksheet:
    """Where the columns of a Moodle worksheet are, in whatever language."""

    grade: int
    grade_modified: int
    submitted: int | None


@dataclass(frozen=True)
class Header:
    cells: list[str]

    @cached_property
    def keys(self) -> dict[str, int]:
        return {squash(cell): place for place, cell in reversed([*enumerate(self.cells)])}

    @cached_property
    def worksheet(self) -> Worksheet | None:
        """Found by "Last modified (grade)", which repeats the heading "Grade" in brackets."""
        bracketed = [
            (place, match[1], squash(match[2]))
            for place, cell in enumerate(self.cells)
            if (match := re.fullmatch(r"([^()]+)\((\D+)\)", halfwidth(cell)))
        ]
        for place, start, inside in bracketed:
            if self.keys.get(inside) and not self.is_canvas:
                twins = (p for p, other, _ in bracketed if other == start and p != place)
                return Worksheet(self.keys[inside], place, next(twins, None))
        return None

    @cached_property
    def is_canvas(self) -> bool:
        keys = self.keys.keys()
        return {"id", "section"} <= keys and bool({"student", "lastname"} & keys)

    @cached_property
    def id_places(self) -> list[int]:
        if self.worksheet:
            first = next(place for place, cell in enumerate(self.cells) if cell)
            return [self.keys.get("identifier", first), *self._places(ID_COLUMNS)]
        return self._places(ID_COLUMNS)

    @cached_property
    def name_places(self) -> list[int]:
        whole = self._places(NAME_COLUMNS)[:1]
        if self.worksheet and not whole and "identifier" not in self.keys:
            return [self.id_places[0] + 1]
        return whole or self._places(FIRST_NAMES)[:1] + self._places(LAST_NAMES)[:1]

    def _places(self, keys: tuple[str, ...]) -> list[int]:
        return [self.keys[key] for key in keys if key in self.keys]


@dataclass(frozen=True)
class Roster:
    path: Path
    header: Header
    rows: list[Row]
    points_possible: list[str]  # Canvas's row of that name

    @property
    def lms(self) -> str:
        return "Canvas" if self.header.is_canvas else "Moodle" if self.header.worksheet else ""


def read_roster(path: Path) -> Roster:
    header, records = _table(path)
    rows: dict[str, Row] = {}
    points: list[str] = []
    for line, cells in records:
        filled = [squash(cell) for cell in cells if cell]
        if any(cells[len(header.cells) :]):
            raise UserError(
                f"{path}, line {line} has more cells than the header. "
                "Put quotes around any name that holds the separator."
            )
        cells = (cells + [""] * len(header.cells))[: len(header.cells)]
        if "pointspossible" in filled:
            points = cells
        elif filled != [squash(cell) for cell in header.cells if cell] and (
            row := _row(header, line, cells, path)
        ):
            first = rows.setdefault(row.ids[0], row)
            if first.name != row.name:
                raise UserError(f"{path}: lines {first.line} and {line} share the id {row.ids[0]}.")
    if not rows:
        raise UserError(f"{path} lists no students.")
    return Roster(path, header, list(rows.values()), points)


def _row(header: Header, line: int, cells: list[str], path: Path) -> Row | None:
    ids = [_id(cells[place]) for place in header.id_places]
    name = " ".join(filter(None, (cells[place] for place in header.name_places)))
    if not any(map(squash, ids)) or (
        header.is_canvas and name in ("Student, Test", "Test Student")
    ):
        return None
    if re.fullmatch(r"\d[.,]\d+E\+\d+", ids[0], re.IGNORECASE):
        raise UserError(
            f"{path}, line {line}: a spreadsheet has rounded the id to {ids[0]}. "
            "Use the file as it was downloaded."
        )
    lms_id = ""
    if header.is_canvas:
        lms_id = _id(cells[header.keys["id"]])
    elif header.worksheet:
        if not (number := re.search(r"\d+$", ids[0])):
            return None
        lms_id = number[0]
        ids += [lms_id, *(cell for cell in cells if re.fullmatch(r"[^@\s]+@[^@\s]+", cell))]
    return Row(line, cells, list(filter(None, ids)), name, lms_id)


def _id(cell: str) -> str:
    """Without Brightspace's #, and what spreadsheets put around a number."""
    return re.sub(r'^(?:#|\'|=")|"$|(?<=\d)[.,]0+$', "", halfwidth(cell))


def _table(path: Path) -> tuple[Header, list[tuple[int, list[str]]]]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"The roster {path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB for a roster.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip. Save the roster as CSV.")
    text = decode(data)
    try:
        # The header is the row that, split one way or another, has the most known headings.
        candidates = [
            (len(header.id_places + header.name_places), -line, separator, header)
            for separator in ",;\t|"
            for line, cells in islice(_records(text, separator), HEADER_WITHIN)
            if (header := Header(cells)).id_places
        ]
        if not candidates:
            raise UserError(
                f"{path} has no column of ids. Head one with student_id, ID, Username or Email, "
                "or use the gradebook as the LMS exports it."
            )
        _, line, separator, header = max(candidates, key=lambda candidate: candidate[:2])
        return header, [record for record in _records(text, separator) if record[0] > -line]
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file: {error}.") from error


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if any(stripped := [" ".join(cell.split()) for cell in cells]):
            yield reader.line_num, stripped
