"""05-logistic-torch: published runs, NumPy and scikit-learn, and the figures in its text."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from courses import master, printed, solution
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.svm import LinearSVC

from labkit.datasets import load_clusters, load_iris, load_overlap

NAME = "05-logistic-torch"
RUNS = json.loads(Path(__file__).with_name("torch_runs.json").read_text())
PUBLISHED = (
    torch.from_numpy(np.c_[np.ones(200), RUNS["line_x"]]),
    torch.from_numpy(np.repeat([-1.0, 1.0], 100)),
)
LINE = tuple(map(torch.from_numpy, load_clusters(bias=True)))


@pytest.fixture(scope="module")
def lab():
    return solution(NAME)


def double(values):
    return torch.tensor(values, dtype=torch.float64)


def table_of(data, targets):
    return torch.column_stack([data[:, 1], targets])


def assert_reproduces(lab, run, w, loss):
    np.testing.assert_allclose(w, run["w_final"], rtol=0, atol=1e-6)
    assert loss.item() == pytest.approx(run["final_loss"], rel=1e-9)
    assert (lab.classify_torch(PUBLISHED[0], w) == PUBLISHED[1]).double().mean() == run["accuracy"]


def test_the_published_run_reproduces_and_its_slope_keeps_growing(lab):
    run = RUNS["corrected"]
    w = lab.train_torch(*PUBLISHED, run["lr"], run["iters"], w0=double(run["w0"]))
    assert_reproduces(lab, run, w, lab.logistic_loss_torch(*PUBLISHED, w))
    # The loss is so flat by now that one long step stands for many short ones.
    later = lab.train_torch(*PUBLISHED, 0.009, 1000, w0=w)
    latest = lab.train_torch(*PUBLISHED, 0.09, 1000, w0=later)
    assert [round(at[1].item(), 2) for at in (w, later, latest)] == [3.73, 5.66, 8.31]


def test_the_published_run_with_the_bug_reproduces(lab):
    run, table = RUNS["broadcast_bug"], table_of(*PUBLISHED)

    def buggy(w):
        return lab.colleague_log_likelihood(table, w)

    w = lab.maximise(buggy, double(run["w0"]), run["lr"], run["iters"])
    assert_reproduces(lab, run, w, -buggy(w))
    assert lab.maximise(buggy, w, n_iter=1)[1] < 0 < w[1]


def test_the_bug_adds_up_what_the_model_answer_says(lab):
    w = double([0.3, 1.5])
    scores = LINE[0] @ w
    both_classes = 100 * (scores.sigmoid().log() + (-scores).sigmoid().log()).sum().item()
    for at in (w, -w):
        assert lab.colleague_log_likelihood(table_of(*LINE), at).item() == pytest.approx(
            both_classes
        )
    mended = lab.mended_log_likelihood(table_of(*LINE), w)
    assert mended.item() == pytest.approx(-lab.logistic_loss_torch(*LINE, w).item())


def test_the_buggy_function_is_best_at_zero_and_one_more_step_flips_every_curve(lab):
    def buggy(w):
        return lab.colleague_log_likelihood(lab.TABLE, w)

    assert all(buggy(start / 100) < buggy(lab.ORIGIN) for start in lab.STARTS)
    for start in lab.STARTS[:4]:
        end = lab.maximise(buggy, start)
        assert end[1] * lab.maximise(buggy, end, n_iter=1)[1] < 0
    assert lab.maximise(buggy, lab.STARTS[0], lr=1e-5).abs().max() < 0.05


def test_the_last_comparison_prints_the_accuracies_of_scikit_learns_fits():
    data, targets = load_overlap()
    far = data[:2] * [1, 0.3, 0.3] + [0, 4, -14]
    scene = np.r_[data, far], np.r_[targets, -1, -1]
    peers = {
        "logistic": LogisticRegression(C=1e6),
        "SVM": LinearSVC(C=100, intercept_scaling=10),
        "least squares": RidgeClassifier(alpha=1e-6),
    }
    reached = (
        f"{name} {peer.fit(*scene).score(data, targets):.2f}" for name, peer in peers.items()
    )
    assert f"2 far and wrong: {', '.join(reached)}" in printed(NAME)


def test_it_agrees_with_the_numpy_solution_on_labels_of_0_and_1(lab):
    numpy_lab = solution("02-logistic-regression")
    (data, targets), w = load_overlap(), np.array([0.4, -1.2, 0.7])
    X, t, v = map(torch.from_numpy, (data, targets, w))
    labels = (targets > 0).astype(int)
    for ours, theirs in [
        (lab.sigmoid_torch(X), numpy_lab.sigmoid(data)),
        (lab.logistic_loss_torch(X, t, v), numpy_lab.loss_logistic(data, labels, w)),
        (lab.logistic_gradient_torch(X, t, v), numpy_lab.gradient_logistic(data, labels, w)),
        (lab.classify_torch(X, v), 2 * numpy_lab.logistic_regression_classify(data, w) - 1),
        (
            lab.train_torch(X, t, 0.01, 30, w0=v),
            numpy_lab.logistic_regression_train(data, labels, 30, 0.01, w0=w),
        ),
    ]:
        np.testing.assert_allclose(ours, theirs, rtol=1e-10)


def test_the_penalised_weights_are_scikit_learns(lab):
    peer = LogisticRegression(C=1, tol=1e-10).fit(*load_clusters())
    w = lab.train_torch(*LINE, lr=0.01, l2=1)
    np.testing.assert_allclose(w, np.r_[peer.intercept_, peer.coef_[0]], atol=1e-5)


def test_the_softmax_layer_follows_the_closed_form_gradient(lab):
    gradient = solution("03-softmax-regression").gradient_logistic_multi
    data, labels = load_iris(features=2, bias=True)
    w = np.zeros((3, 3))
    for _ in range(20):
        w -= 1e-4 * gradient(data, labels, w)
    layer = lab.train_softmax_torch(double(data[:, 1:]), torch.tensor(labels), 3, 1e-4, 20)
    found = torch.column_stack([layer.bias, layer.weight]).detach().T
    np.testing.assert_allclose(found, w, atol=1e-12)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("= -27{,}725.9", "w = 0 -27725.9"),
        ("5.7 against 807.9", "-5.7 the same, negated -81363.7 -807.9"),
        ("about half the time", "11 of 20 curves are flipped"),
        ("none of the 20 starts flips", " 0 of 20 curves are flipped"),
        ("2.53, 3.74, 5.38", "λ = 0, 10 steps: slope 2.53"),
        ("2.53, 3.74, 5.38", "λ = 0, 100 steps: slope 3.74"),
        ("2.53, 3.74, 5.38", "λ = 0, 1,000 steps: slope 5.38"),
        ("settles at 2.74", "λ = 1, 1,000 steps: slope 2.74"),
        ("from 0.97 to 0.85", "0.97 20 far and right: logistic 0.96, SVM 0.95, least squares 0.85"),
        ("0.93, while the other two fall to 0.77", "logistic 0.93, SVM 0.77, least squares 0.77"),
        ("−8.3, 31.8, −8.3, 31.8", "41 steps: -8.3, 31.8, -8.3, 31.8"),
        ("does settle at 0", "41 steps: 0.0, 0.0, 0.0, 0.0"),
    ],
)
def test_the_text_quotes_what_the_experiments_print(said, shown):
    assert any(said in cell["source"] for cell in master(NAME).notebook["cells"])
    assert shown in printed(NAME)
