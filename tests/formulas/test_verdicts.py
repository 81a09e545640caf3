"""What a student is told, for answers of every kind."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from formulas.questions import frozen, verdict

from labkit.formulas import judge


def right_answers():
    text = Path(__file__).with_name("right_answers.txt").read_text(encoding="utf-8")
    for section in text.split("# ")[1:]:
        question, *answers = section.splitlines()
        yield from ((question, answer) for answer in answers)


RIGHT = list(right_answers())


@pytest.mark.parametrize(("question", "answer"), RIGHT)
def test_right_answers_pass_on_any_draw(question, answer):
    for seed in range(3):
        result = judge(frozen(question, seed), answer)
        assert (result.outcome, result.message) == ("right", "Right.")


@pytest.mark.parametrize(
    ("question", "answer", "mistake", "words"),
    [
        ("gradient", "X^T(y - p)", "sign", "sign"),
        ("gradient", "1/N X^T(p - y)", "factor", "divided by N"),
        ("gradient", r"-2X^T(p - y)", "factor", "2 times the answer, and its sign"),
        ("gradient", "(p - y)^T X", "transposed", "a row of length D"),
        ("gradient", r"\sum_n (w^T x_n - y_n) x_n", "no sigmoid", "Use probabilities."),
        ("gradient", "X(p - y)", "shape", "N×D and a column of length N"),
        ("gradient", "(p_n - y_n) x_n", "shape", "n belongs to no sum"),
        ("gradient", r"\sum_n (\sigma(w x_n) - y_n) x_n", "", "side by side"),
        ("gradient", r"\sum_{n=2}^N (p_n - y_n) x_n", "", "does not equal"),
        ("gradient", r"\sum_{n=0}^N (p_n - y_n) x_n", "shape", "out of range"),
        ("gradient", "X.T * (sigmoid(X @ w) - y)", "shape", "D×N"),
        ("gradient", r"\nabla_w L", "unevaluated", "derivative"),
        ("gradient", r"\nabla_w \sum_n (\log(1+e^{z_n}) - y_n z_n)", "unevaluated", "derivative"),
        ("slope", r"\sigma'(t)", "unevaluated", "derivative"),
        ("slope", r"(1/(1+e^{-t}))'", "unevaluated", "derivative"),
        ("slope", r"g, \text{ where } g = d/dt \sigma(t)", "unevaluated", "derivative"),
        ("slope", r"-(1+e^{-t})^{-2}", "no chain rule", "inside"),
        ("slope", r"\log(t)", "undefined", "finite"),
        ("bias", r"|\theta|", "", "does not equal"),
        ("bias", r"-\max(0, \theta)", "", "does not equal"),
        ("normal", "(X X^T)^{-1} X^T t", "shape", "cannot multiply"),
        ("normal", "X^T (X X^T)^{-1} t", "shape", "singular"),
        ("normal", "X^{-1} t", "shape", "square"),
        ("normal", r"\frac{X^T t}{X^T X}", "shape", "divide by a matrix"),
        ("normal", "X^T X w = X^T t", "", "w alone on the left"),
        ("normal", "w = w", "unsolved", "Solve for w"),
        ("normal", "w = v, v = w", "unsolved", "Solve for w"),
        ("normal", r"X^\dagger t", "forbidden", "pseudoinverse"),
        ("likelihood", r"\exp(y^T \log p + (1-y)^T \log(1-p))", "form", "as a product"),
        ("likelihood", r"\prod_n p(y_n | x_n)", "unevaluated", "as a formula"),
        ("gradient", r"\nabla L = -g, g = X^T(p - y)", "sign", "sign"),
        ("gradient", r"X^T(y - p) = \nabla L", "sign", "sign"),
        ("gradient", "sum((p[n] - y[n]) * X[n] for n in range(1, N))", "", "does not equal"),
        ("likelihood", "0", "", "does not equal"),
        ("loss", r"-y^T \log_2 p - (1-y)^T \log_2(1-p)", "", "does not equal"),
        ("softmax", "(P - Y)^T X", "transposed", "K×D"),
        ("softmax", r"\sum_n (p_{nk} - y_n) x_n", "shape", "holds class labels"),
        ("last", r"1/(1 + \sum_{k=1}^K e^{w_k^T x})", "shape", "from 1 to K-1"),
        ("margin", r"\frac{2}{\sqrt{w^T w}}", "bias", "bias"),
        ("svm", r"[0, w[1:]] - 2C \sum_n (1 - t_n w^T x_n) t_n x_n", "", "does not equal"),
        ("svm", r"[0, w[1:]] - 2C \sum_{n: t_n w^T x_n < 0} (t_n - w^T x_n) x_n", "", "equal"),
        ("svm", r"w[1:] - 2C X^T t", "shape", "length D-1 and a column of length D"),
    ],
)
def test_wrong_answers_are_diagnosed(question, answer, mistake, words):
    result = verdict(question, answer)
    assert (result.outcome, result.mistake) == ("wrong", mistake)
    assert words in result.message + result.hint


@pytest.mark.parametrize(
    ("question", "marked", "words"),
    [  # ▸ stands before the place to blame
        ("gradient", "X^T▸(p - y", "never closed"),
        ("gradient", "X^T(p - y)▸)", "closes nothing"),
        ("gradient", "Xᵀ(σ(𝐗w) − ▸q)", "You can use X, w, y"),
        ("gradient", r"X^T(▸\sigmod(Xw) - y)", r"\sigmod"),
        ("gradient", "X^T(p ▸-)", "missing"),
        ("gradient", "X^T(p - y) ▸=", "missing"),
        ("gradient", r"\sum_n (p▸(x_n) - y_n) x_n", "not a function"),
        ("gradient", r"X^T r, ▸r = s, s = r", "circular"),
        ("gradient", 'print(▸"w")', "no meaning"),
        ("slope", r"e^t▸/(1+e^t)(1+e^t)", "below this /"),
        ("slope", "e^t\n▸e^t", "Start this line with ="),
        ("gradient", r"\sum_n (▸\sigma_n - y_n) x_n", "needs an argument"),
        ("gradient", r"X^T (▸\sigma - y)", "needs an argument"),
        ("slope", "e^t ▸> 0", "not an inequality"),
        ("slope", "▸squash(t)", "squash is not a symbol"),
        ("slope", "t + ▸()", "not a number"),
        ("slope", r"1▸/2t", "below this /"),
        ("slope", r"▸\sigma t (1 - \sigma(t))", "argument"),
        ("slope", r"\sigma▸^{-1}(t)", "inverse"),
        ("slope", r"e▸^-tt", "braces"),
        ("loss", r"-\sum_n \log(p_n)▸^{y_n}", "inside the logarithm"),
        ("gradient", r"\sum_n (\sigma(w ▸* x_n) - y_n) x_n", "dot product"),
        ("margin", r"2/\sqrt{w_1^2 + ▸\dots + w_D^2}", "Write a sum"),
        ("slope", "t(1 + ▸|t)", "never closed"),
    ],
)
def test_unreadable_answers_point_at_the_place(question, marked, words):
    result = verdict(question, marked.replace("▸", ""))
    assert (result.outcome, result.position) == ("unreadable", marked.index("▸"))
    assert words in result.message


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("t" + " " * 4000, "4000 characters"),
        ("t+" * 500 + "t", "1000 symbols"),
        ("t=" * 50 + "t", "50 steps"),
        ("(" * 21 + "t" + ")" * 21, "20 deep"),
        ("t" + "^T" * 300, "too deeply"),
        (r"\exp" * 300 + " t", "too deeply"),
        (r"\sum_{n=1}^{1000000000} t", "1000 terms"),
        (r"\sum_{i=1}^{40} \sum_{j=1}^{40} t", "1000 terms"),
        (r"\sum_{i=1}^2 \sum_{j=1}^2 \sum_{k=1}^2 \sum_{l=1}^2 t", "3 deep"),
        ("t " * 400, "too deeply"),
        ("t^{101}", "at most 100"),
        ("+".join(["t/2t"] * 8), "too many ways"),
        (r"\sum_{n=1}^{1000} (" + "+".join("t" * 300) + ")", "too much work"),
    ],
    ids=lambda value: value[:20],
)
def test_limits(answer, words):
    result = verdict("slope", answer)
    assert result.outcome == "unreadable"
    assert words in result.message


@pytest.mark.parametrize("answer", ["", " \n", "$$ $$", "...", "YOUR ANSWER HERE", r"\quad"])
def test_blank(answer):
    assert verdict("slope", answer).outcome == "blank"


@pytest.mark.parametrize(
    ("question", "answer", "outcome", "step"),
    [
        ("gradient", "X^T p - X^T y\n= X^T(p + y)\n= X^T(p - y)", "right", 1),
        ("gradient", "g = X^T(p - y) =\n X^T p - X^T y = X^T p - y", "wrong", None),
        ("gradient", "g = X^T(p - y) = X^T p - X^T y = X^T p + X^T y", "wrong", 3),
        ("gradient", "X^T p - X^T y = X(p - y) = X^T(p - y)", "right", 1),
        ("slope", r"\sigma'(t) = -(1+e^{-t})^{-2} = -\sigma(t)^2", "wrong", 1),
        ("last", r"p = 1/\sum_{k=1}^K e^{w_k^T x} = 1/(1 + \sum_k e^{w_k^T x})", "right", None),
        ("normal", "w = X^T t", "wrong", None),
        ("normal", "X^T X w = X^T t\nw = (X^T X)^{-1} X^T t", "right", None),
        ("normal", "X^T X w = -X^T t\nw = (X^T X)^{-1} X^T t", "right", 1),
    ],
)
def test_the_last_line_counts_and_the_first_broken_step_is_named(question, answer, outcome, step):
    result = verdict(question, answer)
    assert (result.outcome, result.broken_step) == (outcome, step)


def test_a_step_that_cannot_be_checked_is_said_to_be_so():
    result = verdict("gradient", r"g = \sum_n \frac{\partial L}{\partial z_n} x_n = X^T(p - y)")
    assert (result.outcome, result.message) == ("right", "Right. Step 1 could not be checked.")


def test_a_string_typed_without_its_r_is_read_as_meant():
    assert verdict("gradient", "\nabla L = X^\top (\frac{1}{1+e^{-z}} - y)").outcome == "right"
    assert verdict("bias", "-\theta").outcome == "right"


def test_the_typeset_form_shows_what_was_decided():
    assert (
        verdict("loss", r"\sum z_n - y_n + 1").latex == r"\sum_{n} \left( z_{n} -y_{n} \right) +1"
    )
    assert verdict("gradient", "p(1-p)").latex == r"p \odot \left( 1 -p \right)"


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        (r"\nabla L(w)", r"\nabla L\, \left( w \right)"),
        ("P(y = 1 | X)", r"P\, \left( y = 1 \mid X \right)"),
        (r"w^\star", "w^{*}"),
        (r"\frac{d\sigma}{dw}", r"\frac{\partial}{\partial w}\sigma"),
    ],
)
def test_a_label_is_typeset_as_it_was_meant(label, shown):
    assert verdict("gradient", f"{label} = y").latex == f"{shown} = y"


def test_threads_and_json_change_no_verdict():
    stored = {q: json.loads(json.dumps(frozen(q), default=lambda a: a.tolist())) for q, _ in RIGHT}
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda case: judge(stored[case[0]], case[1]), RIGHT))
    assert together == [verdict(*case) for case in RIGHT]
