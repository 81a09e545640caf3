"""One student's deadline and penalty, from logitlab.toml or else as nbgrader has them."""

import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from logitlab.course.layout import Course
from logitlab.errors import UserError
from logitlab.lms.marks import Entered, Marks
from logitlab.lms.people import Person
from logitlab.lms.policy import Policy, lateness
from logitlab.lms.roster import Roster
from logitlab.lms.senders import handed_in
from logitlab.lms.settings import Settings
from logitlab.lms.text import in_zone, parse_time

MOMENT, AGES = timedelta(seconds=1), timedelta(days=10_000)
GIVE_TIME = "give the time under handed_in in logitlab.toml"


@dataclass(frozen=True)
class Verdict:
    penalty: float | None  # None while it depends on a time that is not known
    note: str = ""
    time: datetime | None = None


@dataclass(frozen=True)
class Deadlines:
    course: Course
    assignment: str
    settings: Settings
    marks: Marks
    roster: Roster | None
    extensions: dict[Person, timedelta | datetime]
    times: dict[Person, datetime]

    def judge(self, person: Person, entered: Entered, score: float) -> Verdict:
        policy, lms = self.settings.policy, person.sender.lms if person.sender else ""
        extension = self.extensions.get(person, entered.extension)
        due = self.settings.due or self.marks.due
        if isinstance(extension, datetime):
            due = extension
        elif due and extension:
            due += extension
        time = self._time(person) or entered.timestamp
        if time and due:
            late = lateness(time, due) if policy else max(time - due, timedelta())
            if not late:
                return Verdict(0.0, time=time)
            if policy:
                penalty = policy.penalty(late, score, self.marks.max_score)
            else:
                penalty = self._by_plugin(person.student, entered, late)
            return Verdict(penalty, f"{_spoken(late)} late", time)
        if not time and person.sender and person.sender.marked_late:
            return self._marked_late(policy, extension, score)
        if due and policy and policy.penalty(AGES, score, self.marks.max_score):
            if lms == "Moodle" and not self._time_on_worksheet(person):
                fix = "pass Moodle's grading worksheet as --roster"
                return Verdict(None, f"Moodle's download has no times: {fix}, or {GIVE_TIME}")
            if lms in ("Moodle", "Blackboard", "Brightspace"):
                return Verdict(None, f"{lms}'s date could not be read: {GIVE_TIME}")
            if lms != "Canvas":
                return Verdict(0.0, "no time on record, so taken to be on time")
        return Verdict(0.0, time=time)

    def _marked_late(
        self, policy: Policy | None, extension: timedelta | datetime | None, score: float
    ) -> Verdict:
        """Canvas says that work is late, but not by how much."""
        note = "marked LATE by Canvas"
        if not policy:
            return Verdict(0.0, note)
        least, most = (policy.canvas_late,) * 2 if policy.canvas_late else (MOMENT, AGES)
        if isinstance(extension, datetime):
            due = self.settings.due or self.marks.due
            extension = extension - due if due else AGES - MOMENT
        costs = {
            policy.penalty(late - (extension or timedelta()), score, self.marks.max_score)
            for late in (least, most)
        }
        if len(costs) == 1:
            return Verdict(costs.pop(), note)
        return Verdict(None, f'{note}: {GIVE_TIME}, or set canvas_late = "1 day" under [late]')

    def _time(self, person: Person) -> datetime | None:
        time = self.times.get(person)
        if not time and person.sender:
            folder = self.course.folder("submitted", self.assignment, person.student)
            time = handed_in(folder, person.sender)
        if not time:
            with suppress(ValueError):
                time = parse_time(self._time_on_worksheet(person))
        return in_zone(time, self.settings.zone) if time else None

    def _time_on_worksheet(self, person: Person) -> str:
        sheet = self.roster.header.worksheet if self.roster else None
        return person.row.cells[sheet.submitted] if sheet and sheet.submitted and person.row else ""

    def _by_plugin(self, student: str, entered: Entered, late: timedelta) -> float:
        """nbgrader asks its plugin about each notebook, and holds the answer to that score."""
        scores: dict[str, float] = defaultdict(float)
        for cell in entered.cells:
            scores[cell.notebook] += cell.score
        try:
            ask = self._plugin.late_submission_penalty
            asked = [
                (ask(student, score, late.total_seconds()), score) for score in scores.values()
            ]
        except Exception as error:
            raise UserError(f"The late plugin in nbgrader_config.py failed: {error!r}") from error
        return float(sum(max(0.0, min(penalty or 0.0, score)) for penalty, score in asked))

    @cached_property
    def _plugin(self) -> Any:
        from nbgrader.preprocessors import AssignLatePenalties

        sys.path.append(str(self.course.root))  # where nbgrader's guide puts a plugin's module
        try:
            step = AssignLatePenalties(config=self.course.config)
            step.init_plugin()
        finally:
            sys.path.pop()
        return step.plugin_inst


def _spoken(span: timedelta) -> str:
    hours, minutes = divmod(-(-span // timedelta(minutes=1)), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{number} {unit}" for number, unit in parts if number)
