"""Which files student code may read: programs and libraries, less anything secret inside them."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import labkit
import logitlab
from logitlab.course.layout import CHECKS, Course, installed_courses

SYSTEM = """
    /bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /nix/store
    /etc/R /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/hosts /etc/os-release /etc/timezone
    /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
STEPS = ("source", "release", "submitted", "autograded", "feedback", "solution")


def course_secrets(course: Course) -> list[Path]:
    database = Path(course.db_url.partition(":///")[2] or course.root)
    exchange = Path(course.config.Exchange.get("root", course.root))
    return [course.root, course.root / CHECKS, *map(course.step, STEPS), database, exchange]


def readable_paths(
    secrets: list[Path], opened: list[Path], kernel: dict[str, Any] | None
) -> list[str]:
    prefixes = {sys.prefix, sys.base_prefix}
    wanted = [*SYSTEM.split(), *labkit.__path__, *logitlab.__path__, *library_path()]
    wanted += map(str, opened)
    if kernel:
        program = Path(kernel["argv"][0])
        prefixes |= {str(path.parent.parent) for path in (program, program.resolve())}
        wanted.append(kernel["resource_dir"])
    wanted += [f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")]

    installed = [path for root in installed_courses() for path in (root, root / CHECKS)]
    secret = [path.resolve() for path in (*secrets, *installed, Path.home())]
    existing = {Path(path).resolve() for path in wanted if Path(path).exists()}
    outermost = (path for path in existing if not _covered(path, existing, secret))
    return sorted(str(part) for path in outermost for part in _without(path, secret))


def library_path() -> list[str]:
    """`sys.path`, less the working folder, which may hold anything."""
    return [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]


def _covered(path: Path, wanted: set[Path], secret: list[Path]) -> bool:
    above = (parent for parent in path.parents if parent in wanted or parent in secret)
    nearest = next(above, None)
    return nearest is not None and nearest not in secret


def _without(path: Path, secret: list[Path]) -> Iterator[Path]:
    """Landlock cannot hide a folder inside an allowed one, so allow its neighbours one by one."""
    if path in secret:
        return
    if not any(hidden.is_relative_to(path) for hidden in secret):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _without(child, secret)
