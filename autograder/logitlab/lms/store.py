"""Putting a folder into submitted/ so that neither a crash nor an old download loses work."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from logitlab.course.layout import Course
from logitlab.lms.attempts import time_order
from logitlab.lms.senders import Sender, handed_in, read_sender
from logitlab.lms.unpacking import digest_of

LMS_CLOCKS = ("time", "attachment")


def replaced_folder(course: Course, assignment: str, student: str) -> Path:
    return course.root / "replaced" / assignment / student


def _workbench(course: Course, assignment: str) -> Path:
    """On the same disk as the submissions, and hidden from nbgrader's globs."""
    return course.step("submitted") / f".collecting-{assignment}"


@contextmanager
def exclusively(course: Course, assignment: str) -> Iterator[None]:
    """Keeps other runs out, and first undoes a replacement that a crash cut short."""
    with FileLock(course.state() / "collect.lock"):
        bench = _workbench(course, assignment)
        for old in bench.glob("old/*"):
            if not (folder := course.folder("submitted", assignment, old.name)).exists():
                old.rename(folder)
        shutil.rmtree(bench, ignore_errors=True)
        yield


def install(course: Course, assignment: str, student: str, draft: Path) -> None:
    folder, bench = course.folder("submitted", assignment, student), _workbench(course, assignment)
    (bench / "old").mkdir(parents=True, exist_ok=True)
    shutil.move(draft, bench / "new")
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists():
        shelf = replaced_folder(course, assignment, student)
        number = 1 + max((int(p.name) for p in shelf.glob("*") if p.name.isdecimal()), default=0)
        shutil.copytree(folder, shelf / str(number), symlinks=True)
        folder.rename(bench / "old" / student)
    (bench / "new").rename(folder)
    shutil.rmtree(bench, ignore_errors=True)


def stored(folder: Path, student: str) -> Sender:
    """The sender of a folder, filled in from its files if nbgrader collected it."""
    who = read_sender(folder, student)
    if who.digest:
        return who
    time = str(handed_in(folder, who) or "")
    return replace(who, time=time, order=time_order(time), digest=digest_of(folder))


def is_same(new: Sender, old: Sender) -> bool:
    """Work that has been repaired by hand since still counts as what it came as."""
    dated_alike = all(new.order.get(c) in (None, old.order.get(c)) for c in LMS_CLOCKS)
    late_alike = new.marked_late == old.marked_late or not new.lms
    return new.digest == old.digest and dated_alike and late_alike


def is_older(new: Sender, old: Sender, shelf: Path) -> bool:
    for clock, value in new.order.items():
        if old.order.get(clock, value) != value:
            return value < old.order[clock]
    if bool(new.problems) != bool(old.problems) and new.lms == old.lms:
        return bool(new.problems)  # two copies of one download, and one is damaged
    # No clock tells them apart, but what has been replaced once is the older.
    return any(is_same(new, stored(folder, new.student)) for folder in shelf.glob("[0-9]*"))


def successor(new: Sender, old: Sender) -> Sender:
    """A bare file that stands in for an upload keeps that upload's sender and lateness."""
    if new.lms or new.time or not old.lms:
        return new
    order = {clock: value for clock, value in old.order.items() if clock in LMS_CLOCKS}
    return replace(old, digest=new.digest, problems=new.problems, order=order | new.order)
