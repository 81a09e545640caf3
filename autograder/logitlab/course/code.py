"""What a cell's code defines and uses, found without running it."""

import ast
import functools
import symtable
import threading
import warnings
from collections.abc import Collection
from dataclasses import dataclass

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)


@dataclass(frozen=True)
class Names:
    """Global names."""

    defined: frozenset[str] = frozenset()
    used: frozenset[str] = frozenset()
    used_in_functions: frozenset[str] = frozenset()  # whenever those come to be called


@functools.lru_cache(maxsize=1024)
def parse(source: str) -> ast.Module:
    """The cell's syntax tree, with magics as calls. It is empty if the cell does not parse.

    The tree is shared between callers: copy it before changing it.
    """
    tree = _tree(source)
    if tree is None:
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            tree = _tree(TransformerManager().transform_cell(source))
        except Exception:  # IPython raises several kinds on broken code
            tree = None
    return tree or ast.Module([], [])


@functools.lru_cache(maxsize=4096)
def names(source: str) -> Names:
    top = _scopes(source) or _scopes(ast.unparse(parse(source)))
    if top is None:
        return Names()
    symbols = top.get_symbols()
    defined = {symbol.get_name() for symbol in symbols if symbol.is_local()}
    used = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    inner, scopes = set(), top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        inner |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return Names(frozenset(defined), frozenset(used | inner), frozenset(inner))


def functions(source: str) -> dict[str, frozenset[str]]:
    """The functions and classes that a cell defines, each with the global names that it uses."""
    definitions = (node for node in parse(source).body if isinstance(node, _DEFINITIONS))
    return {node.name: names(ast.unparse(node)).used for node in definitions}


def used_at_once(source: str) -> frozenset[str]:
    """The names that a cell uses as it runs, rather than inside the functions that it defines."""
    statements = [node for node in parse(source).body if not isinstance(node, _DEFINITIONS)]
    return names(ast.unparse(ast.Module(statements, []))).used


def only_definitions(source: str, avoiding: Collection[str] = ()) -> str:
    """A cell's imports and definitions, and the assignments that use none of `avoiding`."""
    kept = (
        ast.unparse(node)
        for node in parse(source).body
        if isinstance(node, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
        or (isinstance(node, _ASSIGNMENTS) and names(ast.unparse(node)).used.isdisjoint(avoiding))
    )
    return "\n".join(kept)


def without_magics(source: str) -> str:
    """The cell as plain Python."""
    if _tree(source) is not None:
        return source
    statements = (ast.unparse(statement) for statement in parse(source).body)
    return "\n".join(text for text in statements if not text.startswith("get_ipython()"))


def imported_modules(source: str) -> set[str]:
    modules = set()
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return modules


_PARSING = threading.RLock()  # in some Pythons, threads share the parser's depth counter
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# A student's "\d" or `x is 1` is no business of the instructor's terminal.
warnings.filterwarnings("ignore", module="<cell>")


def _tree(source: str) -> ast.Module | None:
    try:
        with _PARSING:
            return ast.parse(source, "<cell>")
    except _UNPARSABLE:
        return None


def _scopes(source: str) -> symtable.SymbolTable | None:
    try:
        return symtable.symtable(source, "<cell>", "exec")
    except _UNPARSABLE:
        return None
