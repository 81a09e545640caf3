"""One run at a time changes a course."""

import contextlib
import sys
from collections.abc import Iterator

import filelock

from logitlab.course.layout import Course


@contextlib.contextmanager
def exclusively(course: Course) -> Iterator[None]:
    """The lock goes when its holder does, however it dies."""
    lock = filelock.FileLock(course.state() / "lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        print("Waiting for another logitlab command to finish in this course.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
