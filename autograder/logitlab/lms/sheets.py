"""grades.csv: plain, or as Canvas or Moodle imports it."""

import csv
import io
import math
import re
from pathlib import Path

from logitlab.course.exported import GRADES
from logitlab.course.layout import Course
from logitlab.errors import UserError
from logitlab.files import write_atomically
from logitlab.lms.roster import Roster, Row, read_roster
from logitlab.lms.settings import read_settings
from logitlab.lms.standing import Standing, Status
from logitlab.lms.text import halfwidth, squash

Sheet = list[list[str]]
PLAIN = (
    *("student_id", "name", "status", "score", "max_score"),
    *("raw_score", "late_penalty", "handed_in", "note", "comments"),
)
CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")


def write_grades(
    course: Course,
    assignment: str,
    standings: list[Standing],
    to: str = "csv",
    roster: Path | None = None,
) -> Path:
    """`roster` is the one that the standings were made with."""
    if to == "csv":
        sheet = [list(PLAIN), *map(_plain, standings)]
    elif to in ("canvas", "moodle"):
        listed = read_roster(roster) if roster else None
        rows = {row.line: row for row in listed.rows} if listed else {}
        in_order = sorted(standings, key=lambda standing: standing.roster_line or math.inf)
        paired = [(standing, rows.get(standing.roster_line or 0)) for standing in in_order]
        if to == "canvas":
            title = read_settings(course, assignment).canvas_column
            sheet = _canvas(paired, listed, assignment, title)
        else:
            sheet = _moodle(paired, listed)
    else:
        raise UserError(f"Grades can be written as csv, canvas or moodle, not {to!r}.")
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in sheet)
    path = course.exports(assignment) / GRADES
    try:
        write_atomically(path, text.getvalue())
    except PermissionError as error:
        raise UserError(f"{path} cannot be replaced. Is it open in a spreadsheet?") from error
    return path


def _inert(cell: str) -> str:
    """A spreadsheet would run these as formulas."""
    is_formula = re.match(r"\s*[=+@-].", cell, re.DOTALL) and not re.fullmatch(r"-[\d.]+", cell)
    return f"'{cell}" if is_formula else cell


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def _plain(standing: Standing) -> list[str]:
    final = standing.status == Status.GRADED
    return [
        standing.student,
        standing.name,
        standing.status,
        _number(standing.score),
        _number(standing.max_score),
        _number(standing.raw_score if final else None),
        _number(standing.penalty if final else None),
        standing.handed_in.isoformat(" ", "seconds") if standing.handed_in else "",
        standing.cause,
        " | ".join(f"{cell.grade_id}: {cell.comment}" for cell in standing.cells if cell.comment),
    ]


def _out_of(cell: str, standing: Standing, roster: Roster | None) -> float:
    """What the assignment is worth in the LMS."""
    if not cell or not roster:
        return standing.max_score
    if not re.fullmatch(r"\d+(?:[.,](?:\d{1,2}|\d{4,}))?(?:[Ee]\+?0?\d)?", halfwidth(cell)):
        raise UserError(
            f"{roster.path} gives the assignment's maximum as {cell!r}. "
            "It must be a plain number of points, such as 100 or 12.5."
        )
    return float(halfwidth(cell).replace(",", ".")) or standing.max_score


def _scaled(standing: Standing, out_of: float) -> float:
    return (standing.score or 0.0) * (out_of / standing.max_score if standing.max_score else 1)


def _canvas(
    paired: list[tuple[Standing, Row | None]], roster: Roster | None, assignment: str, title: str
) -> Sheet:
    """Only students with a result get a row: Canvas takes an empty cell as "clear the grade"."""
    gradebook = roster if roster and roster.lms == "Canvas" else None
    heading, worth = _canvas_column(gradebook, assignment, title)
    sheet = [[*CANVAS, heading]]
    for standing, row in paired:
        if standing.status not in (Status.GRADED, Status.EXCUSED):
            continue
        out_of = _out_of(worth, standing, gradebook)
        # Canvas sets an assignment's points from this row, so it is only written when known.
        if len(sheet) == 1 and gradebook and (worth or heading == assignment):
            sheet.append(["Points Possible", "", "", "", "", _number(out_of)])
        mark = "EX" if standing.status == Status.EXCUSED else _number(_scaled(standing, out_of))
        sheet.append([*_canvas_student(standing, row, gradebook), mark])
    return sheet


