"""Recipes for random inputs, with named dimensions that all differ in size."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from labkit.plain import Array, Tensor, to_plain
from logitlab.errors import UserError

Sizes = dict[str, int]
Draw = dict[str, Any]
DECIMALS = 2  # a failing example can be worked by hand
MAX_REJECTIONS = 2000


@dataclass(frozen=True)
class Random:
    """An array whose `shape` names its dimensions, as in "N D". An empty shape is one number."""

    shape: str = ""

    def dimensions(self) -> list[str]:
        return [name for name in self.shape.split() if not name.isdigit()]

    def draw(self, rng: Generator, sizes: Sizes) -> Any:
        shape = tuple(sizes.get(name) or int(name) for name in self.shape.split())
        values = self.sample(rng, shape, sizes)
        return values if shape else values.item()

    def sample(self, rng: Generator, shape: tuple[int, ...], sizes: Sizes) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class Normal(Random):
    mean: float = 0.0
    sd: float = 1.0

    def sample(self, rng: Generator, shape: tuple[int, ...], sizes: Sizes) -> Array:
        return rng.normal(self.mean, self.sd, shape).round(DECIMALS) + 0.0


@dataclass(frozen=True)
class Uniform(Random):
    low: float = 0.0
    high: float = 1.0

    def sample(self, rng: Generator, shape: tuple[int, ...], sizes: Sizes) -> Array:
        steps = rng.integers(0, 101, shape)
        return np.asarray(self.low + (self.high - self.low) * steps / 100).round(12)


@dataclass(frozen=True)
class Integers(Random):
    low: int = -3
    high: int = 3  # included

    def sample(self, rng: Generator, shape: tuple[int, ...], sizes: Sizes) -> Array:
        return rng.integers(self.low, self.high + 1, shape)


@dataclass(frozen=True)
class Labels(Random):
    """Integers from 0 to `classes` - 1. Every class appears if there is room."""

    classes: int | str = 2

    def dimensions(self) -> list[str]:
        return super().dimensions() + ([self.classes] if isinstance(self.classes, str) else [])

    def sample(self, rng: Generator, shape: tuple[int, ...], sizes: Sizes) -> Array:
        classes = sizes[self.classes] if isinstance(self.classes, str) else self.classes
        count = int(np.prod(shape))
        labels = np.concatenate([rng.permutation(classes), rng.integers(classes, size=count)])
        return rng.permutation(labels[:count]).reshape(shape)


@dataclass(frozen=True)
class Targets(Random):
    """-1.0 and +1.0, both present."""

    def sample(self, rng: Generator, shape: tuple[int, ...], sizes: Sizes) -> Array:
        return 2.0 * Labels().sample(rng, shape, sizes) - 1.0


class OneOf:
    """Each of the values in turn, one a draw."""

    def __init__(self, *values: Any) -> None:
        self.values = values


@dataclass(frozen=True)
class HeldOut:
    """An input that only `measure` receives. It never reaches the student's process."""

    recipe: Any


@dataclass(frozen=True)
class _Recipe:
    named: dict[str, Any]
    sizes: Sizes
    draws: int = 4
    steps: tuple[Callable[[Draw, Draw], Draw | None], ...] = ()


