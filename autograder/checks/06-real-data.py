"""Hidden checks for 06-real-data."""

import numpy as np

from labkit.datasets import load_cancer, load_digits
from logitlab.declare import (
    Exercise,
    Formula,
    HeldOut,
    Inputs,
    Integers,
    Labels,
    Normal,
    OneOf,
    Symbol,
    Tiers,
    Uniform,
)

# standardise_like

columns = Inputs(train_data=Normal("N D", mean=3, sd=2), data=Normal("M D", mean=1, sd=3)).where(
    lambda train_data: train_data.std(axis=0).min() > 0.3
)

standardise = Exercise(
    "standardise_like",
    columns,
    columns.sized(M=1).times(1),
    columns.scaled(train_data=0.1, data=0.1).times(1),
)
standardise.part(
    "constant columns",
    Inputs(
        _varying=Normal("N 2", sd=3),
        _level=OneOf(5.0, 0.0),
        train_data=lambda _varying, _level: np.insert(_varying, 1, _level, axis=1),
        data=Uniform("M 3", 1, 4),
    )
    .where(lambda _varying: _varying.std(axis=0).min() > 0.3)
    .times(2),
    share=0.25,
    hint="A column that is constant in `train_data` is still centred, and then divided by 1.",
)

standardise.mistake("The mean of `data` is used here. It must be that of `train_data`.").edit(
    "own_mean", {"train_data.mean": "data.mean"}
)
standardise.mistake("This divides by the variance. Divide by its square root.").edit(
    "by_variance", {".std(": ".var("}
)
standardise.mistake("Divide by N, not N − 1, inside the standard deviation.").edit(
    "sample_deviation", {"std(axis=0)": "std(axis=0, ddof=1)"}
)
standardise.mistake("Each column needs its own mean and standard deviation: use `axis=0`.").edit(
    "whole_matrix", {"std(axis=0)": "std()", "mean(axis=0)": "mean()"}
)
standardise.slip("A constant column is divided by 0 here. Divide it by 1.").edit(
    "divides_by_zero", {"np.where(deviations == 0, 1, deviations)": "deviations"}
)
standardise.slip(
    "With an epsilon, a new value in a constant column becomes enormous. Divide that column by 1."
).edit("epsilon", {"np.where(deviations == 0, 1, deviations)": "(deviations + 1e-8)"})


@standardise.mistake("These are the statistics of `data`. Take both from `train_data`.")
def own_statistics(ref, data, train_data):
    return ref.standardise_like(data, data)


@standardise.mistake("Pooling both sets lets `data` leak into the statistics.")
def pooled(ref, data, train_data):
    return ref.standardise_like(data, np.vstack([train_data, data]))


@standardise.slip("`-=` and `/=` change the caller's array. Make a new one.")
def in_place(ref, data, train_data):
    data[:] = ref.standardise_like(data, train_data)
    return data


@standardise.also_right()
def column_by_column(new, old):
    pairs = zip(new.T, old.T, strict=True)
    return np.column_stack([(a - np.mean(b)) / (np.std(b) or 1) for a, b in pairs])


@standardise.also_right()
def with_a_tolerance(data, train_data):
    centre = train_data.mean(0, keepdims=True)
    scale = np.sqrt(((train_data - centre) ** 2).mean(0))
    scale[scale < 1e-8] = 1
    return ((data - centre) / scale).tolist()


# penalised_gradient

batch = Inputs(data=Normal("N D"), labels=Labels("N"), w=Normal("D"), lam=Uniform(low=2, high=4))
moderate = batch.where(lambda data, w: 0.5 < abs(data @ w).max() < 4 and abs(w).min() > 0.05)

gradient = Exercise("penalised_gradient", moderate, moderate.but(lam=0.0).times(1))
gradient.part(
    "huge scores",
    batch.scaled(data=1e3)
    .where(lambda data, w: (data @ w).min() < -800 and (data @ w).max() > 800)
    .times(2),
    share=0.25,
    hint="Far from 0 the probabilities must still be right. What does `exp` give there?",
)

