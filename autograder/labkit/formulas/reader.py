"""Every reading of each side of an answer, with the writer's own definitions in force."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from . import algebra
from .brackets import pair
from .chain import Statement, split
from .choices import Choices
from .context import Context
from .frames import Index, Term, shorthand
from .indices import tabulated
from .limits import MAX_READINGS, Budget, FormulaError, Misfit, Unreadable
from .meaning import meaning
from .scopes import Scoper
from .symbols import Shape, Symbol, axes, describe
from .syntax import Node, parse
from .tokens import Token, tokenize
from .vocabulary import Vocabulary

_INEQUALITY = "Give a formula, not an inequality. An indicator goes in brackets: [z > 0]."
_MAX_DEFINITIONS = 4  # in terms of one another


@dataclass
class Reading:
    """One way to take a side. Where it has no `term`, `error` says why."""

    context: Context
    tree: Node | None = None
    term: Term | None = None
    error: FormulaError | None = None


class Reader:
    """`wanted` is the shape of the answer, if known, and `solves` the symbol solved for."""

    def __init__(
        self,
        answer: str,
        vocabulary: Vocabulary,
        budget: Budget,
        wanted: Shape | None,
        solves: str = "",
    ) -> None:
        self.vocabulary, self.budget, self.wanted, self.solves = vocabulary, budget, wanted, solves
        tokens = tokenize(answer, vocabulary.aliases)
        self.statements = split(tokens)
        for statement in self.statements[-1:]:
            statement.put_label_first(solves)
        self.numpy_products = any(t.text in ("@", "dot") for t in tokens)
        self.numpy = self.numpy_products or any(
            t.type in ("MODULE", "TRANSPOSE", "KEYWORD") for t in tokens
        )
        self.definitions = {
            s.subject: s for s in self.statements if s.subject != solves and self._defines(s)
        }
        self._trees: dict[int, Node] = {}
        self._terms: dict[str, Term] = {}
        self._defining: list[str] = []

    def _defines(self, statement: Statement) -> bool:
        name = statement.subject
        symbol = self.vocabulary.symbols.get(name)
        given = (symbol and not symbol.means) or name in self.vocabulary.slices
        others = (s for s in self.statements if s.subject != name)
        return bool(name) and not given and any(s.mentions(name) for s in others)

    @cached_property
    def result(self) -> Statement:
        """The statement whose last side is the answer."""
        main = [s for s in self.statements if not s.aside]
        solved = f"{{{self.solves}}}"  # \hat{w} is the solution, though earlier lines mention it
        ends = [s for s in main if s.subject not in self.definitions or solved in s.subject]
        return ends[-1] if ends and not self._solves(main[-1], ends[-1]) else main[-1]

    def _solves(self, last: Statement, equation: Statement) -> bool:
        """In "d‖w‖ = 2, d = 2/‖w‖" the last statement is no definition, but the answer."""
        known = {*self.vocabulary.aliases, "T", last.subject}
        labelled = equation.subject or any(
            t.type == "NABLA" or (t.type == "NAME" and t.text not in known)
            for t in equation.sides[0]
        )
        if last is equation or labelled or len(equation.sides) == 1:
            return False
        return any(r.term and r.term.shape == self.wanted for r in self.readings(last.sides[-1]))

    def readings(self, side: list[Token]) -> Iterator[Reading]:
        """The usual reading comes first."""
        plans: deque[tuple[int, ...]] = deque([()])
        for _ in range(MAX_READINGS):
            choices = Choices(plans.popleft())
            context = Context(
                self.vocabulary,
                choices,
                self.budget,
                self._defined,
                self.numpy,
                self.numpy_products,
            )
            reading, self._terms = Reading(context), {}
            try:
                reading.tree = self._tree(side, context)
                if reading.tree.kind in ("relation", "both"):
                    raise Unreadable(_INEQUALITY, reading.tree.at)
                term = meaning(reading.tree, context)
                reading.term = _fitted(term, self.wanted, context)
            except FormulaError as error:
                reading.error = error
            yield reading
            plans += choices.others()
            if not plans:
                return
        raise Unreadable("This can be read in too many ways. Add brackets.", side[0].at)

    def _tree(self, side: list[Token], context: Context) -> Node:
        vocabulary = self.vocabulary
        if id(side) not in self._trees:
            self.budget.spend(200 * len(side))
            arrays = {*vocabulary.aliases, *self.definitions}
            self._trees[id(side)] = parse(pair(side, arrays, vocabulary.dimensions))

        def is_index(name: str) -> bool:
            return vocabulary.is_index(name) and name not in self.definitions

        return Scoper(is_index, context.choices, self.budget).read(self._trees[id(side)])

    def _defined(self, name: str, context: Context) -> Term | None:
        if name not in self.definitions:
            return self.vocabulary.shorthands.get(name)
        if name not in self._terms:
            statement = self.definitions[name]
            if name in self._defining or len(self._defining) == _MAX_DEFINITIONS:
                message = f"The definition of {name} is circular, or rests on too many others."
                raise Unreadable(message, statement.sides[0][0].at)
            self._defining.append(name)
            try:
                self._terms[name] = shorthand(self._define(statement, context))
            finally:
                self._defining.pop()
        return self._terms[name]

    def _define(self, statement: Statement, outer: Context) -> Term:
        """p_n = σ(wᵀx_n) defines the whole vector p, and S_{nn} = ... a diagonal matrix."""
        subscripts = [token for token in statement.sides[0][1:] if token.type == "NAME"]
        indices = {token.text: Index(token.text, token.at) for token in subscripts}
        context = replace(outer, bound=[], free=dict(indices))
        term = meaning(self._tree(statement.sides[-1], context), context)
        for letter in context.free.keys() - indices.keys():
            message = (
                f"{statement.subject} depends on {letter}, so give it {letter} as a subscript."
            )
            raise Unreadable(message, statement.sides[0][0].at)
        term = tabulated(term, list(indices.values()), context, as_rows=True) if indices else term
        if len(subscripts) > len(indices) and algebra.is_vector(term):
            dim = term.shape[0]
            return algebra.paired(np.multiply, term, algebra.identity(dim), (dim, dim))
        return term


def _fitted(term: Term, wanted: Shape | None, context: Context) -> Term:
    """An answer for each entry or column stands for the whole array, whichever way that lies."""
    if context.free:
        term = tabulated(term, sorted(context.free.values(), key=lambda i: i.letter), context)
    turnable = context.free or (context.numpy and len(axes(term.shape)) == 1)
    if turnable and wanted and wanted != term.shape == wanted[::-1]:
        return algebra.transposed(term)
    return term


def trusted(formula: str, vocabulary: Vocabulary, wanted: Shape | None = None) -> Term:
    """An author's formula, which must have one meaning."""
    reader = Reader(formula, vocabulary, Budget(np.inf), wanted)
    if not reader.statements:
        raise Unreadable("The formula is empty.")
    readings = list(reader.readings(reader.result.sides[-1]))
    first = contenders(readings, wanted)
    if first[1:]:
        raise disagreement(first[0], first[1])
    if not first[0].term:
        raise first[0].error or AssertionError
    return first[0].term


