"""What lateness costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Amount:
    number: float
    percent: bool  # of the assignment's maximum; otherwise points

    def points(self, max_score: float) -> float:
        return self.number * max_score / 100 if self.percent else self.number


@dataclass(frozen=True)
class Policy:
    rate: Amount | None  # for each unit begun
    unit: timedelta
    cap: Amount | None
    grace: timedelta
    zero_after: timedelta | None
    canvas_late: timedelta | None  # how late to take work that Canvas only marks LATE

    def penalty(self, late: timedelta, score: float, max_score: float) -> float:
        late -= self.grace
        if late <= timedelta() or score <= 0:
            return 0.0
        if self.zero_after is not None and late > self.zero_after:
            return score
        cost = math.ceil(late / self.unit) * self.rate.points(max_score) if self.rate else 0.0
        return min(cost, score, self.cap.points(max_score) if self.cap else score)


def lateness(time: datetime, due: datetime) -> timedelta:
    """Whole days go by the calendar, so the night that the clocks go back costs no extra day."""
    if (due.minute, due.second) in ((59, 0), (59, 59)):
        due = due.replace(second=59, microsecond=999_999)  # "by 23:59" includes that minute
    days = max(0, (time.astimezone(due.tzinfo) - due).days)
    rest = time.astimezone(UTC) - (due + days * DAY).astimezone(UTC)
    return max(timedelta(), days * DAY + min(rest, DAY))
