"""Due dates, late policy, extensions and excusals, as logitlab.toml gives them."""

import difflib
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from logitlab.course.layout import Course
from logitlab.course.settings_file import Table, settings_file, table
from logitlab.lms.policy import DAY, HOUR, Amount, Policy
from logitlab.lms.text import in_zone, parse_time

SHARED_KEYS = ("timezone", "due", "late", "extensions", "excused", "limits")
RATES = ("per_day", "per_hour", "zero")
LATE_KEYS = (*RATES, "grace", "cap", "zero_after", "canvas_late")
UNITS = {"m": timedelta(minutes=1), "h": HOUR, "d": DAY, "w": 7 * DAY}
NUMBER = r"(\d{1,4}(?:[.,]\d{1,2})?)\s*"
DURATION = re.compile(NUMBER + r"(m|min|minute|h|hr|hour|d|day|w|week)s?", re.IGNORECASE)
AMOUNT = re.compile(NUMBER + r"(%|percent|points?)", re.IGNORECASE)


@dataclass(frozen=True)
class Settings:
    """For one assignment. Students are named as the instructor typed them."""

    zone: tzinfo
    due: datetime | None
    policy: Policy | None
    extensions: dict[str, timedelta | datetime]  # course-wide ones first
    excused: list[str]
    handed_in: dict[str, datetime]
    canvas_column: str


def read_settings(course: Course, assignment: str) -> Settings:
    """Checks the whole file, so that a slip shows before the week in which it matters."""
    with settings_file(course) as (top, tables):
        table(top, "the top level", (*SHARED_KEYS, "access", "assignments"))
        default_zone = course.config.Exchange.get("timezone", "")
        settings = {
            name: _settings(top, tables.get(name, {}), name, default_zone)
            for name in (*tables, assignment)
        }
    return settings[assignment]


def _settings(top: Table, own: Any, name: str, default_zone: str) -> Settings:
    table(own, f'[assignments."{name}"]', (*SHARED_KEYS, "handed_in", "canvas_column"))
    both = top | own
    zone_name = both.get("timezone", default_zone)
    zone = _zone(zone_name) if zone_name else None
    due = _time(both["due"], "due", zone) if "due" in both else None
    zone = zone or (due.tzinfo if due else None)
    extensions: dict[str, timedelta | datetime] = {}
    for level in (top, own):
        for who, value in table(level.get("extensions", {}), "extensions").items():
            what = f"the extension of {who}"
            is_date = isinstance(value, date) or re.search(r"\d{4}|\d[/:]\d", str(value))
            extensions[who] = _time(value, what, zone) if is_date else _duration(value, what)
    times = table(own.get("handed_in", {}), "handed_in")
    return Settings(
        zone or UTC,
        due,
        _policy(top, own) if "late" in both else None,
        extensions,
        [*_names(top.get("excused", [])), *_names(own.get("excused", []))],
        {who: _time(value, f"handed_in of {who}", zone) for who, value in times.items()},
        str(own.get("canvas_column", "")),
    )


def _policy(top: Table, own: Table) -> Policy:
    wide, narrow = (table(level.get("late", {}), "[late]", LATE_KEYS) for level in (top, own))
    if any(rate in narrow for rate in RATES):
        wide = {key: value for key, value in wide.items() if key not in RATES}
    late = wide | narrow
    if not isinstance(zero := late.get("zero", False), bool):
        raise ValueError(f"zero is true or false, without quotes, not {zero!r}.")
    if len(rates := [rate for rate in RATES if late.get(rate, False) is not False]) > 1:
        raise ValueError(f"[late] has both {rates[0]} and {rates[1]}. Keep one.")
    amounts = {
        key: _amount(late[key], key) for key in ("per_day", "per_hour", "cap") if key in late
    }
    spans = {
        key: _duration(late[key], key)
        for key in ("grace", "zero_after", "canvas_late")
        if key in late
    }
    return Policy(
        rate=amounts.get("per_day") or amounts.get("per_hour"),
        unit=HOUR if "per_hour" in late else DAY,
        cap=amounts.get("cap"),
        grace=spans.get("grace", timedelta()),
        zero_after=timedelta() if zero else spans.get("zero_after"),
        canvas_late=spans.get("canvas_late"),
    )


def _zone(name: Any) -> tzinfo:
    known = {zone.lower(): zone for zone in available_timezones()}
    typed = str(name).strip().lower().replace(" ", "_")
    if typed not in known:
        near = difflib.get_close_matches(typed, known, n=1)
        example = known[near[0]] if near else "America/New_York"
        raise ValueError(f'{name!r} is not a time zone. Name a place, such as "{example}".')
    return ZoneInfo(known[typed])


def _time(value: Any, what: str, zone: tzinfo | None) -> datetime:
    try:
        time = parse_time(str(value))
    except ValueError as error:
        raise ValueError(f'{what}: {error}. Write it as "2025-09-20 23:59".') from error
    if not (zone := time.tzinfo or zone):
        raise ValueError(f'{what} has no time zone. Add timezone = "Europe/Paris", or yours.')
    return in_zone(time, zone)


def _duration(value: Any, what: str) -> timedelta:
    if not (match := DURATION.fullmatch(str(value).strip())):
        raise ValueError(f'{what} is {value!r}. Write it as "2 days", "6 hours" or "15 minutes".')
    return float(match[1].replace(",", ".")) * UNITS[match[2][0].lower()]


def _amount(value: Any, what: str) -> Amount:
    if not (match := AMOUNT.fullmatch(str(value).strip())):
        raise ValueError(f'{what} is {value!r}. Write it as "10%" or "2 points".')
    return Amount(float(match[1].replace(",", ".")), percent="point" not in match[2].lower())


def _names(value: Any) -> list[str]:
    names = value if isinstance(value, list) else [value]
    if not all(type(name) in (str, int) for name in names):
        raise ValueError(f'excused is a list such as ["student-01", "student-02"], not {value!r}.')
    return [str(name) for name in names]
