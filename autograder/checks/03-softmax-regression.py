"""Hidden checks for 03-softmax-regression."""

import numpy as np

from labkit.datasets import load_gaussians
from logitlab.declare import (
    AtLeast,
    Close,
    Exercise,
    Formula,
    Inputs,
    Integers,
    Labels,
    Normal,
    OneOf,
    Symbol,
    Uniform,
)

# Loose enough for single precision, also where scores are in the thousands.
ROUNDING = Close(rtol=1e-4, atol=1e-5)
HUGE_ROUNDING = Close(rtol=2e-3, atol=2e-3)

unlabelled = Inputs(data=Normal("N D"), w=Normal("D K", sd=0.6))
batch = unlabelled.but(labels=Labels("N", "K"))


def moderate(data, w):
    """An epsilon in the logarithm is unstable rather than wrong, so it must pass on these."""
    return 0.5 < abs(data @ w).max() < 2.5


def ordinary(inputs):
    """Every class has a sample. The square case lets a wrong axis run, so that it can be named."""
    shapes = [inputs.times(2), inputs.sized(N=3, K=3).times(1), inputs.sized(N=3, K=2).times(1)]
    return [shape.where(moderate) for shape in shapes]


def signed_first_feature(_samples):
    return np.insert(_samples, 0, (-1) ** np.arange(len(_samples)), axis=1)


def far_offset(inputs):
    """Each sample's scores lie close together, near +1500 for some and -1500 for others."""
    return (
        Inputs(_samples=Normal("N D"), _weights=Normal("D K"), **inputs)
        .but(data=signed_first_feature, w=lambda _weights: np.insert(_weights, 0, 1500, axis=0))
        .times(2)
    )


def badly_wrong(data, labels, w):
    """One sample's true class has a probability that rounds to 0."""
    scores = data @ w
    return (scores.max(axis=1) - scores[np.arange(len(labels)), labels]).max() > 800


offset = far_offset({"labels": Labels("N", "K")})
far_apart = batch.scaled(w=2e3).where(badly_wrong).times(2)
missing_class = [
    batch.but(labels=lambda rng, N, K: rng.integers(K - 1, size=N)).where(moderate).times(1),
    batch.but(labels=lambda rng, N, K: rng.integers(1, K, size=N)).where(moderate).times(1),
    batch.sized(N=1).where(moderate).times(1),
]
MISSING_CLASS = "Take the number of classes from `w`. The labels may not show them all."


# f_softmax

softmax = Exercise(
    "f_softmax", *ordinary(unlabelled), unlabelled.sized(N=1).times(1), compare=ROUNDING
)
softmax.part(
    "huge scores",
    far_offset({}),
    unlabelled.scaled(w=2e3).where(lambda data, w: np.ptp(data @ w, axis=1).max() > 800).times(2),
    share=0.25,
    compare=HUGE_ROUNDING,
    hint="Subtract each row's own largest score before you exponentiate.",
)


@softmax.mistake("Each column adds up to 1 here. A sample is a row, so sum along the other axis.")
def over_samples(data, w):
    powers = np.exp(data @ w)
    return powers / powers.sum(axis=0)


@softmax.mistake("The whole matrix adds up to 1 here. Each row needs a total of its own.")
def over_everything(data, w):
    powers = np.exp(data @ w)
    return powers / powers.sum()


@softmax.mistake("Totals of shape (N,) line up with the columns. Keep them as shape (N, 1).")
def no_keepdims(data, w):
    powers = np.exp(data @ w)
    return powers / powers.sum(axis=1)


@softmax.mistake("The scores are divided by their sum. Exponentiate them first.")
def no_exponential(data, w):
    return data @ w / (data @ w).sum(axis=1, keepdims=True)


@softmax.mistake("This is a sigmoid of each score. The classes must share a total of 1.")
def sigmoids(data, w):
    return 1 / (1 + np.exp(-data @ w))


@softmax.unstable("`exp` overflows here. Subtract each row's largest score first.")
def unshifted(data, w):
    powers = np.exp(data @ w)
    return powers / powers.sum(axis=1, keepdims=True)


@softmax.unstable("One maximum for the whole matrix leaves low rows at 0 / 0. Take each row's own.")
def one_shift(data, w):
    powers = np.exp(data @ w - np.max(data @ w))
    return powers / powers.sum(axis=1, keepdims=True)


