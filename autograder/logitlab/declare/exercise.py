"""An exercise, declared once: its inputs, parts, known mistakes and other right answers."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from labkit.compare import Close, Comparison
from logitlab.declare.inputs import Inputs
from logitlab.declare.variants import Kind, Variant, Writer, definition
from logitlab.errors import UserError

Hook = Callable[..., Any]
# The first part keeps at least this, so that a wrong formula earns at most the rest.
MAIN_SHARE = 0.5


@dataclass(frozen=True)
class Part:
    name: str
    inputs: tuple[Inputs, ...]
    share: float
    compare: Comparison
    hint: str
    call: str
    measure: str


class Exercise:
    """The checks on the answer cell that defines `name`. The arguments describe its main part.

    `call(answer, **inputs)` replaces the direct call, and runs beside the student's code.
    `measure(output, **inputs)` turns an output into what is compared, and runs in the judge.
    It may raise an AssertionError to fail the output in its own words.
    Students can read both, and both may use only `np` and what they import themselves.
    """

    def __init__(
        self,
        name: str,
        *inputs: Inputs,
        title: str = "ordinary inputs",
        compare: Comparison | None = None,
        hint: str = "",
        call: Hook | None = None,
        measure: Hook | None = None,
    ) -> None:
        self.name = name
        self.variants: dict[str, Variant] = {}
        self.equivalents: dict[str, str] = {}
        self.parts: list[Part] = []
        inputs = inputs or (Inputs(),)
        self.part(title, *inputs, share=0, compare=compare, hint=hint, call=call, measure=measure)

    def part(
        self,
        name: str,
        *inputs: Inputs,
        share: float,
        compare: Comparison | None = None,
        hint: str = "",
        call: Hook | None = None,
        measure: Hook | None = None,
    ) -> None:
        """A further part, whose share of the points comes out of the main part's."""
        hooks = (ast.unparse(definition(hook)) if hook else "" for hook in (call, measure))
        self.parts.append(Part(name, inputs, share, compare or Close(), hint, *hooks))
        if not inputs:
            raise UserError(f"The part {name!r} of {self.name} has no inputs.")
        if self.shares()[0] < MAIN_SHARE:
            raise UserError(f"The further parts of {self.name} take more than half of its points.")

    def shares(self) -> list[float]:
        further = [part.share for part in self.parts[1:]]
        return [round(1 - sum(further), 6), *further]

    def mistake(self, hint: str) -> Writer:
        """A wrong answer. It earns at most half."""
        return Writer(self.name, self.variants, Kind.MISTAKE, hint)

    def slip(self, hint: str) -> Writer:
        """The right idea, wrong at an edge or in its form. It earns half or more, but not all."""
        return Writer(self.name, self.variants, Kind.SLIP, hint)

    def unstable(self, hint: str) -> Writer:
        """Right on paper, but not in floating point. It loses at most a quarter."""
        return Writer(self.name, self.variants, Kind.UNSTABLE, hint)

    def also_right(self) -> Writer:
        """A right answer, written differently from the solution."""
        return Writer(self.name, self.variants, Kind.RIGHT)

    def equivalent(self, *mutants: str, reason: str) -> None:
        """Record why mutants that `logitlab audit` lists are right answers too."""
        self.equivalents |= dict.fromkeys(mutants, reason)

    def variants_of(self, *kinds: Kind) -> list[Variant]:
        return [variant for variant in self.variants.values() if variant.kind in kinds]
