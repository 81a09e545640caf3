"""Hidden checks for 02-logistic-regression."""

import numpy as np

from labkit.datasets import load_iris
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

batch = Inputs(data=Normal("N D"), labels=Labels("N"), w=Normal("D"))
# An epsilon in the logarithm is unstable rather than wrong, so it must pass on these.
moderate = batch.where(lambda data, w: 0.5 < abs(data @ w).max() < 4)


def badly_wrong(data, labels, w, beyond):
    """Each class has a sample far on the wrong side of the boundary."""
    scores = data @ w
    return (scores[labels == 0] > beyond).any() and (scores[labels == 1] < -beyond).any()


large = batch.scaled(w=50).where(lambda data, labels, w: badly_wrong(data, labels, w, 40))
huge = batch.scaled(w=1e3).where(lambda data, labels, w: badly_wrong(data, labels, w, 800))


# sigmoid

sigmoid = Exercise(
    "sigmoid", Inputs(t=Normal("N", sd=2)), Inputs(t=Normal("N D", sd=3)).times(2), title="arrays"
)
sigmoid.part(
    "single numbers and integers",
    Inputs(t=Normal(sd=2)).times(2),
    Inputs(t=OneOf(0, -2)).times(2),
    Inputs(t=Integers("N", 1, 4)).times(2),
    share=0.25,
    hint="`t` may be a plain number, which cannot be indexed, or hold integers.",
)
sigmoid.part(
    "huge inputs",
    Inputs(t=Uniform("N", 750, 1000)).times(1),
    Inputs(t=Uniform("N", -1000, -750)).times(1),
    Inputs(t=np.linspace(-30, 30, 7)).times(1),
    share=0.25,
    hint="Far from 0 the result must still be right. What does `exp` give there?",
)


@sigmoid.mistake("This curve falls as `t` grows. Look at the sign in the exponent.")
def mirrored(ref, t):
    return ref.sigmoid(-t)


@sigmoid.mistake("Division binds tighter than addition. Bracket the whole denominator.")
def no_brackets(t):
    return 1 / 1 + np.exp(-t)


@sigmoid.mistake("These values leave the range from 0 to 1. Look at the sign in the denominator.")
def minus_in_denominator(t):
    return 1 / (1 - np.exp(-t))


@sigmoid.mistake("`math.exp` takes one number at a time. NumPy's version takes whole arrays.")
def scalar_exp(t):
    import math

    return 1 / (1 + math.exp(-t))


@sigmoid.unstable(
    "For a large `t` this is inf / inf. Rearrange it so that only one side overflows."
)
def overflowing_ratio(t):
    return np.exp(t) / (1 + np.exp(t))


@sigmoid.slip("The result took on the integer type of `t`, which cut off its fractions.")
def truncated(ref, t):
    result = np.empty_like(t)
    result[...] = ref.sigmoid(t)
    return result


@sigmoid.also_right()
def textbook(t):
    return 1 / (1 + np.exp(-t))


@sigmoid.also_right()
def through_tanh(t):
    return 0.5 * (1 + np.tanh(t / 2))


@sigmoid.also_right()
def clipped(t):
    print("clipping", np.shape(t))
    return 1 / (1 + np.exp(-np.clip(t, -30, 30)))


# The formulas

slope = Formula(
    "sigmoid_derivative_formula",
    [Symbol("t")],
    describes=lambda ref, t: ref.sigmoid(t) * ref.sigmoid(-t),
    derivative_of=r"\sigma(t)",
    by="t",
)
slope.mistake("The chain rule also needs the derivative of what is inside the bracket.").value(
    "no_inner_derivative", r"-1 / (1 + e^{-t})^2"
)
slope.mistake("The derivative of 1/u has u squared in its denominator.").value(
    "not_squared", r"e^{-t} / (1 + e^{-t})"
)
slope.mistake("The sigmoid rises, so its slope is positive. Two minus signs cancel.").value(
    "falling", r"\sigma(t) (\sigma(t) - 1)"
)
slope.also_right().value("from_the_definition", r"\frac{e^{-t}}{(1 + e^{-t})^2}")
slope.also_right().value("plain_text", "sigmoid(t) * sigmoid(-t)")

SYMBOLS = [
    Symbol("X", "N D", rows="x", aliases=("data",)),
    Symbol("y", "N", "binary", aliases=("labels",)),
    Symbol("w", "D"),
    Symbol("z", "N", means="Xw"),
    Symbol("p", "N", means=r"\sigma(Xw)"),
]

