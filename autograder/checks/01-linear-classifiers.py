"""Hidden checks for 01-linear-classifiers."""

import numpy as np

from logitlab.declare import Close, Exercise, Formula, Inputs, Integers, Normal, Symbol, Targets

SINGLE_PRECISION = Close(rtol=1e-5, atol=1e-6)


# bias_formula


def lowest_firing_bias(ref, theta):
    """By bisection: the bias at which a sample exactly on the threshold becomes class 1."""
    low, high = -100.0, 100.0
    for _ in range(60):
        middle = (low + high) / 2
        fires = ref.linear_classify(np.array([[1, theta]]), np.array([middle, 1]))[0]
        low, high = (low, middle) if fires else (middle, high)
    return high


bias = Formula(
    "bias_formula",
    [Symbol(r"\theta"), Symbol("x", "D"), Symbol("w", "D"), Symbol("b")],
    describes=lowest_firing_bias,
    solves="b",
)
bias.mistake("A higher threshold makes class 1 rarer. What does a higher bias do?").value(
    "same_sign", r"\theta"
)
bias.mistake("This is all that goes into the step. Give only the part called b.").value(
    "whole_score", r"w^T x - \theta"
)
bias.mistake("The bias is one number for all samples, so it cannot depend on x.").value(
    "from_the_boundary", r"-w^T x"
)
bias.also_right().value("labelled", "b = -θ")
bias.also_right().value("plain_text", "-1 * theta")


# add_bias

samples = Inputs(data=Normal("N D"))
padding = Exercise(
    "add_bias",
    samples.times(3),
    samples.sized(N=1).times(1),
    samples.sized(D=1).times(1),
    Inputs(data=Integers("N D", 0, 1)).times(1),
    Inputs(data=np.array([[1.0, 0.5], [1.0, -2.0], [1.0, 3.0]])).times(1),
    compare=SINGLE_PRECISION,
)


@padding.mistake("The ones are in the last column. They go first, so that `w[0]` is the bias.")
def ones_last(data):
    return np.c_[data, np.ones(len(data))]


@padding.mistake("This adds a row, which is one more sample. A feature is a column.")
def row_of_ones(data):
    return np.vstack([np.ones(data.shape[1]), data])


@padding.mistake("A feature that is always 0 adds nothing to a score, whatever its weight.")
def column_of_zeros(data):
    return np.insert(data, 0, 0, axis=1)


@padding.mistake("The ones have replaced the first feature. The result needs one more column.")
def overwrites(data):
    result = data.copy()
    result[:, 0] = 1
    return result


@padding.mistake("Without `axis`, NumPy flattens the samples into one long row.")
def flattened(data):
    return np.insert(data, 0, 1)


@padding.also_right()
def inserted(data):
    return np.insert(data, 0, 1, axis=1)


@padding.also_right()
def row_by_row(rows):
    return [[1, *row] for row in rows]


@padding.also_right()
def filled_in(data):
    result = np.ones((data.shape[0], data.shape[1] + 1), dtype=np.float32)
    result[:, 1:] = data
    return result


# linear_classify


def informative(data, w):
    """No score is near 0, one is just below it, and one just above."""
    scores = data @ w
    below, above = (scores < 0) & (scores > -1), (scores > 0) & (scores < 0.5)
    return abs(scores).min() > 1e-3 and below.any() and above.any()


classify = Exercise("linear_classify", samples.but(w=Normal("D")).where(informative))
classify.part(
    "scores of exactly 0",
    Inputs(data=Integers("N D", -2, 2), w=Integers("D", -2, 2))
    .scaled(w=0.5)
    .where(lambda data, w: w.any() and (data @ w == 0).any()),
    share=0.25,
)


@classify.slip("A score of exactly 0 is class 1.")
def tie_to_zero(data, w):
    return (data @ w > 0).astype(int)


@classify.slip("The second argument of `np.heaviside` is its value at 0. Which class is that?")
def tie_to_half(data, w):
    return np.heaviside(data @ w, 0.5)


@classify.mistake("These classes are -1 and +1. The Heaviside step gives 0 and 1.")
def signs(data, w):
    return np.sign(data @ w)


@classify.mistake("These are the scores. Turn each into a class.")
def scores_only(data, w):
    return data @ w


@classify.mistake("The threshold is already inside the weights. Compare the score with 0.")
def against_half(data, w):
    return data @ w >= 0.5


@classify.mistake("Do not add a column here: `data` has one for each weight already.")
def bias_again(ref, data, w):
    return ref.add_bias(data) @ w >= 0


