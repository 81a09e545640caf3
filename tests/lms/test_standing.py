import os
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lms.classroom import LAB, MASTER
from logitlab.course.gradebook import open_gradebook
from logitlab.course.results import RESULT_FILE
from logitlab.errors import UserError
from logitlab.lms.policy import DAY, Amount, Policy, lateness

DUE = f'timezone = "America/New_York"\nassignments."{LAB}".due = "2025-09-20 23:59"\n'


def at(time, student="s"):
    return {f"{student}+{LAB}+{time}/{MASTER}": "work"}


def test_only_finished_work_has_a_score(room):
    names = ["done", "essay", "broken", "changed", "new", "ill"]
    room.collect({f"{name}.ipynb": "work" for name in names})
    room.grade("done", auto=5, manual=2.5, comment="Good.")
    room.grade("essay", manual=None)
    room.grade("broken", status="unreadable")
    room.grade("changed")
    room.collect({"changed.ipynb": "more work"})
    room.write("logitlab.toml", 'excused = ["ILL"]')
    with open_gradebook(room.course) as gradebook:
        gradebook.add_student("absent")
        gradebook.add_student("moodle-5")  # from another assignment
        gradebook.find_grade("code", LAB, LAB, "done").extra_credit = 0.5
        gradebook.db.commit()
    found = room.standings(room.write("roster.csv", "student_id\n007\ndone\n"))
    assert {student: (one.status, one.score) for student, one in found.items()} == {
        "done": ("graded", 8),
        "essay": ("awaiting marking", None),
        "broken": ("unreadable", None),
        "changed": ("not graded", None),
        "new": ("not graded", None),
        "ill": ("excused", None),
        "absent": ("missing", None),
        "007": ("missing", None),
    }
    cells = [(c.grade_id, c.score, c.max_score, c.comment) for c in found["done"].cells]
    assert cells == [("code", 5.5, 6, ""), ("essay", 2.5, 4, "Good.")]


def test_work_that_stock_nbgrader_graded(room):
    room.hand_in({"a.ipynb": "work"})
    (room.root / "autograded/a" / LAB / RESULT_FILE).unlink()
    graded = room.write(f"autograded/a/{LAB}/{MASTER}", "{}")
    assert room.standings()["a"].score == 10
    os.utime(graded, (0, 0))
    assert room.standings()["a"].status == "not graded"


def test_a_cell_added_after_grading_holds_the_score_back(room):
    room.hand_in({"a.ipynb": "work"})
    with open_gradebook(room.course) as gradebook:
        gradebook.add_task_cell("task", LAB, LAB, max_score=2, cell_type="markdown")
    assert (room.standings()["a"].status, room.standings()["a"].max_score) == ("not graded", 12)


def test_policies_apply_with_no_regrade(room):
    room.hand_in(at("2025-09-22 04:09:00 UTC"))  # a day and nine minutes late
    for late, score in {
        "": 10,
        'late.per_day = "10%"': 8,
        'late = {per_day = "10%", grace = "15 minutes"}': 9,
        'late = {per_hour = "0.2 points"}': 5,
        'late = {per_hour = "10%", cap = "30%"}': 7,
        'late = {per_day = "10%", zero_after = "1 day"}': 0,
        "late.zero = true": 0,
        'late.zero = true\nextensions.s = "2 days"': 10,
        'late.per_day = "10%"\nextensions.s = 2025-09-21': 9,
        f'late = {{zero = true, grace = "1h"}}\nassignments.{LAB}.late.per_day = "5%"': 9.5,
        f'late.zero = true\nextensions.s = "1h"\nassignments.{LAB}.extensions.S = "2 d"': 10,
        f'late.zero = true\nassignments.{LAB}.handed_in.s = "Sep 20, 2025 11:59:30 PM"': 10,
    }.items():
        room.write("logitlab.toml", DUE + late)
        assert room.standings()["s"].score == score, late


def test_a_zone_set_after_collecting_applies_to_wall_clock_times(room):
    room.hand_in({"L_s_attempt_2025-09-21-00-30-00_x.ipynb": ""})
    room.write("logitlab.toml", DUE + 'late.per_day = "10%"')
    assert (room.standings()["s"].score, room.standings()["s"].cause) == (9, "31 min late")