likelihood = Formula(
    "likelihood_formula",
    SYMBOLS,
    describes=lambda ref, X, y, w: np.exp(-ref.loss_logistic(X, y, w)),
    forbid=dict.fromkeys(
        ("cases", "where"), "Write it with no cases: let the label switch each factor on or off."
    ),
)
likelihood.mistake("Try a sample with label 1: which of its two factors should remain?").value(
    "classes_swapped", r"\prod_n p_n^{1 - y_n} (1 - p_n)^{y_n}"
)
likelihood.mistake("A sample with label 0 has a probability too, and here it counts as 1.").value(
    "positives_only", r"\prod_n p_n^{y_n}"
)
likelihood.mistake("The probabilities of independent events multiply. They do not add.").value(
    "summed", r"\sum_n p_n^{y_n} (1 - p_n)^{1 - y_n}"
)
likelihood.also_right().value("as_a_mixture", r"\prod_{i=1}^N (y_i p_i + (1 - y_i)(1 - p_i))")
likelihood.also_right().value("signed", r"\prod_n \sigma((2 y_n - 1) w^T x_n)")

log_loss = Formula(
    "loss_formula",
    SYMBOLS,
    describes=lambda ref, X, y, w: ref.loss_logistic(X, y, w),
    forbid={"prod": "Take the logarithm inside, so that the product becomes a sum."},
)
log_loss.mistake("This is the log-likelihood, which we would maximise.").value(
    "not_negated", r"\sum_n [y_n \log p_n + (1 - y_n) \log(1 - p_n)]"
)
log_loss.mistake("The samples with label 0 add nothing here, however wrong the model is.").value(
    "positives_only", r"-\sum_n y_n \log p_n"
)
log_loss.mistake("The minus sign in front applies to both terms of each sample.").value(
    "one_term_negated", r"\sum_n [-y_n \log p_n + (1 - y_n) \log(1 - p_n)]"
)
log_loss.also_right().value("from_scores", r"\sum_{n=1}^N (\ln(1 + e^{z_n}) - y_n z_n)")
log_loss.also_right().value("with_vectors", r"-y^T \log(p) - (1 - y)^T \log(1 - p)")

derivation = Formula(
    "gradient_formula",
    SYMBOLS,
    describes=lambda ref, X, y, w: ref.gradient_logistic(X, y, w),
    derivative_of="loss_formula",
)
derivation.mistake("This is the gradient of the log-likelihood. The loss is its negative.").value(
    "sign", r"X^T (y - p)"
)
derivation.mistake("This is the gradient of least squares. Where did the sigmoid go?").value(
    "no_sigmoid", r"X^T (Xw - y)"
)
derivation.mistake("The logarithm's derivative should cancel the sigmoid's slope.").value(
    "slope_left_in", r"\sum_n (p_n - y_n) p_n (1 - p_n) x_n"
)
derivation.mistake("This is the derivative by the scores. One link of the chain is missing.").value(
    "no_inputs", r"p - y"
)
derivation.also_right().value("as_a_sum", r"\sum_{n=1}^{N} (\sigma(w^\top x_n) - y_n) x_n")
derivation.also_right().value("plain_text", "X.T @ sigmoid(X @ w) - X.T @ y")


# loss_logistic

loss = Exercise("loss_logistic", moderate, moderate.sized(N=1).times(1), compare=Close(rtol=2e-3))
loss.part(
    "huge scores",
    moderate.times(1),
    large.where(lambda data, w: abs(data @ w).max() < 600).times(2),
    huge.times(2),
    share=0.25,
    hint="Probabilities round to 0 or 1 here. Work with the scores, and add no epsilon.",
)


@loss.mistake("This is the mean over the samples. The exercise asks for the sum.")
def averaged(ref, data, labels, w):
    return ref.loss_logistic(data, labels, w) / len(labels)


@loss.unstable("`1 - p` rounds to 0 once a score passes about 37. Work with the scores instead.")
def log_of_probabilities(ref, data, labels, w):
    p = ref.sigmoid(data @ w)
    return -np.sum(labels * np.log(p) + (1 - labels) * np.log(1 - p))


@loss.mistake("This is the log-likelihood. A loss is never negative.")
def not_negated(ref, data, labels, w):
    return -ref.loss_logistic(data, labels, w)


@loss.unstable("`exp` overflows before the logarithm can undo it. NumPy can do both in one call.")
def overflowing_exp(data, labels, w):
    z = data @ w
    return np.sum(np.log(1 + np.exp(z)) - labels * z)


@loss.mistake("This formula is for targets of -1 and +1. These labels are 0 and 1.")
def signed_targets(data, labels, w):
    return np.sum(np.logaddexp(0, -labels * (data @ w)))


@loss.mistake("Only the samples with label 1 count here. Those with label 0 have a loss too.")
def positives_only(data, labels, w):
    return np.sum(labels * np.logaddexp(0, -data @ w))


@loss.mistake("This is one loss for each sample. Add them up.")
def not_summed(data, labels, w):
    z = data @ w
    return np.logaddexp(0, z) - labels * z