@classify.mistake("`*` multiplies entry by entry. A score also adds the products up.")
def entrywise(data, w):
    return data * w >= 0


@classify.also_right()
def by_heaviside(data, w):
    return np.heaviside(np.dot(data, w), 1)


@classify.also_right()
def sample_by_sample(samples, weights):
    return [sum(sample * weights) >= 0 for sample in samples]


# The gates


def truth_table(output, inputs):
    bias, *weights = map(float, output)
    rows = [[bias, *(row * weights)] for row in inputs]
    # A tie on paper is a tie here too, although 0.1 + 0.7 falls short of 0.8.
    return [int(sum(terms) >= -1e-12 * sum(map(abs, terms))) for terms in rows]


def gate(name, inputs):
    return Exercise(
        name,
        Inputs(inputs=np.array(inputs)).times(1),
        title="the truth table",
        measure=truth_table,
        hint="Find a row whose class is wrong, and work out its score. The bias comes first.",
    )


ANY_WEIGHTS = "These weights satisfy the same inequalities."

not_gate = gate("not_weights", [[0], [1]])
not_gate.mistake("This copies its input. The score must fall as the input rises.").value(
    "identity", [-1, 2]
)
not_gate.mistake("Input 1 still gives 1. Its score must be below 0: exactly 0 is class 1.").value(
    "always_one", [1, -1]
)
not_gate.mistake("Input 0 gives 0. Its score is the bias alone, so what sign must that be?").value(
    "always_zero", [-0.5, -1]
)
not_gate.also_right().value("on_the_boundary", (0, -1))
not_gate.also_right().value("tiny", [1e-20, -3e-20])
not_gate.equivalent("[1, -2] → [0, -2]", "-2 → -3", reason=ANY_WEIGHTS)

and_gate = gate("and_weights", [[0, 0], [0, 1], [1, 0], [1, 1]])
and_gate.mistake("This is OR. One input alone must leave the score below 0, not at 0.").value(
    "is_or", [-1, 1, 1]
)
and_gate.mistake("Every corner gives 1. The bias comes first, and is not the threshold.").value(
    "always_one", [1.5, 1, 1]
)
and_gate.mistake("Every corner gives 0. The two inputs together must outweigh the bias.").value(
    "always_zero", [-3, 1, 1]
)
and_gate.mistake("This is the opposite of AND. Class 1 is where the score is 0 or more.").value(
    "is_nand", [1.5, -1, -1]
)
and_gate.also_right().value("on_the_boundary", (-2, 1, 1))
and_gate.also_right().value("tie_lost_in_rounding", [-0.8, 0.1, 0.7])

xor_gate = gate("xor_weights", [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]])
xor_gate.mistake("This is still OR. The product must pull the score of (1, 1) below 0.").value(
    "is_or", [-0.5, 1, 1, -1]
)
xor_gate.mistake("Every corner gives 1. A score of exactly 0 is class 1, so use the bias.").value(
    "always_one", [0, 1, 1, -2]
)
xor_gate.mistake("This is the opposite of XOR. Class 1 is where the score is 0 or more.").value(
    "is_xnor", [0.5, -1, -1, 2]
)
xor_gate.also_right().value("on_the_boundary", (-1, 1, 1, -2))
xor_gate.also_right().value("lopsided", [-3, 4, 50, -100.5])
xor_gate.equivalent("-0.5 → -1.0", "-2 → -3", reason=ANY_WEIGHTS)


# xor_features

features = Exercise(
    "xor_features",
    Inputs(data=Normal("N 2")).times(3),
    Inputs(data=Normal("1 2")).times(1),
    Inputs(data=Normal("2 2")).times(1),
    Inputs(data=Integers("N 2", 0, 1)).times(1),
    compare=SINGLE_PRECISION,
)


@features.mistake("This has a column of ones too. Leave that to `add_bias`.")
def with_bias(ref, data):
    return ref.add_bias(ref.xor_features(data))


@features.mistake("The samples have become columns. Each must stay a row.")
def transposed(ref, data):
    return ref.xor_features(data).T


@features.mistake("This is the product alone. Keep the two original features in front of it.")
def product_only(data):
    return data[:, 0] * data[:, 1]


@features.mistake("A logical AND is the product only for 0 and 1. The inputs can be any numbers.")
def logical_and(data):
    return np.c_[data, np.logical_and(data[:, 0], data[:, 1])]


@features.mistake("A sum is still linear in the inputs, so it adds nothing new. Multiply them.")
def summed(data):
    return np.c_[data, data.sum(axis=1)]


@features.also_right()
def by_prod(data):
    return np.hstack([data, data.prod(axis=1, keepdims=True)])


