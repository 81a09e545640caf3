"""`demo`: the whole loop, on a simulated class."""

import shutil
from pathlib import Path

from logitlab.cli.exporting import run_export
from logitlab.cli.grading import run_grade
from logitlab.cli.terminal import near, say
from logitlab.course.create import create_course
from logitlab.errors import UserError
from logitlab.files import write_atomically
from logitlab.grading.batch import Options
from logitlab.running.launch import require_confinement
from logitlab.simulate import canvas_zip, simulate_class

ASSIGNMENT = "02-logistic-regression"
STUDENTS = 30
DOWNLOAD = "simulated-canvas-download.zip"


def run_demo(folder: Path) -> None:
    _clear_earlier_demo(folder)
    course = create_course(folder)
    download = course.root / DOWNLOAD
    write_atomically(download, canvas_zip(ASSIGNMENT, simulate_class(course, ASSIGNMENT, STUDENTS)))
    say(f"Made {near(course.root)}, and simulated {STUDENTS} students.")
    say(f"$ logitlab grade {ASSIGNMENT} {DOWNLOAD}", "bold")
    run_grade(course.root, ASSIGNMENT, download, Options(confined=_can_confine()))
    say(f"\n$ logitlab export {ASSIGNMENT}", "bold")
    done = run_export(course.root, ASSIGNMENT)
    say("\nOpen these two pages in a browser:", "bold")
    say(f"  The class report:      {done.report.as_uri()}")
    say(f"  A student's feedback:  {next(iter(done.pages.values())).as_uri()}")


def _clear_earlier_demo(folder: Path) -> None:
    """It is moved, not deleted: someone may have begun to edit it."""
    if (folder / DOWNLOAD).is_file():
        names = (folder.with_name(f"{folder.name}-old-{number}") for number in range(1, 10_000))
        aside = next(name for name in names if not name.exists())
        shutil.move(folder, aside)
        say(f"Moved the earlier demo to {aside}.")


def _can_confine() -> bool:
    """The simulated submissions are our own, so the demo runs either way."""
    try:
        require_confinement()
    except UserError:
        return False
    return True
