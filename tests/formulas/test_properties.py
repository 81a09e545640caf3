"""Random formulas have NumPy's value in every spelling, and random text never raises."""

import re

import numpy as np
from formulas.questions import QUESTIONS, verdict
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit.formulas import Symbol, evaluate
from labkit.formulas.spellings import COMMANDS, KEYWORDS, PUNCTUATION, WORDS

SYMBOLS = [Symbol("X", "N D", rows="x"), Symbol("w", "D"), Symbol("y", "N"), Symbol(r"\theta")]
_rng = np.random.default_rng(0)
X, w, y, theta = _rng.normal(size=(5, 3)), _rng.normal(size=3), _rng.normal(size=5), 0.7
VALUES = {"X": X, "w": w, "y": y, "θ": theta}
SUM, PRODUCT, ATOM = range(3)  # how tightly a spelling holds together

# Each rule: the kinds of its parts, its value, and its spellings with how tightly they hold.
# A part is written <0> where anything may stand, <0p> for a product and <0a> for an atom.
# "n" is a number that depends on the index n, held as the vector of its values.
ENTRYWISE = [
    (2, np.add, SUM, ["<0> + <1>", "<0>+<1p>"]),
    (2, np.subtract, SUM, ["<0> - <1p>", "<0> − <1p>", "-<1p> + <0>"]),
    (2, np.multiply, PRODUCT, [r"<0a> \odot <1a>", "<0a>∘<1a>", "multiply(<0>, <1>)"]),
    (2, lambda a, b: a / (2 + b**2), PRODUCT, [r"\frac{<0>}{2+<1a>^2}", "<0a> / (2 + <1a>**2)"]),
    (1, lambda a: 1 / (1 + np.exp(-a)), PRODUCT, [r"\sigma(<0>)", "σ[<0>]", r"(1+e^{-<0p>})^{-1}"]),
    (1, lambda a: np.log(1 + a**2), PRODUCT, [r"\ln\left(1+<0a>^{2}\right)", "np.log1p(<0a>²)"]),
    (1, lambda a: np.maximum(0, a), PRODUCT, [r"\max\{0, <0>\}", "(<0>)_+", "[<0> > 0] ⊙ (<0>)"]),
]
RULES = {
    "scalar": [
        ((), lambda: theta, ATOM, [r"\theta ", "θ", "(theta)", r"\boldsymbol{\theta}"]),
        ((), lambda: 0.5, ATOM, ["(0.5)", r"{\frac12}", "½", "(5e-1)"]),
        ((), lambda: w[0], ATOM, ["(w_1)", "(w[0])", "(w₁)"]),
        (
            ("scalar", "scalar"),
            np.multiply,
            PRODUCT,
            ["<0a> <1p>", r"<0p> \cdot <1p>", "<0p>*<1p>"],
        ),
        (("D", "D"), np.dot, PRODUCT, ["<0a>^T <1a>", r"\langle <0>, <1> \rangle", "<0a> @ <1a>"]),
        (("N",), np.linalg.norm, PRODUCT, [r"\|(<0>)\|", "‖(<0>)‖₂", "np.linalg.norm(<0>)"]),
        (
            ("n",),
            np.sum,
            SUM,
            [r"\sum_n <0p>", r"\sum_{n=0}^{N-1} <0p>", "sum(<0> for n in range(N))"],
        ),
    ],
    "D": [
        ((), lambda: w, ATOM, ["w", r"\mathbf{w}", r"\vec w", "𝐰"]),
        (("scalar", "D"), np.multiply, PRODUCT, [r"<0a>\,<1p>", "<1p> × <0a>"]),
        (("N",), lambda v: X.T @ v, PRODUCT, [r"X^\top <0a>", "Xᵀ<0a>", "X.T @ <0a>", "X' <0a>"]),
        (("n",), lambda v: X.T @ v, SUM, [r"\sum_{n=1}^N <0a> x_n", "Σₙ xₙ <0a>"]),
    ],
    "N": [
        ((), lambda: y, ATOM, ["y", r"\bm{y}", r"{\bf y}"]),
        (("D",), lambda v: X @ v, PRODUCT, ["X <0a>", "np.dot(X, <0>)", r"X \cdot <0a>"]),
    ],
    "n": [
        ((), lambda: y, ATOM, ["(y_n)", "(y[n])", "(yₙ)", "(y^{(n)})"]),
        ((), lambda: X @ w, PRODUCT, ["w^Tx_n", r"x^\top_n w", "X[n] @ w", r"(\sum_d x_{nd} w_d)"]),
    ],
}
for _kind, _rules in RULES.items():
    _rules += [((_kind,) * count, *rest) for count, *rest in ENTRYWISE]


@st.composite
def formulas(draw, kind, depth):
    rules = [rule for rule in RULES[kind] if bool(rule[0]) == bool(depth)]
    kinds, operation, tightness, spellings = draw(st.sampled_from(rules))
    parts = [draw(formulas(part, draw(st.integers(0, depth - 1)))) for part in kinds]

    def fill(hole):
        text, _, holds = parts[int(hole[1])]
        if holds >= {"": SUM, "p": PRODUCT, "a": ATOM}[hole[2]]:
            return text
        return draw(st.sampled_from(["(%s)", r"\left( %s \right)", r"\big(%s\big)"])) % text

    text = re.sub(r"<(\d)([pa]?)>", fill, draw(st.sampled_from(spellings)))
    return text, operation(*(part[1] for part in parts)), tightness


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(["scalar", "D", "N"]).flatmap(lambda kind: formulas(kind, 4)))
def test_a_formula_has_the_value_that_numpy_gives(formula):
    text, value, _ = formula
    np.testing.assert_allclose(evaluate(text, SYMBOLS, VALUES), value, atol=1e-9)


PIECES = [
    *("\\" + command + " " for command in COMMANDS),
    *WORDS,
    *KEYWORDS,
    *PUNCTUATION,
    *[*"XWwxytpnkNDKeI012(){}[]^_+-=,| \n", "x_n", r"\sum_n", "^T", "<b>", "ₙ", "²"] * 8,
]
TEXTS = st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(st.sampled_from(list(QUESTIONS)), TEXTS)
def test_any_text_gets_a_verdict_that_is_safe_to_show(question, text):
    result = verdict(question, text)
    assert not set(result.latex) & set("<>&$\"'")
    assert result.outcome != "unreadable" or 0 <= result.position < len(text)