ERRORS = "(malignancy - labels) @ data"
gradient.mistake("This is the gradient of the losses alone. Add that of the penalty.").edit(
    "no_penalty", {" + lam * w": ""}
)
gradient.mistake("The penalty has λ/2 in front, which cancels the 2 from the square.").edit(
    "doubled_penalty", {"lam * w": "2 * lam * w"}
)
gradient.mistake("Differentiating the square brings down a 2, which cancels the half.").edit(
    "halved_penalty", {"lam * w": "lam / 2 * w"}
)
gradient.mistake("In this lab every weight is penalised, the first one too.").edit(
    "bias_exempt", {"lam * w": "lam * np.r_[0, w[1:]]"}
)
gradient.mistake("J sums the losses of the samples. Do not average them.").edit(
    "averaged", {ERRORS: f"{ERRORS} / len(labels)"}
)
gradient.mistake("The losses' part has the wrong sign: it is probability minus label.").edit(
    "flipped", {"malignancy - labels": "labels - malignancy"}
)
gradient.unstable("For a large score this is inf / inf. Let only one side overflow.").edit(
    "overflowing", {"1 / (1 + np.exp(-data @ w))": "np.exp(data @ w) / (1 + np.exp(data @ w))"}
)


@gradient.also_right()
def sample_by_sample(X, y, w, strength):
    total = strength * w
    for x, label in zip(X, y, strict=True):
        total += (0.5 + 0.5 * np.tanh(x @ w / 2) - label) * x
    return total


@gradient.also_right()
def with_signs(data, labels, w, lam):
    signs = 2 * labels - 1
    return lam * w - data.T @ (signs / (1 + np.exp(np.clip(signs * (data @ w), -30, 30))))


# hessian_formula


def hessian_from_steps(ref, X, y, w, lambda_):
    """Other labels give other gradients but the same Hessian, which maps each step to its own."""
    labelings = [y, *(y + np.linalg.pinv(X))]
    steps = np.array([w - ref.newton_step(X, labels, w, lambda_) for labels in labelings])
    slopes = np.array([ref.penalised_gradient(X, labels, w, lambda_) for labels in labelings])
    seen = np.linalg.pinv(steps[1:] - steps[0], rtol=1e-9)
    # With fewer samples than weights, the directions that no sample touches feel only the penalty.
    return seen @ (slopes[1:] - slopes[0]) + lambda_ * (np.eye(len(w)) - np.linalg.pinv(X) @ X)


hessian = Formula(
    "hessian_formula",
    [
        Symbol("X", "N D", rows="x", aliases=("data",)),
        Symbol("y", "N", "binary", aliases=("labels",)),
        Symbol("w", "D"),
        Symbol("z", "N", means="Xw"),
        Symbol("p", "N", means=r"\sigma(Xw)"),
        Symbol(r"\lambda", domain="positive", aliases=("lam",)),
    ],
    describes=hessian_from_steps,
    derivative_of=r"X^T (p - y) + \lambda w",
)
CURVATURE = r"\sum_n p_n (1 - p_n) x_n x_n^T"
hessian.mistake("The penalty is curved too. Differentiate its gradient once more.").value(
    "no_penalty", CURVATURE
)
hessian.mistake("The penalty has λ/2 in front, which cancels the 2 from the square.").value(
    "doubled_penalty", rf"{CURVATURE} + 2 \lambda I"
)
hessian.mistake("This is the Hessian of least squares. Each sample needs the slope of σ.").value(
    "unweighted", r"X^T X + \lambda I"
)
hessian.mistake("Each sample is weighted by the slope of σ, not by its value.").value(
    "weighted_by_probability", r"\sum_n p_n x_n x_n^T + \lambda I"
)
hessian.mistake("J sums the losses of the samples. Do not average them.").value(
    "averaged", rf"\frac{{1}}{{N}} {CURVATURE} + \lambda I"
)
NO_IDENTITY = "A bare λ is added to every entry. It belongs only on the diagonal: use `I`."
INNER = "`x_n^T x_n` is one number. Entry (i, j) needs entries i and j of x_n: an outer product."
INNER_CURVATURE = r"\sum_n p_n (1 - p_n) x_n^T x_n"
hessian.mistake(NO_IDENTITY).value("no_identity", rf"{CURVATURE} + \lambda")
hessian.mistake(INNER).value("inner_product", rf"{INNER_CURVATURE} + \lambda I")
hessian.mistake(f"{INNER} {NO_IDENTITY}").value("one_number", rf"{INNER_CURVATURE} + \lambda")
hessian.also_right().value("with_matrices", r"X^T diag(p \odot (1 - p)) X + \lambda I")
hessian.also_right().value("plain_text", "X.T @ diag(sigmoid(z) * sigmoid(-z)) @ X + lam * eye(D)")


