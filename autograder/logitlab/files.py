"""Listing, reading, copying and writing files safely."""

import fnmatch
import os
import shutil
import threading
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

MAX_NAME = 1000  # a longer relative path might not fit in the folder that it is copied to


def decode(data: bytes, legacy: str = "cp1252") -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", legacy]).unicode_markup
    return unicodedata.normalize("NFC", text or "")


def write_atomically(path: Path, content: str | bytes) -> None:
    """A crash leaves the old content or the new, never half of either."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def regular_files(
    folder: Path, ignored: Iterable[str] = (), follow_links: bool = False
) -> dict[str, Path]:
    """Files by their relative names, in order. Links, pipes and devices are left out."""
    patterns = list(ignored)
    found = {}
    pending = (
        [("", folder)] if folder.is_dir() and (follow_links or not folder.is_symlink()) else []
    )
    while pending:
        prefix, current = pending.pop()
        with os.scandir(current) as entries:
            for entry in entries:
                if len(prefix) + len(entry.name) > MAX_NAME:
                    continue
                if any(fnmatch.fnmatch(entry.name, pattern) for pattern in patterns):
                    continue
                if entry.is_dir(follow_symlinks=follow_links):
                    pending.append((f"{prefix}{entry.name}/", Path(entry)))
                elif entry.is_file(follow_symlinks=follow_links):
                    found[prefix + entry.name] = Path(entry)
    return dict(sorted(found.items()))


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
