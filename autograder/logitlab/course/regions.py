"""The parts of a master's cell that students do not get, and the lines that mark them out."""

from collections.abc import Iterable

from logitlab.course.layout import Course

Delimiters = tuple[str, str]  # what begins a region, and what ends it

SOLUTION = ("BEGIN SOLUTION", "END SOLUTION")
HIDDEN_TESTS = ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
MARK_SCHEME = ("BEGIN MARK SCHEME", "END MARK SCHEME")
_SETTINGS = {
    SOLUTION: ("ClearSolutions", "solution"),
    HIDDEN_TESTS: ("ClearHiddenTests", "test"),
    MARK_SCHEME: ("ClearMarkScheme", "mark_scheme"),
}


def delimiters(course: Course) -> dict[Delimiters, Delimiters]:
    """The course's own, by the usual ones that they stand for."""
    return {
        (begin, end): (
            course.config[section].get(f"begin_{word}_delimeter", begin),  # nbgrader's spelling
            course.config[section].get(f"end_{word}_delimeter", end),
        )
        for (begin, end), (section, word) in _SETTINGS.items()
    }


def without_regions(source: str, kinds: Iterable[Delimiters]) -> str:
    """A region that is never closed runs to the end."""
    for begin, end in kinds:
        if begin in source:
            kept, inside = [], False
            for line in source.split("\n"):
                inside = inside or begin in line
                kept += [] if inside else [line]
                inside = inside and (begin in line or end not in line)
            source = "\n".join(kept)
    return source
