"""Digests of what a result depends on, to tell when it is out of date."""

import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path

import labkit
import logitlab
from logitlab.course.layout import Course
from logitlab.files import regular_files


def of_files(files: Iterable[tuple[str, Path]]) -> str:
    total = hashlib.sha256()
    for name, path in files:
        with path.open("rb") as file:
            total.update(
                name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest()
            )
    return total.hexdigest()[:24]


def of_text(*texts: object) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:24]


@functools.cache
def of_grader() -> str:
    packages = (Path(package.__path__[0]) for package in (labkit, logitlab))
    return of_text(*(of_files(regular_files(p, ["__pycache__", ".*"]).items()) for p in packages))


def of_master(course: Course, assignment: str) -> str:
    """The masters, the files beside them, and whatever else nbgrader builds them from."""
    files = regular_files(course.folder("source", assignment), course.ignored, follow_links=True)
    settings = course.config.IncludeHeaderFooter
    for name in ("nbgrader_config.py", "autotests.yml", *map(settings.get, ("header", "footer"))):
        if name and (course.root / name).is_file():
            files[f"/{name}"] = course.root / name
    return of_files(files.items())


def of_checks(course: Course, assignment: str) -> str:
    """The checks module, any data beside it, and the secret seed."""
    module = course.checks(assignment)
    if not module.is_file():
        return ""
    data = regular_files(module.parent, ["*.py", "__pycache__", ".*"], follow_links=True)
    return of_text(of_files([("", module), *data.items()]), course.secret_seed())
