"""How each LMS, and nbgrader's exchange, writes student and time into a path."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from logitlab.files import decode
from logitlab.lms.inbox import READ_ERRORS, Entry
from logitlab.lms.senders import ANONYMOUS_PREFIX, MOODLE_PREFIX, Sender, safe_id
from logitlab.lms.text import parse_time

CANVAS_FILE = r"_(?:(?P<attachment>[1-9]\d{0,17})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
CANVAS = re.compile(r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*)" + CANVAS_FILE)
CANVAS_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<id>[A-Za-z\d]+)" + CANVAS_FILE)
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
BLACKBOARD = re.compile(
    r"(?P<head>.+_.+)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)"
    r"(?:_(?P<file>.+)|\.txt)"
)
BRIGHTSPACE = re.compile(
    r"(?P<head>(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<day>[^-]*\d{4}),? "
    r"(?P<hour>\d\d?)[_:]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?[Mm]\.?)?)(?: - (?P<file>.+))?"
)
EXCHANGE = re.compile(
    r"(?P<id>[^+]+)\+(?P<assignment>[^+]+)\+(?P<time>\d{4}.*?)(?:(?<! )\+[\w=-]+)?"
)


@dataclass(frozen=True)
class Claim:
    """A file, under the student's own name for it, and whose it is."""

    entry: Entry
    sender: Sender
    attachment: int = 0  # Canvas numbers its uploads in order
    aside: str = ""  # why it is not part of the work


Reader = Callable[[list[Entry], str], list[Claim]]


def _matches(
    entries: list[Entry], pattern: re.Pattern[str]
) -> Iterator[tuple[re.Match[str], Entry]]:
    """The first part of each path that fits, with the entry renamed to what follows it."""
    for entry in entries:
        for depth, part in enumerate(entry.parts):
            if match := pattern.fullmatch(part):
                own = (match.groupdict().get("file"), *entry.parts[depth + 1 :])
                yield match, replace(entry, parts=tuple(filter(None, own)) or (part,))
                break


def _time(text: str) -> str:
    try:
        return parse_time(text).isoformat(" ")
    except ValueError:
        return ""


def canvas(entries: list[Entry], assignment: str) -> list[Claim]:
    claims = []
    folders: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for entry in entries:
        if match := CANVAS_ANONYMOUS.fullmatch(entry.name) or CANVAS.fullmatch(entry.name):
            anonymous = match.re is CANVAS_ANONYMOUS
            file = match["file"] or match["page"]
            who = Sender(
                safe_id(ANONYMOUS_PREFIX * anonymous + match["id"]),
                "Canvas",
                match["name"],
                match["id"],
                anonymous=anonymous,
                marked_late=bool(match["late"]),
                return_prefix=entry.name.removesuffix(file),
            )
            claims.append(Claim(replace(entry, parts=(file,)), who, int(match["attachment"] or 0)))
            folders[entry.parts[:-1]].add(who.student)
    # Names like ana_2025_10_20.ipynb, or lab_1_2_final.ipynb in each student's folder, fit too.
    ids = set().union(*folders.values())
    names = {claim.sender.name for claim in claims}
    return [] if 2 * len(ids) <= len(names) or len(ids) == 1 < len(folders) else claims


def moodle(entries: list[Entry], assignment: str) -> list[Claim]:
    claims = []
    for match, entry in _matches(entries, MOODLE):
        blind = match["name"] == "Participant"
        # Moodle splits a returned file's path at underscores, and wants the id second.
        label = match["name"].replace("_", " ")
        who = Sender(
            safe_id(MOODLE_PREFIX + match["id"]),
            "Moodle",
            "" if blind else label,
            match["id"],
            anonymous=blind,
            return_prefix=f"{label}_{match['id']}_assignsubmission_file_",
        )
        claims.append(Claim(entry, who))
    return claims


def blackboard(entries: list[Entry], assignment: str) -> list[Claim]:
    found = list(_matches(entries, BLACKBOARD))
    # Both the title and the user name may hold underscores. A receipt tells them apart.
    receipts = {match["head"]: _receipt(entry) for match, entry in found if not match["file"]}
    titles = [head.removesuffix(user) for head, (_, user) in receipts.items() if user]
    shared = os.path.commonprefix([match["head"] for match, _ in found])  # noqa: RUF071
    guesses = [*titles[:1], f"{assignment}_", shared[: shared.rfind("_") + 1]]
    claims = []
    for match, entry in found:
        head = match["head"]
        name, user = receipts.get(head, ("", ""))
        user = user or head.removeprefix(next(filter(head.startswith, guesses)))
        time = _time(f"{match['day']} {match['clock'].replace('-', ':')}")
        who = Sender(safe_id(user), "Blackboard", name, user, time=time)
        claims.append(Claim(entry, who, aside="" if match["file"] else "Blackboard's receipt"))
    return claims


def _receipt(entry: Entry) -> tuple[str, str]:
    """The name and the user name on a receipt's first line."""
    if entry.refusal:
        return "", ""
    try:
        with entry.open() as file:
            match = re.match(r"[^:]+: *(.*?) *\(([^()]+)\)\s*$", decode(file.readline(500)))
    except READ_ERRORS:
        return "", ""
    return (match[1], match[2]) if match and f"_{match[2]}_attempt_" in entry.name else ("", "")


def brightspace(entries: list[Entry], assignment: str) -> list[Claim]:
    claims = []
    for match, entry in _matches(entries, BRIGHTSPACE):
        who = Sender(
            safe_id(match["id"]),
            "Brightspace",
            match["name"],
            match["id"],
            time=_time(f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"),
            return_prefix=match["head"] + (" - " if match["file"] else "/"),
        )
        claims.append(Claim(entry, who))
    return claims


def exchange(entries: list[Entry], assignment: str) -> list[Claim]:
    return [
        Claim(
            entry,
            # nbgrader matches feedback to a submission by the exact text of the time.
            Sender(safe_id(match["id"]), "exchange", time=_time(match["time"]) and match["time"]),
            aside="" if match["assignment"] == assignment else OTHER_ASSIGNMENT,
        )
        for match, entry in _matches(entries, EXCHANGE)
    ]


OTHER_ASSIGNMENT = "it belongs to another assignment"
# The loosest pattern comes last.
READERS: list[Reader] = [exchange, moodle, blackboard, brightspace, canvas]


def read_download(entries: list[Entry], assignment: str) -> list[Claim]:
    """The claims of the system that named at least half of the work, if one did."""
    work = {entry.source for entry in entries if entry.is_notebook or entry.is_zip}
    for reader in READERS:
        claims = reader(entries, assignment)
        if claims and 2 * sum(claim.entry.source in work for claim in claims) >= len(work):
            return claims
    return []
