import os
import subprocess
import sys

import pytest
from courses import ASSIGNMENT, copy_course, hand_in, result, run, scores, solved
from plain import answer, code, graded, make_course, submit

TIMEOUT = "c.Execute.timeout = 2\n"
CELLS = [
    answer("first", "def first():\n    return 1"),
    graded("first_a", "assert first() == 1"),
    graded("first_b", "assert first() > 0"),
    answer("second", "def second():\n    return 2"),
    graded("second_a", "assert second() == 2"),
    code("print('the end')"),
]


def test_one_hang_pays_the_whole_time_limit_once(tmp_path):
    course = make_course(tmp_path, TIMEOUT, lab=CELLS)
    submit(course, "student", first="def first():\n    while True: pass")
    run("logitlab", "grade", "lab", cwd=course, status=1)
    assert scores(course, "lab")["student"] == {"first_a": 0, "first_b": 0, "second_a": 1}
    first, second = result(course, "student", "lab").incidents
    assert "(first_a) ran for more than 2 s" in first
    assert "(first_b) ran for more than 0.5 s" in second


def test_floods_and_forged_replies_cost_only_their_cell(tmp_path):
    course = make_course(tmp_path, TIMEOUT, lab=CELLS)
    flood = "for _ in range(10**5): print('x' * 100)\nfor _ in range(20): display('y' * 10**6)"
    forge = """
import inspect
judge = next(f.frame.f_locals['judge'] for f in inspect.stack(0) if 'judge' in f.frame.f_locals)
judge.send_bytes(b'{"$": "array", "dtype": "object", "shape": [1], "data": [1]}')
"""
    submit(course, "flood", first=flood)
    (submit(course, "deep", first="").joinpath(*["d" * 200] * 19)).mkdir(parents=True)
    submit(course, "forger", first=forge)
    submit(course, "closer", first="import sys; sys.stdout.close(); sys.stdout = None; exit()")
    run("logitlab", "grade", "lab", cwd=course, status=1)
    for marks in scores(course, "lab").values():
        assert marks == {"first_a": 0, "first_b": 0, "second_a": 1}
    assert (course.folder("autograded", "lab", "flood") / "lab.ipynb").stat().st_size < 6 * 2**20


def test_a_hanging_helper_is_paid_for_once_and_what_is_above_a_hang_is_kept(tmp_path):
    course = copy_course(tmp_path, ASSIGNMENT)
    (tmp_path / "logitlab.toml").write_text("[limits]\nseconds = 2\n")
    answers = {
        "sigmoid": "LIMIT: float = 700.0\ndef spin():\n    while True: pass\n"
        "def sigmoid(t):\n    return 1 / (1 + np.exp(-np.clip(t, -LIMIT, LIMIT)))\nspin()",
        "loss_logistic": "def loss_logistic(*_):\n    spin()",
        "accuracy": "def accuracy(*_):\n    spin()",
    }
    hand_in(course, ASSIGNMENT, "student", solved(course, **answers))
    unrelated = {
        "sigmoid": "def sigmoid(t):\n    return t",
        "accuracy": "def accuracy(*_):\n    while True: pass",
    }
    hand_in(course, ASSIGNMENT, "unrelated", solved(course, **unrelated))
    run("logitlab", "grade", ASSIGNMENT, cwd=course, status=1)
    assert result(course, "unrelated").incidents == [
        "`accuracy` ran for more than 2 s.",
        "`accuracy` ran for more than 0.5 s.",  # with a right sigmoid
    ]
    found = result(course, "student")
    assert found.auto_score == 22 - 4 - 1
    assert [incident for incident in found.incidents if incident.startswith("`")][:2] == [
        "`loss_logistic` ran for more than 2 s.",
        "`accuracy` ran for more than 0.5 s.",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="pins processes to one core")
def test_a_busy_machine_does_not_use_up_a_students_time(tmp_path):
    work = "import time\ndef first():\n    end = time.process_time() + 0.6\n"
    work += "    while time.process_time() < end: pass\n    return 1"
    pin = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    course = make_course(tmp_path, "c.Execute.timeout = 1\n", lab=CELLS[:2])
    submit(course, "student", first=pin + work)
    hogs = [
        subprocess.Popen([sys.executable, "-c", pin + "os.setsid()\nwhile True: pass"])
        for _ in range(3)
    ]
    try:
        run("logitlab", "grade", "lab", cwd=course)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert scores(course, "lab")["student"] == {"first_a": 1}


def test_limits_can_be_set_for_one_exercise(tmp_path):
    slow = "import time; time.sleep(1.2)"
    course = make_course(tmp_path, lab=[answer("work"), graded("a", slow), graded("b", slow)])
    settings = "[assignments.lab.limits]\nseconds = 0.5\nexercises.b.seconds = 20\n"
    (tmp_path / "logitlab.toml").write_text(settings)
    submit(course, "student")
    run("logitlab", "grade", "lab", cwd=course, status=1)
    assert scores(course, "lab")["student"] == {"a": 0, "b": 1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[limits]\nsecs = 3", "'secs' is not known in limits. Try: seconds"),
        ("[limits]\nseconds = '3'", "must be a number above 0"),
        (
            "[assignments.lab.limits.exercises.typo]\nseconds = 3",
            "'typo' is not known in limits.exercises",
        ),
        ("limits = 3", "limits must be a table"),
    ],
)
def test_a_bad_limit_is_named(tmp_path, settings, message):
    course = make_course(tmp_path, lab=CELLS)
    submit(course, "student")
    (tmp_path / "logitlab.toml").write_text(settings)
    assert message in run("logitlab", "grade", "lab", cwd=course, status=2)
