"""`logitlab init`: a new course folder from the installed copy of the course."""

from pathlib import Path

from logitlab.course.build import publish
from logitlab.course.gradebook import REMOVED_MARKS_FILE
from logitlab.course.handout import copy_labkit
from logitlab.course.layout import CHECKS, CONFIG_FILE, SEED_FILE, Course, installed_courses
from logitlab.errors import UserError
from logitlab.files import copy_files, regular_files, write_atomically

PRIVATE = [SEED_FILE, ".logitlab/", "gradebook.db*", REMOVED_MARKS_FILE]
PRIVATE += ["submitted/", "replaced/", "autograded/", "feedback/"]
GENERATED = ["exports/", "release/*/labkit/"]


def create_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} already exists and is not empty. Choose a new folder.")
    original = installed_courses()[0]
    clutter = ["labkit", "__pycache__", ".*"]
    for part in ("source", "release", "solutions", CHECKS):
        copy_files(regular_files(original / part, clutter), folder / part)
    copy_files({CONFIG_FILE: original / CONFIG_FILE}, folder)
    ignored = [f"/{name}" for name in PRIVATE + GENERATED] + ["__pycache__/", ".ipynb_checkpoints/"]
    write_atomically(folder / ".gitignore", "\n".join(ignored) + "\n")

    course = Course.open(folder)
    course.secret_seed()
    for assignment in course.assignments():
        copy_labkit(course.folder("release", assignment))
        publish(course, assignment)
    return course