@features.also_right()
def pair_by_pair(points):
    return [(a, b, a * b) for a, b in points]


# The formulas of least squares

SYMBOLS = [
    Symbol("X", "N D", rows="x", aliases=("data",)),
    Symbol("t", "N", "sign", aliases=("targets",)),
    Symbol("w", "D"),
]

slope = Formula(
    "squared_error_gradient_formula",
    SYMBOLS,
    describes=lambda ref, X, t, w: 2 * X.T @ X @ (w - ref.least_squares_fit(X, t)),
    derivative_of=r"\sum_n (w^T x_n - t_n)^2",
)
slope.mistake("The derivative of a square brings down a factor, and E has no half.").value(
    "no_two", r"X^T (Xw - t)"
)
slope.mistake("This points downhill. Look at the sign of the inner derivative.").value(
    "sign", r"2 X^T (t - Xw)"
)
slope.mistake("This is the derivative by the scores. One link of the chain is missing.").value(
    "no_inputs", r"2 (Xw - t)"
)
slope.also_right().value("as_a_sum", r"\sum_{n=1}^N 2 (w^\top x_n - t_n) x_n")
slope.also_right().value("expanded", "2 * X.T @ X @ w - 2 * X.T @ t")

normal = Formula(
    "normal_equations_formula",
    SYMBOLS,
    describes=lambda ref, X, t: ref.least_squares_fit(X, t),
    solves="w",
    forbid={"pinv": "Write the pseudoinverse out, with a transpose and an ordinary inverse."},
)
normal.mistake("This is one side of the normal equations. Now get w on its own.").value(
    "right_hand_side", r"X^T t"
)
normal.mistake("To move a matrix to the other side, multiply by its inverse.").value(
    "not_inverted", r"X^T X X^T t"
)
normal.mistake("Both terms of the gradient have a factor of 2, so it cancels.").value(
    "two_left_in", r"2 (X^T X)^{-1} X^T t"
)
normal.also_right().value("with_sums", r"(\sum_n x_n x_n^T)^{-1} \sum_n t_n x_n")
normal.also_right().value("plain_text", "w = inv(X.T @ X) @ X.T @ t")
normal.also_right().value("derived", "X^T X w = X^T t\nw = (X^T X)^{-1} X^T t")


# least_squares_fit


def well_posed(data, targets):
    return np.linalg.cond(data) < 10 and abs(data.T @ targets).max() > 0.5


def with_ones(_features):
    return np.insert(_features, 0, 1, axis=1)


tall = samples.but(targets=Targets("N"))
biased = Inputs(_features=Normal("N D"), data=with_ones, targets=Targets("N"))
fit = Exercise(
    "least_squares_fit",
    tall.where(well_posed).times(2),
    tall.sized(N=4, D=4).where(well_posed).times(1),
    biased.sized(N=12).where(well_posed).times(2),
    biased.sized(N=6, D=1).where(well_posed).times(1),
    biased.but(_features=Integers("N D")).sized(N=7).where(well_posed).times(1),
    compare=Close(rtol=1e-4, atol=5e-5),
)


@fit.mistake("`** -1` and `1 /` invert each entry. That is not the inverse of a matrix.")
def entrywise_inverse(data, targets):
    return (1 / (data.T @ data)) @ data.T @ targets


@fit.mistake("`data` is not square, so it has no inverse. Solve the normal equations instead.")
def solves_the_data(data, targets):
    return np.linalg.solve(data, targets)


@fit.mistake("`lstsq` returns four things. The weights are the first.")
def whole_tuple(data, targets):
    return np.linalg.lstsq(data, targets, rcond=None)


@fit.mistake("This fits labels of 0 and 1. Use the targets as they are, -1 and +1.")
def zero_one_labels(ref, data, targets):
    return ref.least_squares_fit(data, (targets + 1) / 2)


@fit.mistake("This is one weight too many. The caller adds the column of ones, if one is wanted.")
def second_bias(ref, data, targets):
    return np.linalg.pinv(ref.add_bias(data)) @ targets


@fit.slip("This is a column, shape (D, 1). Return a plain vector.")
def column(ref, data, targets):
    return ref.least_squares_fit(data, targets)[:, None]


@fit.also_right()
def by_inverse(X, t):
    return np.linalg.inv(X.T.dot(X)).dot(X.T).dot(t)


@fit.also_right()
def by_lstsq(data, targets):
    return list(np.linalg.lstsq(data, targets, rcond=None)[0])


@fit.also_right()
def in_single_precision(data, targets):
    return np.linalg.pinv(data.astype(np.float32)) @ targets.astype(np.float32)
