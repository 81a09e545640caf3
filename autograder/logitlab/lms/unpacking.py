"""Laying one student's files out in a folder as nbgrader expects them."""

import errno
import hashlib
import os
import shutil
import tempfile
import zipfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path

from logitlab.course.submission import TIMESTAMP_FILE
from logitlab.lms.inbox import READ_ERRORS, Entry, list_zip
from logitlab.lms.ledger import Collected, Fate
from logitlab.lms.senders import SECRET_FILE, SENDER_FILE, Sender

MAX_BYTES = 250 * 10**6
MAX_FILES = 1_000
MAX_LISTED = 50_000  # in a student's zips, which may hold a whole virtual environment
MAX_PATH = 1_000
MAX_ZIPS, MAX_NESTING = 20, 3
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
TOO_LARGE = f"refused: past the limit of {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files a student"
ESCAPES = "refused: its path leads out of the folder"


def screen(entries: list[Entry], ledger: Collected, student: str = "") -> list[Entry]:
    """Without paths that escape, and what operating systems and editors leave behind."""
    kept = []
    for entry in entries:
        if entry.escapes:
            ledger.record([entry], Fate.SET_ASIDE, ESCAPES, student)
        elif len(entry.source) > MAX_PATH:
            ledger.record([entry], Fate.SET_ASIDE, "refused: its path is too long", student)
        elif entry.name != SENDER_FILE and any(p in CLUTTER or p[0] == "." for p in entry.parts):
            ledger.record([entry], Fate.CLUTTER, "a hidden or system file", student)
        else:
            kept.append(entry)
    return kept


def open_zip(entry: Entry, stack: ExitStack) -> list[Entry]:
    # Seeking backwards in a member of another zip would unpack it again each time.
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with entry.open() as file:
        shutil.copyfileobj(file, spool)
    return list(list_zip(stack.enter_context(zipfile.ZipFile(spool)), f"{entry.source}/"))


@dataclass
class Unpacker:
    who: Sender
    masters: list[str]
    ignored: list[str]
    ledger: Collected
    problems: list[str] = field(default_factory=list)
    taken: list[Entry] = field(default_factory=list)
    used: int = 0
    zips: int = 0

    def unpack(self, entries: list[Entry], folder: Path) -> None:
        with ExitStack() as stack:
            files = self._wanted(self._lifted(self._opened(screen(entries, self.ledger), stack)))
            notebooks = [entry for entry in files if entry.is_notebook]
            written = 0
            # Notebooks go first, so that no limit is used up by what lies beside them.
            for entry in sorted(files, key=lambda entry: not entry.is_notebook):
                lone = len(self.masters) == len(notebooks) == 1 and entry.is_notebook
                if self.used + entry.size > MAX_BYTES or written == MAX_FILES:
                    self._refuse(entry, TOO_LARGE)
                else:
                    written += 1
                    self._copy(entry, folder.joinpath(*(self.masters if lone else entry.parts)))

    def _opened(self, entries: list[Entry], stack: ExitStack, depth: int = 0) -> list[Entry]:
        """With each zip that holds a notebook replaced by its files."""
        opened = []
        for entry in entries:
            if entry.refusal or not entry.is_zip:
                opened.append(entry)
            elif depth == MAX_NESTING or self.zips == MAX_ZIPS:
                self._refuse(entry, f"refused: past {MAX_ZIPS} zips, or {MAX_NESTING} deep")
            elif entry.size > MAX_BYTES:
                self._refuse(entry, TOO_LARGE)
            else:
                opened += self._inside(entry, stack, depth)
        return opened

    def _inside(self, entry: Entry, stack: ExitStack, depth: int) -> list[Entry]:
        self.zips += 1
        try:
            members = open_zip(entry, stack)
        except READ_ERRORS as error:
            self._refuse(entry, f"this zip is damaged ({error})")
            return []
        if len(members) > MAX_LISTED:
            self._refuse(entry, f"refused: this zip lists more than {MAX_LISTED:,} files")
            return []
        if not any(member.is_notebook or member.is_zip for member in members):
            return [entry]
        self.taken.append(entry)
        members = screen(members, self.ledger, self.who.student)
        moved = [replace(member, parts=entry.parts[:-1] + member.parts) for member in members]
        return self._opened(moved, stack, depth + 1)

    def _lifted(self, entries: list[Entry]) -> list[Entry]:
        """With the folders around the notebooks removed."""
        homes = [entry.parts[:-1] for entry in entries if entry.is_notebook]
        named = [entry.parts[:-1] for entry in entries if entry.name in self.masters]
        home = tuple(os.path.commonprefix(named or homes))  # noqa: RUF071
        return [
            replace(entry, parts=entry.parts[len(home) :])
            if entry.parts[:-1][: len(home)] == home
            else entry
            for entry in entries
        ]

    def _wanted(self, entries: list[Entry]) -> list[Entry]:
        wanted = []
        for entry in entries:
            if reason := self._needless(entry):
                self.ledger.record([entry], Fate.CLUTTER, reason, self.who.student)
            elif entry.refusal:
                self._refuse(entry, entry.refusal)
            else:
                wanted.append(entry)
        return wanted

    def _needless(self, entry: Entry) -> str:
        if entry.parts[0].lower() in (TIMESTAMP_FILE, SENDER_FILE) or entry.name == SENDER_FILE:
            return "logitlab writes this file itself"
        if entry.name == SECRET_FILE and self.who.lms not in ("exchange", ""):
            return "only nbgrader's exchange writes this file"
        if "labkit" in entry.parts[:-1] or entry.name == "practice.json":
            return "it was handed out with the assignment"
        if any(fnmatch(part, pattern) for part in entry.parts for pattern in self.ignored):
            return "the course's nbgrader settings ignore it"
        return ""

    def _copy(self, entry: Entry, target: Path) -> None:
        try:
            source = entry.open()
        except READ_ERRORS as error:
            return self._refuse(entry, f"it cannot be read ({error})")
        self.used += entry.size
        with source:
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                while target.exists():
                    target = target.with_stem(f"{target.stem}_")
                with target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            except READ_ERRORS as error:
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise  # no fault of the student's
                with suppress(OSError):
                    target.unlink()
                return self._refuse(entry, f"it cannot be copied ({type(error).__name__})")
        return self.taken.append(entry)

    def _refuse(self, entry: Entry, reason: str) -> None:
        self.ledger.record([entry], Fate.SET_ASIDE, reason, self.who.student)
        if len(self.problems) < 10:
            self.problems.append(f"{entry.name}: {reason}")


def digest_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name not in (TIMESTAMP_FILE, SENDER_FILE):
            with path.open("rb") as file:
                digest.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
