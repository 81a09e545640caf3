import re

import pytest
from courses import ASSIGNMENTS, ROOT, copy_course, master, run
from plain import answer, code, graded, make_course

from logitlab.audit.proof import audit
from logitlab.declare import Formula
from logitlab.declare.variants import WRONG
from logitlab.errors import UserError

SETUP, ANSWER, TEST, CHECKS, *_ = re.findall(
    r"```python\n(.*?)\n```", (ROOT / "docs/authoring.md").read_text(), re.DOTALL
)


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_course_passes_the_quick_audit(tmp_path, assignment):
    findings = list(audit(copy_course(tmp_path, assignment), assignment, seeds=2))
    assert [problem for finding in findings for problem in finding.problems] == []
    assert sum(finding.mutants for finding in findings) > 20
    for exercise in master(assignment).exercises.values():
        assert len(exercise.variants_of(*WRONG)) >= (1 if isinstance(exercise, Formula) else 3)


def authored(folder, checks=CHECKS, cells=None):
    cells = cells or [code(SETUP), answer("rmse", ANSWER), graded("rmse_test", TEST, 2)]
    course = make_course(folder, lab=cells)
    course.checks("lab").parent.mkdir(parents=True)
    course.checks("lab").write_text(checks)
    return course


def problems(course):
    return "\n".join(problem for found in audit(course, "lab", 2) for problem in found.problems)


def test_the_authoring_guide_leads_to_an_audited_exercise(tmp_path):
    course = authored(tmp_path)
    run("logitlab", "build", "lab", cwd=course)
    assert "The audit passed." in run("logitlab", "audit", "lab", cwd=course)
    assert "1 passed" in run("pytest", "--logitlab", "source/lab/lab.ipynb", cwd=course)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (
            '"rmse", pairs)',
            '"rmse", pairs.sized(N=1))',
            "the mutant 'np.mean → np.sum' gets full marks",
        ),
        ('"rmse", pairs)', '"rmse", pairs.sized(N=1))', "summed earns 100% instead of 0% to 50%"),
        (
            "/ len(truth) ** 0.5",
            "",
            "by_norm earns 25% instead of all on the practice cases and 2 of 2",
        ),
        ("@rmse.also_right()", "", "needs 2 differently written right answers"),
        ('"np.mean": "np.sum"', '"np.sqrt": ""', "does not get its own hint"),
        (
            "rmse.part",
            "rmse.equivalent('a → b', reason='No.')\nrmse.part",
            "no such mutant survives",
        ),
    ],
)
def test_a_weak_check_fails_the_audit(tmp_path, old, new, problem):
    assert problem in problems(authored(tmp_path, CHECKS.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("share=0.25", "share=0.6", "line 7.*more than half"),
        ("predicted=Normal", "guess=Normal", "no parameter called 'guess'"),
        ('"np.mean": ', '"np.average": ', "stands 0 times"),
        ('Exercise("rmse"', 'Exercise("rms"', "rmse_test has no exercise"),
    ],
)
def test_a_faulty_declaration_is_explained(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        problems(authored(tmp_path, CHECKS.replace(old, new)))


FORMULA_CHECKS = """
from logitlab.declare import Formula, Symbol
slope = Formula("derivative_formula", [Symbol("t")], describes=lambda t: {code},
                derivative_of="t^3", by="t")
slope.also_right().value("product", "3 t t")
slope.also_right().value("sum", "t^2 + 2 t^2")
"""


@pytest.mark.parametrize(
    ("formula", "coded", "prose", "problem"),
    [
        ("3 t^2", "3 * t**2", "Differentiate $t^3$.", ""),
        ("3 t^2", "2 * t**2", "", "disagrees with the code"),
        ("2 t^2", "2 * t**2", "", "not the numeric derivative"),
        ("3 t^2", "3 * t**2", r"We found $$f'(t) = t \cdot 3t.$$", "gives it away"),
    ],
)
def test_a_formula_is_held_to_its_code_to_calculus_and_to_the_page(
    tmp_path, formula, coded, prose, problem
):
    name = "derivative_formula"
    cells = [
        code(SETUP),
        answer(name, f"{name} = '{formula}'"),
        graded(f"{name}_test", TEST.replace("rmse", name)),
    ]
    cells.append({"cell_type": "markdown", "id": "prose", "metadata": {}, "source": prose})
    found = problems(authored(tmp_path, FORMULA_CHECKS.format(code=coded), cells))
    assert problem in found if problem else found == ""