# newton_step

# With fewer samples than weights, a Hessian that lacks its penalty is singular. A column of zeros
# makes solving it fail cleanly, where rounding noise would match no known mistake.
wide = moderate.but(data=lambda rng: rng.normal(size=(2, 3)) * [1, 0, 1]).sized(N=2, D=3)
tall = moderate.sized(N=12)
newton = Exercise(
    "newton_step", moderate.times(2), wide.times(1), tall.times(1), moderate.but(lam=0.1).times(2)
)

newton.mistake("This step climbs. Subtract it from `w`.").edit("ascent", {"w - np": "w + np"})
newton.mistake("This is the step itself. Return the weights after it.").edit(
    "step_only", {"w - np": "-np"}
)
newton.mistake("The penalty is in your gradient, but missing from your Hessian.").edit(
    "unpenalised_hessian", {" + lam * np.eye(len(w))": ""}
)
newton.mistake("`+ lam` adds to every entry of the Hessian. It belongs on the diagonal.").edit(
    "penalty_everywhere", {" * np.eye(len(w))": ""}
)
newton.mistake("The penalty is in your Hessian, but missing from your gradient.").edit(
    "unpenalised_gradient", {"labels, w, lam))": "labels, w, 0))"}
)
newton.mistake("In the Hessian, each sample is weighted by the slope of σ at its score.").edit(
    "unweighted", {"(data.T * (p * (1 - p)))": "data.T"}
)
newton.equivalent("-data → data", reason="It swaps p and 1 − p, and only their product is used.")


@newton.slip("`w -= ...` changes the caller's array. Make a new one.")
def changes_w(ref, data, labels, w, lam):
    w[:] = ref.newton_step(data, labels, w, lam)
    return w


@newton.also_right()
def outer_products(ref, data, labels, w, lam):
    curvature = lam * np.identity(w.size)
    for x in data:
        curvature += np.outer(x, x) / (2 + 2 * np.cosh(x @ w))
    return w - np.linalg.inv(curvature) @ ref.penalised_gradient(data, labels, w, lam)


@newton.also_right()
def reweighted_least_squares(X, y, w, lam):
    p = np.exp(X @ w) / (1 + np.exp(X @ w))
    R = np.diag(p - p**2)
    return np.linalg.solve(X.T @ R @ X + lam * np.eye(len(w)), X.T @ (R @ X @ w + y - p))


# confusion_matrix


def lopsided(ref, labels_gt, labels_pred, k):
    counts = ref.confusion_matrix(labels_gt, labels_pred, k)
    return (counts != counts.T).any() and counts.max() > 1


def predictions(k, size):
    pairs = Inputs(labels_gt=Labels("N", k), labels_pred=Labels("N", k), k=k)
    return pairs.sized(N=size).where(lopsided).times(1)


