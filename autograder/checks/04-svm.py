"""Hidden checks for 04-svm."""

import numpy as np
import torch

from labkit.datasets import load_overlap
from logitlab.declare import (
    AtLeast,
    Close,
    Exercise,
    Formula,
    Inputs,
    Integers,
    Normal,
    OneOf,
    Symbol,
    Targets,
    Uniform,
)
from logitlab.declare.pytorch import (
    DETACHED,
    DOUBLE,
    LOST_PRECISION,
    SINGLE,
    by_autograd,
    with_ones,
    without_autograd,
)

samples = Inputs(_features=Normal("N D"), data=with_ones, targets=Targets("N"))
batch = samples.but(w=Normal("D"))


def telling(data, targets, w):
    """There is a bias, and there are samples both inside the margin and beyond it."""
    margins = targets * (data @ w)
    return abs(w).min() > 0.2 and margins.max() > 1.2 and (abs(margins) < 0.8).any()


def far_from_the_origin(_features):
    return with_ones(_features + 100)


def street_moved_along(_w):
    return np.r_[_w[0] - 100 * _w[1:].sum(), _w[1:]]


mixed = batch.where(telling)
shifted = (
    samples.but(data=far_from_the_origin, _w=Normal("D"), w=street_moved_along)
    .where(telling)
    .times(2)
)
SMALL_C = Uniform(low=0.1, high=0.6)


# least_squares_torch

tall = samples.sized(N=12).where(
    lambda data, targets: np.linalg.cond(data) < 10 and abs(data.T @ targets).min() > 0.1
)
squares = Exercise("least_squares_torch", tall.times(3).tensors(), compare=SINGLE)
squares.part(
    "float64 precision", tall.times(2).tensors(), share=0.25, compare=DOUBLE, hint=LOST_PRECISION
)


@squares.mistake("`lstsq` returns several things. The weights are only one of them.")
def whole_result(data, targets):
    return torch.linalg.lstsq(data, targets)


@squares.mistake("These are the fitted scores, one for each sample. Return the weights.")
def fitted_scores(ref, data, targets):
    return data @ ref.least_squares_torch(data, targets)


@squares.mistake("`data` has more rows than columns, so it has no inverse.")
def inverted(data, targets):
    return torch.linalg.inv(data) @ targets


@squares.mistake("This is a column, shape (D, 1). The weights are a vector, shape (D,).")
def as_a_column(data, targets):
    return torch.linalg.lstsq(data, targets[:, None]).solution


@squares.slip(LOST_PRECISION)
def solved_in_float32(ref, data, targets):
    return ref.least_squares_torch(data, targets).float()


@squares.also_right()
def normal_equations(X, t):
    return torch.inverse(X.T @ X) @ X.T @ t


@squares.also_right()
def pseudoinverse(data, targets):
    return torch.linalg.pinv(data).mv(targets)


# The margin

WEIGHTS = [Symbol("w", "D", first=0), Symbol(r"\tilde{w}", "D-1", means="w[1:]")]
HALF = "This is the distance from the boundary to one edge. The margin has two sides."
BIAS_IN_WIDTH = "The bias moves the street, but does not change its width. Leave it out."
SQUARED = "This divides by the squared length. The score grows with the length itself."

street = Formula(
    "margin_width_formula", WEIGHTS, describes=lambda ref, w: ref.margin_width(torch.tensor(w))
)
street.mistake(HALF).value("one_side", r"1 / \|\tilde{w}\|")
street.mistake(BIAS_IN_WIDTH).value("with_bias", r"2 / \|w\|")
street.mistake(SQUARED).value("squared", r"2 / \|\tilde{w}\|^2")
street.also_right().value("plain_text", "2 / norm(w[1:])")
street.also_right().value("as_a_root", r"\frac{2}{\sqrt{\tilde{w}^T \tilde{w}}}")

width = Exercise(
    "margin_width",
    Inputs(w=Normal("D", sd=2)).where(lambda w: abs(w).min() > 0.1).tensors(),
    Inputs(w=Uniform("2", -3, -0.5)).times(1).tensors(),
    compare=Close(rtol=1e-5),
)
width.mistake(HALF).edit("one_side", {"2 /": "1 /"})
width.mistake(BIAS_IN_WIDTH).edit("with_bias", {"(w[1:])": "(w)"})
width.mistake(SQUARED).edit("squared", {"(w[1:])": "(w[1:]) ** 2"})
width.mistake("The bias is the first weight, not the last.").edit(
    "bias_last", {"(w[1:])": "(w[:-1])"}
)


