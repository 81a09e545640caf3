"""`logitlab build`: from `source/` to `release/`, `solutions/` and the gradebook."""

import tempfile
from pathlib import Path

from logitlab.course.drift import same_content
from logitlab.course.generate import generate_release, load_templates
from logitlab.course.gradebook import open_gradebook, record_master
from logitlab.course.handout import write_zip
from logitlab.course.key import load_key
from logitlab.course.layout import Course
from logitlab.course.master import require_torch_if_used
from logitlab.course.solutions import write_solution
from logitlab.files import copy_files, regular_files, write_atomically


def build(course: Course, assignment: str, check_only: bool = False) -> list[Path]:
    """Return the generated files that were out of date. Nothing is touched if a step fails."""
    require_torch_if_used(course, assignment)
    with tempfile.TemporaryDirectory() as scratch:
        release = generate_release(course, assignment, Path(scratch))
        solutions = Path(scratch, "solutions", assignment)
        solutions.mkdir(parents=True)
        source = course.folder("source", assignment)
        copy_files(regular_files(source, course.ignored, follow_links=True), solutions)
        for master in course.masters(assignment):
            write_solution(master, solutions)

        changes = _changes(course, release, course.folder("release", assignment))
        changes |= _changes(course, solutions, course.solutions(assignment))
        if not check_only:
            for path, new in changes.items():
                write_atomically(path, new.read_bytes()) if new else path.unlink()
            publish(course, assignment)
            load_key(course, assignment)
    # The copy of labkit is not under version control, so it cannot drift.
    labkit = course.folder("release", assignment) / "labkit"
    return [path for path in changes if not path.is_relative_to(labkit)]


def publish(course: Course, assignment: str) -> None:
    """Enter a built assignment in the gradebook, and zip it for handing out."""
    templates = load_templates(course, assignment)
    with open_gradebook(course) as gradebook:
        record_master(course, gradebook, assignment, templates)
    write_zip(course, assignment)


def _changes(course: Course, built: Path, target: Path) -> dict[Path, Path | None]:
    """For each file of `target` that differs: its new content, or None if it should go."""
    new, old = regular_files(built, course.ignored), regular_files(target, course.ignored)
    return {
        target / name: new.get(name)
        for name in sorted(new.keys() | old.keys())
        if name not in new or name not in old or not same_content(old[name], new[name])
    }