confusion = Exercise("confusion_matrix", predictions(2, 6), predictions(3, 12), predictions(5, 40))
confusion.part(
    "absent classes",
    predictions(2, 7).but(k=3),
    Inputs(labels_gt=Integers("9", 2, 3), labels_pred=Integers("9", 1, 3), k=4).times(1),
    share=0.25,
    hint="The matrix is k by k, and class i has row i, even if some class never occurs.",
)

confusion.mistake("This is the transpose. Rows are true classes, columns predicted ones.").edit(
    "transposed", {"(labels_gt, labels_pred), 1": "(labels_pred, labels_gt), 1"}
)
confusion.mistake(
    "`matrix[rows, columns] += 1` counts a repeated pair only once. Use a loop, or `np.add.at`."
).edit(
    "counted_once",
    {"np.add.at(tally, (labels_gt, labels_pred), 1)": "tally[labels_gt, labels_pred] += 1"},
)
confusion.mistake("These are fractions. The exercise asks for counts.").edit(
    "normalised", {"return tally": "return tally / len(labels_gt)"}
)


@confusion.slip("The size comes from the labels here, but a class may be absent. Use `k`.")
def sized_by_labels(ref, labels_gt, labels_pred, k):
    return ref.confusion_matrix(labels_gt, labels_pred, labels_gt.max() + 1)


@confusion.also_right()
def from_one_hot(labels_gt, labels_pred, k):
    return np.eye(k)[labels_gt].T @ np.eye(k)[labels_pred]


@confusion.also_right()
def cell_by_cell(truth, guess, classes):
    return [[sum((truth == i) & (guess == j)) for j in range(classes)] for i in range(classes)]


# precision_recall

fractions = Exercise(
    "precision_recall",
    Inputs(matrix=Integers("2 2", 1, 20)).where(lambda matrix: len(np.unique(matrix)) == 4),
    Inputs(matrix=np.array([[7, 0], [0, 1]])).times(1),
)
fractions.part(
    "denominators of 0",
    Inputs(matrix=OneOf(*np.array([[[5, 0], [3, 0]], [[4, 2], [0, 0]], [[6, 0], [0, 0]]]))).times(
        3
    ),
    share=0.25,
    hint="If nothing is called positive, or nothing is positive, that fraction counts as 0.",
)


@fractions.mistake("The two are swapped. Precision divides by a column's sum, recall by a row's.")
def swapped(ref, matrix):
    return ref.precision_recall(matrix.T)


@fractions.mistake("These belong to class 0. The true positives are in row 1, column 1.")
def of_class_zero(ref, matrix):
    return ref.precision_recall(matrix[::-1, ::-1])


TOP_LEFT = "`matrix[0, 0]` counts the true negatives. The true positives are in row 1, column 1."


@fractions.mistake(TOP_LEFT)
def corners_swapped(ref, matrix):
    return ref.precision_recall(matrix[::-1, ::-1].T)


@fractions.mistake(TOP_LEFT)
def true_negatives_on_top(matrix):
    return matrix[0, 0] / matrix[:, 1].sum(), matrix[0, 0] / matrix[1].sum()


@fractions.mistake("These are percentages. The exercise asks for fractions, from 0 to 1.")
def percentages(ref, matrix):
    return 100 * np.array(ref.precision_recall(matrix))


@fractions.slip("0 / 0 is nan. Such a fraction counts as 0.")
def unguarded(matrix):
    return matrix[1, 1] / matrix[:, 1].sum(), matrix[1, 1] / matrix[1].sum()


@fractions.also_right()
def by_name(counts):
    (_, fp), (fn, tp) = counts
    return [tp / (tp + fp) if tp + fp else 0, tp / (tp + fn) if tp + fn else 0.0]


@fractions.also_right()
def with_an_epsilon(matrix):
    return matrix[1, 1] / (np.array([matrix.sum(0)[1], matrix.sum(1)[1]]) + 1e-9)


# fit_predict_cancer and fit_predict_digits

