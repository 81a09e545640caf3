"""The commands and their options."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

app = typer.Typer(
    help="Build, check and grade an nbgrader course.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

HERE = Path()
CourseFolder = Annotated[Path, Option("--course", metavar="DIR", help="The course folder.")]
Assignment = Annotated[str, Argument(help="Its name, or the start of it, such as 02.")]
Students = Annotated[list[str] | None, Option(metavar="ID", help="Only this student.")]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Let students' code read and write all that you can.")
]
AnyAssignment = Annotated[str | None, Argument(help="Without it, every assignment.")]


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="Where to make the course.")] = Path("demo-course"),
) -> None:
    """Make a course, simulate a class, grade it and export the results."""
    from logitlab.cli.demo import run_demo

    run_demo(folder)


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy the course into a new folder, with a fresh secret seed."""
    from logitlab.cli.authoring import run_init

    run_init(folder)


@app.command()
def build(
    assignment: AnyAssignment = None,
    check: Annotated[
        bool, Option("--check", help="Change nothing; fail on drift or a leak.")
    ] = False,
    course: CourseFolder = HERE,
) -> None:
    """Make release/, solutions/ and the zip to hand out, from source/."""
    from logitlab.cli.authoring import run_build

    raise typer.Exit(run_build(course, assignment, check))


@app.command()
def audit(
    assignment: AnyAssignment = None,
    quick: Annotated[bool, Option("--quick", help="Try 2 seeds instead of 200.")] = False,
    seeds: Annotated[int | None, Option(min=1, help="Try this many seeds.")] = None,
    course: CourseFolder = HERE,
) -> None:
    """Prove the hidden checks: right answers pass and wrong ones fail."""
    from logitlab.cli.authoring import run_audit

    raise typer.Exit(run_audit(course, assignment, quick, seeds))


@app.command()
def grade(
    assignment: Assignment,
    inbox: Annotated[Path | None, Argument(help="A zip, folder or notebook to collect.")] = None,
    force: Annotated[bool, Option("--force", help="Grade unchanged work again too.")] = False,
    jobs: Annotated[int | None, Option(min=1, help="Submissions at once; one a core.")] = None,
    student: Students = None,
    figures: Annotated[bool, Option("--figures", help="Run the experiment cells too.")] = False,
    unconfined: Unconfined = False,
    scheduler: Annotated[str, Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = "",
    no_fork: Annotated[bool, Option("--no-fork", help="Start Python afresh each time.")] = False,
    course: CourseFolder = HERE,
) -> None:
    """Collect submissions, and grade what is new or changed.

    The exit status is 1 if a submission was unreadable, hung or crashed, and 2 if the command
    could not run.
    """
    from logitlab.cli.grading import run_grade
    from logitlab.grading.batch import Options

    students = frozenset(student or ())
    options = Options(jobs, force, figures, not unconfined, not no_fork, students, scheduler)
    raise typer.Exit(run_grade(course, assignment, inbox, options))


@app.command()
def compare(
    assignment: Assignment,
    student: Students = None,
    unconfined: Unconfined = False,
    course: CourseFolder = HERE,
) -> None:
    """Grade with stock nbgrader too, and list the differences.

    No mark is recorded. nbgrader runs the students' code unconfined, as it always does.
    """
    from logitlab.cli.comparing import run_compare
    from logitlab.grading.batch import Options

    options = Options(confined=not unconfined, students=frozenset(student or ()))
    raise typer.Exit(run_compare(course, assignment, options))


@app.command()
def gradescope(assignment: Assignment, course: CourseFolder = HERE) -> None:
    """Write an autograder zip for Gradescope."""
    from logitlab.cli.gradescope import run_gradescope

    run_gradescope(course, assignment)


@app.command()
def export(
    assignment: Assignment,
    to: Annotated[
        Literal["csv", "canvas", "moodle"],
        Option(case_sensitive=False, help="The layout of grades.csv."),
    ] = "csv",
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="A class list, gradebook or grading worksheet.")
    ] = None,
    course: CourseFolder = HERE,
) -> None:
    """Write grades, each student's feedback and the class report."""
    from logitlab.cli.exporting import run_export

    run_export(course, assignment, to, roster)