@softmax.also_right()
def in_logarithms(data, w):
    z = np.dot(data, w)
    return np.exp(z - np.logaddexp.reduce(z, axis=1)[:, None])


@softmax.also_right()
def row_by_row(samples, weights):
    rows = []
    for sample in samples:
        z = (sample @ weights).astype(np.float32)
        rows.append(np.exp(z - max(z)) / sum(np.exp(z - max(z))))
    return rows


# The formulas

last = Formula(
    "last_class_formula",
    [Symbol("x", "D"), Symbol("W", "D K-1", columns="w")],
    describes=lambda ref, x, W: ref.f_softmax(x[None], np.c_[W, np.zeros(len(W))])[0, -1],
)
last.mistake("The last class belongs in the total too. What is e to the power of its score?").value(
    "left_out_of_the_total", r"\frac{1}{\sum_{k=1}^{K-1} e^{w_k^T x}}"
)
last.mistake("This is the probability of all the other classes together.").value(
    "the_others", r"\frac{\sum_{k=1}^{K-1} e^{w_k^T x}}{1 + \sum_{k=1}^{K-1} e^{w_k^T x}}"
)
last.mistake("The sigmoid has a minus sign in its exponent, but the softmax has none.").value(
    "negated", r"\frac{1}{1 + \sum_{k=1}^{K-1} e^{-w_k^T x}}"
)
last.also_right().value(
    "what_is_left", r"1 - \sum_{j=1}^{K-1} \frac{\exp(w_j^T x)}{1 + \sum_{k=1}^{K-1} \exp(w_k^T x)}"
)
last.also_right().value("plain_text", "1 / (1 + sum(exp(W.T @ x)))")

derivation = Formula(
    "softmax_gradient_formula",
    [
        Symbol("X", "N D", rows="x", aliases=("data",)),
        Symbol("W", "D K", columns="w"),
        Symbol("y", "N", "class", aliases=("labels",)),
        Symbol("Y", "N K", means="onehot(y)"),
        Symbol("Z", "N K", rows="z", means="XW"),
        Symbol("P", "N K", rows="p", means="softmax(XW)"),
    ],
    describes=lambda ref, X, y, W: ref.gradient_logistic_multi(X, y, W),
    derivative_of=r"-\sum_n \sum_k Y_{nk} \log P_{nk}",
    by="W",
)
derivation.mistake("This is the gradient of the log-likelihood. The loss is its negative.").value(
    "sign", r"X^T (Y - P)"
)
derivation.mistake("The logarithm of the sum gives probabilities, not scores.").value(
    "no_softmax", r"X^T (XW - Y)"
)
derivation.mistake("This is the derivative by the scores. One link of the chain is missing.").value(
    "no_inputs", r"P - Y"
)
derivation.mistake("Every class's score is in the total, not only the true class's.").value(
    "true_class_only", r"X^T (Y \odot P - Y)"
)
derivation.also_right().value("one_column", r"\sum_{n=1}^N (p_{nk} - [y_n = k]) x_n")
derivation.also_right().value("entries", r"\sum_n (P_{nk} - Y_{nk}) x_n")
derivation.also_right().value("plain_text", "X.T @ softmax(X @ W) - X.T @ Y")


# loss_logistic_multi

loss = Exercise("loss_logistic_multi", *ordinary(batch), compare=Close(rtol=2e-3))
loss.part(
    "a class with no samples",
    *missing_class,
    share=0.25,
    compare=Close(rtol=2e-3),
    hint=MISSING_CLASS,
)
loss.part(
    "huge scores",
    offset,
    far_apart,
    share=0.25,
    compare=HUGE_ROUNDING,
    hint="Work with the scores, less each row's largest, and add no epsilon.",
)


@loss.mistake("This is the mean over the samples. The exercise asks for the sum.")
def averaged(ref, data, labels, w):
    return ref.loss_logistic_multi(data, labels, w) / len(labels)


@loss.unstable("A probability can round to 0, and its logarithm is -inf. Work with the scores.")
def log_of_probabilities(ref, data, labels, w):
    return -np.log(ref.f_softmax(data, w)[np.arange(len(data)), labels]).sum()


@loss.mistake("This is the log-likelihood. A loss is never negative.")
def not_negated(ref, data, labels, w):
    return -ref.loss_logistic_multi(data, labels, w)


@loss.unstable("`exp` overflows before the logarithm can undo it. Shift each row's scores first.")
def overflowing_exp(data, labels, w):
    z = data @ w
    return np.sum(np.log(np.exp(z).sum(axis=1)) - z[np.arange(len(z)), labels])


