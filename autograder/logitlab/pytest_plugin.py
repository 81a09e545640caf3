"""`pytest --logitlab NOTEBOOK`: the hidden checks on one notebook, an item for each test cell."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:  # pytest loads this plugin in every project, so it imports nothing up front
    from logitlab.course.results import Mark


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("logitlab")
    group.addoption("--logitlab", action="store_true", help="run the hidden checks on notebooks")
    group.addoption("--logitlab-course", default=".", metavar="DIR", help="the course folder")
    group.addoption("--logitlab-unconfined", action="store_true", help="do not confine their code")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if parent.config.getoption("logitlab") and file_path.suffix == ".ipynb":
        return NotebookFile.from_parent(parent, path=file_path)
    return None


class NotebookFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from logitlab.course.layout import Course
        from logitlab.errors import UserError
        from logitlab.grading.single import grade_file

        option = self.config.getoption
        try:
            course = Course.open(Path(option("logitlab_course")))
            result = grade_file(course, self.path, confined=not option("logitlab_unconfined"))
        except UserError as error:
            raise self.CollectError(str(error)) from error
        for mark in result.marks:
            if not mark.by_hand:
                name = mark.report.exercise if mark.report else mark.grade_id
                yield ExerciseItem.from_parent(self, name=name, mark=mark)


class ExerciseItem(pytest.Item):
    def __init__(self, *, mark: "Mark", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mark = mark

    def runtest(self) -> None:
        from labkit.render import as_text

        if (mark := self.mark).score != mark.max_score:
            detail = as_text(mark.report) if mark.report else ""
            pytest.fail(f"{mark.score:g} of {mark.max_score:g} points\n{detail}", pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name
