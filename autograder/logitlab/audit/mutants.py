"""Small wrong versions of a solution, made by changing one thing in its syntax tree."""

import ast
import copy
from collections.abc import Iterator

_OPERATORS: dict[type[ast.AST], list[type[ast.operator]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_COMPARISONS: dict[type[ast.AST], list[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_PAIRS = [("sum", "mean"), ("max", "min"), ("argmax", "argmin"), ("maximum", "minimum")]
_PAIRS += [("zeros", "ones"), ("exp", "log"), ("any", "all")]
_SWAPS = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_AXES = ("axis", "dim", "keepdims", "keepdim")


def mutants(cell: str) -> Iterator[tuple[str, str]]:
    """Each mutant's name and source. Only what the student has to write is changed."""
    tree, lines = ast.parse(cell), _solution_lines(cell)
    for place, (parent, node) in enumerate(_nodes(tree)):
        if getattr(node, "lineno", 0) not in lines:
            continue
        # A bare "1 → 2" would not say which 1.
        context = parent if isinstance(node, ast.Constant) else node
        for replacement in _replacements(node):
            changed = copy.deepcopy(tree)
            new_parent, target = _nodes(changed)[place]
            _Replace(target, replacement).visit(changed)
            after = new_parent if context is parent else replacement
            yield f"{_first_line(context)} → {_first_line(after)}", ast.unparse(changed)


def _nodes(tree: ast.AST) -> list[tuple[ast.AST, ast.AST]]:
    return [(parent, node) for parent in ast.walk(tree) for node in ast.iter_child_nodes(parent)]


def _solution_lines(cell: str) -> set[int]:
    lines, inside = set(), "BEGIN SOLUTION" not in cell
    for number, line in enumerate(cell.splitlines(), 1):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        if inside:
            lines.add(number)
    return lines


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, op(), right) for op in _OPERATORS.get(type(operator), []))
            yield from (
                (left, right) if isinstance(operator, ast.Add | ast.Sub | ast.Mult) else [left]
            )
        case ast.AugAssign(target, operator, value):
            swaps = _OPERATORS.get(type(operator), [])
            yield from (ast.AugAssign(target, op(), value) for op in swaps)
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.Compare(left, [comparison], right):
            swapped = _COMPARISONS.get(type(comparison), [])
            yield from (ast.Compare(left, [op()], right) for op in swapped)
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(ast.Or() if isinstance(operator, ast.And) else ast.And(), values)
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            others = [number + 1, number - 1 if isinstance(number, int) else number * 2]
            yield from (ast.Constant(other) for other in others if other != number)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name, ast.Load()) if name in _SWAPS:
            yield ast.Attribute(value, _SWAPS[name])
        case ast.Call(function, arguments, keywords):
            for axis in (keyword for keyword in keywords if keyword.arg in _AXES):
                yield ast.Call(function, arguments, [k for k in keywords if k is not axis])
        case ast.Return(ast.expr() as value):
            yield ast.Return(ast.UnaryOp(ast.USub(), value))
        case ast.Expr(ast.Call()) | ast.Break():
            yield ast.Pass()


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]