class Inputs:
    """The arguments of a function, by name.

    Each is a `Random`, a `OneOf`, a constant, or a function of `rng`, `draw` (its number), `ref`
    (the solution), the dimensions and the earlier inputs, which it asks for by its parameters'
    names. A name that starts with an underscore is a step on the way, and is not passed on.
    """

    def __init__(self, **named: Any) -> None:
        self._recipe = _Recipe(named, {}, draws=4 if named else 1)

    def but(self, **named: Any) -> Self:
        """With some inputs replaced or added."""
        return self._with(named=self._recipe.named | named)

    def without(self, *names: str) -> Self:
        return self._with(named={k: v for k, v in self._recipe.named.items() if k not in names})

    def sized(self, **sizes: int) -> Self:
        """With some dimensions fixed, as in `sized(N=1)`."""
        return self._with(sizes=self._recipe.sizes | sizes)

    def times(self, draws: int) -> Self:
        return self._with(draws=draws)

    def scaled(self, **factors: float) -> Self:
        return self._then(lambda draw, _: draw | {k: draw[k] * f for k, f in factors.items()})

    def where(self, condition: Callable[..., Any]) -> Self:
        """Only draws that meet a condition, such as having no score near a threshold."""
        return self._then(lambda draw, more: draw if call_with(condition, more | draw) else None)

    def tensors(self, requires_grad: str = "") -> Self:
        """With arrays passed as PyTorch tensors. Put this last."""

        def convert(draw: Draw, _: Draw) -> Draw:
            arrays = {name: item for name, item in draw.items() if isinstance(item, np.ndarray)}
            return draw | {k: Tensor(v, k in requires_grad.split()) for k, v in arrays.items()}

        return self._then(convert)

    def draw(self, rng: Generator, ref: object) -> Iterator[tuple[Draw, Draw]]:
        """Each draw's inputs, and what is held out from them. The first is the smallest."""
        named = self._recipe.named
        for number in range(self._recipe.draws):
            attempts = (self._attempt(rng, ref, number) for _ in range(MAX_REJECTIONS))
            if (draw := next((found for found in attempts if found is not None), None)) is None:
                raise UserError(f"No draw of {', '.join(named)} meets the `where` condition.")
            kept = {name: value for name, value in draw.items() if not name.startswith("_")}
            held = {name: kept.pop(name) for name in named if isinstance(named[name], HeldOut)}
            yield kept, held

    def _attempt(self, rng: Generator, ref: object, number: int) -> Draw | None:
        sizes = self._sizes(rng, number)
        context = {"rng": rng, "ref": ref, "draw": number, **sizes}
        draw: Draw = {}
        for name, recipe in self._recipe.named.items():
            recipe = recipe.recipe if isinstance(recipe, HeldOut) else recipe
            if isinstance(recipe, Random):
                value = recipe.draw(rng, sizes)
            elif isinstance(recipe, OneOf):
                value = recipe.values[number % len(recipe.values)]
            else:
                value = call_with(recipe, context | draw) if callable(recipe) else recipe
            draw[name] = value if name.startswith("_") else to_plain(value)
        for step in self._recipe.steps:
            if (stepped := step(draw, context)) is None:
                return None
            draw = stepped
        return draw

    def _sizes(self, rng: Generator, number: int) -> Sizes:
        """The first-named dimension is the largest, but in the third draw it is the smallest."""
        fixed = self._recipe.sizes
        recipes = (r.recipe if isinstance(r, HeldOut) else r for r in self._recipe.named.values())
        names = [name for r in recipes if isinstance(r, Random) for name in r.dimensions()]
        free = [name for name in dict.fromkeys(names) if name not in fixed]
        pool = [size for size in range(2, 9 + len(names)) if size not in fixed.values()]
        if number == 0:
            ascending = pool[: len(free)] if len(free) > 1 else pool[1:2]
        else:
            ascending = sorted(rng.choice(pool[1:], len(free), replace=False).tolist())
        sizes = ascending if number == 2 else ascending[-1:] + ascending[:-1]
        return fixed | dict(zip(free, sizes, strict=False))

    def _then(self, step: Callable[[Draw, Draw], Draw | None]) -> Self:
        return self._with(steps=(*self._recipe.steps, step))

    def _with(self, **changes: Any) -> Self:
        changed = type(self)()
        changed._recipe = replace(self._recipe, **changes)
        return changed


def call_with(function: Callable[..., Any], available: Draw) -> Any:
    """Call a function with whichever of the available values its parameters name."""
    wanted = inspect.signature(function).parameters
    if missing := [name for name in wanted if name not in available]:
        raise UserError(f"A function asks for {missing[0]!r}, but there is only {[*available]}.")
    return function(**{name: available[name] for name in wanted})
