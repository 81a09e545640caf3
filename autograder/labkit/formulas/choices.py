"""Notation with more than one meaning. An answer is read once for each combination."""

from collections.abc import Hashable
from typing import NamedTuple


class Doubt(NamedTuple):
    """A place with several meanings. If one is `usual`, the others serve only when it misfits."""

    options: int
    advice: str
    at: int
    usual: bool


class Choices:
    """The options taken in one reading. Those beyond `plan` are the first of their kind."""

    def __init__(self, plan: tuple[int, ...] = ()) -> None:
        self.plan = plan
        self.doubts: list[Doubt] = []
        self.taken: dict[Hashable, int] = {}

    def open(self, advice: str, at: int, options: int = 2) -> int:
        """Choose where mathematicians have no rule. Each place is chosen on its own."""
        return self._take((advice, at), Doubt(options, advice, at, usual=False))

    def usual(self, advice: str, at: int, options: int = 2) -> int:
        """Choose where option 0 is the convention. A writer keeps to one habit throughout."""
        return self._take(advice, Doubt(options, advice, at, usual=True))

    def _take(self, key: Hashable, doubt: Doubt) -> int:
        if key not in self.taken:
            turn = len(self.doubts)
            self.taken[key] = self.plan[turn] if turn < len(self.plan) else 0
            self.doubts.append(doubt)
        return self.taken[key]

    def made(self) -> list[tuple[Doubt, int]]:
        return list(zip(self.doubts, self.taken.values(), strict=True))

    def others(self) -> list[tuple[int, ...]]:
        """The plans that first differ from this one at a doubt which it met for the first time."""
        taken = tuple(self.taken.values())
        return [
            (*taken[:turn], option)
            for turn in range(len(self.plan), len(taken))
            for option in range(1, self.doubts[turn].options)
        ]