@width.also_right()
def as_a_float(w):
    return 2 / sum(float(entry) ** 2 for entry in w[1:]) ** 0.5


@width.also_right()
def by_rsqrt(weights):
    return 2 * torch.rsqrt(weights[1:] @ weights[1:])


# squared_hinge_loss

hinge = Exercise(
    "squared_hinge_loss",
    mixed.tensors(),
    batch.sized(N=1).times(1).tensors(),
    title="its value",
    compare=SINGLE,
)
hinge.part(
    "its gradient by autograd",
    mixed.times(2).tensors("w"),
    share=0.25,
    compare=SINGLE,
    call=by_autograd,
    hint=DETACHED,
)
hinge.part(
    "float64 precision", mixed.times(2).tensors(), share=0.15, compare=DOUBLE, hint=LOST_PRECISION
)

hinge.mistake("This is the mean over the samples. The exercise asks for the sum.").edit(
    "averaged", {".sum()": ".mean()"}
)
hinge.mistake("This is the plain hinge loss. Ours squares each shortfall.").edit(
    "not_squared", {"(shortfalls**2)": "shortfalls"}
)
hinge.mistake("This squares the total. Square each shortfall, then add.").edit(
    "total_squared", {"(shortfalls**2).sum()": "shortfalls.sum() ** 2"}
)
hinge.mistake("Samples beyond the margin pay here too. Take the maximum, then square.").edit(
    "squared_first", {", min=0)": ", min=-torch.inf)"}
)
hinge.mistake("A column times a vector made an N×N table. Keep both of shape (N,).").edit(
    "broadcast", {"targets * (data": "targets[:, None] * (data"}
)
NOT_A_MAXIMUM = (
    "`max`, `torch.max` and `torch.maximum` cannot compare each entry of a tensor with a plain "
    "number. `torch.clamp` and `torch.relu` can."
)
for name, maximum in {
    "max_of_0": "torch.max(0, {})",
    "max_of_float": "torch.max(0.0, {})",
    "max_along_0": "torch.max({}, 0)",
    "maximum_of_0": "torch.maximum(0, {})",
    "maximum_with_0": "torch.maximum({}, 0)",
    "builtin_max": "max(0, {})",
}.items():
    GAP = "1 - targets * (data @ w)"
    hinge.mistake(NOT_A_MAXIMUM).edit(name, {f"torch.clamp({GAP}, min=0)": maximum.format(GAP)})
hinge.slip(DETACHED).edit("detached", {".sum()": ".sum().item()"})
hinge.slip(LOST_PRECISION).edit("in_float32", {"(data @ w)": "(data.float() @ w.float())"})
hinge.slip("`*=` writes into the caller's tensor. Make a new one.").edit(
    "changes_data",
    {"shortfalls = ": "data *= targets[:, None]\n    shortfalls = ", "targets * (data": "(data"},
)


@hinge.also_right()
def looped(data, targets, w):
    total = 0
    for x, t in zip(data, targets, strict=True):
        total = total + max(0, 1 - t * torch.dot(w, x)) ** 2
    return total


@hinge.also_right()
def masked(X, t, w):
    margins = t * (w[0] + X[:, 1:] @ w[1:])
    return (1 - margins[margins < 1]).square().sum().reshape(1)


# svm_objective

weighed = mixed.but(C=SMALL_C)
objective = Exercise(
    "svm_objective",
    weighed.times(3).tensors(),
    mixed.but(C=500).times(1).tensors(),
    title="its value",
    compare=SINGLE,
)
objective.part(
    "its gradient by autograd",
    weighed.times(2).tensors("w"),
    batch.but(C=SMALL_C).scaled(w=0.0).times(1).tensors("w"),
    share=0.25,
    compare=SINGLE,
    call=by_autograd,
    hint=DETACHED,
)
objective.part(
    "float64 precision on shifted data",
    shifted.but(C=0.01).tensors(),
    share=0.15,
    compare=DOUBLE,
    hint=LOST_PRECISION,
)

