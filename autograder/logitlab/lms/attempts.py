"""Which of one student's files in an inbox make up their latest attempt."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC

from logitlab.lms.downloads import Claim
from logitlab.lms.inbox import Entry
from logitlab.lms.ledger import Collected, Fate
from logitlab.lms.senders import Sender
from logitlab.lms.text import in_zone, parse_time

# Canvas adds -1 to a name that it has seen before, and browsers add (1).
REPEAT = re.compile(r"(?:-\d\d?| ?\(\d+\))(?=\.\w+$)")


def latest_attempt(
    claims: list[Claim], masters: list[str], ledger: Collected
) -> tuple[Sender, list[Entry]]:
    student = claims[0].sender.student
    attempts: dict[tuple[str, bool], list[Claim]] = defaultdict(list)
    for claim in claims:
        attempts[claim.sender.time, claim.sender.marked_late].append(claim)
        if claim.aside:
            ledger.record([claim.entry], Fate.CLUTTER, claim.aside, student)
    newest_first = sorted(attempts.values(), key=lambda a: [*_order(a).values()], reverse=True)
    # A report that is sent after the notebook does not withdraw the notebook.
    chosen = next(filter(_has_work, newest_first), newest_first[0])

    # Brightspace lets a student hand in several notebooks one at a time.
    piecemeal = chosen[0].sender.lms == "Brightspace" and len(masters) > 1
    files: dict[tuple[str, ...], Claim] = {}
    fate, reason = Fate.SET_ASIDE, "it came after the last notebook, without one"
    for attempt in newest_first:
        if attempt is chosen:
            fate, reason = Fate.SUPERSEDED, "a later upload replaces it"
        for claim in sorted(attempt, key=lambda c: (c.attachment, c.entry.age), reverse=True):
            adds = piecemeal and claim.entry.name in masters
            if claim.aside:
                continue
            if (attempt is chosen or adds) and (key := _identity(claim, masters)) not in files:
                files[key] = claim
            else:
                ledger.record([claim.entry], fate, reason, student)
    last = max(chosen, key=lambda claim: (claim.entry.is_notebook, claim.attachment))
    order = last.sender.order or _order(chosen)
    return replace(last.sender, order=order), [claim.entry for claim in files.values()]


def _has_work(attempt: list[Claim]) -> bool:
    return any(claim.entry.is_notebook or claim.entry.is_zip for claim in attempt)


def _order(attempt: list[Claim]) -> dict[str, float]:
    """How new an attempt is by each clock that knows, the most reliable first."""
    order = time_order(attempt[0].sender.time)
    if attachment := max(claim.attachment for claim in attempt):
        order["attachment"] = attachment
    clock, date = max(claim.entry.age for claim in attempt)
    return order | {clock: date}


def time_order(time: str) -> dict[str, float]:
    return {"time": in_zone(parse_time(time), UTC).timestamp()} if time else {}


def _identity(claim: Claim, masters: list[str]) -> tuple[str, ...]:
    """The same for two uploads of one file."""
    if not claim.attachment or not _has_work([claim]):
        return claim.entry.parts
    name = claim.entry.name
    while name not in masters and REPEAT.search(name):
        name = REPEAT.sub("", name)
    return (name,) if len(masters) == 1 or name in masters else claim.entry.parts
