"""01-linear-classifiers: its solution against scikit-learn, and the figures that its text gives."""

import itertools

import numpy as np
import pytest
from courses import master, solution
from scipy.optimize import linprog
from sklearn.linear_model import LinearRegression

from labkit import experiment
from labkit.datasets import load_clusters
from labkit.practice import try_out
from logitlab.declare.freeze import freeze

ASSIGNMENT = "01-linear-classifiers"
CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.fixture(scope="module")
def lab():
    return solution(ASSIGNMENT)


def tables(rows):
    return list(itertools.product([0, 1], repeat=rows))


def separable(inputs, table):
    signed = (2 * np.array(table) - 1)[:, None] * inputs
    return linprog(0 * inputs[0], -signed, -np.ones(len(inputs)), bounds=(None, None)).success


def errors(lab, data, targets, w):
    return np.sum(lab.linear_classify(data, w) != (targets > 0))


@pytest.mark.parametrize(
    ("name", "inputs", "table"),
    [
        ("not_weights", [[0], [1]], [1, 0]),
        ("and_weights", CORNERS, [0, 0, 0, 1]),
        ("xor_weights", [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]], [0, 1, 1, 0]),
    ],
)
def test_weights_earn_full_marks_exactly_when_they_make_the_gate(lab, name, inputs, table):
    course, inputs = master(ASSIGNMENT), lab.add_bias(np.array(inputs))
    cases = freeze(course.exercises[name], course.reference, "test")
    shares = set()
    for weights in [getattr(lab, name), *itertools.product([-3, -1, 0, 1], repeat=len(inputs[0]))]:
        works = lab.linear_classify(inputs, np.array(weights)).tolist() == table
        assert try_out(cases, {name: weights}).share == works
        shares.add(works)
    assert shares == {False, True}


def test_the_worked_example_makes_or(lab):
    assert lab.linear_classify(lab.add_bias(CORNERS), [-1, 2, 2]).tolist() == [0, 1, 1, 1]


def test_only_xor_and_its_opposite_are_not_separable(lab):
    inseparable = [table for table in tables(4) if not separable(lab.add_bias(CORNERS), table)]
    assert inseparable == [(0, 1, 1, 0), (1, 0, 0, 1)]


def test_104_gates_of_three_inputs_are_separable(lab):
    cube = lab.add_bias(np.array(tables(3)))
    assert sum(separable(cube, table) for table in tables(8)) == 104


def test_the_product_lets_least_squares_hit_any_four_targets(lab):
    inputs = lab.add_bias(lab.xor_features(CORNERS))
    for targets in 2 * np.array(tables(4)) - 1:
        assert inputs @ lab.least_squares_fit(inputs, targets) == pytest.approx(targets)


def test_least_squares_agrees_with_scikit_learn(lab):
    rng = np.random.default_rng(0)
    data, targets = rng.normal(3, 1, (40, 5)), rng.choice([-1, 1], 40)
    model = LinearRegression().fit(data, targets)
    fitted = lab.least_squares_fit(lab.add_bias(data), targets)
    assert fitted == pytest.approx([model.intercept_, *model.coef_])


def test_the_far_cluster_pulls_the_boundary_into_the_positives(lab):
    data, targets = load_clusters(20, bias=True)
    near = lab.least_squares_fit(data[:200], targets[:200])
    pulled = lab.least_squares_fit(data, targets)
    assert round(near @ [1, 20]) == 9
    assert errors(lab, data, targets, near) == 0
    assert round(-pulled[0] / pulled[1], 2) == 1.41
    assert round(pulled[1], 2) == 0.06 < near[1]
    assert [round(data[:seen, 1].mean(), 1) for seen in (200, 300)] == [0, 6.7]
    assert errors(lab, data[100:200], targets[100:200], pulled) == 10
    assert pulled @ data.mean(axis=0) == pytest.approx(targets.mean())


def test_the_cluster_at_20_causes_errors_in_every_draw(lab):
    draws = [load_clusters(20, bias=True, seed=seed) for seed in range(200)]
    counts = [errors(lab, *draw, lab.least_squares_fit(*draw)) for draw in draws]
    assert (min(counts), max(counts)) == (5, 17)


def test_an_experiment_waits_for_blank_weights_but_hides_no_other_error(capsys):
    cell = "with experiment():\n    np.ones((4, 3)) @ np.array(and_weights, dtype=float)"
    namespace = {"np": np, "experiment": experiment}
    exec(cell, namespace | {"and_weights": ...})
    assert capsys.readouterr().out.startswith("Waiting for and_weights:")
    with pytest.raises(ValueError, match="matmul"):
        exec(cell, namespace | {"and_weights": [1, 2], "xor_weights": ...})
