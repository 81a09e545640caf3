"""04-svm: the published run, scikit-learn and NumPy, and the figures in its text."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from courses import printed, solution
from scipy.optimize import approx_fprime
from sklearn.datasets import make_classification
from sklearn.svm import LinearSVC

from labkit.datasets import load_clusters, load_overlap

RUN = json.loads(Path(__file__).with_name("torch_runs.json").read_text())["svm"]
PLANE = tuple(map(torch.from_numpy, load_overlap()))
NEAR = tuple(map(torch.from_numpy, load_clusters(bias=True)))
FAR = tuple(map(torch.from_numpy, load_clusters(far=20, bias=True)))


@pytest.fixture(scope="module")
def lab():
    return solution("04-svm")


def accuracy(lab, data, targets, w):
    return (lab.svm_classify(data, w) == targets).double().mean().item()


def support(data, targets, w):
    return targets * (data @ w) < 1


def test_the_points_in_the_plane_follow_their_credited_recipe():
    features, labels = make_classification(n_features=2, n_redundant=0, random_state=25)
    np.testing.assert_allclose(PLANE[0][:, 1:], features, atol=1e-12)
    np.testing.assert_array_equal(PLANE[1], 1 - 2 * labels)


def test_the_published_run_reproduces(lab):
    def published(w):
        return w @ w + 500 * lab.squared_hinge_loss(*PLANE, w)

    start = torch.tensor(RUN["w0"], dtype=torch.float64)
    w = lab.gradient_descent(published, start, RUN["lr"], RUN["iters"])
    np.testing.assert_allclose(w, RUN["w_final"], rtol=0, atol=1e-6)
    assert published(w).item() == pytest.approx(RUN["final_loss"], rel=1e-9)
    assert accuracy(lab, *PLANE, w) == RUN["accuracy"]


def test_least_squares_agrees_with_the_numpy_solution(lab):
    expected = solution("01-linear-classifiers").least_squares_fit(*load_overlap())
    np.testing.assert_allclose(lab.least_squares_torch(*PLANE), expected, rtol=1e-10)


def test_the_gradient_agrees_with_autograd_and_finite_differences(lab):
    point = torch.tensor([0.5, -0.3, 0.2], dtype=torch.float64)
    by_hand = lab.svm_gradient(*PLANE, point, 0.1)

    def objective(w):
        return lab.svm_objective(*PLANE, torch.as_tensor(w), 0.1)

    np.testing.assert_allclose(by_hand, torch.autograd.functional.jacobian(objective, point))
    numeric = approx_fprime(point.numpy(), lambda w: objective(w).item())
    np.testing.assert_allclose(by_hand, numeric, rtol=1e-5)


def test_each_c_gives_scikit_learns_weights_and_the_figures_in_the_text(lab):
    data, targets = load_overlap()
    found = []
    for cost in (0.01, 0.1, 1, 100):
        w = lab.svm_train(*PLANE, cost, 1 / (1 + 2 * cost * np.linalg.norm(data, 2) ** 2), 500)
        # A large scaling all but removes the penalty that LinearSVC puts on its bias.
        peer = LinearSVC(C=cost, intercept_scaling=100, tol=1e-12).fit(data[:, 1:], targets)
        np.testing.assert_allclose(w, np.r_[peer.intercept_, peer.coef_[0]], atol=1e-4)
        width, hinge = lab.margin_width(w).item(), lab.squared_hinge_loss(*PLANE, w).item()
        found.append(
            (round(width, 2), support(*PLANE, w).sum().item(), accuracy(lab, *PLANE, w), hinge)
        )
    assert found[0][:3] == (3.59, 93, 0.97)
    assert found[-1][:3] == (1.53, 37, 0.95)
    for width, vectors, *_ in found:
        assert f"width {width:.2f} support vectors {vectors} " in printed("04-svm")
    assert (np.diff([row[-1] for row in found]) < 0).all()


def test_only_the_support_vectors_matter(lab):
    w = lab.svm_train(*PLANE, C=500, lr=5e-6, n_iter=200)
    assert accuracy(lab, *PLANE, w) == 0.95
    kept = support(*PLANE, w)
    again = lab.svm_train(PLANE[0][kept], PLANE[1][kept], C=500, lr=1e-5, n_iter=200)
    np.testing.assert_allclose(again, w, atol=1e-4)
    weights = " ".join(str(w.numpy().round(3)).split())
    assert f"100 samples: {weights} weights from 37 samples: {weights}" in printed("04-svm")


def test_the_far_cluster_moves_least_squares_and_not_the_svm(lab):
    near, far = (lab.svm_train(*points, C=0.1, lr=0.03, n_iter=250) for points in (NEAR, FAR))
    np.testing.assert_allclose(far, near, atol=1e-9)
    assert printed("04-svm").count(f"boundary at {-near[0] / near[1]:.4f}, 0 of 300 wrong") == 2
    assert round((near[0] + 20 * near[1]).item()) == 14
    assert accuracy(lab, *FAR, far) == accuracy(lab, *FAR, lab.least_squares_torch(*NEAR)) == 1
    assert accuracy(lab, *FAR, lab.least_squares_torch(*FAR)) == 290 / 300


def test_moving_the_data_and_the_street_together_costs_nothing(lab):
    street, shift = torch.tensor([0.0, 1.0], dtype=torch.float64), torch.tensor([0, 100])
    moved = lab.svm_objective(NEAR[0] + shift, NEAR[1], street - shift.flip(0), 0.01)
    assert moved.item() == pytest.approx(lab.svm_objective(*NEAR, street, 0.01).item())
