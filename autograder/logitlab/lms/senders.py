"""Who handed a submission in, and when. It is stored in the submission's folder."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from logitlab.course.layout import Course
from logitlab.course.submission import TIMESTAMP_FILE
from logitlab.errors import UserError
from logitlab.files import decode
from logitlab.lms.text import parse_time

FORMAT = 1
SENDER_FILE = ".logitlab-sender.json"
SECRET_FILE = "submission_secret.txt"
# These ids name a person within one assignment only.
MOODLE_PREFIX, ANONYMOUS_PREFIX = "moodle-", "anon-"


@dataclass(frozen=True)
class Sender:
    student: str
    lms: str = ""  # "Canvas", "Moodle", "Blackboard", "Brightspace", "exchange" or none
    name: str = ""
    lms_id: str = ""
    anonymous: bool = False
    marked_late: bool = False
    time: str = ""  # as given; Blackboard and Brightspace give no zone
    return_prefix: str = ""  # what the LMS looks for in the name of a returned file
    problems: list[str] = field(default_factory=list)  # why files of theirs were refused
    order: dict[str, float] = field(default_factory=dict)  # by which clocks it is how new
    digest: str = ""  # of the files as they came
    format: int = FORMAT

    def feedback_name(self, file: str = "feedback.html") -> str:
        """The path for this student's file in a zip of feedback."""
        return (self.return_prefix or f"{self.student}/") + file

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


def sender(course: Course, assignment: str, student: str) -> Sender:
    """Work that logitlab did not collect has a sender with nothing but its id."""
    return read_sender(course.folder("submitted", assignment, student), student)


def read_sender(folder: Path, student: str) -> Sender:
    path = folder / SENDER_FILE
    return parse_sender(path.read_bytes(), str(path)) if path.is_file() else Sender(student)


def parse_sender(data: bytes, where: str) -> Sender:
    try:
        fields = json.loads(data)
        if fields["format"] > FORMAT:
            raise UserError(f"{where} was written by a newer logitlab. Upgrade to read it.")
        return Sender(**fields)
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{where} is damaged. Delete it and collect again.") from error


def handed_in(folder: Path, who: Sender) -> datetime | None:
    """The time in timestamp.txt. It is naive if it is by the clock of the course's zone."""
    path = folder / TIMESTAMP_FILE
    if not path.is_file() or not (text := decode(path.read_bytes()).strip()):
        return None
    try:
        stamp = parse_time(text)
    except ValueError as error:
        raise UserError(f"{path}: {error}. Write it as 2025-09-20 22:35:00 UTC.") from error
    # The zone that was added on collection may have been put right since.
    clock = stamp.replace(tzinfo=None)
    return clock if who.time == clock.isoformat(" ") else stamp


def safe_id(text: str) -> str:
    """A folder name that nbgrader's globs and lists accept. Different texts stay different."""
    safe = re.sub(r"[^\w .@'()-]", "_", text).strip(" .-").encode()[:100].decode(errors="ignore")
    if safe == text:
        return text
    return f"{safe or 'student'}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
