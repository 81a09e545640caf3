"""The uploads in nbgrader's exchange, and which of them `nbgrader collect` would pass over."""

import contextlib
import glob
from datetime import UTC
from pathlib import Path

from logitlab.course.database import due_date
from logitlab.course.layout import Course
from logitlab.lms.downloads import Claim
from logitlab.lms.ledger import Collected, Fate
from logitlab.lms.senders import SENDER_FILE, Sender, handed_in
from logitlab.lms.text import in_zone, parse_time

DEFAULT_ROOT = "/usr/local/share/nbgrader/exchange"
BY_SETTING = "it is late, and before_duedate keeps the work that was on time"
BY_HAND = "it is late, and nbgrader collected work that was on time. Its `--update` replaces that"


def uploads(course: Course, assignment: str) -> list[Path]:
    course_id = course.setting("course_id", "") or course.config.Exchange.get("course_id", "")
    inbound = course.root / course.config.Exchange.get("root", DEFAULT_ROOT) / course_id / "inbound"
    return sorted(inbound.glob(f"*+{glob.escape(assignment)}+*")) if course_id else []


def under_other_names(course: Course, folders: list[Path]) -> list[str]:
    """Anyone may write to the exchange, and a folder's name is only a claim."""
    found = []
    for folder in folders if course.config.ExchangeCollect.get("check_owner", True) else []:
        with contextlib.suppress(KeyError, NotImplementedError):  # an owner with no name here
            if (owner := folder.owner()) != folder.name.partition("+")[0]:
                found.append(f"{folder.name} belongs to the account {owner}")
    return found


def passed_over(
    course: Course, assignment: str, claims: list[Claim], ledger: Collected
) -> set[str]:
    """The late files that must not replace work which was on time."""
    if not claims or not (due := due_date(course, assignment)):
        return set()
    due = in_zone(due, UTC)
    dated = [(c, in_zone(parse_time(c.sender.time), UTC)) for c in claims if c.sender.time]
    reasons = {}
    # `nbgrader collect --before-duedate` leaves no trace but the work that it chose.
    for student in {claim.sender.student for claim, time in dated if time > due}:
        folder = course.folder("submitted", assignment, student)
        time = None if (folder / SENDER_FILE).exists() else handed_in(folder, Sender(student))
        if time and in_zone(time, UTC) <= due:
            reasons[student] = BY_HAND
    if course.config.ExchangeCollect.get("before_duedate", False):
        reasons |= {claim.sender.student: BY_SETTING for claim, time in dated if time <= due}
    late = [claim for claim, time in dated if time > due and claim.sender.student in reasons]
    for claim in late:
        student = claim.sender.student
        ledger.record([claim.entry], Fate.SET_ASIDE, reasons[student], student)
    return {claim.entry.source for claim in late}
