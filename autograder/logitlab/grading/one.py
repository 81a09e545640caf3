"""Grading one submission: rebuild it, run it, mark it. Nothing here writes to the course."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labkit.calling import Outcome
from labkit.frozen import PRACTICE_FILE
from labkit.render import as_bundle
from labkit.report import Report
from logitlab.course import cells
from logitlab.course.cells import Cell, CellId, Notebook
from logitlab.course.master import TEST_SUFFIX
from logitlab.course.repair import Unreadable, rebuild
from logitlab.course.results import Mark, Result, Status
from logitlab.errors import UserError
from logitlab.files import regular_files
from logitlab.grading.marking import Interrupted, Marking, points_earned
from logitlab.grading.plan import Plan
from logitlab.grading.scores import score_of
from logitlab.running import outputs
from logitlab.running.messages import MB, Sit
from logitlab.running.notebook import NotebookRun
from logitlab.running.sitting import Cancelled, Sitting, Stopped

OpenSitting = Callable[[Mapping[str, Path]], Sitting]
MAX_HANDED_IN = 1024 * MB
TOO_LARGE = f"The files handed in come to over {MAX_HANDED_IN // MB} MB."


@dataclass(frozen=True)
class Graded:
    result: Result
    notebooks: dict[str, Notebook] = field(default_factory=dict)  # with their outputs
    blank: set[CellId] = field(default_factory=set)  # the answers that were left as handed out


def grade_one(plan: Plan, student: str, folder: Path, open_sitting: OpenSitting) -> Graded:
    try:
        return _grade(plan, student, folder, open_sitting)
    except (Unreadable, PermissionError) as error:
        cause = str(error)
    except (UserError, OSError, Cancelled):  # the run's trouble, not this submission's
        raise
    except Exception as error:  # whatever one submission does to the judge, the class goes on
        cause = f"The grader failed on this submission ({type(error).__name__})."
    return Graded(Result(student, Status.UNREADABLE, cause))


def _grade(plan: Plan, student: str, folder: Path, open_sitting: OpenSitting) -> Graded:
    files = working_files(plan, folder)
    rebuilt = rebuild(folder, plan.templates)
    result = Result(student, Status.GRADED, repairs=list(rebuilt.repairs))
    for name in rebuilt.notebooks.keys() - rebuilt.files.keys():
        result.incidents.append(f"{name}.ipynb is missing or unreadable, so it scores nothing.")
    blank = _blank_answers(plan, rebuilt.notebooks)
    for name, notebook in rebuilt.notebooks.items():
        with contextlib.closing(open_sitting(files)) as sitting:
            reports = _run(plan, notebook["cells"], sitting, result)
        for cell in notebook["cells"]:
            if cells.is_test(cell) or cells.is_marked_by_hand(cell):
                result.marks.append(_mark(plan, name, cell, blank, reports))
    return Graded(result, rebuilt.notebooks, blank)


def working_files(plan: Plan, folder: Path) -> dict[str, Path]:
    """What lies beside the notebook as it runs. The installed labkit is used, not a student's."""
    ours = ["labkit", PRACTICE_FILE] if plan.key else []
    theirs = regular_files(folder, [*plan.ignored, "*.ipynb", *ours])
    if sum(path.stat().st_size for path in theirs.values()) > MAX_HANDED_IN:
        raise Unreadable(TOO_LARGE)
    taken = {parent.as_posix() for name in plan.side_files for parent in Path(name).parents}
    return {
        name: path
        for name, path in theirs.items()
        if name not in taken
        and not any(p.as_posix() in plan.side_files for p in Path(name).parents)
    } | plan.side_files


def _blank_answers(plan: Plan, notebooks: dict[str, Notebook]) -> set[CellId]:
    blank = set()
    for name, notebook in notebooks.items():
        stubs = {cells.grade_id(cell): cell["source"] for cell in plan.templates[name]["cells"]}
        for cell in filter(cells.is_answer, notebook["cells"]):
            if cells.is_blank(cell, stubs[cells.grade_id(cell)]):
                blank.add((name, cells.grade_id(cell)))
    return blank


def _run(plan: Plan, notebook: list[Cell], sitting: Sitting, result: Result) -> dict[str, Report]:
    tests = {name + TEST_SUFFIX: name for name in plan.key}
    run = NotebookRun(sitting, notebook, plan.limits, tests)
    run.run(plan.figures)
    marking = Marking(functools.partial(_sit, run), sitting.close if sitting.confined else None)
    reports = marking.mark(list(plan.key.values()), run.changed_after_their_tests())
    result.incidents.extend(run.incidents + marking.incidents)
    result.repairs.extend(marking.repairs)
    return {test: reports[name] for test, name in tests.items()}


def _sit(run: NotebookRun, request: Sit) -> tuple[list[Outcome], list[str]]:
    def read(reply: Any) -> tuple[list[Outcome], list[str]]:
        outcomes, called = reply
        if [type(outcome) for outcome in outcomes] != [Outcome] * len(request.task.inputs):
            raise ValueError("not one outcome for each input")
        return outcomes, [name for name in request.replace if name in called]

    try:
        return run.sit(request, read)
    except Stopped as stop:
        raise Interrupted(str(stop)) from stop


def _mark(
    plan: Plan, notebook: str, cell: Cell, blank: set[CellId], reports: dict[str, Report]
) -> Mark:
    grade_id, points = cells.grade_id(cell), cells.points(cell)
    if cells.is_marked_by_hand(cell):
        unanswered = (notebook, grade_id) in blank
        return Mark(notebook, grade_id, points, 0.0 if unanswered else None, by_hand=True)
    if (report := reports.get(grade_id)) is None:
        return Mark(notebook, grade_id, points, score_of(cell["outputs"], points))
    score = points_earned(plan.key[report.exercise], report)
    cell["outputs"] = [outputs.shown(as_bundle(report)), outputs.result(repr(score))]
    return Mark(notebook, grade_id, points, score, report=report)
