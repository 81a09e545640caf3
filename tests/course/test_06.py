"""06-real-data: the solution, the figures that its prose states, and the held-out marking."""

import re
from functools import cache

import numpy as np
import pytest
from courses import ROOT, master, printed, solution
from scipy.optimize import approx_fprime
from sklearn import datasets as published
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from labkit import datasets, frozen, plain
from labkit.calling import Outcome
from labkit.judge import judge
from labkit.practice import try_out
from logitlab.declare.freeze import freeze

NAME = "06-real-data"
LOADERS = {"fit_predict_cancer": datasets.load_cancer, "fit_predict_digits": datasets.load_digits}
lab = solution(NAME)
(raw, truth), validation, test = lab.three_sets(*datasets.load_cancer())
ready = lab.prepare(raw, raw)


@cache
def hidden(name):
    return freeze(master(NAME).exercises[name], master(NAME).reference, "a secret")


def share(name, answer):
    return try_out(hidden(name), {name: answer}).share


def counts(samples, lam=1.0, threshold=0.5):
    data, labels = samples
    scores = lab.prepare(data, raw) @ lab.fit_newton(ready, truth, lam, steps=20)
    return lab.confusion_matrix(labels, 1 * (scores >= np.log(threshold / (1 - threshold))), 2)


def errors(samples, lam):
    return np.fliplr(counts(samples, lam)).trace()


def test_the_data_is_the_published_data():
    data, benign = published.load_breast_cancer(return_X_y=True)
    np.testing.assert_equal(datasets.load_cancer(), (data, 1 - benign))
    np.testing.assert_equal(datasets.load_digits(), published.load_digits(return_X_y=True))


def test_standardising_agrees_with_scikit_learn_on_constant_columns_too():
    (train, _), (other, _), _ = lab.three_sets(*datasets.load_digits())
    assert (train.std(axis=0) == 0).any()
    expected = StandardScaler().fit(train).transform(other)
    np.testing.assert_allclose(lab.standardise_like(other, train), expected, atol=1e-10)


def test_the_gradient_and_the_newton_step_agree_with_finite_differences():
    def objective(w):
        return metrics.log_loss(truth, 1 / (1 + np.exp(-ready @ w)), normalize=False) + w @ w

    def gradient(w):
        return lab.penalised_gradient(ready, truth, w, 2.0)

    w = np.random.default_rng(0).normal(0, 0.1, 31)
    np.testing.assert_allclose(gradient(w), approx_fprime(w, objective), atol=1e-4)
    expected = w - np.linalg.solve(approx_fprime(w, gradient), gradient(w))
    np.testing.assert_allclose(lab.newton_step(ready, truth, w, 2.0), expected, atol=1e-4)


@pytest.mark.parametrize("lam", [0.1, 1, 30])
def test_newton_finds_the_minimum_that_scikit_learn_finds(lam):
    model = LogisticRegression(C=1 / lam, fit_intercept=False, solver="newton-cg", tol=1e-12)
    expected = model.fit(ready, truth).coef_[0]
    np.testing.assert_allclose(lab.fit_newton(ready, truth, lam), expected, atol=1e-6)


def test_the_metrics_agree_with_scikit_learn():
    pair = np.random.default_rng(0).integers(2, size=(2, 50))
    matrix = lab.confusion_matrix(*pair, 2)
    np.testing.assert_equal(matrix, metrics.confusion_matrix(*pair))
    assert lab.precision_recall(matrix) == (
        metrics.precision_score(*pair),
        metrics.recall_score(*pair),
    )


def test_what_the_page_says_about_the_data():
    _, labels = datasets.load_cancer()
    assert (len(labels), labels.sum(), round(1 - labels.mean(), 2)) == (569, 212, 0.63)
    assert (len(truth), len(validation[1])) == (285, 142)
    assert round(raw.std(axis=0).max() / raw.std(axis=0).min(), -5) == 200_000


def test_only_the_leak_makes_noise_look_learnable():
    leaky, honest = map(float, re.findall(r"test accuracy (\S+) over 20 trials", printed(NAME)))
    assert leaky > 0.9
    assert honest == pytest.approx(0.5, abs=0.03)


def test_newton_takes_eight_steps_and_descent_thousands():
    assert (
        "descent, raw: is still far off after 20,000 steps "
        "descent, standardised: arrives after 11,104 steps "
        "Newton, standardised: arrives after 8 steps"
    ) in printed(NAME)


