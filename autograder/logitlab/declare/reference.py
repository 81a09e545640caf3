"""The reference solution: the master's own code cells, run."""

import linecache
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from labkit.isolation import silence
from logitlab.errors import UserError

Namespace = dict[str, Any]


@dataclass(frozen=True)
class Reference:
    cells: list[str]  # plain Python, in the notebook's order
    answers: dict[str, int]  # which of them defines each answer

    def solution(self, name: str) -> str:
        return self.cells[self.answers[name]]

    @cached_property
    def namespace(self) -> Namespace:
        namespace: Namespace = {"__name__": "__main__"}
        for cell in self.cells:
            try:
                execute(cell, namespace)
            except Exception as error:
                first_line = cell.strip().partition("\n")[0]
                raise UserError(f"The master's cell `{first_line}` raises {error!r}") from error
        return namespace

    def with_cell(self, source: str) -> Namespace:
        """The namespace after one more cell has run."""
        namespace = dict(self.namespace)
        execute(source, namespace)
        return namespace


def execute(source: str, namespace: Namespace) -> None:
    name = f"<cell {hash(source):x}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    with silence():
        exec(compile(source, name, "exec"), namespace)
