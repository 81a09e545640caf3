"""A question whose answer is a typed formula."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.random import Generator

from labkit import formulas
from labkit.formulas import Symbol
from logitlab.declare.exercise import Exercise
from logitlab.declare.reference import Reference
from logitlab.declare.variants import Kind
from logitlab.errors import UserError

FORMULA_SUFFIX = "_formula"


class Formula(Exercise):
    """Its mistakes and other right answers are given as values: `.value(name, r"...")`.

    describes: a function of `ref` and the symbols (`theta` for \\theta, `lambda_` for \\lambda)
        that computes the same thing in code. The audit holds the reference formula to it.
    derivative_of, by: a formula, or the name of another answer, whose numeric derivative by that
        symbol the audit holds the reference formula to.
    forbid, require, solves: see `labkit.formulas.freeze`.
    """

    def __init__(
        self,
        name: str,
        symbols: Sequence[Symbol],
        *,
        describes: Callable[..., Any],
        derivative_of: str = "",
        by: str = "w",
        forbid: Mapping[str, str] | None = None,
        require: Mapping[str, str] | None = None,
        solves: str = "",
    ) -> None:
        if not name.endswith(FORMULA_SUFFIX):
            raise UserError(f"The name of a formula ends in {FORMULA_SUFFIX}, and {name} does not.")
        super().__init__(name, title="formula")
        self.symbols, self.describes = symbols, describes
        self.derivative_of, self.by = derivative_of, by
        self._rules: dict[str, Any] = {"forbid": forbid, "require": require, "solves": solves}

    def question(self, reference: Reference, rng: Generator) -> dict[str, Any]:
        solution = reference.solution(self.name)
        mistakes = [
            (variant.name, variant.hint, reference.with_cell(variant.write(solution))[self.name])
            for variant in self.variants_of(Kind.MISTAKE)
        ]
        try:
            text = reference.namespace[self.name]
            return formulas.freeze(self.symbols, text, mistakes, rng, **self._rules)
        except ValueError as error:
            raise UserError(f"{self.name}: {error}") from error