PENALTY = "(w[1:] ** 2).sum() / 2"
BIAS_PENALISED = "The bias is penalised here. Leave the first weight out of the penalty."
objective.mistake(BIAS_PENALISED).edit("bias_penalised", {"w[1:] ** 2": "w**2"})
objective.mistake("The penalty is half of the squared length.").edit("not_halved", {" / 2": ""})
objective.mistake("The penalty uses the squared length, not the length.").edit(
    "not_squared", {PENALTY: "w[1:].norm() / 2"}
)
objective.mistake("C multiplies the hinge loss, not the penalty.").edit(
    "c_on_the_penalty", {"penalty + C * ": "C * penalty + "}
)
objective.slip("The penalty has lost its record, so autograd sees only the hinge loss.").edit(
    "penalty_detached", {PENALTY: f"{PENALTY}\n    penalty = penalty.item()"}
)
objective.unstable("A square root has no derivative at 0, where training starts. Avoid it.").edit(
    "root_then_square", {PENALTY: "(w[1:] ** 2).sum().sqrt() ** 2 / 2"}
)
objective.slip(LOST_PRECISION).edit("in_float32", {"w[1:] **": "w[1:].float() **"})
objective.also_right().edit("by_norm", {PENALTY: "0.5 * torch.norm(w[1:]) ** 2"})


@objective.also_right()
def written_out(X, t, w, c):
    fines = torch.maximum(torch.zeros_like(t), 1 - t * X.mv(w))
    return (w @ w - w[0] ** 2) / 2 + c * fines.dot(fines)


# The gradient

derivation = Formula(
    "svm_gradient_formula",
    [
        Symbol("X", "N D", "biased", rows="x", aliases=("data",)),
        Symbol("t", "N", "sign", aliases=("targets",)),
        Symbol("C", domain="positive"),
        *WEIGHTS,
    ],
    describes=lambda ref, X, t, w, C: ref.svm_gradient(*map(torch.tensor, (X, t, w, C))),
    derivative_of=r"\frac{1}{2} \|\tilde{w}\|^2 + C \sum_n \max(0, 1 - t_n w^T x_n)^2",
)
PULL = r"\sum_n \max(0, 1 - t_n w^T x_n) t_n x_n"
NO_TWO = "The derivative of a square brings a factor of 2."
INNER_SIGN = "The shortfall falls as the score moves towards the target. Look at the sign."
NO_MAX = "Samples beyond the margin pull here too. Their shortfall is 0."
derivation.mistake(BIAS_PENALISED).value("bias_penalised", f"w - 2C {PULL}")
derivation.mistake(NO_TWO).value("no_two", f"[0, w[1:]] - C {PULL}")
derivation.mistake(INNER_SIGN).value("inner_sign", f"[0, w[1:]] + 2C {PULL}")
derivation.mistake("The penalty has a gradient too.").value("no_penalty", f"-2C {PULL}")
derivation.mistake(NO_MAX).value("no_max", r"[0, w[1:]] - 2C \sum_n (1 - t_n w^T x_n) t_n x_n")
derivation.also_right().value(
    "with_matrices", r"[0, w[1:]] - 2 * C * X.T @ (t * max(0, 1 - t * (X @ w)))"
)
derivation.also_right().value(
    "over_support_vectors",
    r"\begin{pmatrix} 0 \\ \tilde{w} \end{pmatrix}"
    r" + 2C \sum_{n : t_n w^T x_n < 1} (w^T x_n - t_n) x_n",
)

gradient = Exercise(
    "svm_gradient",
    weighed.tensors(),
    batch.but(C=2).sized(N=1).times(1).tensors(),
    compare=SINGLE,
    call=without_autograd,
)
gradient.part(
    "float64 precision on shifted data",
    shifted.but(C=0.01).tensors(),
    share=0.25,
    compare=DOUBLE,
    call=without_autograd,
    hint=LOST_PRECISION,
)

gradient.mistake(BIAS_PENALISED).edit("bias_penalised", {"shrink[0] = 0": "pass"})
gradient.mistake(NO_TWO).edit("no_two", {"2 * C": "C"})
gradient.mistake(INNER_SIGN).edit("inner_sign", {"shrink - 2": "shrink + 2"})
gradient.mistake(NO_MAX).edit("no_max", {"torch.relu": ""})
gradient.mistake("The chain rule brings out each sample's target as well as its x.").edit(
    "no_target", {"targets * torch.relu": "torch.relu"}
)
gradient.slip("Assigning a tensor makes no copy, so this zeroes the caller's bias.").edit(
    "changes_w", {"w.clone()": "w"}
)
gradient.slip(LOST_PRECISION).edit("in_float32", {"w.clone()": "w.float()"})