TIERS = Tiers(0.9, lower=[(0.8, 0.75), (0.7, 0.5)])
JITTER = 0.1  # of each column's standard deviation


def disguised(rng, data, labels, rows):
    """Some of the samples, changed so that neither they nor a model of them can be looked up.

    Student code can read the data sets. Standardising undoes the new units, so the task is as hard
    as before. Whole numbers keep the practice file small.
    """
    width = data.shape[1]
    # Nearly every tumour feature rises with malignancy, so shuffling alone would hide little.
    data = rng.permutation(data, axis=1) * rng.permutation(np.resize([-1, 1], width))
    spread = data.std(axis=0)
    chosen = rng.permutation(len(data))[:rows]
    scaled = (data[chosen] - data.min(axis=0)) / np.where(spread > 0, spread, 1)
    scaled += rng.normal(0, JITTER, scaled.shape) * (spread > 0)
    units, zeros = np.geomspace(4, 120, width), rng.integers(1, 500, width)
    renamed = rng.permutation(labels.max() + 1)
    return (scaled * units + zeros).round().astype(int), renamed[labels[chosen]]


def on_floats(answer, train_data, train_labels, test_data):
    predicted = answer(train_data.astype(float), train_labels.copy(), test_data.astype(float))
    return predicted[:, 0] if getattr(predicted, "shape", ())[1:] == (1,) else predicted


def held_out_accuracy(output, train_labels, test_labels, **inputs):
    strays = output[~np.isin(output, train_labels)]
    if len(strays):
        what = f"{strays[0]:g}" if (strays % 1 == 0).all() else "fractions or nan"
        raise ValueError(f"it should hold only classes, but it holds {what}.")
    if (output == output[0]).all():
        raise AssertionError("Every prediction is the same class.")
    score = np.count_nonzero(output == test_labels) / len(output)
    if score < 0.3 / len(set(train_labels)):
        raise AssertionError("The accuracy is far below what guessing would reach.")
    return score


def held_out_exercise(name, load, train_rows, test_rows, typical):
    """Marked on a split where the solution reaches `typical`, so that bad luck costs no marks."""
    data, labels = load()
    classes = labels.max() + 1

    def is_typical(ref, train_data, train_labels, test_data, test_labels):
        predicted = on_floats(getattr(ref, name), train_data, train_labels, test_data)
        return np.mean(predicted == test_labels) >= typical

    def resists_lookup(ref, test_data, test_labels):
        """By chance, a disguise can leave the samples near shipped ones of their own class."""
        known, rows = ref.prepare(data, data), ref.prepare(test_data, test_data)
        nearest = labels[(2 * rows @ known.T - (known**2).sum(axis=1)).argmax(axis=1)]
        model = np.linalg.lstsq(known, np.eye(classes)[labels])[0]
        return all(
            ref.confusion_matrix(found, test_labels, classes).max(axis=1).sum() < 0.65 * test_rows
            for found in (nearest, (rows @ model).argmax(axis=1))
        )

    split = Inputs(
        _all=lambda rng: disguised(rng, data, labels, train_rows + test_rows),
        train_data=lambda _all: _all[0][:train_rows],
        train_labels=lambda _all: _all[1][:train_rows],
        test_data=lambda _all: _all[0][train_rows:],
        test_labels=HeldOut(lambda _all: _all[1][train_rows:]),
    )
    exercise = Exercise(
        name,
        split.where(resists_lookup).where(is_typical).times(1),
        title="held-out accuracy",
        call=on_floats,
        measure=held_out_accuracy,
        compare=TIERS,
        hint="Standardise both sets with the training set's statistics, and learn only from the "
        "arguments. Then print the training accuracy: if that is low too, take more steps or "
        "change the step size.",
    )
    exercise.mistake("These predictions are for the training samples. Use `test_data`.").edit(
        "predicts_training_set", {"prepare(test_data,": "prepare(train_data,"}
    )
    exercise.equivalent("lam=3 → lam=2", "lam=3 → lam=4", reason="The penalty is a free choice.")
    return exercise


