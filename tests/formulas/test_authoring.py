"""Declaring, freezing and evaluating, as an author and the audit do."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from formulas.questions import BINARY, QUESTIONS, SOFTMAX, SVM, X, frozen

from labkit.formulas import Symbol, evaluate, freeze, judge


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_evaluate_takes_data_of_any_size_with_labels_from_0(rng):
    data, weights, labels = rng.normal(size=(600, 3)), rng.normal(size=(3, 3)), np.arange(600) % 3
    powers = np.exp(data @ weights)
    expected = data.T @ (powers / powers.sum(1, keepdims=True) - np.eye(3)[labels])
    values = {"X": data, "W": weights, "y": labels}
    for formula in ("X^T (P - Y)", r"\sum_n (p_{nk} - [y_n = k]) x_n"):
        np.testing.assert_allclose(evaluate(formula, SOFTMAX, values), expected, strict=True)


def test_the_svm_gradient_is_the_slope_of_its_objective(rng):
    values = {"X": rng.normal(size=(20, 3)), "t": rng.choice([-1, 1], 20), "C": 0.3}
    objective = r"\frac12 \|\tilde w\|^2 + C \sum_n \max(0, 1 - t_n w^T x_n)^2"
    w = rng.normal(size=3)

    def at(formula, w):
        return evaluate(formula, SVM, values | {"w": w})

    slopes = [(at(objective, w + h) - at(objective, w - h)) / 2e-6 for h in 1e-6 * np.eye(3)]
    np.testing.assert_allclose(at(QUESTIONS["svm"][1], w), slopes, rtol=1e-6, strict=True)


@pytest.mark.parametrize(
    ("values", "words"),
    [({"X": np.ones((3, 2))}, "No value"), ({"X": np.ones((3, 2)), "w": np.ones(3)}, "w should")],
)
def test_evaluate_refuses_values_that_do_not_fit(values, words):
    with pytest.raises(ValueError, match=words):
        evaluate("Xw", BINARY[:2], values)


@pytest.mark.parametrize("name", ["normal", "slope", "gradient", "softmax", "svm", "hessian"])
def test_a_frozen_question_holds_no_formula_and_has_distinct_sizes(name):
    _, reference, mistakes, _ = QUESTIONS[name]
    for formula in [reference, *(mistake[2] for mistake in mistakes)]:
        assert repr(formula)[1:-1] not in repr(frozen(name))
    for batch in frozen(name)["batches"]:
        assert len(set(batch["sizes"].values())) == len(batch["sizes"])


@pytest.mark.parametrize(
    ("symbols", "reference", "mistakes", "options", "words"),
    [
        (BINARY, "X^T p", [("same", "", r"\sum_n p_n x_n")], {}, "equals the reference"),
        (BINARY, "X^T p", [], {"forbid": {"p": "No p."}}, "reference itself"),
        (BINARY, "X^T p", [], {"solves": "y"}, "declare it as"),
        (BINARY, "max(0, p)", [], {}, "one side of a kink"),
        (BINARY, "log(-p)", [], {}, "not finite"),
        (BINARY, "1/2N", [], {}, "unclear"),
        ([X, Symbol("G", "N N", means="X^T X")], "G", [], {}, "declared as"),
        ([X, Symbol(r"\sigma")], "X", [], {}, "is a function"),
        ([X, X], "X", [], {}, "names of their own"),
    ],
)
def test_an_unfair_question_is_refused(symbols, reference, mistakes, options, words, rng):
    with pytest.raises(ValueError, match=words):
        freeze(symbols, reference, mistakes, rng, **options)


def test_names_from_code_can_be_offered(rng):
    symbols = [
        Symbol("X", "N D", aliases=("data",)),
        Symbol("y", "N", "binary", aliases=("y_true",)),
    ]
    assert judge(freeze(symbols, "X^T y", [], rng), "data.T @ y_true").outcome == "right"


def test_another_format_is_refused():
    with pytest.raises(ValueError, match="another version"):
        judge(frozen("slope") | {"format": 0}, "t")


def test_lark_is_imported_only_when_needed():
    code = "import sys, labkit.formulas; assert 'lark' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_example_in_the_guide_can_be_read(rng):
    guide = (Path(__file__).parents[2] / "docs/formulas.md").read_text(encoding="utf-8")
    table = guide.partition("## What you can type")[2].partition("\n## ")[0]
    examples = [text.replace(r"\|", "|") for text in re.findall("`([^`]+)`", table)]
    question = freeze([*BINARY, Symbol("t", "N", "sign")], "X^T p", [], rng)
    verdicts = {example: judge(question, example) for example in examples}
    assert len(verdicts) > 40
    assert not {e: v for e, v in verdicts.items() if v.outcome == "unreadable" or v.position}
