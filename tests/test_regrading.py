import json
import random
import signal
import sqlite3
import subprocess
import time

import pytest
from courses import ENVIRONMENT, PROGRAMS, cell_of, edit_master, result, run, scores
from plain import answer, graded, make_course, submit, written

from logitlab.course.gradebook import open_gradebook

CELLS = [
    answer("double", "def double(x):\n    return 2 * x"),
    graded("two", "assert double(2) == 4"),
    written("why"),
]
SQUARE = "def double(x):\n    return x * x"


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, lab=CELLS)
    submit(course, "right", why="Because.")
    submit(course, "lucky", why="No idea.", double=SQUARE)
    run("logitlab", "grade", "lab", cwd=course)
    for student in ("right", "lucky"):
        mark_by_hand(course, student)
    return course


def mark_by_hand(course, student):
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade("why", "lab", "lab", student)
        grade.manual_score, grade.needs_manual_grade = 1.5, False
        gradebook.find_comment("why", "lab", "lab", student).manual_comment = "Nearly."
        gradebook.db.commit()


def manual(course, student):
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade("why", "lab", "lab", student)
        comment = gradebook.find_comment("why", "lab", "lab", student).manual_comment
        return grade.manual_score, comment, grade.needs_manual_grade


def grade(course, *options, status=0):
    return run("logitlab", "grade", "lab", *options, cwd=course, status=status)


def test_only_changed_work_is_graded_and_only_a_changed_answer_is_reopened(course):
    assert "Graded 0 submissions" in grade(course)
    submit(course, "right", why="Because.", double="def double(x):\n    return 0")
    printed = grade(course)
    assert "Graded 1 submission " in printed
    assert "right: two 1 → 0 (the submission changed)" in printed
    assert manual(course, "right") == (1.5, "Nearly.", False)

    submit(course, "lucky", why="Now I see.", double=SQUARE)
    grade(course)
    assert "Graded 2 submissions" in grade(course, "--force")
    assert manual(course, "lucky") == (1.5, "Nearly.", True)
    assert manual(course, "right") == (1.5, "Nearly.", False)


def test_a_test_can_be_added_fixed_and_removed_after_grading(course):
    edit_master(
        course, "lab", lambda cells: cells.insert(2, graded("three", "assert double(3) == 9"))
    )
    assert "lucky: three none → 1 (the master changed)" in grade(course)

    edit_master(course, "lab", lambda c: cell_of(c, "three").update(source="assert double(3) == 6"))
    grade(course)
    assert {s: marks["three"] for s, marks in scores(course, "lab").items()} == {
        "right": 1,
        "lucky": 0,
    }

    edit_master(course, "lab", lambda cells: cells.remove(cell_of(cells, "two")))
    assert "lucky: two 1 → none (the master changed)" in grade(course)
    assert scores(course, "lab")["right"] == {"three": 1, "why": None}
    assert manual(course, "right") == manual(course, "lucky") == (1.5, "Nearly.", False)


def test_marks_on_a_removed_question_are_written_down(course):
    edit_master(course, "lab", lambda cells: cells.remove(cell_of(cells, "why")))
    grade(course)
    saved = map(json.loads, (course.root / "removed-marks.jsonl").read_text().splitlines())
    kept = [
        (e.get("manual_score"), e.get("manual_comment")) for e in saved if e["student"] == "right"
    ]
    assert sorted(kept, key=str) == [(1.5, None), (None, "Nearly.")]


def test_an_unreadable_upload_leaves_earlier_marks_and_work_alone(course):
    (course.folder("submitted", "lab", "right") / "lab.ipynb").write_text("{")
    assert "right: unreadable" in grade(course, status=1)
    assert scores(course, "lab")["right"]["two"] == 1
    assert "Because." in (course.folder("autograded", "lab", "right") / "lab.ipynb").read_text()
    submit(course, "right", why="Because.")
    grade(course)
    assert manual(course, "right") == (1.5, "Nearly.", False)


def test_a_lost_gradebook_is_filled_again(course):
    before = scores(course, "lab")
    (course.root / "gradebook.db").unlink()
    grade(course)
    assert scores(course, "lab") == before


def test_a_damaged_gradebook_is_named_and_left_alone(course):
    (path := course.root / "gradebook.db").write_text(damaged := "not a database " * 20)
    assert "The gradebook cannot be used" in grade(course, status=2)
    assert path.read_text() == damaged


def test_a_failed_write_changes_nothing_and_the_next_run_carries_on(course):
    submit(course, "right", why="Because.", double="double = None")
    refuse = (
        "CREATE TRIGGER full BEFORE UPDATE ON comment BEGIN SELECT RAISE(FAIL, 'disk full'); END"
    )
    with sqlite3.connect(course.root / "gradebook.db") as database:
        database.execute(refuse)
    assert "disk full" in grade(course, status=2)
    assert scores(course, "lab")["right"]["two"] == result(course, "right", "lab").auto_score == 1
    database.execute("DROP TRIGGER full")
    database.close()
    grade(course)
    assert scores(course, "lab")["right"]["two"] == 0


def start(course, *options):
    command = [PROGRAMS / "logitlab", "grade", "lab", *options]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=course.root, env=ENVIRONMENT, **quiet)


def test_two_runs_at_once_and_a_marker_beside_them(course):
    for number in range(20):
        submit(course, f"student-{number}", why="Hm.")
    runs = [start(course, "--force") for _ in range(2)]
    while any(process.poll() is None for process in runs):
        mark_by_hand(course, "right")
        time.sleep(0.1)
    assert [process.returncode for process in runs] == [0, 0]
    assert [marks["two"] for marks in scores(course, "lab").values()] == [1] * 22
    assert manual(course, "right") == (1.5, "Nearly.", False)


def test_kills_at_random_moments_lose_nothing(course):
    rng, students = random.Random(5), [f"student-{number}" for number in range(30)]
    for student in students:
        submit(course, student, why="Hm.")
    began = time.monotonic()
    grade(course)
    whole_run = time.monotonic() - began

    for round_, sign in enumerate([signal.SIGKILL, signal.SIGINT, signal.SIGKILL] * 2):
        for student in students:
            submit(course, student, why="Hm.", double=f"double = lambda x: 4 + {round_ % 2}")
        process = start(course, "--force")
        time.sleep(whole_run * rng.uniform(0.3, 1.0))
        process.send_signal(sign)
        process.wait()
        marks = scores(course, "lab")
        assert len(marks) == 32
        assert all(each["two"] in (0, 1) for each in marks.values())
        assert marks["right"]["two"] == 1
        assert all(result(course, student, "lab").incidents == [] for student in marks)

    grade(course)
    marks = scores(course, "lab")
    assert [(marks[s]["two"], result(course, s, "lab").auto_score) for s in students] == [
        (0, 0)
    ] * 30
    assert manual(course, "right") == manual(course, "lucky") == (1.5, "Nearly.", False)