def test_canvas_marks_work_late_without_saying_how_late(room):
    room.hand_in({"onestudent_LATE_1_5_x.ipynb": "", "twostudent_2_6_x.ipynb": ""})
    for late, score in {
        "": 10,
        "late.zero = true": 0,
        'late.per_day = "10%"': None,
        'late = {zero = true, grace = "1 hour"}': None,
        'late = {per_day = "10%", cap = "10%"}': 9,
        'late = {per_day = "10%", canvas_late = "2 days"}': 8,
        'late = {zero = true, canvas_late = "1 d"}\nextensions."Student One" = "1 d"': 10,
        f'late.per_day = "10%"\nassignments.{LAB}.handed_in.1 = 2025-09-23 10:00:00': 7,
    }.items():
        room.write("logitlab.toml", DUE + late)
        assert [one.score for one in room.standings().values()] == [score, 10], late


def test_nbgraders_due_date_extension_and_plugin(room):
    room.hand_in(at("2025-09-21 02:00:00 UTC", "a") | at("2025-09-21 02:00:00 UTC", "b"))
    with open_gradebook(room.course) as gradebook:
        gradebook.update_or_create_assignment(LAB, duedate="2025-09-21 00:00:00 UTC")
        gradebook.grant_extension(LAB, "b", hours=3)
    room.write(
        "hourly.py",
        "from nbgrader.plugins import BasePlugin\n"
        "class Hourly(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds): return seconds / 3600",
    )
    for config, score in {
        "": 10,
        "c.LateSubmissionPlugin.penalty_method = 'zero'": 0,
        "c.AssignLatePenalties.plugin_class = 'hourly.Hourly'": 8,
    }.items():
        room.write("nbgrader_config.py", config)
        assert [one.score for one in room.standings().values()] == [score, 10]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('time_zone = "UTC"', "Try: timezone"),
        ('timezone = "Europe/Pariss"', "Europe/Paris"),
        ("due = 2025-09-20", "no time zone"),
        ('timezone = "UTC"\ndue = "01/02/2025"', "day or the month first"),
        ('timezone = "UTC"\ndue = "Friday"', "lacks the year"),
        ("late.per_day = 0.1", '"10%" or "2 points"'),
        ('late = {per_day = "1%", zero = true}', "Keep one"),
        ('assignments.02-next.late.perday = "1%"', "Try: per_day"),
        ("[assignments.01-lap]", "Try: 01-lab"),
        ("extensions.a = 2", '"2 days"'),
        ('extensions.a.b = "2 days"', "quotes"),
        ("due = ", "line 1|end of document"),
    ],
)
def test_slips_in_the_settings_are_named(room, text, message):
    room.write("logitlab.toml", text)
    with pytest.raises(UserError, match=message):
        room.standings()


def test_naming_students(room):
    room.hand_in({"onestudent_1_5_x.ipynb": "", "onestudent_2_6_x.ipynb": ""})
    roster = room.write(
        "roster.csv",
        'Student,ID,SIS User ID,SIS Login ID,Section\n"One, Student",1,0071,s1@example.org,A\n'
        '"One, Student",2,0072,s2@example.org,A\n"Three, Stüdent",3,0073,s3@example.org,A\n',
    )
    for typed, student in {"0072": "2", "72": "2", "S1": "1", "student three": "3"}.items():
        room.write("logitlab.toml", f'excused = ["{typed}"]')
        assert room.standings(roster)[student].status == "excused"
    for typed, message in {"Student One": "could be 1 or 2", "Student Thre": "Is it 3"}.items():
        room.write("logitlab.toml", f'excused = ["{typed}"]')
        with pytest.raises(UserError, match=message):
            room.standings(roster)
    assert "matches nobody" in room.standings()["Student Thre"].cause


def test_the_night_that_the_clocks_go_back_is_one_day():
    zone = ZoneInfo("America/New_York")
    due = datetime(2025, 11, 1, 23, 59, tzinfo=zone)
    assert lateness(datetime(2025, 11, 2, 23, 30, tzinfo=zone).astimezone(UTC), due) <= DAY


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(-9000, 9000), st.integers(0, 9000), st.floats(0, 12))
def test_later_never_costs_less_nor_more_than_the_score(minutes, more, score):
    due = datetime(2025, 11, 1, 1, 30, tzinfo=ZoneInfo("America/New_York"))
    policy = Policy(Amount(10, True), DAY, Amount(3, False), timedelta(minutes=5), 5 * DAY, None)
    first, second = (
        policy.penalty(lateness(due.astimezone(UTC) + timedelta(minutes=m), due), score, 10)
        for m in (minutes, minutes + more)
    )
    assert 0 <= first <= second <= score
    assert minutes > 5 or first == 0