@loss.unstable("The epsilon caps the loss of a badly wrong sample. Work with the scores instead.")
def epsilon(ref, data, labels, w):
    return -np.log(ref.f_softmax(data, w)[np.arange(len(data)), labels] + 1e-12).sum()


@loss.mistake("`[:, labels]` takes whole columns, N × N numbers. Pick one entry from each row.")
def whole_columns(ref, data, labels, w):
    return -np.log(ref.f_softmax(data, w)[:, labels]).sum()


@loss.mistake(
    "This is N times the loss. Shape (N, 1) minus shape (N,) broadcasts to N × N numbers, "
    "so leave `keepdims` off the sum inside the logarithm."
)
def column_minus_vector(data, labels, w):
    z = data @ w
    z = z - z.max(axis=1, keepdims=True)
    return np.sum(np.log(np.exp(z).sum(axis=1, keepdims=True)) - z[np.arange(len(z)), labels])


@loss.mistake("The labels are class numbers, not one-hot rows. Use them as indices.")
def one_hot_assumed(ref, data, labels, w):
    return -np.sum(labels * np.log(ref.f_softmax(data, w)))


@loss.mistake("Every class is charged here. A sample pays only for its true class.")
def every_class(ref, data, labels, w):
    return -np.log(ref.f_softmax(data, w)).sum()


@loss.slip(MISSING_CLASS)
def classes_from_labels(data, labels, w):
    z = data @ w
    return np.logaddexp.reduce(z, axis=1).sum() - z[labels[:, None] == np.unique(labels)].sum()


@loss.also_right()
def looped(data, labels, w):
    total = 0.0
    for sample, label in zip(data, labels, strict=True):
        z = sample @ w
        total += max(z) + np.log(sum(np.exp(z - max(z)))) - z[label]
    return total


@loss.also_right()
def with_one_hot(X, y, W):
    z = (X @ W).astype(np.float32)
    z -= z.max(axis=1, keepdims=True)
    log_p = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
    return np.array([-np.sum(np.eye(W.shape[1])[y] * log_p)])


# gradient_logistic_multi

gradient = Exercise("gradient_logistic_multi", *ordinary(batch), compare=ROUNDING)
gradient.part(
    "a class with no samples", *missing_class, share=0.25, compare=ROUNDING, hint=MISSING_CLASS
)
gradient.part(
    "huge scores",
    offset,
    far_apart.times(1),
    share=0.25,
    compare=HUGE_ROUNDING,
    hint="Something overflows here. Leave every exponential to a careful `f_softmax`.",
)


@gradient.mistake("This points downhill. The gradient points uphill; training subtracts it.")
def downhill(ref, data, labels, w):
    return -ref.gradient_logistic_multi(data, labels, w)


@gradient.mistake("This is the gradient of the mean. Our loss is the sum over the samples.")
def of_the_mean(ref, data, labels, w):
    return ref.gradient_logistic_multi(data, labels, w) / len(labels)


@gradient.mistake("This has a row for each class. The gradient has the shape of `w`, (D, K).")
def transposed(ref, data, labels, w):
    return ref.gradient_logistic_multi(data, labels, w).T


@gradient.mistake("Class numbers are subtracted from probabilities here. Make them one-hot first.")
def labels_subtracted(ref, data, labels, w):
    return data.T @ (ref.f_softmax(data, w) - labels[:, None])


@gradient.mistake("`[:, labels]` changes whole columns. Change one entry in each row.")
def columns_lowered(ref, data, labels, w):
    errors = ref.f_softmax(data, w)
    errors[:, labels] -= 1
    return data.T @ errors


@gradient.slip(MISSING_CLASS)
def counted_from_labels(ref, data, labels, w):
    return data.T @ (ref.f_softmax(data, w) - np.eye(labels.max() + 1)[labels])


@gradient.unstable("`exp` overflows here. Your `f_softmax` already avoids that.")
def inline_softmax(data, labels, w):
    powers = np.exp(data @ w)
    return data.T @ (powers / powers.sum(axis=1)[:, None] - np.eye(w.shape[1])[labels])


@gradient.also_right()
def lowered_in_place(ref, data, labels, w):
    errors = ref.f_softmax(data, w)
    errors[range(len(data)), labels] -= 1
    return np.einsum("nd,nk->dk", data, errors)


