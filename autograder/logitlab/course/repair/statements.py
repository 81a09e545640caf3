"""Takes a code cell apart into its top-level statements, to keep some and drop others."""

import ast
import functools
import re
import textwrap
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from logitlab.course.code import names, parse

_DEFINITION = re.compile(r"^(?:async +def|def|class) +(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^(\w+) *(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_CHECK = re.compile(r"check|assert\w*|ok_|eq_|raises")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Statement:
    text: str  # laid out afresh, so equal code has equal text
    sets: frozenset[str]
    uses: frozenset[str]
    is_check: bool
    is_placeholder: bool


@functools.lru_cache(maxsize=1024)
def statements(source: str) -> tuple[Statement, ...]:
    """Empty if the cell does not parse."""
    try:
        return tuple(_statement(node) for node in parse(source).body)
    except (RecursionError, ValueError):  # parsed, but too deep or too long to write out
        return ()


def functions(source: str) -> set[str]:
    """The functions and classes that a cell defines, even if it does not parse."""
    return set(_DEFINITION.findall(source))


def spelled_out(source: str) -> set[str]:
    """The names that a cell plainly defines or assigns, even if it does not parse."""
    return functions(source) | set(_ASSIGNMENT.findall(source))


def as_code(text: str) -> str:
    """The code in a cell that was turned into Markdown."""
    return "\n".join(_FENCED.findall(text)).rstrip() or textwrap.dedent(text)


def with_support(cell: Sequence[Statement], chosen: Set[Statement]) -> str:
    """The chosen statements, and the earlier ones of the cell that they rely on."""
    kept: list[Statement] = []
    needed: set[str] = set()
    for statement in reversed(cell):
        if statement in chosen or (statement.sets & needed and not statement.is_check):
            kept.append(statement)
            needed |= statement.uses
    return joined(reversed(kept))


def joined(kept: Iterable[Statement]) -> str:
    return "\n".join(statement.text for statement in kept)


def _statement(node: ast.stmt) -> Statement:
    text = ast.unparse(node)
    found = names(text)
    sets = found.defined | _changed_in_place(node)
    return Statement(text, sets, found.used, _is_check(node), _is_placeholder(node))


def _changed_in_place(node: ast.stmt) -> set[str]:
    """`w` in `w[0] = 1` or `w.append(1)`."""
    match node:
        case ast.Assign([target, *_]) | ast.AugAssign(target) | ast.Expr(ast.Call(target)):
            root = target
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            if isinstance(root, ast.Name) and root is not target:
                return {root.id}
    return set()


def _is_check(node: ast.AST) -> bool:
    """Running this statement asserts or checks something."""
    match node:
        case ast.Assert() | ast.Raise():
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
            return False
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if _CHECK.fullmatch(name):
            return True
    return any(map(_is_check, ast.iter_child_nodes(node)))


def _is_placeholder(node: ast.stmt) -> bool:
    """The statement only stands where an answer should be."""
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Assign(value=ast.Constant(value)) | ast.AnnAssign(value=ast.Constant(value)):
            return value in (..., None, "")
        case ast.ClassDef(body=body):
            return any(_is_unwritten(item) and _gives_up(item.body) for item in _methods(body))
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return _is_unwritten(node)
    return False


def _methods(body: list[ast.stmt]) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    return [item for item in body if isinstance(item, _FUNCTIONS)]


def _gives_up(body: list[ast.stmt]) -> bool:
    return any(isinstance(item, ast.Raise) and _is_placeholder(item) for item in body)


def _is_unwritten(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """It does nothing, or gives up before it can return."""
    for item in function.body:
        if _gives_up([item]):
            return True
        if any(isinstance(inner, ast.Return | ast.Yield) for inner in ast.walk(item)):
            return False
    return all(
        isinstance(item, ast.Pass)
        or (isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant))
        for item in function.body
    )
