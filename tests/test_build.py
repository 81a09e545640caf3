import gzip
import json
import zipfile

import numpy as np
import pytest
from courses import ASSIGNMENT, cell_of, copy_course, edit_master, run
from plain import answer, code, graded, make_course

from labkit import frozen
from labkit.calling import Outcome, Task
from labkit.compare import Close
from logitlab.course.build import build
from logitlab.course.drift import same_content
from logitlab.course.generate import generate_release
from logitlab.course.gradebook import open_gradebook
from logitlab.errors import UserError
from logitlab.files import regular_files


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path, ASSIGNMENT)


def contents(folder):
    return {name: path.read_bytes() for name, path in regular_files(folder).items()}


def test_a_build_is_repeatable_and_check_finds_drift(tmp_path):
    solution = (
        "def double(x):\n    ### BEGIN SOLUTION\n    return x + x + 0 * x\n    ### END SOLUTION"
    )
    hidden = (
        "print(double(1))\n### BEGIN HIDDEN TESTS\nassert double(21) == 42\n### END HIDDEN TESTS"
    )
    course = make_course(tmp_path, lab=[answer("double", solution), graded("test", hidden)])
    assert "2 files changed" in run("logitlab", "build", cwd=course)
    released = contents(course.step("release"))
    assert b"x + x" not in released["lab/lab.ipynb"]
    assert b"double(21)" not in released["lab/lab.ipynb"]
    executed = json.loads((course.solutions("lab") / "lab.ipynb").read_text())
    assert executed["cells"][1]["outputs"][0]["text"] == ["2\n"]
    assert zipfile.ZipFile(course.exports("lab") / "lab.zip").namelist() == ["lab/lab.ipynb"]
    with open_gradebook(course) as gradebook:
        assert gradebook.find_assignment("lab").max_score == 1
    assert build(course, "lab") == []

    edit_master(course, "lab", lambda cells: cells[1].update(source=f"# New\n{hidden}"))
    assert "release/lab/lab.ipynb" in run("logitlab", "build", "--check", cwd=course, status=1)
    assert contents(course.step("release")) == released


@pytest.mark.parametrize(
    ("dtype", "place", "change", "drifts"),
    [
        ("float64", "cases", 1e-14, False),
        ("float64", "cases", 2e-7, True),
        ("float64", "mistakes", 2e-7, False),
        ("float64", "mistakes", 1e-3, True),
        ("float32", "cases", 2e-7, False),
        ("float32", "cases", 1e-3, True),
    ],
)
def test_another_processors_rounding_is_no_drift(tmp_path, dtype, place, change, drifts):
    def built(folder, **changes):
        expected, mistaken = (
            np.array([0.3, -2.0], dtype) * (1 + changes.get(name, 0))
            for name in ("cases", "mistakes")
        )
        cases, mistakes = [frozen.Case(expected)], {"slip": [Outcome(mistaken)]}
        part = frozen.Part("values", 1.0, Task("f", [{}]), cases, Close(), mistakes=mistakes)
        path = tmp_path / folder / frozen.PRACTICE_FILE
        path.parent.mkdir()
        path.write_text(frozen.dumps({"f": frozen.Exercise("f", [part])}))
        return path

    assert same_content(built("old"), built("new", **{place: change})) is not drifts


def retype(grade_id, *swaps):
    def change(course):
        def edit(cells):
            cell = cell_of(cells, grade_id)
            for old, new in swaps:
                cell["source"] = cell["source"].replace(old, new)

        edit_master(course, ASSIGNMENT, edit)

    return change


def beside(name, content):
    def change(course):
        path = course.folder("source", ASSIGNMENT) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content(course))

    return change


