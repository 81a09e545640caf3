"""The limits on an answer, and the two ways in which reading it can fail."""

MAX_CHARACTERS = 4000
MAX_TOKENS = 1000
MAX_SIDES = 50
MAX_NESTING = 20
MAX_DEPTH = 100  # of the syntax tree, which brackets alone do not bound: x^T^T^T...
MAX_NESTED_SUMS = 3
MAX_FREE_INDICES = 2
MAX_TERMS = 1000
MAX_EXPONENT = 100
MAX_READINGS = 32

# Work is counted in array entries and never timed, so a verdict is the same on every machine.
MAX_WORK = 3_000_000
STEP_WORK = 1000  # what visiting one node costs, in entries

TOO_DEEP = "This is nested too deeply. Write it more simply."


class FormulaError(ValueError):
    """A formula has no value. `at` is the offset of the place to blame."""

    def __init__(self, message: str, at: int = 0) -> None:
        super().__init__(message)
        self.at = at


class Unreadable(FormulaError):
    """We cannot tell what was meant."""


class Misfit(FormulaError):
    """The meaning is clear, but the shapes or ranges do not fit together."""


class Budget:
    """The work that one answer may still cause."""

    def __init__(self, work: float = MAX_WORK, terms: float = MAX_TERMS) -> None:
        self.left, self.terms = work, terms
        self.depth = 0

    def __enter__(self) -> None:
        """Go one level down. Long products and definitions run deeper than their syntax shows."""
        if self.depth == MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        self.depth += 1

    def __exit__(self, *exception: object) -> None:
        self.depth -= 1

    def allow_terms(self, count: int, at: int) -> None:
        if count > self.terms:
            raise Unreadable(f"Sums and products may have at most {self.terms} terms in all.", at)

    def spend(self, entries: int = 0) -> None:
        self.left -= STEP_WORK + entries
        if self.left < 0:
            raise Unreadable("This takes too much work to evaluate. Write it more simply.")
