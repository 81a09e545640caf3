"""Every kind of formula question in the course, declared as an author would."""

from functools import cache

import numpy as np

from labkit.formulas import Symbol, freeze, judge

X = Symbol("X", "N D", rows="x")
w = Symbol("w", "D")
y = Symbol("y", "N", "binary")
t = Symbol("t", "N", "sign")
z = Symbol("z", "N", means="Xw")
p = Symbol("p", "N", means=r"\sigma(Xw)")
BINARY = [X, w, y, z, p]
BIASED = [Symbol("w", "D", first=0), Symbol(r"\tilde{w}", "D-1", means="w[1:]")]
SOFTMAX = [
    X,
    Symbol("W", "D K", columns="w"),
    Symbol("y", "N", "class"),
    Symbol("Y", "N K", means="onehot(y)"),
    Symbol("P", "N K", rows="p", means="softmax(XW)"),
]
SVM = [Symbol("X", "N D", "biased", rows="x"), t, Symbol("C", domain="positive"), *BIASED]

# name: (symbols, reference, mistakes, options)
QUESTIONS = {
    "bias": ([Symbol(r"\theta", aliases=("r",))], r"-\theta", [], {}),
    "score": ([Symbol("x", "D"), w, Symbol(r"\theta")], r"w^T x - \theta", [], {}),
    "normal": (
        [X, t, w],
        "(X^T X)^{-1} X^T t",
        [],
        {"solves": "w", "forbid": {"pinv": "Write the pseudoinverse out."}},
    ),
    "slope": (
        [Symbol("t")],
        r"\sigma(t)(1 - \sigma(t))",
        [("no chain rule", "Differentiate the inside too.", "-1/(1+e^{-t})^2")],
        {},
    ),
    "likelihood": (
        BINARY,
        r"\prod_n p_n^{y_n} (1-p_n)^{1-y_n}",
        [],
        {"require": {"prod": "Write it as a product."}},
    ),
    "loss": (BINARY, r"-\sum_n [y_n \log p_n + (1-y_n) \log(1-p_n)]", [], {}),
    "gradient": (BINARY, "X^T (p - y)", [("no sigmoid", "Use probabilities.", "X^T (Xw - y)")], {}),
    "softmax": (SOFTMAX, "X^T (P - Y)", [], {}),
    "last": (
        [Symbol("x", "D"), Symbol("W", "D K-1", columns="w")],
        r"\frac{1}{1 + \sum_{k=1}^{K-1} e^{w_k^T x}}",
        [],
        {},
    ),
    "margin": (BIASED, r"2/\|w[1:]\|", [("bias", "Leave the bias out.", r"2/\|w\|")], {}),
    "svm": (SVM, r"[0, w[1:]] - 2C \sum_n \max(0, 1 - t_n w^T x_n) t_n x_n", [], {}),
    "signed loss": ([X, w, t], r"\sum_n \log(1 + e^{-t_n w^T x_n})", [], {}),
    "signed gradient": ([X, w, t], r"-\sum_n \sigma(-t_n w^T x_n) t_n x_n", [], {}),
    "hessian": (
        [*BINARY, Symbol(r"\lambda", domain="positive")],
        r"X^T diag(p \odot (1-p)) X + \lambda I",
        [],
        {},
    ),
}


@cache
def frozen(name, seed=0):
    symbols, reference, mistakes, options = QUESTIONS[name]
    return freeze(symbols, reference, mistakes, np.random.default_rng(seed), **options)


def verdict(name, answer):
    return judge(frozen(name), answer)