def test_a_constant_column_need_not_have_a_deviation_of_exactly_zero():
    assert 0 < np.full(7, 0.1).std() < 1e-16


def test_the_model_answer_on_the_penalty():
    strengths = 10.0 ** np.arange(-3, 4)
    assert [errors((raw, truth), lam) for lam in strengths] == [0, 2, 4, 5, 6, 13, 19]
    assert [errors(validation, lam) for lam in strengths] == [5, 4, 3, 1, 3, 2, 4]


def test_the_model_answer_on_the_threshold():
    assert counts(validation, threshold=0.05).tolist() == [[83, 10], [0, 49]]
    assert counts(validation, threshold=0.5).tolist() == [[93, 0], [1, 48]]
    assert counts(test, threshold=0.05).tolist() == [[73, 16], [0, 53]]
    assert counts(test, threshold=0.5).tolist() == [[89, 0], [4, 49]]


@pytest.mark.parametrize(
    ("right", "earned"), [(600, 1), (540, 1), (539, 0.75), (480, 0.75), (420, 0.5), (419, 0)]
)
def test_one_run_is_marked_in_the_tiers_on_the_page(right, earned):
    stored = frozen.loads(frozen.dumps({"": hidden("fit_predict_digits")}))["fit_predict_digits"]
    (part,) = stored.parts
    predicted = part.cases[0].held_out["test_labels"].copy()
    predicted[right:] = (predicted[right:] + 1) % 10
    assert judge(stored, [[Outcome(predicted)]]).share == earned


def test_a_backwards_model_is_told_about_its_accuracy_and_not_its_format():
    name = "fit_predict_cancer"
    report = try_out(hidden(name), {name: lambda *given: 1 - lab.fit_predict_cancer(*given)})
    assert report.problem == "The accuracy is far below what guessing would reach."
    assert "sign of the step" in report.hint


@pytest.mark.parametrize("name", LOADERS)
def test_the_test_labels_are_not_sent_to_the_student(name):
    (part,) = hidden(name).parts
    labels = plain.dumps(part.cases[0].held_out["test_labels"])
    assert labels in plain.dumps(part)
    assert labels not in plain.dumps(part.task)


@pytest.mark.parametrize("name", LOADERS)
@pytest.mark.parametrize("cheat", ["looks up rows", "trains on everything"])
def test_the_shipped_labels_earn_nothing(name, cheat):
    """Each cheat undoes the new units, and tries to undo the renumbering of the classes."""
    data, labels = LOADERS[name]()
    known = lab.prepare(data, data)
    model = np.linalg.solve(
        known.T @ known + np.eye(known.shape[1]), known.T @ np.eye(labels.max() + 1)[labels]
    )

    def shipped_labels(rows):
        if cheat == "looks up rows":
            return labels[(2 * rows @ known.T - (known**2).sum(axis=1)).argmax(axis=1)]
        return (rows @ model).argmax(axis=1)

    def answer(train_data, train_labels, test_data):
        found = shipped_labels(lab.prepare(train_data, train_data))
        renumbered = lab.confusion_matrix(found, train_labels, labels.max() + 1).argmax(axis=1)
        return renumbered[shipped_labels(lab.prepare(test_data, train_data))]

    assert np.mean(answer(data[::2], labels[::2], data[1::2]) == labels[1::2]) > 0.9
    assert share(name, answer) == 0


@pytest.mark.parametrize("name", LOADERS)
def test_an_answer_in_pytorch_earns_all_the_marks(name):
    torch = pytest.importorskip("torch")

    def answer(train_data, train_labels, test_data):
        train, new = (
            torch.tensor(lab.standardise_like(data, train_data), dtype=torch.float32)
            for data in (train_data, test_data)
        )
        model = torch.nn.Linear(train.shape[1], int(train_labels.max()) + 1)
        for _ in range(200):
            model.zero_grad()
            torch.nn.functional.cross_entropy(model(train), torch.tensor(train_labels)).backward()
            for parameter in model.parameters():
                parameter.data -= 0.5 * parameter.grad
        return model(new).argmax(dim=1)

    assert share(name, answer) == 1


def test_the_handout_is_small_and_needs_no_pytorch():
    folder = ROOT / "release" / NAME
    assert (folder / "practice.json").stat().st_size < 600_000
    assert "torch" not in (folder / "requirements.txt").read_text()
