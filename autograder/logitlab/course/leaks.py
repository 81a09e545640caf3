"""Finding solutions, hidden tests and the secret seed in what students would receive."""

import bz2
import difflib
import gzip
import itertools
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from logitlab.course import cells, regions
from logitlab.course.cells import Cell, Notebook
from logitlab.course.layout import Course
from logitlab.course.master import read_notebook
from logitlab.course.regions import Delimiters
from logitlab.files import regular_files

# Shorter text than this, once squeezed, turns up by chance.
TELLING_LINE = 30
TELLING_REGION = 14

_NOUNS = ["SOLUTION", "HIDDENTESTS", "MARKSCHEME"]
_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".tgz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}


@dataclass(frozen=True)
class Secret:
    text: str  # squeezed
    origin: str


def find_leaks(course: Course, assignment: str, released: Notebook, folder: Path) -> list[str]:
    """`released` is a student's notebook, and `folder` has the files that go with it."""
    delimiters = list(regions.delimiters(course).values())
    problems = [
        f"{cells.label(cell, number)} of {path.name}: {problem}"
        for path in course.masters(assignment)
        for number, cell in enumerate(read_notebook(path)["cells"], 1)
        for problem in _bad_delimiters(cell["source"], delimiters)
    ]
    secrets = list(_secrets(course, assignment, delimiters))
    places = [
        (cells.label(cell, number), f"{cell['source']}\n{cell['metadata']}")
        for number, cell in enumerate(released["cells"], 1)
    ]
    places += [("the notebook's metadata", str(released["metadata"])), *_file_texts(folder)]
    for place, text in places:
        squeezed = _squeeze(text)
        origins = dict.fromkeys(secret.origin for secret in secrets if secret.text in squeezed)
        problems += [f"{place} holds {origin}" for origin in origins]
    return problems


def _bad_delimiters(source: str, delimiters: list[Delimiters]) -> Iterator[str]:
    for begin, end in delimiters:
        if source.count(end) > source.count(begin):
            yield f"{end!r} has no {begin!r} before it"
    exact = [delimiter for pair in delimiters for delimiter in pair]
    for line in source.splitlines():
        if not any(delimiter in line for delimiter in exact) and _resembles_delimiter(line):
            yield f"{line.strip()!r} looks like a mistyped delimiter, so nothing would be hidden"


def _resembles_delimiter(line: str) -> bool:
    if not re.match(r"\s*(#|=|<!--|[A-Z]+[ _-][A-Z _-]+$)", line):
        return False
    letters = re.sub(r"[^A-Z]", "", line.upper())
    for noun, verb in itertools.product(_NOUNS, ("BEGIN", "START", "END")):
        # The verb must be there too: "## Solution" and "# New solution" are only headings.
        for typed, whole in (
            (letters[: len(verb)], verb + noun),
            (letters[-len(verb) :], noun + verb),
        ):
            has_verb = sorted(typed) == sorted(verb) or _similar(typed, verb)
            if has_verb and _similar(letters, whole):
                return True
    return False


def _similar(typed: str, meant: str) -> bool:
    return difflib.SequenceMatcher(None, typed, meant).ratio() >= 0.8


def _secrets(course: Course, own: str, delimiters: list[Delimiters]) -> Iterator[Secret]:
    """Every assignment's secrets: one handout must not give away another's answers either."""
    yield Secret(_squeeze(course.secret_seed()), "the secret seed")
    yield Secret("logitlab.declare", "hidden checks")
    yield Secret("cells_above", "an answer key")
    for assignment in course.assignments():
        for path in course.masters(assignment):
            for number, cell in enumerate(read_notebook(path)["cells"], 1):
                kind = "the solution" if cells.is_answer(cell) else "the hidden text"
                origin = f"{kind} in {cells.label(cell, number)}"
                origin += "" if assignment == own else f" of {assignment}"
                for region in _regions(cell, delimiters):
                    yield from (Secret(text, origin) for text in _telling(region, cell))


def _regions(cell: Cell, delimiters: list[Delimiters]) -> list[str]:
    found = [
        region
        for begin, end in delimiters
        for region in re.findall(
            rf"{re.escape(begin)}[^\n]*\n(.*?)[^\n]*{re.escape(end)}", cell["source"], re.DOTALL
        )
    ]
    return found or ([cell["source"]] if cells.is_answer(cell) else [])


def _telling(region: str, cell: Cell) -> list[str]:
    lines = region.splitlines()
    if cells.is_code(cell):
        lines = [line for line in lines if not re.match(r"\s*(#|import |from |def )", line)]
    if cells.is_test(cell):  # its visible and hidden halves may set up the same example
        lines = [line for line in lines if cell["source"].count(line) == region.count(line)]
    bare = [_squeeze(line.partition("  # ")[0]) for line in lines]
    whole = [text for text in ("".join(bare), _squeeze(region)) if len(text) >= TELLING_REGION]
    return whole + [line for line in bare if len(line) >= TELLING_LINE]


def _squeeze(text: str) -> str:
    """Without the layout and quoting that differ between a script, a notebook and a page."""
    return re.sub(r"""\\n|</?span[^>]*>|[\s\\"',\0]""", "", text)


def _file_texts(folder: Path) -> Iterator[tuple[str, str]]:
    for name, path in regular_files(folder).items():
        for content in _unpacked(path):
            yield f"the file {name}", content.decode(errors="ignore")


def _unpacked(path: Path) -> Iterator[bytes]:
    """A compressed tar file's members lie in it as they are, once it is decompressed."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())
    else:
        yield _DECOMPRESS.get(path.suffix, bytes)(path.read_bytes())