@gradient.mistake("Autograd is switched off here. Turn your formula into code.")
def asks_autograd(ref, data, targets, w, C):
    w = w.clone().requires_grad_()
    ref.svm_objective(data, targets, w, C).backward()
    return w.grad


@gradient.also_right()
def sample_by_sample(data, targets, w, C):
    total = torch.cat([torch.zeros(1), w[1:]])
    for x, t in zip(data, targets, strict=True):
        if t * (x @ w) < 1:
            total += 2 * C * (x @ w - t) * x
    return total


@gradient.also_right()
def broadcast_rows(data, targets, w, C):
    signed = targets.unsqueeze(1) * data
    result = -2 * C * ((1 - signed @ w).clamp(min=0).unsqueeze(1) * signed).sum(dim=0)
    result[1:] += w[1:]
    return result


# gradient_descent


def on_a_bowl(answer, centre, w0, lr, n_iter):
    return answer(lambda w: (1 + (w - centre) ** 2).sqrt().sum(), w0, lr, n_iter)


def what_became_of_w0(answer, centre, w0, lr, n_iter):
    weights = answer(lambda w: (1 + (w - centre) ** 2).sqrt().sum(), w0, lr, n_iter)
    return {"the weights": weights, "w0.requires_grad afterwards": w0.requires_grad}


bowl = Inputs(
    w0=Normal("D"),
    lr=Uniform(low=0.1, high=0.4),
    n_iter=OneOf(2, 1, 5, 12),
    centre=Normal("D", sd=3),
)
descent = Exercise(
    "gradient_descent", bowl.tensors(), title="steps from w0", compare=SINGLE, call=on_a_bowl
)
descent.part(
    "leaving w0 alone",
    bowl.times(1).tensors(),
    share=0.15,
    compare=SINGLE,
    call=what_became_of_w0,
    hint="Copy `w0` first, and ask for gradients on the copy.",
)
descent.part(
    "float64 precision",
    bowl.times(2).tensors(),
    share=0.15,
    compare=DOUBLE,
    call=on_a_bowl,
    hint=LOST_PRECISION,
)

descent.mistake("`backward` adds to `.grad`, so old gradients pile up. Reset it each step.").edit(
    "never_reset", {"w.grad = None": "pass"}
)
descent.mistake("These steps climb the loss. The gradient points uphill.").edit(
    "ascent", {"w -= lr": "w += lr"}
)
descent.mistake("Autograd must not record the update. See rule 3.").edit(
    "update_recorded", {"torch.no_grad()": "torch.enable_grad()"}
)
descent.mistake("`w = w - ...` makes a new tensor, which requires no gradient. See rule 3.").edit(
    "rebound", {"w -= lr": "w = w - lr"}
)
NO_GRADIENT = (
    "`w.grad` is None at the reset. If your update is `w = w - ...`, that line is the cause: it "
    "makes a new tensor, with no gradient. See rule 3. It is also None before any `backward`."
)
for name, reset in {
    "rebound_then_zeroed": "zero_()",
    "rebound_data_zeroed": "data.zero_()",
}.items():
    descent.mistake(NO_GRADIENT).edit(
        name, {"w -= lr": "w = w - lr", "w.grad = None": f"w.grad.{reset}"}
    )
descent.mistake("This takes one step too few.").edit(
    "one_short", {"range(n_iter)": "range(1, n_iter)"}
)
descent.slip("`detach` shares its numbers with `w0`, so the steps change it. Clone it too.").edit(
    "changes_w0", {".clone()": ""}
)
descent.slip(LOST_PRECISION).edit("in_float32", {".clone()": ".float()"})


@descent.also_right()
def functional(loss_fn, w0, lr, n_iter):
    w = w0.clone().requires_grad_(True)
    for _ in range(n_iter):
        w = w - lr * torch.autograd.grad(loss_fn(w), w)[0]
    return w


