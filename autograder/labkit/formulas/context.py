"""What is known while one reading of a formula is given its meaning."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .choices import Choices
from .frames import Index, Term
from .limits import Budget
from .syntax import Node
from .vocabulary import Vocabulary


@dataclass
class Context:
    vocabulary: Vocabulary
    choices: Choices
    budget: Budget
    # The meanings of the question's shorthands and of the writer's own definitions.
    defined: Callable[[str, "Context"], Term | None]
    numpy: bool = False  # written as code, where a vector is neither a row nor a column
    numpy_products: bool = False  # uses @ or dot(), so * is entry by entry
    labels: bool = False  # in a subscript or a comparison, where y_n is a class label
    bound: list[Index] = field(default_factory=list)
    free: dict[str, Index] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    signs: dict[Node, str] = field(default_factory=dict)  # how products were read, for display
    remark: str = ""

    def index(self, letter: str) -> Index | None:
        return next((i for i in reversed(self.bound) if i.letter == letter), self.free.get(letter))
