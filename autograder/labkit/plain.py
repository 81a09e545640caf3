"""Plain data: the only form in which values are compared, stored or sent between processes."""

import dataclasses
import json
import numbers
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MAX_NUMBERS = 1_000_000
MAX_DEPTH = 8
NUMERIC = "biuf"


@dataclasses.dataclass(frozen=True)
class Tensor:
    """A PyTorch tensor, held without PyTorch."""

    array: Array
    requires_grad: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.array, np.ndarray):
            raise TypeError("a tensor holds an array")


@dataclasses.dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    description: str


def to_plain(value: Any, depth: int = 0) -> Any:
    """Copy a value, leaving behind any behaviour that it has, such as its own `__eq__`."""
    torch = sys.modules.get("torch")
    if value is None or type(value) in (bool, float, str):
        return value
    if torch is not None and isinstance(value, torch.Tensor):
        array = to_plain(value.detach().cpu().numpy())
        return array if isinstance(array, Opaque) else Tensor(array, value.requires_grad)
    if isinstance(value, np.ndarray):
        if value.size > MAX_NUMBERS or value.ndim > MAX_DEPTH:
            return Opaque(f"an array of shape {value.shape}")
        if value.dtype.kind not in NUMERIC:
            return to_plain(value.tolist(), depth + 1)
        return np.array(value, dtype=float if value.itemsize > 8 else None)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral) and int(value).bit_length() < 64:
        return int(value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return float(value)
    if depth < MAX_DEPTH and hasattr(type(value), "__array__"):  # such as a pandas Series
        return to_plain(np.asarray(value), depth + 1)
    if depth < MAX_DEPTH and isinstance(value, list | tuple) and len(value) <= MAX_NUMBERS:
        return [to_plain(item, depth + 1) for item in value]
    if depth < MAX_DEPTH and isinstance(value, dict) and "$" not in value:
        return {str(key): to_plain(item, depth + 1) for key, item in value.items()}
    return Opaque(f"a value of type {type(value).__name__}")


def to_native(value: Any) -> Any:
    """A fresh copy of a plain value, as a student's function expects it."""
    if isinstance(value, Tensor):
        import torch

        return torch.from_numpy(value.array.copy()).requires_grad_(value.requires_grad)
    if isinstance(value, list):
        return [to_native(item) for item in value]
    if isinstance(value, dict):
        return {key: to_native(item) for key, item in value.items()}
    return value.copy() if isinstance(value, np.ndarray) else value


def as_array(value: Any) -> Array | None:
    """The numbers in a plain value, or None if it is not a block of numbers."""
    if isinstance(value, Tensor):
        return value.array
    if isinstance(value, list):
        rows = [row for item in value if (row := as_array(item)) is not None]
        is_block = len(rows) == len(value) and len({row.shape for row in rows}) <= 1
        return np.array(rows) if is_block else None
    if isinstance(value, np.ndarray | bool | int | float):
        array = np.asarray(value)
        return array if array.dtype.kind in NUMERIC else None
    return None


def without_torch(value: Any) -> Any:
    return value.array if isinstance(value, Tensor) else value


def dumps(value: Any) -> str:
    """JSON for plain values and for dataclasses made of them."""
    return json.dumps(value, default=_tagged, separators=(",", ":"))


def loads(text: str | bytes, classes: Iterable[type] = ()) -> Any:
    """Read what `dumps` wrote. Only the dataclasses listed are ever built."""
    builders: dict[str, Callable[..., Any]] = {"array": _array}
    builders.update({kind.__name__: kind for kind in (Tensor, Opaque, *classes)})

    def build(fields: dict[str, Any]) -> Any:
        return builders[fields.pop("$")](**fields) if "$" in fields else fields

    return json.loads(text, object_hook=build)


def _tagged(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        data = value.ravel().tolist()
        return {"$": "array", "dtype": value.dtype.name, "shape": value.shape, "data": data}
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {"$": type(value).__name__, **fields}


def _array(dtype: str, shape: list[int], data: list[float]) -> Array:
    if np.dtype(dtype).kind not in NUMERIC:
        raise ValueError(f"{dtype} is not a type of number")
    return np.array(data, dtype=dtype).reshape(shape)