@gradient.also_right()
def class_by_class(ref, data, labels, w):
    p, result = ref.f_softmax(data, w), np.zeros(w.shape, dtype=np.float32)
    for n, k in np.ndindex(p.shape):
        result[:, k] += (p[n, k] - (labels[n] == k)) * data[n]
    return result


# logistic_regression_classify_multi


def leads(data, w):
    """How far each sample's best score is ahead of its second best."""
    ranked = np.sort(data @ w, axis=1)
    return ranked[:, -1] - ranked[:, -2]


def clear_winners(data, w):
    return leads(data, w).min() > 0.01 and (data @ w).argmax(axis=1).any()


classify = Exercise(
    "logistic_regression_classify_multi",
    unlabelled.where(clear_winners),
    unlabelled.sized(N=1).where(clear_winners).times(1),
    unlabelled.sized(N=5, K=5).where(clear_winners).times(1),
)
classify.part(
    "ties",
    Inputs(data=Integers("N D", -1, 1), w=Integers("D K", -1, 1))
    .scaled(data=1.0, w=0.5)
    .where(lambda data, w: w.any() and (leads(data, w) == 0).any())
    .times(2),
    share=0.25,
)
classify.part(
    "huge scores",
    far_offset({}).where(clear_winners),
    share=0.25,
    hint="Exponentials overflow here. The scores alone decide the class.",
)


@classify.mistake("This finds the best sample for each class. Look along the other axis.")
def best_sample(data, w):
    return np.argmax(data @ w, axis=0)


@classify.mistake("Without `axis`, this is one position in the whole matrix. Each row needs one.")
def no_axis(data, w):
    return np.argmax(data @ w)


@classify.mistake("This is how probable the best class is. Return which class it is.")
def best_probability(ref, data, w):
    return ref.f_softmax(data, w).max(axis=1)


@classify.mistake("In code the classes are numbered from 0.")
def from_one(data, w):
    return np.argmax(data @ w, axis=1) + 1


@classify.slip("A tie goes to the class with the lowest number.")
def tie_to_last(data, w):
    return w.shape[1] - 1 - np.argmax((data @ w)[:, ::-1], axis=1)


@classify.unstable("The exponentials overflow and all look alike. Compare the scores themselves.")
def argmax_of_nan(data, w):
    powers = np.exp(data @ w)
    return np.argmax(powers / powers.sum(axis=1, keepdims=True), axis=1)


@classify.also_right()
def by_probability(ref, data, w):
    return ref.f_softmax(data, w).argmax(axis=-1)


@classify.also_right()
def as_floats(samples, weights):
    return [float(list(row).index(max(row))) for row in samples @ weights]


# logistic_regression_train_multi


def contradictory(_samples, labels):
    """Two samples are the same but for their labels, so that training never stops early."""
    data = _samples.copy()
    data[labels.argmax()] = data[labels.argmin()]
    return data


run = Inputs(
    _samples=Normal("N D"),
    labels=Labels("N", "K"),
    data=contradictory,
    k=lambda K: K,
    max_iters=OneOf(2, 12, 1),
    lr=Uniform(low=0.02, high=0.1),
    w0=Normal("D K"),
)


def stops_midway(ref, data, labels, k, lr, w0):
    def after(steps):
        return ref.logistic_regression_train_multi(data, labels, k, steps, lr, w0=w0)

    return (after(2) != after(3)).any() and (after(8) == after(9)).all()


def spread(output, **inputs):
    return {
        "mean of the weights": output.mean(),
        "their standard deviation": output.std(),
        "standard deviation from class to class": output.var(axis=1, ddof=1).mean() ** 0.5,
    }


def training_accuracy(output, data, labels, **settings):
    return (np.argsort(-data.dot(output))[:, 0] == labels).mean()


cloud_data, cloud_labels = load_gaussians()

train = Exercise(
    "logistic_regression_train_multi",
    run.sized(N=10).times(3),
    title="steps from w0",
    compare=ROUNDING,
)
train.part(
    "stopping early",
    run.but(data=Normal("N D"), max_iters=15, lr=0.3).sized(N=5, K=3).where(stops_midway).times(2),
    share=0.2,
    compare=ROUNDING,
    hint="Stop after the first step that leaves every sample classified rightly.",
)
train.part(
    "random start",
    Inputs(data=np.zeros((4, 200)), labels=np.arange(4), k=4, max_iters=1).times(1),
    share=0.15,
    measure=spread,
    compare=Close(atol=0.03),  # over five standard errors
    hint="Without `w0`, draw D × k weights, with mean 0 and standard deviation 0.1.",
)
train.part(
    "accuracy on the clouds",
    Inputs(data=cloud_data, labels=cloud_labels, max_iters=60, lr=0.01).times(1),
    share=0.15,
    measure=training_accuracy,
    compare=AtLeast(0.98),
)

