"""What became of every file of an inbox."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from logitlab.lms.inbox import Entry


class Fate(StrEnum):
    COLLECTED = "collected"
    SUPERSEDED = "superseded"
    SET_ASIDE = "set aside"
    CLUTTER = "clutter"  # set aside too, but nobody's work: not worth listing one by one


@dataclass(frozen=True)
class FileFate:
    source: str
    fate: Fate
    student: str = ""
    reason: str = ""


@dataclass
class Collected:
    layout: str = ""  # "Canvas", "Moodle", "Blackboard", "Brightspace", "exchange" or "plain"
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)  # the same work, or newer, was there
    files: list[FileFate] = field(default_factory=list)
    suspect: list[str] = field(default_factory=list)  # uploads made under another's name

    @property
    def students(self) -> list[str]:
        return sorted([*self.new, *self.replaced, *self.unchanged])

    def having(self, fate: Fate) -> list[FileFate]:
        return [file for file in self.files if file.fate == fate]

    def record(
        self, entries: Iterable[Entry], fate: Fate, reason: str = "", student: str = ""
    ) -> None:
        self.files.extend(FileFate(entry.source, fate, student, reason) for entry in entries)
