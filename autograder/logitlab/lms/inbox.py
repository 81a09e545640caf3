"""The files of a zip or a folder, listed alike and read only when needed."""

import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from logitlab.errors import UserError
from logitlab.files import decode

MAX_FILES = 500_000
MAX_BYTES = 100 * 10**9
MAX_DEPTH = 30
READ_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    NotImplementedError,
    zipfile.BadZipFile,
    zlib.error,
)
LINK = "refused: it is a link or a device, not a file"


@dataclass(frozen=True)
class Entry:
    source: str  # where it is in the inbox, for messages
    parts: tuple[str, ...]  # its path, less whatever has been understood of it so far
    size: int
    open: Callable[[], IO[bytes]]
    age: tuple[str, float]  # a clock, and the file's date by it
    refusal: str = ""

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_notebook(self) -> bool:
        return self.name.lower().endswith(".ipynb")

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    @property
    def escapes(self) -> bool:
        return self.parts[0] == "" or self.parts[0][1:] == ":" or ".." in self.parts


def list_inbox(inbox: Path, stack: ExitStack) -> list[Entry]:
    if inbox.is_dir():
        return within_limits(list_path(inbox.resolve()), str(inbox))
    if not inbox.is_file():
        raise UserError(f"There is no file or folder {inbox}.")
    if inbox.suffix.lower() == ".ipynb":
        return [_from_disk(inbox.resolve(), (inbox.name,))]
    try:
        return within_limits(list_zip(stack.enter_context(zipfile.ZipFile(inbox))), str(inbox))
    except READ_ERRORS as error:
        raise UserError(
            f"{inbox} is not a zip, a folder or a notebook ({error}). "
            "If the download was cut short, download it again."
        ) from error


def within_limits(entries: Iterator[Entry], inbox: str) -> list[Entry]:
    listed = list(islice(entries, MAX_FILES + 1))
    if len(listed) > MAX_FILES or sum(entry.size for entry in listed) > MAX_BYTES:
        raise UserError(
            f"{inbox} is past the limit of {MAX_FILES:,} files or {MAX_BYTES // 10**9} GB "
            "unpacked. Collect it in parts."
        )
    return listed


def list_path(path: Path, parts: tuple[str, ...] = ()) -> Iterator[Entry]:
    is_folder = path.is_dir() and not path.is_symlink()
    if is_folder and len(parts) <= MAX_DEPTH and os.access(path, os.R_OK | os.X_OK):
        for child in sorted(path.iterdir()):
            yield from list_path(child, (*parts, child.name))
    else:
        yield _from_disk(path, parts or (path.name,))


def _from_disk(path: Path, parts: tuple[str, ...]) -> Entry:
    parts = tuple(_name(os.fsencode(part)) for part in parts)
    status = path.lstat()
    refusal = "" if stat.S_ISREG(status.st_mode) else LINK
    if stat.S_ISDIR(status.st_mode):
        refusal = f"refused: this folder is unreadable, or more than {MAX_DEPTH} deep"
    age = ("modified", status.st_mtime)
    return Entry("/".join(parts), parts, status.st_size, lambda: path.open("rb"), age, refusal)


def list_zip(archive: zipfile.ZipFile, within: str = "") -> Iterator[Entry]:
    for member in archive.infolist():
        # macOS and Canvas write UTF-8 names without saying so.
        name = _name(member.filename.encode("utf-8" if member.flag_bits & 0x800 else "cp437"))
        name = name.replace("\\", "/")
        first, *rest = name.split("/")
        parts = tuple(part for part in (first, *filter(None, rest)) if part != ".")
        if parts and not name.endswith("/"):
            yield Entry(
                within + name,
                parts,
                member.file_size,
                partial(archive.open, member),
                ("zipped", float("{:04}{:02}{:02}{:02}{:02}{:02}".format(*member.date_time))),
                _refusal(member, parts),
            )


def _refusal(member: zipfile.ZipInfo, parts: tuple[str, ...]) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return LINK
    if member.flag_bits & 1:
        return "refused: it needs a password"
    # zipfile cannot bound the memory that the other methods take.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "refused: it is not packed with the usual zip method (deflate)"
    return f"refused: it is more than {MAX_DEPTH} folders deep" if len(parts) > MAX_DEPTH else ""


def _name(raw: bytes) -> str:
    return raw.decode() if raw.isascii() else decode(raw, legacy="cp437")
