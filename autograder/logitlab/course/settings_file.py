"""`logitlab.toml`, as tables. `lms.settings` and `running.limits` each read their own keys."""

import contextlib
import difflib
import tomllib
from collections.abc import Collection, Iterator
from typing import Any

from logitlab.course.layout import Course
from logitlab.errors import UserError
from logitlab.files import decode

SETTINGS_FILE = "logitlab.toml"
Table = dict[str, Any]


@contextlib.contextmanager
def settings_file(course: Course) -> Iterator[tuple[Table, Table]]:
    """The whole file and its tables by assignment. A ValueError inside is reported as its fault."""
    path = course.root / SETTINGS_FILE
    try:
        top = tomllib.loads(decode(path.read_bytes())) if path.is_file() else {}
        yield top, table(top.get("assignments", {}), "[assignments]", course.assignments())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from error


def table(value: Any, where: str, known: Collection[str] | None = None) -> Table:
    """With no `known` keys, it is a table of names that the instructor chooses."""
    if not isinstance(value, dict):
        raise ValueError(f"{where} must be a table of `name = value` lines, not {value!r}.")
    for key, item in value.items():
        if known is not None and key not in known:
            near = difflib.get_close_matches(key.lower(), known, n=1) or known
            raise ValueError(f"{key!r} is not known in {where}. Try: {', '.join(near)}.")
        if known is None and isinstance(item, dict):
            raise ValueError(f"in {where}, put quotes around the name that starts with {key}.")
    return value
