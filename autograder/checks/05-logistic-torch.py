"""Hidden checks for 05-logistic-torch."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from labkit.datasets import load_clusters, load_iris
from logitlab.declare import (
    AtLeast,
    Exercise,
    Formula,
    Inputs,
    Integers,
    Labels,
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
# An epsilon in the logarithm is unstable rather than wrong, so it must pass on these.
moderate = batch.where(lambda data, w: 0.5 < abs(data @ w).max() < 3)


def far_on_both_sides(data, targets, w):
    margins = targets * (data @ w)
    return margins.min() < -800 and margins.max() > 800


huge = batch.scaled(w=1e3).where(far_on_both_sides).times(2).tensors()
BROADCAST = "A column times a vector made an N×N table. Keep both of shape (N,)."


# sigmoid_torch

scores = Inputs(z=Normal("N", sd=2))
sigmoid = Exercise(
    "sigmoid_torch",
    scores.times(2).tensors(),
    Inputs(z=Normal("N D", sd=3)).times(1).tensors(),
    title="its values",
    compare=SINGLE,
)
sigmoid.part(
    "its gradient by autograd",
    scores.times(1).tensors("z"),
    share=0.2,
    compare=SINGLE,
    call=by_autograd,
    hint=DETACHED,
)
sigmoid.part(
    "float64 precision", scores.times(2).tensors(), share=0.1, compare=DOUBLE, hint=LOST_PRECISION
)
sigmoid.part(
    "huge inputs",
    Inputs(z=Uniform("N", 750, 1000)).times(1).tensors(),
    Inputs(z=Uniform("N", -1000, -750)).times(1).tensors(),
    share=0.2,
    compare=SINGLE,
    hint="Far from 0 the result must still be right. What does `exp` give there?",
)

EXPIT = "torch.special.expit(z)"
sigmoid.mistake("This curve falls as `z` grows. Look at the sign in the exponent.").edit(
    "mirrored", {EXPIT: "1 / (1 + torch.exp(z))"}
)
sigmoid.mistake("Division binds tighter than addition. Bracket the whole denominator.").edit(
    "no_brackets", {EXPIT: "1 / 1 + torch.exp(-z)"}
)
sigmoid.unstable("For a large `z` this is inf / inf. Let only one side overflow.").edit(
    "overflowing_ratio", {EXPIT: "z.exp() / (1 + z.exp())"}
)
sigmoid.slip(DETACHED).edit("detached", {EXPIT: "torch.sigmoid(z.detach())"})
sigmoid.slip(LOST_PRECISION).edit("in_float32", {EXPIT: "torch.sigmoid(z.float())"})
sigmoid.also_right().edit("textbook", {EXPIT: "1 / (1 + torch.exp(-z))"})
sigmoid.also_right().edit("through_tanh", {EXPIT: "(1 + torch.tanh(z.clamp(-60, 60) / 2)) / 2"})


# The formulas

SYMBOLS = [
    Symbol("X", "N D", rows="x", aliases=("data",)),
    Symbol("t", "N", "sign", aliases=("targets",)),
    Symbol("w", "D"),
    Symbol("z", "N", means="Xw"),
    Symbol("m", "N", means=r"t \odot (Xw)"),
]
WRONG_WAY = "A sample on the right side should cost little. Look at the sign in the exponent."
NOT_NEGATED = "This is the log-likelihood, which we would maximise. A loss is never negative."

log_loss = Formula(
    "signed_loss_formula",
    SYMBOLS,
    describes=lambda ref, X, t, w: ref.logistic_loss_torch(*map(torch.tensor, (X, t, w))),
    forbid={
        "prod": "Take the logarithm inside, so that the product becomes a sum.",
        "sigmoid": "Put in the definition of the sigmoid, and simplify.",
        "logsigmoid": "Put in the definition of the sigmoid, and simplify.",
    },
)
log_loss.mistake(WRONG_WAY).value("wrong_way", r"\sum_n \log(1 + e^{m_n})")
log_loss.mistake(NOT_NEGATED).value("not_negated", r"-\sum_n \log(1 + e^{-m_n})")
log_loss.mistake("The targets play no part here.").value("no_target", r"\sum_n \log(1 + e^{-z_n})")
log_loss.also_right().value("plain_text", "sum(log(1 + exp(-t * (X @ w))))")
log_loss.also_right().value("as_a_fraction", r"-\sum_{i=1}^N \ln \frac{1}{1 + \exp(-m_i)}")

derivation = Formula(
    "signed_gradient_formula",
    SYMBOLS,
    describes=lambda ref, X, t, w: ref.logistic_gradient_torch(*map(torch.tensor, (X, t, w))),
    derivative_of="signed_loss_formula",
)
DOWNHILL = "This points downhill. The exponent's minus sign comes out with the chain rule."
SURE_PULL = "Here the samples that are already right pull hardest. Look at the sigmoid's argument."
NO_TARGET = "The chain rule brings out each sample's target as well as its x."
derivation.mistake(DOWNHILL).value("downhill", r"\sum_n \sigma(-m_n) t_n x_n")
derivation.mistake(SURE_PULL).value("sure_samples_pull", r"-\sum_n \sigma(m_n) t_n x_n")
derivation.mistake(NO_TARGET).value("no_target", r"-\sum_n \sigma(-m_n) x_n")
derivation.also_right().value("as_a_fraction", r"-\sum_n \frac{t_n x_n}{1 + e^{t_n w^T x_n}}")
derivation.also_right().value("plain_text", "X.T @ (t * (sigmoid(m) - 1))")


# logistic_loss_torch

SMOOTH = "`F.logsigmoid` and `torch.logaddexp` are just as safe, and have the right slope at 0."
loss = Exercise(
    "logistic_loss_torch",
    moderate.times(3).tensors(),
    moderate.sized(N=1).times(1).tensors(),
    title="its value",
    compare=SINGLE,
)
loss.part(
    "its gradient by autograd",
    moderate.times(1).tensors("w"),
    batch.where(lambda targets: targets.sum() != 0).scaled(w=0.0).times(1).tensors("w"),
    share=0.2,
    compare=SINGLE,
    call=by_autograd,
    hint=f"{DETACHED} If it fails only at w = 0, the cause is a kink, as in `abs`, `relu` or "
    f"`clamp`. {SMOOTH}",
)
loss.part(
    "float64 precision", moderate.times(2).tensors(), share=0.1, compare=DOUBLE, hint=LOST_PRECISION
)
loss.part(
    "huge margins",
    huge,
    share=0.2,
    compare=SINGLE,
    hint="`exp` overflows here, and probabilities round to 0. Use a safe building block.",
)

TOTAL = "-F.logsigmoid(margins).sum()"
loss.mistake("This is the mean over the samples. The exercise asks for the sum.").edit(
    "averaged", {".sum()": ".mean()"}
)
loss.mistake(NOT_NEGATED).edit("not_negated", {"-F.": "F."})
loss.mistake(WRONG_WAY).edit("wrong_way", {"(margins)": "(-margins)"})
loss.mistake(BROADCAST).edit("broadcast", {"targets * (": "targets[:, None] * ("})
loss.mistake("PyTorch's binary cross-entropy is for labels of 0 and 1, not -1 and +1.").edit(
    "targets_as_labels",
    {TOTAL: "F.binary_cross_entropy_with_logits(data @ w, targets, reduction='sum')"},
)
for name, pair in {
    "plain_0_first": "0, -margins",
    "plain_0_second": "-margins, 0",
    "plain_float_first": "0.0, -margins",
    "plain_float_second": "-margins, 0.0",
}.items():
    loss.mistake(
        "`torch.logaddexp` takes two tensors, and no plain number. `torch.zeros_like` makes zeros."
    ).edit(name, {TOTAL: f"torch.logaddexp({pair}).sum()"})
loss.unstable("`exp` overflows before the logarithm can undo it. Do both in one call.").edit(
    "overflowing_exp", {TOTAL: "torch.log(1 + torch.exp(-margins)).sum()"}
)
loss.unstable(
    "The values are right, but `relu` and `abs` have kinks at 0, so autograd gets a wrong slope at "
    f"w = 0, where training starts. {SMOOTH}"
).edit("kinked", {TOTAL: "(torch.relu(-margins) + torch.log1p(torch.exp(-margins.abs()))).sum()"})
loss.slip(DETACHED).edit("detached", {".sum()": ".sum().item()"})
loss.slip(LOST_PRECISION).edit("in_float32", {"(data @ w)": "(data.float() @ w.float())"})
loss.also_right().edit("by_softplus", {TOTAL: "F.softplus(-margins).sum().reshape(1)"})


@loss.also_right()
def looped(X, t, w):
    return sum(torch.logaddexp(torch.tensor(0.0), -t[n] * (X[n] @ w)) for n in range(len(t)))


@loss.also_right()
def as_cross_entropy(data, targets, w):
    return F.binary_cross_entropy_with_logits(data @ w, (targets + 1) / 2, reduction="sum")


# logistic_gradient_torch

gradient = Exercise(
    "logistic_gradient_torch",
    moderate.times(3).tensors(),
    moderate.sized(N=1).times(1).tensors(),
    compare=SINGLE,
    call=without_autograd,
)
gradient.part(
    "float64 precision",
    moderate.times(2).tensors(),
    share=0.15,
    compare=DOUBLE,
    call=without_autograd,
    hint=LOST_PRECISION,
)
gradient.part(
    "huge margins",
    huge,
    share=0.2,
    compare=SINGLE,
    call=without_autograd,
    hint="Something overflows here. Simplify until no exponential is left outside the sigmoid.",
)

gradient.mistake(DOWNHILL).edit("downhill", {"-data.T": "data.T"})
gradient.mistake(SURE_PULL).edit("sure_samples_pull", {"(-targets": "(targets"})
gradient.mistake(NO_TARGET).edit("no_target", {"(targets * doubts)": "doubts"})
gradient.mistake("This is the gradient of the mean. Our loss is the sum over the samples.").edit(
    "of_the_mean", {"* doubts)": "* doubts) / len(data)"}
)
gradient.mistake(BROADCAST).edit("broadcast", {"(-targets": "(-targets[:, None]"})
gradient.slip(LOST_PRECISION).edit("in_float32", {"* doubts)": "* doubts.float())"})


@gradient.mistake("Autograd is switched off here. Turn your formula into code.")
def asks_autograd(ref, data, targets, w):
    w = w.clone().requires_grad_()
    ref.logistic_loss_torch(data, targets, w).backward()
    return w.grad


@gradient.unstable("On a badly wrong sample this is inf / inf. The sigmoid avoids that.")
def inline_ratio(data, targets, w):
    odds = torch.exp(-targets * (data @ w))
    return -data.T @ (targets * odds / (1 + odds))


@gradient.also_right()
def sample_by_sample(X, t, w):
    total = torch.zeros_like(w)
    for x, target in zip(X, t, strict=True):
        total -= target * x / (1 + torch.exp(target * x.dot(w)))
    return total


@gradient.also_right()
def from_labels(data, targets, w):
    return ((torch.sigmoid(data @ w) - (targets > 0).double())[:, None] * data).sum(dim=0)


# classify_torch


def informative(data, w):
    """No score is near 0, one lies between 0 and 0.5, and one between -1 and 0."""
    scores = data @ w
    return abs(scores).min() > 1e-3 and all((abs(scores - at) < 0.25).any() for at in (0.25, -0.5))


classify = Exercise(
    "classify_torch", batch.without("targets").where(informative).times(3).tensors()
)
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
classify.mistake("The threshold 0.5 is for probabilities. For scores, what matches it?").edit(
    "score_against_half", {"< 0": "< 0.5"}
)
classify.slip("A score of exactly 0 is class +1.").edit("tie_to_negative", {"< 0": "<= 0"})


@classify.slip("`sign` gives 0 for a score of 0, and 0 is not a class.")
def plain_sign(data, w):
    return torch.sign(data @ w)


@classify.also_right()
def by_probability(ref, data, w):
    return 2 * (ref.sigmoid_torch(data @ w) >= 0.5).int() - 1


@classify.also_right()
def one_at_a_time(data, w):
    return torch.tensor([1 if x @ w >= 0 else -1 for x in data])


# train_torch


def training_accuracy(output, data, targets, **settings):
    return (targets * data.dot(output) > 0).mean()


run = samples.but(lr=Uniform(low=0.05, high=0.15), n_iter=OneOf(3, 1, 10))
resumed = run.but(w0=Normal("D")).where(lambda w0: abs(w0).min() > 0.3)
line_data, line_targets = load_clusters(bias=True)

train = Exercise("train_torch", resumed.times(3).tensors(), title="steps from w0", compare=SINGLE)
train.part(
    "the penalty",
    resumed.but(l2=Uniform(low=1.5, high=3)).times(2).tensors(),
    share=0.2,
    compare=SINGLE,
    hint="The penalty adds `l2` times each weight to the gradient, except for the bias.",
)
train.part(
    "the start from zeros, in float64",
    run.but(n_iter=3).where(lambda targets: targets.sum() != 0).times(2).tensors(),
    share=0.15,
    compare=DOUBLE,
    hint="Without `w0`, start from D zeros. Keep every tensor in the dtype of `data`.",
)
train.part(
    "accuracy on the clusters",
    Inputs(data=line_data, targets=line_targets, lr=0.002, n_iter=8, w0=np.array([0.5, -1.0]))
    .times(1)
    .tensors(),
    share=0.15,
    measure=training_accuracy,
    compare=AtLeast(0.95),
)

SLOPE = "logistic_gradient_torch(data, targets, w)"
train.mistake("These steps climb the loss. The gradient points uphill.").edit(
    "ascent", {"w - lr": "w + lr"}
)
train.mistake("The steps are N times too short. Our loss is a sum, so do not average.").edit(
    "averaged", {SLOPE: f"{SLOPE} / len(data)"}
)
train.slip("The bias is penalised here. Leave the first weight out of the penalty.").edit(
    "bias_penalised", {"strengths[0] = 0": "pass"}
)
train.slip("The penalty is twice too strong. Its 1/2 cancels the 2 from the square.").edit(
    "doubled_penalty", {"(w, l2)": "(w, 2 * l2)"}
)
train.slip("`w = w0` makes no copy, so `-=` changes the caller's tensor.").edit(
    "changes_w0", {"w = w - lr": "w -= lr"}
)
train.slip("`torch.zeros` gives float32 unless told otherwise, and the data is float64.").edit(
    "float32_start", {"data.new_zeros": "torch.zeros"}
)
STEP = f"w = w - lr * ({SLOPE} + strengths * w)"
ALIAS = "pen = w; pen[0] = 0"
for order, step in {
    "before": f"{ALIAS}; w = w - lr * ({SLOPE} + l2 * pen)",
    "after": f"slope = {SLOPE}; {ALIAS}; w = w - lr * (slope + l2 * pen)",
}.items():
    for start in ("w0", "w0.clone()"):
        train.mistake(
            "The bias itself is set to 0 at every step. An assignment such as `pen = w` makes no "
            "copy, so `pen[0] = 0` changes `w` too. Use `.clone()`."
        ).edit(
            f"bias_wiped_{order}_gradient{'_on_a_copy' * (start != 'w0')}",
            {STEP: step, "else w0": f"else {start}"},
        )
NEVER_RESET = "`backward` adds to `.grad`, so old gradients pile up. Reset them at each step."


@train.mistake(NEVER_RESET)
def never_reset(ref, data, targets, lr=0.001, n_iter=1000, l2=0.0, w0=None):
    w = (torch.zeros_like(data[0]) if w0 is None else w0.clone()).requires_grad_()
    for _ in range(n_iter):
        (ref.logistic_loss_torch(data, targets, w) + l2 / 2 * w[1:] @ w[1:]).backward()
        with torch.no_grad():
            w -= lr * w.grad
    return w.detach()


@train.also_right()
def with_an_optimiser(ref, X, t, lr=0.001, n_iter=1000, l2=0.0, w0=None):
    w = nn.Parameter(torch.zeros(X.size(1)).double() if w0 is None else w0.clone())
    optimiser = torch.optim.SGD([w], lr=lr)
    for _ in range(n_iter):
        optimiser.zero_grad()
        (ref.logistic_loss_torch(X, t, w) + 0.5 * l2 * w[1:].norm() ** 2).backward()
        optimiser.step()
    return w


@train.also_right()
def in_place_on_a_copy(ref, data, targets, lr=0.001, n_iter=1000, l2=0.0, w0=None):
    w = torch.zeros_like(data[0]) if w0 is None else w0.clone()
    for _ in range(n_iter):
        slope = ref.logistic_gradient_torch(data, targets, w)
        slope[1:] += l2 * w[1:]
        w -= lr * slope
    return w


# mended_log_likelihood

tables = Inputs(
    _x=Normal("N"), _t=Targets("N"), table=lambda _x, _t: np.c_[_x, _t], w=Normal("2")
).where(lambda w: abs(w).min() > 0.2)
mended = Exercise(
    "mended_log_likelihood", tables.times(3).tensors(), title="its value", compare=SINGLE
)
mended.part(
    "its gradient by autograd",
    tables.times(2).tensors("w"),
    share=0.25,
    compare=SINGLE,
    call=by_autograd,
    hint=DETACHED,
)


@mended.mistake("The bug is still there. Print the shape of every tensor along the way.")
def unchanged(ref, table, w):
    return ref.colleague_log_likelihood(table, w)


@mended.mistake("Dividing by N mends the value at w = 0 only. Why were there N times too many?")
def rescaled(ref, table, w):
    return ref.colleague_log_likelihood(table, w) / len(table)


mended.mistake("This is the loss. `maximise` wants the log-likelihood, its negative.").edit(
    "negated", {"return F.": "return -F."}
)
mended.slip(DETACHED).edit("detached", {".sum()": ".sum().detach()"})


@mended.also_right()
def both_as_columns(table, w):
    x, t = table[:, :1], table[:, 1:]
    return torch.sigmoid(t * (w[0] + w[1] * x)).log().sum()


@mended.also_right()
def from_the_loss(ref, rows, w):
    data = torch.column_stack([torch.ones(len(rows)), rows[:, 0]])
    return -ref.logistic_loss_torch(data, rows[:, 1], w)


# train_softmax_torch


def parameters(answer, **inputs):
    model = answer(*inputs.values())
    if getattr(model, "weight", None) is None or getattr(model, "bias", None) is None:
        raise TypeError("return the `nn.Linear` itself, with its weight and its bias.")
    return {"weight": model.weight.detach(), "bias": model.bias.detach()}


def class_scores(answer, data, **settings):
    model = answer(data, *settings.values())
    return model(data.to(model.weight.dtype)).detach()


def share_right(output, labels, **settings):
    return (output.argmax(axis=1) == labels).mean()


lessons = Inputs(
    data=Normal("N D"),
    labels=Labels("N", "K"),
    n_classes=lambda K: K,
    lr=Uniform(low=0.05, high=0.15),
    n_iter=OneOf(3, 2, 6),
).sized(N=11)
flowers, species = load_iris()
# One flower in five keeps the practice cases small.
flowers, species = ((flowers - flowers.mean(0)) / flowers.std(0)).round(2)[::5], species[::5]

softmax = Exercise(
    "train_softmax_torch",
    lessons.times(3).tensors(),
    title="steps from zero",
    compare=SINGLE,
    call=parameters,
)
# Also the part's hint, since float32 digits differ between processors and may match no mistake.
SINGLE_LAYER = f"{LOST_PRECISION} Make the layer float64, and leave the data as it is."
softmax.part(
    "float64 precision",
    lessons.times(1).tensors(),
    share=0.15,
    compare=DOUBLE,
    call=parameters,
    hint=SINGLE_LAYER,
)
softmax.part(
    "accuracy on Iris",
    Inputs(data=flowers, labels=species, n_classes=3, lr=0.05, n_iter=10).times(1).tensors(),
    share=0.2,
    call=class_scores,
    measure=share_right,
    compare=AtLeast(0.85),
)

softmax.mistake(NEVER_RESET).edit("never_reset", {"optimiser.zero_grad()": "pass"})
softmax.mistake("`cross_entropy` averages unless told otherwise. Our loss is the sum.").edit(
    "averaged", {', reduction="sum"': ""}
)
softmax.mistake("`cross_entropy` applies the softmax itself. Give it the raw scores.").edit(
    "softmax_twice", {"layer(data)": "layer(data).softmax(dim=1)"}
)
softmax.mistake("The weights never moved. Who applies the gradient?").edit(
    "no_step", {"optimiser.step()": "pass"}
)
# A layer made in float32 and then converted starts from other random numbers.
for suffix, made in {"": ", dtype=data.dtype)", "_converted": ").double()"}.items():
    for name, zeroing, hint in [
        (
            "random_start",
            "pass",
            "The layer starts at random values. Zero its weight and its bias.",
        ),
        ("random_bias", "nn.init.zeros_(layer.weight)", "The bias starts at random. Zero it too."),
    ]:
        softmax.mistake(hint).edit(
            name + suffix, {"nn.init.zeros_(parameter)": zeroing, ", dtype=data.dtype)": made}
        )
softmax.mistake("`nn.Linear` is float32 unless told otherwise, and the data is float64.").edit(
    "float32_layer", {", dtype=data.dtype": ""}
)
softmax.slip(SINGLE_LAYER).edit(
    "in_float32", {", dtype=data.dtype": "", "layer(data)": "layer(data.float())"}
)
softmax.also_right().edit(
    "converted_layer",
    {
        ", dtype=data.dtype)": ").double()",
        "nn.init.zeros_(parameter)": "parameter.data.fill_(0)",
        'F.cross_entropy(layer(data), labels, reduction="sum")': (
            "(len(data) * nn.CrossEntropyLoss()(layer(data), labels))"
        ),
    },
)


@softmax.also_right()
def by_closed_form(X, y, k, step, steps):
    model = nn.Linear(X.size(1), k, dtype=torch.float64).requires_grad_(False)
    model.weight.zero_()
    model.bias.zero_()
    for _ in range(steps):
        errors = model(X).softmax(dim=1) - F.one_hot(y, k)
        model.weight -= step * errors.T @ X
        model.bias -= step * errors.sum(dim=0)
    return model
