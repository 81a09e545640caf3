"""What `[access]` in `logitlab.toml` opens to students' code: shared data, and variables."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from logitlab.course.layout import Course
from logitlab.course.settings_file import Table, settings_file, table


@dataclass(frozen=True)
class Access:
    read: list[Path] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)


def read_access(course: Course) -> Access:
    with settings_file(course) as (top, _):
        access = table(top.get("access", {}), "[access]", ("read", "environment"))
        paths = [course.root / Path(path).expanduser() for path in _texts(access, "read")]
        if missing := [path for path in paths if not path.exists()]:
            raise ValueError(f"[access] opens {missing[0]}, which does not exist.")
        names = _texts(access, "environment")
        return Access(paths, {name: os.environ[name] for name in names if name in os.environ})


def _texts(access: Table, key: str) -> list[str]:
    texts = access.get(key, [])
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'in [access], {key} is a list such as ["..."], not {texts!r}.')
    return texts
