"""What a student sees, in a copy of the handed-out folder, with logitlab out of reach."""

import json
import shutil
import sys

import nbformat
import pytest
from courses import ASSIGNMENT, ASSIGNMENTS, copy_course, master, run, variant
from nbclient import NotebookClient

ALONE = "import sys; sys.modules.update(logitlab=None, nbgrader=None, sklearn=None, scipy=None)\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("course"), ASSIGNMENT)
    return shutil.copytree(
        course.folder("release", ASSIGNMENT), tmp_path_factory.mktemp("home") / "lab"
    )


def check(folder, *sources, name):
    start = f"{ALONE}import numpy as np, labkit\nfrom labkit import check\n"
    start += f"assert labkit.__file__.startswith({str(folder)!r})\n"
    return run("python", "-c", start + "\n".join(sources) + f"\ncheck({name})", cwd=folder)


def right(name):
    return master(ASSIGNMENT).reference.solution(name)


def test_a_right_answer_passes_however_noisy(folder):
    noisy = "def sigmoid(t):\n    print('hello')\n    return 1 / (1 + np.exp(-t))"
    assert check(folder, noisy, name="sigmoid") == (
        "✓ sigmoid passes\n  ✓ arrays · ✓ single numbers and integers · ✓ huge inputs\n"
    )


def test_a_known_mistake_is_named_with_the_smallest_failing_input(folder):
    shown = check(folder, variant("accuracy", "percentage"), name="accuracy")
    rows = dict(line.split(maxsplit=1) for line in shown.splitlines()[2:6])
    truth, predicted = (json.loads(rows[name]) for name in ("labels_gt", "labels_pred"))
    expected = sum(a == b for a, b in zip(truth, predicted, strict=True)) / 3
    assert float(rows["expected"]) == pytest.approx(expected, abs=1e-6)
    assert float(rows["yours"]) == pytest.approx(100 * expected, abs=1e-4)
    assert "Hint: This is a percentage" in shown


def test_an_unstable_answer_is_told_which_part_failed(folder):
    shown = check(folder, variant("loss_logistic", "overflowing_exp"), name="loss_logistic")
    assert "✓ ordinary inputs · ✗ huge scores" in shown
    assert "`exp` overflows" in shown


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 0.3", "The values differ"),
        ("np.mean(a == b)", "Is a `return` missing?"),
        ("return 'high'", "Expected numbers, but got a value of type str"),
        ("return a == b", "Expected a single number, but got shape (3,)"),
        ("return a[99]", "IndexError"),
        ("share = np.mean(a == b); a[:] = 7; return share", "the call changed `labels_gt`"),
    ],
)
def test_an_unknown_mistake_is_described_and_gets_no_false_hint(folder, body, message):
    shown = check(folder, f"def accuracy(a, b):\n    {body}", name="accuracy")
    assert message in shown
    assert "Hint" not in shown


def test_a_fault_in_a_called_function_is_pointed_at(folder):
    sources = variant("sigmoid", "mirrored"), right("gradient_logistic")
    assert "It calls `sigmoid`, which does not pass" in check(
        folder, *sources, name="gradient_logistic"
    )
    stub = "def sigmoid(t):\n    raise NotImplementedError()"
    shown = check(folder, stub, right("gradient_logistic"), name="gradient_logistic")
    assert "`sigmoid`, which is not filled in yet" in shown


@pytest.mark.parametrize(
    ("typed", "verdict", "detail"),
    [
        (r"X^T(\sigma(Xw) - y)", "passes", "As read: X"),
        ("X^T (p - y) / N", "is not right yet", "Hint:"),
        ("X (p - y)", "is not right yet", "N×D"),
        ("X^T (p - y", "is unreadable", "^\n"),
        ("X^T p + X^T y = X^T (p - y)", "passes", "Step 1 does not follow"),
        (r"\nabla_w L", "is not right yet", "derivative"),
        ("", "is not attempted", ""),
    ],
)
def test_formulas_are_right_wrong_or_unreadable(folder, typed, verdict, detail):
    same = f"loss_formula = gradient_formula = {typed!r}"
    shown = check(folder, same, name="gradient_formula")
    assert f"gradient_formula {verdict}" in shown
    assert detail in shown


def test_check_leaves_the_students_random_numbers_alone(folder):
    names = ["sigmoid", "gradient_logistic", "logistic_regression_classify", "accuracy"]
    after = "check(logistic_regression_train)\n"
    after += "assert np.random.rand() == np.random.RandomState(4).rand()"
    sources = [*map(right, names), right("logistic_regression_train"), "np.random.seed(4)", after]
    assert "✓ logistic_regression_train passes" in check(folder, *sources, name="sigmoid")


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_run_all_on_the_untouched_notebook_reaches_the_end_quietly(tmp_path, assignment):
    released = copy_course(tmp_path, assignment).folder("release", assignment)
    notebook = nbformat.read(released / f"{assignment}.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(ALONE))
    NotebookClient(notebook, resources={"metadata": {"path": released}}).execute()

    checks = [cell for cell in notebook.cells if cell.source.startswith("check(")]
    assert len(checks) == len(master(assignment).exercises)
    for cell in checks:
        (output,) = cell.outputs
        assert "passes" not in output.data["text/plain"].splitlines()[0]
        assert "<div" in output.data["text/html"]
        if "debug" not in cell.source and "mend" not in cell.source:
            assert "not attempted" in output.data["text/plain"], cell.source
    assert not [
        o for cell in notebook.cells for o in cell.get("outputs", []) if o.get("name") == "stderr"
    ]


def test_importing_labkit_brings_in_no_heavy_library(folder):
    heavy = {"torch", "matplotlib", "lark", "IPython", "logitlab", "nbgrader"}
    script = "import sys; from labkit import check, datasets, plots; print(*sys.modules)"
    assert heavy.isdisjoint(run(sys.executable, "-c", script, cwd=folder).split())
