"""03-softmax-regression: published runs, SciPy and scikit-learn, and the figures in its text."""

import json
from pathlib import Path

import numpy as np
import pytest
from courses import solution
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from labkit.datasets import load_gaussians, load_iris, with_bias

RUNS = json.loads(Path(__file__).with_name("softmax_runs.json").read_text())
CLOUDS, SEPALS = load_gaussians(), load_iris(features=2)


@pytest.fixture(scope="module")
def lab():
    return solution("03-softmax-regression")


def errors(lab, data, labels, w):
    return np.sum(lab.logistic_regression_classify_multi(data, w) != labels)


def minimum(lab, data, labels):
    def loss_and_gradient(flat):
        at = data, labels, flat.reshape(-1, 3)
        return lab.loss_logistic_multi(*at), lab.gradient_logistic_multi(*at).ravel()

    return minimize(loss_and_gradient, np.zeros(3 * data.shape[1]), jac=True).x.reshape(-1, 3)


@pytest.mark.parametrize(
    ("name", "samples", "start"),
    [("gaussians", CLOUDS, "CLOUD_START"), ("iris", SEPALS, "IRIS_START")],
)
def test_published_runs_reproduce(lab, name, samples, start):
    run, w0 = RUNS[name], getattr(lab, start)
    assert w0 == pytest.approx(np.array(run["w0"]), abs=1e-15)
    w = lab.logistic_regression_train_multi(*samples, 3, run["max_iters"], run["lr"], w0=w0)
    _, losses = lab.descend(*samples, w0, run["lr"], len(run["losses"]))
    assert losses == pytest.approx(run["losses"], abs=1e-9)
    assert w == pytest.approx(np.array(run["w_final"]), abs=1e-6)
    assert lab.share_right(*samples, w) == run["accuracy"]


@pytest.mark.parametrize("scale", [1, 1000])
def test_probabilities_and_loss_agree_with_scipy(lab, scale):
    rng = np.random.default_rng(0)
    data, labels, w = rng.normal(size=(9, 4)), rng.integers(5, size=9), rng.normal(0, scale, (4, 5))
    assert lab.f_softmax(data, w) == pytest.approx(softmax(data @ w, axis=1))
    expected = -log_softmax(data @ w, axis=1)[range(9), labels].sum()
    assert lab.loss_logistic_multi(data, labels, w) == pytest.approx(expected)


def test_the_gradient_agrees_with_finite_differences(lab):
    w = lab.IRIS_START
    slopes = approx_fprime(w.ravel(), lambda at: lab.loss_logistic_multi(*SEPALS, at.reshape(2, 3)))
    assert lab.gradient_logistic_multi(*SEPALS, w).ravel() == pytest.approx(slopes, abs=1e-3)


def test_two_classes_give_the_sigmoid_of_the_difference(lab):
    data, w = CLOUDS[0], np.array([[0.3, -1.0], [2.0, 0.5]])
    assert lab.f_softmax(data, w)[:, 0] == pytest.approx(expit(data @ (w[:, 0] - w[:, 1])))


def test_training_stops_on_the_clouds_long_before_it_converges(lab):
    data, labels = CLOUDS
    w = lab.logistic_regression_train_multi(data, labels, 3, 15, 0.0005, w0=lab.CLOUD_START)
    assert round(lab.f_softmax(data, w)[range(150), labels].mean(), 2) == 0.43
    assert round(lab.loss_logistic_multi(data, labels, 0 * w), 1) == 164.8
    assert lab.loss_logistic_multi(data, labels, 2 * w) < lab.loss_logistic_multi(data, labels, w)


def test_a_safe_step_mends_the_zigzag_but_not_the_accuracy(lab):
    beta = np.linalg.norm(SEPALS[0], 2) ** 2 / 2
    assert round(0.001 * beta, 1) == 3.3
    for rate, rises in [(0.001, 44), (0.0003, 0), (1 / beta, 0)]:
        w, losses = lab.descend(*SEPALS, lab.IRIS_START, rate, 100)
        assert (np.sum(np.diff(losses) > 0), errors(lab, *SEPALS, w)) == (rises, 51)


def test_the_minimum_without_a_bias_is_that_of_scikit_learn(lab):
    w = minimum(lab, *SEPALS)
    model = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cg", tol=1e-10)
    expected = model.fit(*SEPALS).predict_proba(SEPALS[0])
    assert lab.f_softmax(SEPALS[0], w) == pytest.approx(expected, abs=1e-4)
    assert errors(lab, *SEPALS, w) == 47
    assert round(lab.share_right(*SEPALS, w), 3) == 0.687


@pytest.mark.parametrize(
    ("data", "accuracies"),
    [(SEPALS[0], [0.66, 0.667, 0.687]), (with_bias(SEPALS[0]), [0.66, 0.787, 0.833])],
)
def test_the_bias_alone_helps_only_after_long_training(lab, data, accuracies):
    labels, start = SEPALS[1], np.zeros((data.shape[1], 3))
    fits = [lab.descend(data, labels, start, 0.0003, steps)[0] for steps in (100, 3000)]
    fits.append(minimum(lab, data, labels))
    assert [round(lab.share_right(data, labels, w), 3) for w in fits] == accuracies


def test_millimetres_leave_the_accuracy_at_the_minimum_alone(lab):
    millimetres = 10 * SEPALS[0], SEPALS[1]
    assert errors(lab, *millimetres, minimum(lab, *millimetres)) == 47


def test_without_a_bias_versicolor_and_virginica_are_confused(lab):
    data, labels = SEPALS
    predicted = lab.logistic_regression_classify_multi(data, minimum(lab, *SEPALS))
    assert np.sum((predicted == 0) != (labels == 0)) <= 2


@pytest.mark.parametrize(
    ("features", "steps", "wrong"), [(2, 100, 26), (2, 1000, 25), (4, 1000, 3)]
)
def test_prepared_features_mend_the_accuracy(lab, features, steps, wrong):
    data, labels = load_iris(features=features)
    prepared = lab.prepare_features(data)
    assert prepared[:, 1:] == pytest.approx(StandardScaler().fit_transform(data))
    w, _ = lab.descend(prepared, labels, np.zeros((features + 1, 3)), 0.01, steps)
    assert errors(lab, prepared, labels, w) == wrong


def test_a_stronger_solver_also_ends_at_0_833_with_a_bias(lab):
    prepared = lab.prepare_features(SEPALS[0]), SEPALS[1]
    assert round(lab.share_right(*prepared, minimum(lab, *prepared)), 3) == 0.833
