"""02-logistic-regression against a published run, independent libraries and its own prose."""

import numpy as np
import pytest
from courses import solution
from scipy import optimize, special
from sklearn import datasets, linear_model, metrics

lab = solution("02-logistic-regression")
X, y = lab.datasets.load_iris(species=2, features=2)
START = np.random.RandomState(0).normal(0, 0.1, 2)
# The published run: 20 steps of 0.001 from RandomState(0).
PUBLISHED_LOSSES = [
    67.41294571511655,
    66.65004527503662,
    66.03196583233186,
    65.42384069995235,
    64.82548993776551,
    64.2367462225068,
    63.65744381580975,
    63.08741864330523,
    62.5265083682974,
    61.97455245914741,
    61.43139225056061,
    60.89687099898535,
    60.37083393233922,
    59.853128294282335,
    59.34360338326246,
    58.84211058655792,
    58.34850340954603,
    57.86263750042418,
    57.38437067061015,
    56.913562911045446,
]
PUBLISHED_WEIGHTS = [0.2666135659541674, -0.4482353006765314]


def train(steps, lr=0.001, data=X, w0=START):
    return lab.logistic_regression_train(data, y, steps, lr, w0=w0)


def accuracy(w, data=X):
    return lab.accuracy(y, lab.logistic_regression_classify(data, w))


def losses(steps, lr):
    return np.array([lab.loss_logistic(X, y, train(step, lr)) for step in range(1, steps + 1)])


def test_the_published_run_reproduces():
    np.testing.assert_allclose(losses(20, 0.001), PUBLISHED_LOSSES, rtol=0, atol=1e-9)
    np.testing.assert_allclose(train(20), PUBLISHED_WEIGHTS, rtol=0, atol=1e-9)
    assert accuracy(train(20)) == 0.99


def test_the_data_is_scikit_learns():
    iris = datasets.load_iris()
    assert (lab.datasets.load_iris()[0] == iris.data).all()
    assert (iris.data[:100, :2] == X).all() and (iris.target[:100] == y).all()


@pytest.mark.parametrize("seed", range(3))
def test_each_function_agrees_with_an_oracle(seed):
    w = np.random.default_rng(seed).normal(size=2)
    scores = np.linspace(-800, 800, 1601)
    np.testing.assert_allclose(lab.sigmoid(scores), special.expit(scores), atol=1e-300, rtol=1e-12)
    expected = metrics.log_loss(y, special.expit(X @ w), normalize=False)
    assert lab.loss_logistic(X, y, w) == pytest.approx(expected, rel=1e-9)
    numeric = optimize.approx_fprime(w, lambda at: lab.loss_logistic(X, y, at), 1e-7)
    np.testing.assert_allclose(lab.gradient_logistic(X, y, w), numeric, rtol=1e-4)
    assert accuracy(w) == metrics.accuracy_score(y, X @ w >= 0)


def test_training_reaches_scikit_learns_optimum_where_there_is_one():
    rng = np.random.default_rng(0)
    data, labels = rng.normal(size=(60, 3)), rng.integers(2, size=60)
    fitted = linear_model.LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-12).fit(
        data, labels
    )
    ours = lab.logistic_regression_train(data, labels, 300, 0.03)
    np.testing.assert_allclose(ours, fitted.coef_[0], atol=1e-6)


def test_what_the_prose_says_about_step_sizes():
    rates = [0.0001, 0.001, 0.003, 0.01]
    assert [accuracy(train(20, lr)) for lr in rates] == [0.5, 0.99, 0.5, 0.5]
    assert [bool((np.diff(losses(20, lr)) > 0).any()) for lr in rates] == [False, False, True, True]
    assert np.argmin([lab.loss_logistic(X, y, train(100, lr)) for lr in rates]) == 3
    assert accuracy(train(100, 0.01)) == accuracy(train(100, 0.001))
    assert lab.sigmoid(40) == 1


def test_what_the_prose_says_about_the_last_flower():
    ratios = X[:, 1] / X[:, 0]
    (odd_one,) = np.flatnonzero((y == 0) & (ratios < ratios[y == 1].max()))
    assert X[odd_one].tolist() == [4.5, 2.3]
    biased, origin = np.c_[np.ones(100), X], np.zeros(3)
    centred = biased - [0, *X.mean(axis=0)]
    assert accuracy(train(100, data=centred, w0=origin), centred) == 1
    nearly = train(116_500, data=biased, w0=origin)
    assert accuracy(nearly, biased) == 0.99
    assert accuracy(train(1000, data=biased, w0=nearly), biased) == 1
