"""Other ways to fill in an answer cell, right or wrong. Each comes down to a cell's source."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar

from logitlab.errors import UserError

Function = TypeVar("Function", bound=Callable[..., Any])
REFERENCE = "ref"


class Kind(Enum):
    """Each kind with the lowest and highest share of the points that it may earn."""

    RIGHT = (1.0, 1.0)
    UNSTABLE = (0.75, 0.99)
    SLIP = (0.5, 0.99)
    MISTAKE = (0.0, 0.5)


WRONG = (Kind.UNSTABLE, Kind.SLIP, Kind.MISTAKE)


@dataclass(frozen=True)
class Variant:
    name: str
    kind: Kind
    hint: str
    write: Callable[[str], str]  # from the solution cell's source to the variant's


@dataclass(frozen=True)
class Writer:
    """Takes a variant as a decorated function, as an edit of the solution, or as a value."""

    exercise: str
    variants: dict[str, Variant]
    kind: Kind
    hint: str = ""

    def __call__(self, function: Function) -> Function:
        """The function runs in the notebook's namespace, as if a student had typed it there.

        If its first parameter is `ref`, then `ref.name` is the notebook's own `name`.
        """
        self._add(function.__name__, lambda solution: _in_cell(function, self.exercise, solution))
        return function

    def edit(self, name: str, replacements: dict[str, str]) -> None:
        def write(solution: str) -> str:
            for old, new in replacements.items():
                if (count := solution.count(old)) != 1:
                    raise UserError(
                        f"{name!r} edits {old!r}, which stands {count} times in the solution of "
                        f"{self.exercise}. It must stand there once."
                    )
                solution = solution.replace(old, new)
            return solution

        self._add(name, write)

    def value(self, name: str, value: object) -> None:
        self._add(name, lambda _: f"{self.exercise} = {value!r}")

    def _add(self, name: str, write: Callable[[str], str]) -> None:
        if name in self.variants:
            raise UserError(f"{self.exercise} has two answers called {name!r}.")
        self.variants[name] = Variant(name, self.kind, self.hint, write)


def definition(function: Callable[..., Any]) -> ast.FunctionDef:
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    if not isinstance(node, ast.FunctionDef) or node.name != function.__name__:
        raise UserError(f"Write {function.__qualname__} with `def`: its source is needed.")
    node.decorator_list = []
    return node


def _in_cell(function: Callable[..., Any], exercise: str, solution: str) -> str:
    draft = f"{exercise}_draft"

    class Unqualify(ast.NodeTransformer):
        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            if isinstance(node.value, ast.Name) and node.value.id == REFERENCE:
                return ast.Name(draft if node.attr == exercise else node.attr)
            return self.generic_visit(node)

    variant = Unqualify().visit(definition(function))
    variant.name = exercise
    variant.args.args = [arg for arg in variant.args.args if arg.arg != REFERENCE]
    uses_solution = any(isinstance(n, ast.Name) and n.id == draft for n in ast.walk(variant))

    cell = []
    for statement in ast.parse(solution).body:
        if isinstance(statement, ast.FunctionDef) and statement.name == exercise:
            if not uses_solution:
                continue
            statement.name = draft
        cell.append(statement)
    return "\n\n\n".join(ast.unparse(statement) for statement in (*cell, variant))
