"""A graded submission's files: written aside first, and moved into `autograded/` once recorded."""

import contextlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from labkit import plain
from logitlab.course import cells
from logitlab.course.cells import CellId, Notebook
from logitlab.course.master import read_notebook
from logitlab.course.results import RESULT_FILE, Result, Status
from logitlab.errors import UserError
from logitlab.files import copy_files, regular_files
from logitlab.grading.one import Graded


@dataclass(frozen=True)
class Staged:
    result: Result
    target: Path
    reopened: set[CellId]  # marks whose answer differs from the one that the marker saw
    blank: set[CellId]

    @property
    def draft(self) -> Path:
        return self.target.with_name(f".{self.target.name}.draft")

    def publish(self) -> None:
        """The result goes last: until it is there, the next run grades the submission again."""
        if not self.target.exists():
            self.draft.rename(self.target)
            return
        new = regular_files(self.draft)
        if self.result.status == Status.GRADED:  # an unreadable upload leaves earlier work alone
            for name in regular_files(self.target).keys() - new.keys():
                (self.target / name).unlink()
        for name in sorted(new, key=lambda name: name == RESULT_FILE):
            if (self.target / name).is_dir():
                shutil.rmtree(self.target / name)
            (self.target / name).parent.mkdir(parents=True, exist_ok=True)
            new[name].replace(self.target / name)
        shutil.rmtree(self.draft)


def stage(graded: Graded, files: dict[str, Path], target: Path) -> Staged:
    staged = Staged(graded.result, target, set(), graded.blank)
    shutil.rmtree(staged.draft, ignore_errors=True)
    staged.draft.mkdir(parents=True)
    copy_files({n: p for n, p in files.items() if n.split("/")[0] != RESULT_FILE}, staged.draft)
    for name, notebook in graded.notebooks.items():
        (staged.draft / f"{name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        staged.reopened.update(
            (name, cell) for cell in _reopened(notebook, target / f"{name}.ipynb")
        )
    (staged.draft / RESULT_FILE).write_text(plain.dumps(graded.result), encoding="utf-8")
    return staged


def _reopened(notebook: Notebook, earlier: Path) -> list[str]:
    with contextlib.suppress(FileNotFoundError, UserError):
        old, new = _marked_work(read_notebook(earlier)), _marked_work(notebook)
        return [cell for cell in new.keys() & old.keys() if new[cell] != old[cell]]
    return []


def _marked_work(notebook: Notebook) -> dict[str, list[str]]:
    """What each mark is about: an answer itself, the answer above a test, the work below a task."""
    work: dict[str, list[str]] = {}
    code_answer: list[str] = []
    task: list[str] = []
    for cell in notebook["cells"]:
        lines = [line.rstrip() for line in cell["source"].splitlines() if line.strip()]
        if cells.role(cell).get("task"):
            task = work[cells.grade_id(cell)] = []
        elif cells.is_test(cell):
            work[cells.grade_id(cell)] = code_answer
        elif cells.is_answer(cell):
            work[cells.grade_id(cell)] = lines
            code_answer = lines if cells.is_code(cell) else code_answer
        if not cells.is_locked(cell) and not cells.role(cell).get("task"):
            task += lines
    return work
