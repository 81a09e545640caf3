"""The files that go to students beside the notebook, and the zip that holds them all."""

import importlib.metadata
import io
import sys
import zipfile
from pathlib import Path

import labkit
from labkit import frozen
from logitlab.course.key import practice_cases
from logitlab.course.layout import Course
from logitlab.course.master import Master, master_imports
from logitlab.files import copy_files, regular_files, write_atomically

LABKIT_NEEDS = {"lark": "lark>=1.2", "matplotlib": "matplotlib>=3.8", "numpy": "numpy>=2.0"}


def add_student_files(course: Course, assignment: str, folder: Path) -> None:
    practice = practice_cases(Master.load(course, assignment))
    write_atomically(folder / frozen.PRACTICE_FILE, frozen.dumps(practice))
    if not (requirements := folder / "requirements.txt").exists():
        write_atomically(requirements, _requirements(course, assignment))
    copy_labkit(folder)


def copy_labkit(folder: Path) -> None:
    files = regular_files(Path(labkit.__path__[0]), ["__pycache__", ".*"])
    copy_files(files, folder / "labkit")


def write_zip(course: Course, assignment: str) -> Path:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in regular_files(
            course.folder("release", assignment), course.ignored
        ).items():
            archive.write(path, f"{assignment}/{name}")
    path = course.exports(assignment) / f"{assignment}.zip"
    write_atomically(path, content.getvalue())
    return path


def _requirements(course: Course, assignment: str) -> str:
    imported = {name.split(".")[0] for name in master_imports(course, assignment)}
    others = imported - {"labkit", "logitlab", "IPython", *LABKIT_NEEDS, *sys.stdlib_module_names}
    providers = importlib.metadata.packages_distributions() if others else {}
    needs = {providers[module][0] for module in others if module in providers}
    return "".join(f"{need}\n" for need in sorted({*LABKIT_NEEDS.values(), *needs}))
