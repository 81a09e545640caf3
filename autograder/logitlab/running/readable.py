"""Which files student code may read: programs and libraries, less anything secret inside them."""

import sys
from collections.abc import Iterator
from pathlib import Path

import labkit
import logitlab
from logitlab.course.layout import CHECKS, Course, installed_courses

SYSTEM = """
    /bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /nix/store
    /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types /etc/os-release
    /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
STEPS = ("source", "release", "submitted", "autograded", "feedback", "solution")


def readable_paths(course: Course, scratch: Path) -> list[str]:
    prefixes = {sys.prefix, sys.base_prefix}
    wanted = [*SYSTEM.split(), *labkit.__path__, *logitlab.__path__, *library_path()]
    wanted += [f"{prefix}/{part}" for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")]

    courses = [course.root, *installed_courses()]
    secret = [*courses, *(root / CHECKS for root in courses), *map(course.step, STEPS)]
    secret += [Path.home(), scratch, Path(course.db_url.partition(":///")[2] or course.root)]
    secret += [Path(course.config.Exchange.get("root", course.root))]
    secret = [path.resolve() for path in secret]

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
