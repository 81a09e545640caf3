"""`init`, `build` and `audit`, at the terminal."""

from collections.abc import Iterator
from pathlib import Path

from logitlab.audit.proof import QUICK_SEEDS, SEEDS, audit
from logitlab.cli.terminal import count, near, say, table
from logitlab.course.build import build
from logitlab.course.create import create_course
from logitlab.course.layout import SEED_FILE, Course
from logitlab.course.lock import exclusively
from logitlab.course.master import MissingPackage, require_torch_if_used


def run_init(folder: Path) -> None:
    course = create_course(folder)
    say(f"Made {near(course.root)}, with {count(len(course.assignments()), 'assignment')}.")
    say(f"Hand out exports/<assignment>/<assignment>.zip. Keep {SEED_FILE} to yourself.")


def run_build(folder: Path, typed: str | None, check: bool) -> int:
    course, drifted = Course.open(folder), False
    for assignment in _chosen(course, typed):
        with exclusively(course):
            changed = build(course, assignment, check_only=check)
        if check and changed:
            drifted = True
            say(f"{assignment} is out of date. Run `logitlab build`.", "red")
            say("\n".join(f"  {near(path)}" for path in changed))
        elif check:
            say(f"{assignment} is up to date and gives nothing away.")
        else:
            handout = near(course.exports(assignment) / f"{assignment}.zip")
            say(f"{assignment}: {count(len(changed), 'file')} changed. Hand out {handout}")
    return int(drifted)


def run_audit(folder: Path, typed: str | None, quick: bool, seeds: int | None) -> int:
    course, failed = Course.open(folder), False
    seeds = seeds or (QUICK_SEEDS if quick else SEEDS)
    for assignment in _chosen(course, typed):
        if not typed and not course.checks(assignment).is_file():
            say(f"{assignment} has no declared exercises to audit.")
            continue
        say(f"{assignment}, on {count(seeds, 'seed')}", "bold")
        findings = list(audit(course, assignment, seeds))
        numeric = "Right,Wrong,Mutants,Harmless,Problems"
        rows = [
            (
                f.exercise,
                f.right_answers,
                f.mistakes,
                f.mutants,
                len(f.equivalent),
                len(f.problems),
            )
            for f in findings
        ]
        table(["Exercise", *numeric.split(",")], rows, numeric)
        for finding in findings:
            for mutant, reason in finding.equivalent.items():
                say(f"  {finding.exercise}: {mutant!r} is equivalent. {reason}", "dim")
            for problem in finding.problems:
                failed = True
                say(f"✗ {finding.exercise}: {problem}", "red")
    say("The audit failed." if failed else "The audit passed.", "bold")
    return int(failed)


def _chosen(course: Course, typed: str | None) -> Iterator[str]:
    if typed:
        yield course.find(typed)
        return
    for assignment in course.assignments():
        try:
            require_torch_if_used(course, assignment)
        except MissingPackage as missing:
            say(f"Skipped: {missing}", "yellow")
        else:
            yield assignment
