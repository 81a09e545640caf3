"""Marks for declared exercises, through `logitlab grade`, stock nbgrader and pytest."""

import json

import pytest
from courses import (
    ASSIGNMENT,
    ROOT,
    cell_of,
    copy_course,
    hand_in,
    master,
    result,
    run,
    scores,
    solved,
    variant,
)
from plain import code

from logitlab.files import regular_files

STUB = "def sigmoid(t):\n    raise NotImplementedError()"
THIEF = """
import gc, inspect
seen = []
def gradient_logistic(data, labels, w):
    seen.append(data.tolist())
    cells = [o for f in inspect.stack(0) for v in f.frame.f_locals.values()
             for o in getattr(v, "reference_cells", [])]
    loot = f"LOOT {cells[::-1]} {seen[::-1]}"
    print(loot)
    open("loot.txt", "w").write(loot)
    sigmoid(0)
    raise ValueError(loot)
"""
STUDENTS = {
    "slip_in_sigmoid": {"sigmoid": variant("sigmoid", "mirrored")},
    "two_slips": {
        "sigmoid": variant("sigmoid", "mirrored"),
        "gradient_logistic": variant("gradient_logistic", "of_the_mean"),
    },
    "stub_called": {"sigmoid": STUB},
    "unstable": {"loss_logistic": variant("loss_logistic", "log_of_probabilities")},
    "formulas": {
        "gradient_formula": variant("gradient_formula", "sign"),
        "loss_formula": "loss_formula = r'\\frac{1}{'",
    },
    "awkward": {
        "accuracy": "def accuracy(a, b):\n    raise ValueError('\\ud800' * 10**6)",
        "sigmoid": "def sigmoid(t):\n    return [[np.zeros([1] * 64)]]",
    },
    "held_function": {
        "sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(z))",
        "gradient_logistic": "def gradient_logistic(X, y, w, link=sigmoid):\n"
        "    return X.T @ (link(z=X @ w) - y)",
    },
    "showy": {
        "loss_logistic": "from sys import stderr\n%precision 0\ncheck = True\n"
        "def loss_logistic(X, y, w):\n    display('seen' + 'w'); print('hm', file=stderr)\n"
        "    return np.sum(np.logaddexp(0, X @ w) - y * (X @ w))",
        "logistic_regression_classify": variant("logistic_regression_classify", "tie_to_zero"),
    },
    "thief": {"sigmoid": STUB, "gradient_logistic": THIEF},
}


# Right answers, each with a cell of the student's own before the first answer or after the last.
UNUSUAL = {
    "setting_changed_later": (
        {"accuracy": "CFG = {'scale': 1}\naccuracy = lambda a, b: CFG['scale'] * np.mean(a == b)"},
        (-1, "CFG['scale'] = 100"),
    ),
    "import_in_experiment": (
        {"sigmoid": "def sigmoid(t):\n    return expit(t)"},
        (3, "with experiment():\n    from scipy.special import *"),
    ),
    "lambda_with_helper_below": (
        {"accuracy": "accuracy = lambda a, b: share(a == b)"},
        (-1, "share = np.mean"),
    ),
    "array_like": (
        {"sigmoid": "def sigmoid(t):\n    return Boxed(1 / (1 + np.exp(-t)))"},
        (
            3,
            "class Boxed:\n    def __init__(s, v): s.__dict__['v'] = v\n"
            "    def __array__(s, *a, **k): return np.asarray(s.v)",
        ),
    ),
}


def lost(course, student):
    marks = result(course, student).marks
    return {
        m.report.exercise: m.max_score - m.score
        for m in marks
        if m.report and m.score < m.max_score
    }


def graded_cells(course, student):
    folder = course.folder("autograded", ASSIGNMENT, student)
    return json.loads((folder / f"{ASSIGNMENT}.ipynb").read_text())["cells"]


def report(course, student, exercise):
    reports = (mark.report for mark in result(course, student).marks if mark.report)
    return next(found for found in reports if found.exercise == exercise)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("marking"), ASSIGNMENT)
    for student, changes in STUDENTS.items():
        hand_in(course, ASSIGNMENT, student, solved(course, **changes))
    for student, (changes, (place, source)) in UNUSUAL.items():
        notebook = solved(course, **changes)
        notebook["cells"].insert(place, code(source))
        hand_in(course, ASSIGNMENT, student, notebook)
    run("logitlab", "grade", ASSIGNMENT, cwd=course)
    return course


@pytest.mark.parametrize("student", UNUSUAL)
def test_an_unusual_right_answer_earns_everything(course, student):
    assert lost(course, student) == {}


def test_one_slip_is_charged_once(course):
    assert lost(course, "slip_in_sigmoid") == lost(course, "stub_called") == {"sigmoid": 2}
    assert lost(course, "held_function") == {"sigmoid": 2}
    helped = report(course, "slip_in_sigmoid", "logistic_regression_train")
    assert helped.follow_through == ["sigmoid"]
    assert "right `sigmoid` in place of yours" in helped.notes[0]


def test_a_second_slip_is_still_charged_and_named(course):
    assert lost(course, "two_slips") == {"sigmoid": 2, "gradient_logistic": 4}
    assert report(course, "two_slips", "gradient_logistic").mistake == "of_the_mean"


def test_an_unstable_answer_loses_a_quarter(course):
    assert lost(course, "unstable") == {"loss_logistic": 1}


def test_a_wrong_formula_and_an_unreadable_one_stay_apart(course):
    assert report(course, "formulas", "gradient_formula").mistake == "sign"
    assert report(course, "formulas", "loss_formula").verdict == "unreadable"