@descent.also_right()
def through_data(f, start, step, steps):
    w = torch.nn.Parameter(start.clone())
    for _ in range(steps):
        f(w).backward()
        w.data -= step * w.grad.data
        w.grad.zero_()
    return w.data


# svm_train


def training_accuracy(output, data, targets, **settings):
    return (targets * data.dot(output) > 0).mean()


run = samples.but(C=SMALL_C, lr=Uniform(low=0.01, high=0.03), n_iter=OneOf(3, 1, 8))
plane_data, plane_targets = load_overlap()

train = Exercise(
    "svm_train",
    run.but(w0=Normal("D"))
    .where(lambda data, targets, w0: telling(data, targets, w0))
    .times(3)
    .tensors(),
    title="steps from w0",
    compare=SINGLE,
)
train.part(
    "the start from zeros",
    run.times(1).tensors(),
    share=0.2,
    compare=SINGLE,
    hint="Without `w0`, start from D zeros of the same dtype as `data`.",
)
train.part(
    "accuracy in the plane",
    Inputs(data=plane_data, targets=plane_targets, C=1.0, lr=0.002, n_iter=8, w0=np.ones(3))
    .times(1)
    .tensors(),
    share=0.2,
    measure=training_accuracy,
    compare=AtLeast(0.9),
)

OBJECTIVE = "svm_objective(data, targets, w, C)"
train.mistake("This minimises the hinge loss alone. The objective has a penalty too.").edit(
    "no_penalty", {OBJECTIVE: "C * squared_hinge_loss(data, targets, w)"}
)
train.mistake("`C` is not passed on to the objective.").edit("fixed_c", {"w, C)": "w, 1.0)"})
train.mistake("Training always starts from zeros here. Use `w0` when it is given.").edit(
    "ignores_w0", {" if w0 is None else w0": ""}
)
train.mistake("This passes the objective's value. `gradient_descent` needs a function.").edit(
    "value_for_function", {f"lambda w: {OBJECTIVE}": "svm_objective(data, targets, start, C)"}
)
train.slip("`torch.zeros` gives float32 unless told otherwise, and the data is float64.").edit(
    "float32_start", {"data.new_zeros": "torch.zeros"}
)


@train.also_right()
def by_own_gradient(ref, data, targets, C=1.0, lr=0.001, n_iter=1000, w0=None):
    w = torch.zeros_like(data[0]) if w0 is None else w0.clone()
    for _ in range(n_iter):
        w -= lr * ref.svm_gradient(data, targets, w, C)
    return w


@train.also_right()
def inner_function(ref, X, t, C=1.0, lr=0.001, n_iter=1000, w0=None):
    def cost(w):
        return ref.svm_objective(X, t, w, C)

    if w0 is None:
        w0 = torch.zeros(X.size(1), dtype=torch.double, requires_grad=True)
    return ref.gradient_descent(cost, w0, lr, n_iter)


# svm_classify


def informative(data, w):
    """No score is near 0, one lies between 0 and 0.5, and one between -1 and 0."""
    scores = data @ w
    return abs(scores).min() > 1e-3 and all((abs(scores - at) < 0.25).any() for at in (0.25, -0.5))


classify = Exercise("svm_classify", batch.without("targets").where(informative).times(3).tensors())
classify.part(
    "scores of exactly 0",
    Inputs(_features=Integers("N D", -2, 2), data=with_ones, w=Integers("D", -2, 2))
    .scaled(w=0.5)
    .where(lambda data, w: w.any() and (data @ w == 0).any())
    .times(2)
    .tensors(),
    share=0.25,
)
classify.mistake("These classes are 0 and 1. This assignment uses -1 and +1.").edit(
    "zero_and_one", {"-1.0": "0.0"}
)
classify.mistake("The boundary is in the middle of the street, not at its edge.").edit(
    "at_the_margin", {">= 0": ">= 1"}
)
classify.slip("A score of exactly 0 is class +1.").edit("tie_to_negative", {">= 0": "> 0"})


@classify.slip("`sign` gives 0 for a score of 0, and 0 is not a class.")
def plain_sign(data, w):
    return torch.sign(data @ w)


@classify.also_right()
def from_booleans(data, w):
    return 2 * (data.mv(w) >= 0).long() - 1


@classify.also_right()
def one_at_a_time(data, w):
    return torch.tensor([-1 if x @ w < 0 else 1 for x in data])