def contenders(readings: list[Reading], wanted: Shape | None) -> list[Reading]:
    """The readings that fit, less those that depart from convention without need."""
    sound = [r for r in readings if r.term]
    fitting = [r for r in sound if r.term and r.term.shape == wanted] or sound
    if not fitting:
        return readings[:1]

    def departures(reading: Reading) -> int:
        return sum(doubt.usual and option > 0 for doubt, option in reading.context.choices.made())

    fewest = min(map(departures, fitting))
    return [reading for reading in fitting if departures(reading) == fewest]


def disagreement(one: Reading, other: Reading) -> Unreadable:
    pairs = zip(one.context.choices.made(), other.context.choices.made(), strict=False)
    doubt = next(mine[0] for mine, theirs in pairs if mine != theirs)
    return Unreadable(doubt.advice, doubt.at)


@lru_cache(maxsize=256)
def vocabulary_of(symbols: tuple[Symbol, ...]) -> Vocabulary:
    vocabulary = Vocabulary(symbols)
    for name, symbol in vocabulary.symbols.items():
        if symbol.means:
            term = trusted(symbol.means, vocabulary, symbol.matrix_shape)
            if term.shape != symbol.matrix_shape:
                declared, meant = describe(symbol.matrix_shape), describe(term.shape)
                raise Misfit(f"{name} is declared as {declared}, but means {meant}.")
            vocabulary.shorthands[name] = shorthand(term)
    return vocabulary
