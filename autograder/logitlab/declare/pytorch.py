"""What the checks of PyTorch exercises share. The hooks are shipped to students as source."""

from typing import Any

from labkit.compare import Close
from labkit.plain import Array

# An answer computed in float32 passes the first and fails the second.
SINGLE = Close(rtol=1e-4, atol=1e-4)
DOUBLE = Close(rtol=1e-10, atol=1e-11)

LOST_PRECISION = (
    "Only about 7 digits are right, so something is float32. Look for `.float()`, or for a new "
    "tensor made without a `dtype`."
)
DETACHED = (
    "The result has lost its link to the input, so autograd cannot differentiate it. Look for "
    "`.item()`, `float(...)`, `.detach()`, NumPy or `torch.tensor(...)`."
)


def with_ones(_features: Array) -> Array:
    """An input recipe: the hidden input `_features`, with ones in its first column."""
    data = _features.astype(float)
    data[:, 0] = 1
    return data


def by_autograd(answer: Any, **inputs: Any) -> Any:
    """A `call` hook: the gradient of the answer's sum by the one input that requires it."""
    (leaf,) = (item for item in inputs.values() if getattr(item, "requires_grad", False))
    result = answer(*inputs.values())
    if getattr(result, "requires_grad", False):
        result.sum().backward()
    if leaf.grad is None:
        raise ValueError("autograd finds no path from the input to the result.")
    return leaf.grad


def without_autograd(answer: Any, **inputs: Any) -> Any:
    """A `call` hook for a gradient that is to be worked out by hand."""
    import torch

    with torch.no_grad():
        return answer(*inputs.values())