BACKWARDS = "The model prefers the wrong classes. Check the sign of the step, and of the decision."
cancer = held_out_exercise("fit_predict_cancer", load_cancer, 300, 269, typical=0.97)

cancer.mistake("These are probabilities or scores. Turn them into classes.").edit(
    "scores", {" >= 0).astype(int)": ")"}
)
cancer.mistake("The classes are 0 and 1, not −1 and +1.").edit(
    "signs", {".astype(int)": " * 2 - 1"}
)
cancer.mistake(BACKWARDS).edit("backwards", {">= 0": "< 0"})
DECISION = "prepare(test_data, train_data) @ weights"
cancer.equivalent(
    *(f"{DECISION} >= 0 → {DECISION} {other}" for other in ("> 0", ">= 1", ">= -1")),
    reason="The threshold is a free choice, and these are accurate enough.",
)


@cancer.also_right()
def by_descent(train_data, train_labels, test_data):
    mean, sd = train_data.mean(0), train_data.std(0)
    inputs, w, b = (train_data - mean) / sd, np.random.normal(0, 0.1, 30), 0.0
    for _ in range(500):
        error = 1 / (1 + np.exp(-inputs @ w - b)) - train_labels
        w, b = w - 0.25 * error @ inputs / len(inputs), b - 0.25 * error.mean()
    return (test_data - mean) / sd @ w + b > 0


@cancer.also_right()
def as_a_column(ref, X, y, new):
    w = ref.fit_newton(ref.prepare(X, X), y, 1.0)
    return np.round(1 / (1 + np.exp(-ref.prepare(new, X) @ w[:, None])))


digits = held_out_exercise("fit_predict_digits", load_digits, 900, 600, typical=0.955)

digits.mistake("This picks a sample for each class. Take `argmax` along each row.").edit(
    "wrong_axis", {"argmax(axis=1)": "argmax(axis=0)"}
)
digits.mistake("These are ten numbers for each sample. Return the class with the largest.").edit(
    "scores", {".argmax(axis=1)": ""}
)
digits.mistake(BACKWARDS).edit("backwards", {"argmax": "argmin"})


@digits.mistake(
    "The weights are probably nan, or never change. Is a constant column divided by 0, "
    "or does `exp` overflow?"
)
def divides_by_zero(train_data, train_labels, test_data):
    mean, sd = train_data.mean(0), train_data.std(0)
    weights = ((train_data - mean) / sd).T @ np.eye(10)[train_labels]
    return ((test_data - mean) / sd @ weights).argmax(1)


@digits.also_right()
def softmax_as_on_the_page(ref, train_data, train_labels, test_data):
    inputs, weights = ref.prepare(train_data, train_data), np.zeros((65, 10))
    one_hot = np.eye(10)[train_labels]
    for _ in range(200):
        scores = inputs @ weights
        p = np.exp(scores - scores.max(axis=1, keepdims=True))
        weights -= 0.5 * (inputs.T @ (p / p.sum(axis=1, keepdims=True) - one_hot)) / len(inputs)
    return np.argmax(ref.prepare(test_data, train_data) @ weights, axis=1)


@digits.also_right()
def mini_batches(ref, X, y, new):
    inputs = ref.prepare(X, X).astype(np.float32)
    weights = np.zeros((65, 10), np.float32)
    for _ in range(20):
        for rows in np.array_split(np.random.permutation(len(y)), 10):
            p = np.exp(inputs[rows] @ weights)
            p /= p.sum(1)[:, None]
            p[np.arange(len(rows)), y[rows]] -= 1
            weights -= 0.5 * (inputs[rows].T @ p / len(rows) + 0.001 * weights)
    return [int(np.argmax(row @ weights)) for row in ref.prepare(new, X)]