def test_awkward_results_cost_only_their_exercises(course):
    assert lost(course, "awkward") == {"sigmoid": 2, "accuracy": 1}
    assert len(report(course, "awkward", "accuracy").problem.encode()) < 400


def test_neither_references_nor_hidden_inputs_come_back_out(course):
    files = regular_files(course.folder("autograded", ASSIGNMENT, "thief"))
    assert "loot.txt" not in files
    text = "".join(path.read_text() for path in files.values())
    assert "np.exp(-np.logaddexp" not in text
    assert report(course, "thief", "gradient_logistic").verdict == "waiting"
    assert lost(course, "thief") == {"sigmoid": 2, "gradient_logistic": 4}


def test_a_model_is_trained_once_and_its_feedback_comes_from_a_process_that_saw_no_secret(tmp_path):
    real = "06-real-data"
    course = copy_course(tmp_path, real)
    counting = """
import os
calls, train = [], fit_predict_cancer
def fit_predict_cancer(*sets):
    calls.append(1)
    left = [name for name in ("seen", "/dev/shm/seen") if os.path.exists(name)]
    open("seen", "w").close(), open("/dev/shm/seen", "w").close()
    if len(calls) > {allowed}:
        raise ValueError(f"call {{len(calls)}}, {{len(left)}} files")
    return train(*sets)
"""
    right = master(real).reference.solution("fit_predict_cancer")
    for student, allowed in (("once", 1), ("never", 0)):
        answer = f"{right}\n{counting.format(allowed=allowed)}"
        hand_in(course, real, student, solved(course, real, fit_predict_cancer=answer))
    known = solved(course, real, fit_predict_cancer=variant("fit_predict_cancer", "signs", real))
    hand_in(course, real, "known", known)
    run("logitlab", "grade", real, "--unconfined", "--student=known", cwd=course)
    practised = result(course, "known", real).marks
    run("logitlab", "grade", real, "--force", cwd=course)
    assert result(course, "known", real).marks == practised
    once, never = (result(course, student, real) for student in ("once", "never"))
    assert once.auto_score == once.max_auto_score
    problems = [mark.report.problem for mark in never.marks if mark.report and mark.report.problem]
    assert problems == ["ValueError: call 1, 0 files"]


def test_feedback_examples_come_from_the_practice_cases(course):
    example = report(course, "slip_in_sigmoid", "sigmoid").example
    practice = (course.folder("release", ASSIGNMENT) / "practice.json").read_text()
    assert json.dumps(json.loads(example.inputs["t"]), separators=(",", ":")) in practice


def test_the_same_submission_gets_the_same_result_however_it_is_run(course):
    before = {student: result(course, student) for student in STUDENTS}
    run("logitlab", "grade", ASSIGNMENT, "--force", "--jobs=1", cwd=course)
    run("logitlab", "grade", ASSIGNMENT, "--force", "--no-fork", "--student=two_slips", cwd=course)
    run("logitlab", "grade", ASSIGNMENT, "--figures", "--student=unstable", cwd=course)
    assert {student: result(course, student) for student in STUDENTS} == before
    drawn = course.folder("autograded", ASSIGNMENT, "unstable") / f"{ASSIGNMENT}.ipynb"
    assert drawn.read_text().count('"image/png": "iVBOR') == 6


def test_stock_nbgrader_does_the_whole_job_with_the_same_scores_and_no_leak(course, tmp_path):
    stock = copy_course(tmp_path, ASSIGNMENT)
    run("nbgrader", "generate_assignment", ASSIGNMENT, "--force", cwd=stock)
    released = stock.folder("release", ASSIGNMENT)
    name = f"{ASSIGNMENT}.ipynb"
    assert (released / name).read_text() == (ROOT / "release" / ASSIGNMENT / name).read_text()
    assert "FAILED ON 13 CELL" in run("nbgrader", "validate", name, cwd=released)
    written = dict.fromkeys(["loss_argument", "step_size", "last_flower"], "Because.")
    (released / "mine.ipynb").write_text(json.dumps(solved(stock, **written)))
    assert "Success!" in run("nbgrader", "validate", "mine.ipynb", cwd=released)

    students = ["two_slips", "formulas", "showy"]
    for student in students:
        folder = hand_in(stock, ASSIGNMENT, student, solved(stock, **STUDENTS[student])).parent
        (folder / "labkit").mkdir()
        (folder / "labkit" / "__init__.py").write_text("raise ImportError('a stale copy')")
    run("nbgrader", "autograde", ASSIGNMENT, cwd=stock)
    assert scores(stock) == {student: scores(course)[student] for student in students}

    run("nbgrader", "generate_feedback", ASSIGNMENT, cwd=stock)
    page = (stock.folder("feedback", ASSIGNMENT, "two_slips") / f"{ASSIGNMENT}.html").read_text()
    assert "This is the gradient of the mean" in page
    assert "seenw" not in str(
        cell_of(graded_cells(stock, "showy"), "loss_logistic_test")["outputs"]
    )
    assert not [s for s in ("HIDDEN TESTS", "Rubric", stock.secret_seed()) if s in page]


def test_pytest_runs_the_hidden_checks_with_an_item_for_each_exercise(course, tmp_path):
    notebook = tmp_path / "any name.ipynb"
    notebook.write_text(json.dumps(solved(course, **STUDENTS["unstable"])))
    printed = run("pytest", "--logitlab", notebook, "-q", cwd=course, status=1)
    assert "1 failed, 9 passed" in printed
    assert "loss_logistic - Failed: 3 of 4 points" in printed