def _canvas_student(standing: Standing, row: Row | None, gradebook: Roster | None) -> list[str]:
    who = standing.sender
    if who and who.anonymous:
        raise UserError(
            "Canvas imports no grades while students are anonymous. Use --to csv, and enter the "
            "scores by each student's anonymous id in SpeedGrader."
        )
    if row and gradebook:
        places = (gradebook.header.keys.get(squash(heading)) for heading in CANVAS[2:])
        return [row.name, row.lms_id, *("" if p is None else row.cells[p] for p in places)]
    if who and who.lms == "Canvas":
        return [standing.name, who.lms_id, "", "", ""]
    # Canvas tries these two, then the name, and asks about anyone whom it cannot place.
    return [standing.name or standing.student, "", standing.student, standing.student, ""]


def _canvas_column(gradebook: Roster | None, assignment: str, title: str) -> tuple[str, str]:
    """The heading to write under, and its points."""
    if not gradebook:
        return title or assignment, ""
    headings = gradebook.header.cells
    titles = {
        place: squash(match[1])
        for place, heading in enumerate(headings)
        if (match := re.fullmatch(r"(.*)\(\d+\)", halfwidth(heading)))
    }
    wanted = {squash(title)} if title else {squash(assignment), squash(assignment).lstrip("0")}
    found = [p for p, name in titles.items() if {name, squash(headings[p])} & wanted]
    if not found and not title:
        found = [p for p, name in titles.items() if name == squash(assignment).lstrip("0123456789")]
    if len(found) == 1:
        points = gradebook.points_possible
        return headings[found[0]], points[found[0]] if points else ""
    if not found and not title:
        return assignment, ""
    raise UserError(
        f"{gradebook.path} has {len(found)} columns for {title or assignment!r}. In logitlab.toml, "
        f'under [assignments."{assignment}"], set canvas_column to one of: '
        + ", ".join(repr(headings[place]) for place in found or titles)
    )


def _moodle(paired: list[tuple[Standing, Row | None]], roster: Roster | None) -> Sheet:
    """The worksheet's other columns are left out: Moodle would overwrite comments from them."""
    columns = roster.header.worksheet if roster else None
    headings = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
    word, worth = "Participant ", ""
    if roster and columns:
        cells, first = roster.header.cells, roster.header.id_places[0]
        if "identifier" not in roster.header.keys:
            headings = [cells[p] for p in (first, first + 1, columns.grade, columns.grade_modified)]
            word = roster.rows[0].ids[0].removesuffix(roster.rows[0].lms_id)
        # The maximum follows the grade, and is the same for everyone.
        place = roster.header.keys.get("maximumgrade", columns.grade + 1)
        if place < len(cells) and place not in (columns.grade_modified, columns.submitted):
            worth = next(filter(None, (line.cells[place] for line in roster.rows)), "")
    sheet, unplaced = [headings], []
    for standing, row in paired:
        who, graded = standing.sender, standing.status == Status.GRADED
        participant, modified = who.lms_id if who and who.lms == "Moodle" else "", "-"
        if row and columns:
            participant, modified = row.lms_id, row.cells[columns.grade_modified]
        if participant:
            out_of = _out_of(worth, standing, roster)
            # Moodle silently skips a grade above the maximum, as extra credit can give.
            mark = _number(min(_scaled(standing, out_of), out_of)) if graded else ""
            sheet.append([word + participant, standing.name, mark, modified])
        elif graded:
            unplaced.append(standing.student)
    if unplaced:
        raise UserError(
            f"Some graded students have no Moodle participant number ({len(unplaced)}, such as "
            f"{', '.join(unplaced[:5])}). The grading worksheet, passed as --roster, must list "
            "each of them, under the name or email address that their work has."
        )
    return sheet
