"""Copying a download, a folder or nbgrader's exchange into submitted/."""

import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from logitlab.course.layout import Course
from logitlab.course.submission import TIMESTAMP_FILE
from logitlab.errors import UserError
from logitlab.lms import exchange, store
from logitlab.lms.attempts import latest_attempt
from logitlab.lms.downloads import OTHER_ASSIGNMENT, Claim, read_download
from logitlab.lms.folders import read_folders
from logitlab.lms.inbox import READ_ERRORS, Entry, list_inbox, list_path, within_limits
from logitlab.lms.ledger import Collected, Fate
from logitlab.lms.senders import SENDER_FILE, Sender
from logitlab.lms.settings import read_settings
from logitlab.lms.text import in_zone, parse_time
from logitlab.lms.unpacking import Unpacker, digest_of, open_zip, screen

MAX_DOWNLOADS = 20


def collect(course: Course, assignment: str, inbox: Path) -> Collected:
    ledger = Collected()
    with ExitStack() as stack:
        entries = screen(list_inbox(inbox, stack), ledger)
        claims = read_download(entries, assignment)
        if not claims:
            entries = _with_download_opened(entries, assignment, ledger, stack)
            claims = read_download(entries, assignment) or read_folders(
                entries, course, assignment, inbox.resolve()
            )
        _collect(course, assignment, entries, claims, ledger)
    if not ledger.students:
        seen = [f"{file.source} ({file.reason})" for file in ledger.files[:3]]
        raise UserError(
            f"{inbox} holds no submissions of {assignment}. "
            + (f"It has: {'; '.join(seen)}." if seen else "It is empty.")
        )
    return ledger


def collect_exchange(course: Course, assignment: str) -> Collected | None:
    """None if the course has no exchange, or nothing for this assignment in it."""
    folders = exchange.uploads(course, assignment)
    listed = (entry for folder in folders for entry in list_path(folder, (folder.name,)))
    ledger = Collected(layout="exchange", suspect=exchange.under_other_names(course, folders))
    entries = screen(within_limits(listed, "The exchange"), ledger)
    claims = read_download(entries, assignment)
    late = exchange.passed_over(course, assignment, claims, ledger)
    entries = [entry for entry in entries if entry.source not in late]
    claims = [claim for claim in claims if claim.entry.source not in late]
    _collect(course, assignment, entries, claims, ledger)
    return ledger if ledger.students or late else None


def _with_download_opened(
    entries: list[Entry], assignment: str, ledger: Collected, stack: ExitStack
) -> list[Entry]:
    """An inbox may be nothing but an LMS's zips, in a folder or zipped once more."""
    zips = [entry for entry in entries if entry.is_zip and not entry.refusal]
    if any(entry.is_notebook for entry in entries) or len(zips) > MAX_DOWNLOADS:
        return entries
    members: list[Entry] = []
    for entry in zips:
        try:
            inside = open_zip(entry, stack)
        except READ_ERRORS:
            return entries
        if not read_download(screen(inside, Collected()), assignment):
            return entries
        members = within_limits(iter(members + inside), entry.source)
    ledger.record(zips, Fate.COLLECTED)
    return screen(members, ledger) + [entry for entry in entries if entry not in zips]


def _collect(
    course: Course, assignment: str, entries: list[Entry], claims: list[Claim], ledger: Collected
) -> None:
    claimed = {claim.entry.source for claim in claims}
    nobodys = [entry for entry in entries if entry.source not in claimed]
    ledger.record(nobodys, Fate.SET_ASIDE, "its name does not say whose work it is")
    by_student = defaultdict(list)
    for claim in claims:
        if claim.aside == OTHER_ASSIGNMENT:
            ledger.record([claim.entry], Fate.SET_ASIDE, claim.aside, claim.sender.student)
        else:
            by_student[claim.sender.student].append(claim)
    if not by_student:
        return
    ledger.layout = claims[0].sender.lms or "plain"
    masters = [master.name for master in course.masters(assignment)]
    zone = read_settings(course, assignment).zone
    with store.exclusively(course, assignment):
        for _, own in sorted(by_student.items()):
            who, files = latest_attempt(own, masters, ledger)
            unpacker = Unpacker(who, masters, course.ignored, ledger)
            with tempfile.TemporaryDirectory() as scratch:
                draft = Path(scratch, "work")
                draft.mkdir()
                unpacker.unpack(files, draft)
                who = replace(who, digest=digest_of(draft), problems=unpacker.problems)
                fate, reason = _offer(course, assignment, who, draft, zone, ledger)
            ledger.record(unpacker.taken, fate, reason, who.student)


def _sign(draft: Path, who: Sender, zone: tzinfo) -> None:
    (draft / SENDER_FILE).write_text(who.to_json(), encoding="utf-8")
    if who.time:
        zoneless = who.lms in ("Blackboard", "Brightspace")
        time = str(in_zone(parse_time(who.time), zone)) if zoneless else who.time
        (draft / TIMESTAMP_FILE).write_text(time, encoding="utf-8")


def _offer(
    course: Course, assignment: str, who: Sender, draft: Path, zone: tzinfo, ledger: Collected
) -> tuple[Fate, str]:
    folder = course.folder("submitted", assignment, who.student)
    if folder.exists():
        old = store.stored(folder, who.student)
        if store.is_same(who, old):
            ledger.unchanged.append(who.student)
            return Fate.COLLECTED, ""
        if store.is_older(who, old, store.replaced_folder(course, assignment, who.student)):
            ledger.unchanged.append(who.student)
            return Fate.SUPERSEDED, "newer work has been collected already"
        who = store.successor(who, old)
    _sign(draft, who, zone)
    (ledger.replaced if folder.exists() else ledger.new).append(who.student)
    store.install(course, assignment, who.student, draft)
    return Fate.COLLECTED, ""