STEP = "w = w - lr * gradient_logistic_multi(data, labels, w)"
train.mistake("These steps climb the loss. The gradient points uphill.").edit(
    "ascent", {"w - lr": "w + lr"}
)
train.mistake("The steps are N times too short. Our loss is a sum, so do not average.").edit(
    "averaged", {STEP: f"{STEP} / len(labels)"}
)
train.slip("`w = w0` makes no copy, so `-=` changes the caller's array.").edit(
    "changes_w0", {"w0.copy()": "w0", "w = w - lr": "w -= lr"}
)
train.mistake("The step size is missing from the update.").edit("no_step_size", {"lr * ": ""})
train.slip("Training goes on after every sample is right. When is `finished` true?").edit(
    "never_stops", {"finished = np.all(": "finished = 100 == np.mean("}
)
train.slip("The random start always has three classes. Use `k`.").edit(
    "three_classes", {"[1], k)": "[1], 3)"}
)
train.slip("The start is too widely spread. Its standard deviation should be 0.1.").edit(
    "wide_start", {"normal(0, 0.1,": "normal(0, 1,"}
)
train.slip("Every class starts with the same weights. Draw all D × k of them.").edit(
    "one_column_repeated", {"[1], k))": "[1], 1)) * np.ones(k)"}
)
train.mistake("`==` compares an array entry by entry. Test for None with `is`.").edit(
    "equals_none", {"w0 is None else": "w0 == None else"}
)
train.mistake("`finished` holds one value for each sample. It must be one True or False.").edit(
    "finished_is_an_array", {"finished = np.all(": "finished = ("}
)
train.also_right().edit(
    "in_place_on_a_copy",
    {"np.random.normal(0, 0.1, (data.shape[1], k))": "0.1 * np.random.randn(data.shape[1], k)"}
    | {"w = w - lr": "w -= lr"},
)
train.also_right().edit(
    "own_generator",
    {
        "np.random.normal(0,": "np.random.default_rng().normal(0,",
        "finished = np.all(": "finished = 1 == np.mean(",
    },
)


# prepare_features


def varied(data):
    return data.std(axis=0).min() > 0.3


prepare = Exercise(
    "prepare_features",
    Inputs(data=Normal("N D", mean=5, sd=2)).where(varied).times(3),
    Inputs(data=Normal("N 1", mean=-3)).where(varied).times(1),
    Inputs(data=Integers("N D", 0, 9)).where(varied).times(1),
    compare=Close(rtol=1e-4, atol=1e-4),  # allows an epsilon under the division
)


@prepare.mistake("One mean and one spread serve all the features here. Each needs its own.")
def pooled(data):
    return np.insert((data - data.mean()) / data.std(), 0, 1, axis=1)


@prepare.mistake("The ones were standardised too, which is 0 / 0. Add them afterwards.")
def ones_first(data):
    padded = np.insert(data, 0, 1, axis=1)
    return (padded - padded.mean(axis=0)) / padded.std(axis=0)


@prepare.mistake("The column of ones is missing, so the model would still have no bias.")
def no_ones(ref, data):
    return ref.prepare_features(data)[:, 1:]


@prepare.mistake("This divides by the variance. Divide by its square root.")
def by_variance(data):
    return np.insert((data - data.mean(axis=0)) / data.var(axis=0), 0, 1, axis=1)


@prepare.mistake("This standard deviation divides by N - 1. Use the one that divides by N.")
def sample_deviation(data):
    return np.insert((data - data.mean(axis=0)) / data.std(axis=0, ddof=1), 0, 1, axis=1)


@prepare.also_right()
def column_by_column(samples):
    columns = [(column - np.mean(column)) / np.std(column) for column in samples.T]
    return np.array([np.ones(len(samples)), *columns]).T


@prepare.also_right()
def guarded(data):
    centred = data - data.mean(axis=0, keepdims=True)
    return np.c_[np.ones(len(data)), centred / (np.sqrt((centred**2).mean(axis=0)) + 1e-8)]
