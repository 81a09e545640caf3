"""report.html: what to teach again, and who needs attention."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from labkit.report import Report
from logitlab.course import cells
from logitlab.course.exported import feedback_page
from logitlab.course.results import Result, read_result
from logitlab.grading.tally import commonest_mistakes
from logitlab.lms.standing import Standing, Status
from logitlab.reports import markup
from logitlab.reports.figures import Distribution, Figures, Group
from logitlab.reports.outline import Outline
from logitlab.reports.pages import render

LOW = 0.5  # a share of the marks
LISTED_GROUPS = 20


@dataclass(frozen=True)
class Specimen:
    """A group of wrong answers, with one of them."""

    group: Group
    title: str
    report: Report | None
    code: Markup


def report_html(figures: Figures, standings: list[Standing], warnings: list[str]) -> bytes:
    outline = figures.outline
    marked = [standing for standing in standings if standing.raw_score is not None]
    # Totals mislead while written answers are unmarked.
    final = all(standing.status == Status.GRADED for standing in marked)
    shares = figures.automatic
    if final:
        shares = {s.student: (s.score or 0) / s.max_score for s in marked if s.max_score}
    groups = sorted(figures.groups.values(), key=lambda group: -len(group.students))
    rated = [d for d in figures.difficulties.values() if d.max_score and d.outcomes]
    return render(
        "report.html",
        assignment=outline.assignment,
        warnings=warnings,
        statuses=Counter(standing.status for standing in standings),
        marked=len(marked),
        final=final,
        distribution=Distribution(list(shares.values())),
        difficulties=sorted(rated, key=lambda d: d.share if d.rated else float("inf")),
        mistakes=commonest_mistakes(filter(None, (_result(outline, s.student) for s in marked))),
        specimens=[_specimen(figures, group) for group in groups[:LISTED_GROUPS]],
        groups=len(groups),
        attention=[
            (standing, _link(outline, standing), reasons)
            for standing in sorted(standings, key=lambda s: shares.get(s.student, -1))
            if (reasons := _reasons(figures, standing, shares.get(standing.student), final))
        ],
    )


def _result(outline: Outline, student: str) -> Result | None:
    return read_result(outline.course.folder("autograded", outline.assignment, student))


def _specimen(figures: Figures, group: Group) -> Specimen:
    outline, student, (notebook, name) = figures.outline, group.students[0], group.cell
    result = _result(outline, student)
    reports = {(m.notebook, m.grade_id): m.report for m in (result.marks if result else [])}
    answer = ""
    for cell in outline.graded_cells(student, notebook):
        if cells.grade_id(cell) == name:
            break
        answer = cell["source"] if cells.is_answer(cell) and cells.is_code(cell) else answer
    code = markup.code(answer, outline.languages[notebook])
    return Specimen(group, figures.difficulties[group.cell].title, reports.get(group.cell), code)


def _reasons(figures: Figures, standing: Standing, share: float | None, final: bool) -> list[str]:
    reasons = []
    if standing.status not in (Status.GRADED, Status.AWAITING_MARKING, Status.EXCUSED):
        reasons.append(f"{standing.status.capitalize()}: {standing.cause}".removesuffix(": "))
    if share is not None and share < LOW:
        reasons.append(f"Has {share:.0%} of the {'marks' if final else 'automatic marks'}.")
    return reasons + figures.incidents.get(standing.student, [])


def _link(outline: Outline, standing: Standing) -> str:
    course, assignment = outline.course, outline.assignment
    page = feedback_page(course, assignment, standing.student, outline.notebooks[0])
    relative = Path(os.path.relpath(page, course.exports(assignment)))
    return relative.as_posix() if page.is_file() else ""