@loss.mistake("`np.logaddexp` takes the exponential of both arguments. Which number gives 1?")
def one_for_zero(data, labels, w):
    z = data @ w
    return np.sum(np.logaddexp(1, z) - labels * z)


@loss.also_right()
def looped(data, labels, w):
    total = 0.0
    for sample, label in zip(data, labels, strict=True):
        z = float(sample @ w)
        total += max(z, 0) - label * z + np.log1p(np.exp(-abs(z)))
    return total


@loss.also_right()
def by_margins(data, labels, w):
    margins = (2 * labels - 1) * data.dot(w)
    return np.logaddexp(0, -margins).sum(keepdims=True)


# gradient_logistic

gradient = Exercise("gradient_logistic", batch, batch.sized(N=1).times(1))
gradient.part(
    "huge scores",
    large.times(1),
    huge.times(2),
    share=0.25,
    hint="Something overflows here. Simplify until no exponential is left outside `sigmoid`.",
)


@gradient.mistake("This points downhill. The gradient points uphill; training subtracts it.")
def downhill(ref, data, labels, w):
    return -ref.gradient_logistic(data, labels, w)


@gradient.mistake("This is the gradient of the mean. Our loss is the sum over the samples.")
def of_the_mean(ref, data, labels, w):
    return ref.gradient_logistic(data, labels, w) / len(labels)


@gradient.mistake("Scores are compared with the labels here. It should be probabilities.")
def no_sigmoid(data, labels, w):
    return data.T @ (data @ w - labels)


@gradient.mistake("The sigmoid's slope is left in. The logarithm's derivative cancels it.")
def slope_left_in(ref, data, labels, w):
    p = ref.sigmoid(data @ w)
    return data.T @ ((p - labels) * p * (1 - p))


@gradient.mistake("This is a column, shape (D, 1). Subtracted from `w` it would make a matrix.")
def column(ref, data, labels, w):
    return ref.gradient_logistic(data, labels, w).reshape(-1, 1)


@gradient.mistake("The sum runs over the features too. Sum over the samples only.")
def summed_twice(ref, data, labels, w):
    return ref.gradient_logistic(data, labels, w).sum()


@gradient.unstable("For a large score this is inf / inf. Call your `sigmoid` instead.")
def inline_ratio(data, labels, w):
    odds = np.exp(data @ w)
    return data.T @ (odds / (1 + odds) - labels)


@gradient.also_right()
def sample_by_sample(ref, data, labels, w):
    total = np.zeros(len(w))
    for n in range(len(data)):
        total += (ref.sigmoid(data[n] @ w) - labels[n]) * data[n]
    return total


@gradient.also_right()
def broadcast(data, labels, w):
    errors = 1 / (1 + np.exp(-data @ w)) - labels
    return list((errors[:, None] * data).sum(axis=0))


# logistic_regression_classify


def informative(data, w):
    """No score is near 0, one is negative, and one lies between 0 and 0.5."""
    scores = data @ w
    return abs(scores).min() > 1e-3 and scores.min() < 0 and ((scores > 0) & (scores < 0.5)).any()


classify = Exercise("logistic_regression_classify", batch.without("labels").where(informative))
classify.part(
    "scores of exactly 0",
    Inputs(data=Integers("N D", -2, 2), w=Integers("D", -2, 2))
    .scaled(data=1.0, w=0.5)
    .where(lambda data, w: w.any() and (data @ w == 0).any()),
    share=0.25,
)


@classify.mistake("The threshold 0.5 is for probabilities. For scores, what matches it?")
def score_against_half(data, w):
    return (data @ w >= 0.5).astype(int)


@classify.slip("A score of exactly 0, a probability of exactly 0.5, is class 1.")
def tie_to_zero(data, w):
    return (data @ w > 0).astype(int)


@classify.mistake("These are probabilities. Turn each into a class.")
def probabilities(ref, data, w):
    return ref.sigmoid(data @ w)


@classify.mistake("These classes are -1 and +1. This assignment uses 0 and 1.")
def signs(data, w):
    return np.sign(data @ w)


@classify.mistake("Every probability is above 0. For probabilities, what is the threshold?")
def probability_against_zero(ref, data, w):
    return (ref.sigmoid(data @ w) >= 0).astype(int)


@classify.also_right()
def by_probability(ref, data, w):
    return ref.sigmoid(data @ w) >= 0.5


@classify.also_right()
def as_floats(data, w):
    return np.array([1.0 if np.dot(sample, w) >= 0 else 0.0 for sample in data])


# accuracy

