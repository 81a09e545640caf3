"""Inboxes that a person laid out: a file or a folder for each student, or a copy of submitted/."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from logitlab.course.layout import Course
from logitlab.course.submission import TIMESTAMP_FILE
from logitlab.files import decode
from logitlab.lms.downloads import OTHER_ASSIGNMENT, Claim
from logitlab.lms.inbox import Entry
from logitlab.lms.senders import SENDER_FILE, Sender, parse_sender, safe_id
from logitlab.lms.text import parse_time

# A loose file of any other kind, such as roster.csv, is taken to be the instructor's.
WORK = (
    ".ipynb",
    ".ipynb.json",
    ".ipynb.txt",
    ".zip",
    ".pdf",
    ".html",
    ".py",
    ".docx",
    ".rar",
    ".7z",
)


def read_folders(entries: list[Entry], course: Course, assignment: str, inbox: Path) -> list[Claim]:
    masters = {master.name for master in course.masters(assignment)}
    work = [entry.parts for entry in entries if entry.is_notebook or entry.is_zip]
    if not work:
        return []
    if all(path[-1] in masters and path[:-1] in [(), (assignment,)] for path in work):
        student = inbox.parent.name if inbox.name == assignment else inbox.stem
        return _folder(student, entries, assignment, set())

    wrapper = _wrapper(entries, masters, assignment, course.step("submitted").name)
    loose: list[Claim] = []
    folders: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.parts[: len(wrapper)] != wrapper:
            continue
        top, *below = entry.parts[len(wrapper) :]
        if below and top != "labkit":
            folders[top].append(replace(entry, parts=tuple(below)))
        elif not below and (suffix := next(filter(top.lower().endswith, WORK), "")):
            loose.append(Claim(replace(entry, parts=(top,)), Sender(safe_id(top[: -len(suffix)]))))
    others = set(course.assignments()) - {assignment}
    return loose + [
        claim
        for student, files in folders.items()
        for claim in _folder(student, files, assignment, others)
    ]


def _wrapper(
    entries: list[Entry], masters: set[str], assignment: str, submitted: str
) -> tuple[str, ...]:
    """The folders around the whole class, as zipping a folder adds them."""
    paths = [entry.parts for entry in entries if len(entry.parts) > 1 or entry.name.endswith(WORK)]
    wrapper: tuple[str, ...] = ()
    while len({path[0] for path in paths}) == 1 and all(len(path) > 1 for path in paths):
        top, paths = paths[0][0], [path[1:] for path in paths]
        own = [path[1:] for path in paths if path[0] == assignment and len(path) > 1] or paths
        notebooks = [path for path in own if path[-1].lower().endswith((".ipynb", ".zip"))]
        direct = {path[0] for path in notebooks if len(path) == 1}
        one_student = direct and (direct <= masters or len(notebooks) == 1)
        if one_student and top not in (assignment, submitted):
            break
        wrapper += (top,)
    return wrapper


def _folder(student: str, entries: list[Entry], assignment: str, others: set[str]) -> list[Claim]:
    nested = any(entry.parts[0] == assignment and len(entry.parts) > 1 for entry in entries)
    who, own, foreign = Sender(safe_id(student)), [], []
    for entry in entries:
        top, *below = entry.parts
        if below and top == assignment:
            own.append(replace(entry, parts=tuple(below)))
        elif below and (nested or top in others):
            foreign.append(entry)
        else:
            own.append(entry)
    notes = {entry.name: entry for entry in own if len(entry.parts) == 1 and not entry.refusal}
    if note := notes.get(SENDER_FILE):
        who = replace(parse_sender(_start_of(note), note.source), student=who.student)
    if note := notes.get(TIMESTAMP_FILE):
        who = _stamped(who, decode(_start_of(note)).strip())
    return [Claim(entry, who) for entry in own] + [
        Claim(entry, who, aside=OTHER_ASSIGNMENT) for entry in foreign
    ]


def _stamped(who: Sender, text: str) -> Sender:
    try:
        clock = parse_time(text).replace(tzinfo=None).isoformat(" ")
    except ValueError:
        return who
    return who if who.time == clock else replace(who, time=text)


def _start_of(entry: Entry) -> bytes:
    with entry.open() as file:
        return file.read(100_000)