def zipped_master(course):
    with zipfile.ZipFile(course.root / "old.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(course.masters(ASSIGNMENT)[0], "old.ipynb")
    return (course.root / "old.zip").read_bytes()


def add_hidden_assert(begin, end):
    def change(course):
        cell = graded("extra", f"### {begin}\nassert sigmoid(0) == 0.5\n### {end}")
        edit_master(course, ASSIGNMENT, lambda cells: cells.append(cell))

    return change


LEAKS = {
    "hidden test": (retype("sigmoid_test", ("HIDDEN TESTS", "HIDDEN TEST")), "sigmoid_test"),
    "lower case": (add_hidden_assert("Begin hidden tests", "End hidden tests"), r"\(extra\)"),
    "swapped letters": (add_hidden_assert("BEGNI HIDDEN TESTS", "END HIDDEN TESTS"), r"\(extra\)"),
    "swapped words": (add_hidden_assert("HIDDEN TESTS BEGIN", "HIDDEN TESTS END"), r"\(extra\)"),
    "gzip beside": (
        beside("old.gz", lambda c: gzip.compress(c.masters(ASSIGNMENT)[0].read_bytes())),
        "old.gz holds the solution",
    ),
    "one of two regions": (
        retype(
            "logistic_regression_train",
            ("        ### BEGIN SOLUTION", "        ### BEGIN SOLUTON"),
            ("        ### END SOLUTION", "        ### END SOLUTON"),
        ),
        r"\(logistic_regression_train\)",
    ),
    "no end": (retype("accuracy", ("END SOLUTION", "ENDSOLUTION")), r"\(accuracy\)"),
    "solution in a provided cell": (
        retype("start", ("START =", "# return data.T @ (sigmoid(data @ w) - labels)\nSTART =")),
        r"\(start\) holds the solution in cell \d+ \(gradient_logistic\)",
    ),
    "seed in a cell": (
        retype("start", ("START =", "# the-seed-of-the-test-suite\nSTART =")),
        r"\(start\) holds the secret seed",
    ),
    "seed beside": (
        beside("data/notes.txt", lambda c: c.secret_seed().encode()),
        "data/notes.txt holds the secret seed",
    ),
    "checks beside": (
        beside("tests.py", lambda c: c.checks(ASSIGNMENT).read_bytes()),
        "tests.py holds hidden checks",
    ),
    "backup beside": (
        beside("master.bak", lambda c: c.masters(ASSIGNMENT)[0].read_bytes()),
        "master.bak holds the solution",
    ),
    "script beside": (
        beside(
            "helpers.py", lambda c: b"def f(data, w):\r\n\treturn (data@w >= 0).astype(int)\r\n"
        ),
        r"helpers.py holds the solution in cell \d+ \(logistic_regression_classify\)",
    ),
    "zip beside": (beside("old.zip", zipped_master), "old.zip holds the solution"),
}


@pytest.mark.parametrize(("damage", "message"), LEAKS.values(), ids=LEAKS)
def test_a_leak_is_refused_by_name_and_the_release_is_left_alone(course, damage, message):
    before = contents(course.step("release"))
    damage(course)
    with pytest.raises(UserError, match=message):
        build(course, ASSIGNMENT)
    assert contents(course.step("release")) == before


def test_headings_and_a_shared_example_are_no_leak(tmp_path):
    example = "example = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]"
    test = (
        f"{example}\n### BEGIN HIDDEN TESTS\n{example}\nassert sum(example)\n### END HIDDEN TESTS"
    )
    headings = code("## New solution\n# one solution\n# Solution\n# hidden tests")
    course = make_course(tmp_path, lab=[headings, graded("test", test)])
    assert (generate_release(course, "lab", tmp_path / "scratch") / "lab.ipynb").is_file()


def test_stock_nbgrader_refuses_a_leak_too(course):
    LEAKS["checks beside"][0](course)
    printed = run("nbgrader", "generate_assignment", ASSIGNMENT, "--force", cwd=course, status=1)
    assert "tests.py holds hidden checks" in printed
    assert not course.folder("release", ASSIGNMENT).exists()


def test_a_pytorch_assignment_says_what_to_install(tmp_path):
    course = copy_course(tmp_path, "04-svm")
    script = "import sys; sys.modules['torch'] = None; from logitlab.cli import main; main()"
    assert "pip install torch" in run("python", "-c", script, "build", "04", cwd=course, status=2)
    assert "Skipped: 04-svm needs PyTorch" in run("python", "-c", script, "audit", cwd=course)


def test_a_wrong_folder_or_name_gets_a_next_step(course, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    assert "is not a course" in run("logitlab", "build", cwd=elsewhere, status=2)
    arguments = ("grade", "02-logistc-regression", "--course", course.root)
    assert f"Try: {ASSIGNMENT}" in run("logitlab", *arguments, cwd=elsewhere, status=2)
    assert "not empty" in run("logitlab", "init", course.root, cwd=elsewhere, status=2)