pairs = Inputs(labels_gt=Labels("N"), labels_pred=Labels("N"))
accuracy = Exercise(
    "accuracy",
    pairs,
    pairs.sized(N=25).times(2),
    pairs.but(labels_pred=lambda labels_gt: labels_gt).times(1),
    pairs.but(labels_pred=lambda labels_gt: 1 - labels_gt).times(1),
)


@accuracy.mistake("This is a percentage. The exercise asks for a fraction, from 0 to 1.")
def percentage(ref, labels_gt, labels_pred):
    return 100 * ref.accuracy(labels_gt, labels_pred)


@accuracy.mistake("This is the number of right predictions. What share of all is that?")
def counted(labels_gt, labels_pred):
    return np.sum(labels_gt == labels_pred)


@accuracy.mistake("This is the error rate: the fraction that are wrong.")
def error_rate(labels_gt, labels_pred):
    return np.mean(labels_gt != labels_pred)


@accuracy.mistake("A 0 that is predicted as 0 is right too.")
def ones_only(labels_gt, labels_pred):
    return np.mean(labels_gt * labels_pred)


@accuracy.also_right()
def from_differences(labels_gt, labels_pred):
    return 1 - np.abs(labels_gt - labels_pred).sum() / labels_gt.size


@accuracy.also_right()
def pair_by_pair(truth, predicted):
    return sum(int(a == b) for a, b in zip(truth, predicted, strict=True)) / len(truth)


# logistic_regression_train


def contradictory(_samples, labels):
    """Two samples are the same but for their labels, so that training never stops early."""
    data = _samples.copy()
    data[labels.argmax()] = data[labels.argmin()]
    return data


run = Inputs(
    _samples=Normal("N D"),
    labels=Labels("N"),
    data=contradictory,
    max_iters=OneOf(1, 2, 5, 30),
    lr=Uniform(low=0.02, high=0.1),
    w0=Normal("D"),
)


def stops_midway(ref, data, labels, lr, w0):
    def after(steps):
        return ref.logistic_regression_train(data, labels, steps, lr, w0=w0)

    starts_wrong = (ref.logistic_regression_classify(data, w0) != labels).any()
    return starts_wrong and (after(2) != after(3)).any() and (after(12) == after(13)).all()


def spread(output, **inputs):
    return {"mean of the weights": output.mean(), "their standard deviation": output.std()}


def training_accuracy(output, data, labels, **settings):
    return 1 - abs(labels - np.heaviside(data.dot(output), 1)).mean()


iris_data, iris_labels = load_iris(species=2, features=2)

train = Exercise("logistic_regression_train", run, title="steps from w0")
train.part(
    "stopping early",
    run.but(data=Normal("N D"), max_iters=25, lr=0.3).where(stops_midway).times(2),
    share=0.2,
    hint="Stop after the first step that leaves every sample classified rightly.",
)
train.part(
    "random start",
    Inputs(data=np.zeros((2, 400)), labels=np.array([0, 1]), max_iters=1).times(1),
    share=0.15,
    measure=spread,
    compare=Close(atol=0.03),  # over five standard errors
    hint="Without `w0`, draw one weight for each feature, with mean 0 and standard deviation 0.1.",
)
train.part(
    "accuracy on Iris",
    Inputs(data=iris_data, labels=iris_labels, max_iters=60, lr=0.001).times(1),
    share=0.15,
    measure=training_accuracy,
    compare=AtLeast(0.95),
)

STEP = "w = w - lr * gradient_logistic(data, labels, w)"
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
    "never_stops", {"== 1": "== 100"}
)
train.slip("The start is too widely spread. Its standard deviation should be 0.1.").edit(
    "wide_start", {"normal(0, 0.1,": "normal(0, 0.1**0.5,"}
)
train.mistake("Every step uses the gradient at the start. Take it at the current `w`.").edit(
    "stale_gradient",
    {
        "history = []": "history = []\n    slope = gradient_logistic(data, labels, w)",
        STEP: "w = w - lr * slope",
    },
)
train.mistake("`==` compares an array entry by entry. Test for None with `is`.").edit(
    "equals_none", {"w0 is None else": "w0 == None else"}
)
train.mistake("`finished` holds one value for each sample. It must be one True or False.").edit(
    "finished_is_an_array",
    {
        "accuracy(labels, logistic_regression_classify(data, w)) == 1": (
            "logistic_regression_classify(data, w) == labels"
        )
    },
)
train.also_right().edit(
    "in_place_on_a_copy",
    {"np.random.normal(0, 0.1, data.shape[1])": "0.1 * np.random.randn(data.shape[1])"}
    | {"w = w - lr": "w -= lr"},
)
train.also_right().edit(
    "own_generator",
    {
        "= np.random.normal": "= np.random.default_rng().normal",
        "accuracy(labels, logistic_regression_classify(data, w)) == 1": (
            "np.array_equal(data @ w >= 0, labels)"
        ),
    },
)
