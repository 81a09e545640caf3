"""One person for each student, however the submissions, the roster and the settings name them."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from logitlab.errors import UserError
from logitlab.lms.roster import Roster, Row
from logitlab.lms.senders import Sender
from logitlab.lms.text import words


@dataclass(eq=False)
class Person:
    student: str
    name: str = ""
    ids: list[str] = field(default_factory=list)
    sender: Sender | None = None  # None if nothing was handed in
    row: Row | None = None
    doubt: str = ""  # why they may not be who, or as absent as, they seem


def _exact(ids: Iterable[str]) -> set[str]:
    return {text.strip().casefold() for text in ids} - {""}


def _loose(ids: Iterable[str]) -> set[str]:
    """Spreadsheets drop leading zeros, and a login is often the start of an address."""
    return {text.partition("@")[0].lstrip("0") for text in _exact(ids)} - {""}


def _spellings(names: Iterable[str]) -> set[str]:
    """Family name first or last, and run together as in Canvas's file names."""
    splits = [words(name)[:10] for name in names]
    return {"".join(split[n:] + split[:n]) for split in splits for n in range(len(split))}


class Directory:
    """Looks people up by id, and only failing that by name."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.indexes: dict[Callable[[list[str]], set[str]], dict[str, list[Person]]] = {
            keys: defaultdict(list) for keys in (_exact, _loose, _spellings)
        }
        for person in people:
            names = [person.name, person.sender.name if person.sender else ""]
            for keys, index in self.indexes.items():
                for key in keys(names if keys is _spellings else [person.student, *person.ids]):
                    index[key].append(person)

    def find(self, ids: list[str], names: list[str]) -> tuple[int, list[Person]]:
        """How weak the match is, and everyone who matches that well."""
        for weakness, (keys, index) in enumerate(self.indexes.items()):
            sought = sorted(keys(names if keys is _spellings else ids))
            if found := [person for key in sought for person in index.get(key, [])]:
                return weakness, list(dict.fromkeys(found))
        return len(self.indexes), []

    def named(self, typed: str, where: str) -> Person | None:
        _, found = self.find([typed], [typed])
        if len(found) > 1:
            ids = " or ".join(person.student for person in found[:5])
            raise UserError(f"{where}: {typed!r} could be {ids}. Write the id instead.")
        return found[0] if found else None

    def hint(self, typed: str) -> str:
        known = {**self.indexes[_spellings], **self.indexes[_exact]}
        near = difflib.get_close_matches(typed.casefold(), known, n=1, cutoff=0.75)
        person = known[near[0]][0] if near else None
        return f" Is it {f'{person.student} {person.name}'.strip()}?" if person else ""


def with_roster(known: list[Person], roster: Roster) -> list[Person]:
    """Gives each known person their row, and adds a person for each row left over."""
    listed = [Person(row.ids[0], row.name, row.ids, row=row) for row in roster.rows]
    by_lms_id = {person.row.lms_id: person for person in listed if person.row}
    directory = Directory(listed)
    suitors: dict[Person, list[tuple[tuple[bool, int], Person]]] = defaultdict(list)
    for person in known:
        who = person.sender
        if who and who.lms_id and who.lms == roster.lms:
            anonymous = who.anonymous and who.lms == "Canvas"
            match = None if anonymous else by_lms_id.get(who.lms_id)
            weakness, found = -1, [match] if match else []
        else:
            # These numbers mean nothing outside their LMS, and could equal someone else's id.
            private = who and (who.anonymous or who.lms == "Moodle")
            ids = [person.student] if private else [person.student, *person.ids]
            weakness, found = directory.find(ids, [person.name or person.student])
        if len(found) == 1:
            suitors[found[0]].append(((who is None, weakness), person))
        elif who:
            for namesake in found:
                namesake.doubt = f"{person.student} may be theirs: add that id to the roster"

    merged = set()
    for entry, ranked in suitors.items():
        best = min(rank for rank, _ in ranked)
        person, *rivals = [person for rank, person in ranked if rank == best]
        if rivals and person.sender:
            either = " or ".join(rival.student for rival in (person, *rivals))
            entry.doubt = f"{either} may be theirs: add the right id to the roster"
            continue
        person.row, person.name = entry.row, entry.name or person.name
        person.ids += entry.ids
        # The gradebook may know the same student under another id, from another week.
        merged |= {entry, *(p for _, p in ranked if p is not person and not p.sender)}
    return [person for person in known + listed if person not in merged]
