"""Split an answer into statements, and each statement into the sides between its = signs."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from .brackets import ENDS_OPERAND
from .limits import MAX_SIDES, Unreadable
from .tokens import Token

_JOINS_LINES = {"SIGN", "TIMES", "RELATION"}
_OPEN_SUM = re.compile(r"Σ(?:[_^](?:\{[^{}]*\}|.)){0,2}$")
_DERIVATIVE_LABEL = re.compile(r"(NABLA( UNDER NAME)? NAME|FUNCTION PRIME)( OPEN NAME CLOSE)?")
_NEW_LINE = r"Start this line with = if it is a new step, or with \cdot if it is another factor."
_SEPARATORS = {"BREAK", "WHERE", "COMMA", "ROW", "LINE", "AND", "FOR"}


@dataclass
class Statement:
    """a = b = c. An `aside` follows "where", so it is never the result."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    aside: bool = False

    @property
    def subject(self) -> str:
        """The name that this could define: p in "p = ..." or "p_n = ..."."""
        first, *rest = self.sides[0]
        scripts = all(t.type in ("NAME", "UNDER", "COMMA") or t.text in "{}" for t in rest)
        plain = not rest or (rest[0].type == "UNDER" and scripts)
        return first.text if self.sides[1:] and first.type == "NAME" and plain else ""

    def put_label_first(self, solves: str) -> None:
        """Turn round "Xᵀr = ∇L", "... = σ'(t)" and, where w is solved for, "... = w"."""

        def is_label(side: list[Token]) -> bool:
            kinds = " ".join(token.type for token in side)
            return bool(_DERIVATIVE_LABEL.fullmatch(kinds)) or [t.text for t in side] == [solves]

        if not self.subject and [is_label(side) for side in self.sides] == [False, True]:
            self.sides.reverse()

    def mentions(self, name: str) -> bool:
        sides = self.sides[1:] if self.subject else self.sides
        return any(t.type == "NAME" and t.text == name for side in sides for t in side)


def split(tokens: list[Token]) -> list[Statement]:
    statements = [Statement()]
    for separator, piece in _pieces(_unboxed(tokens)):
        current = statements[-1]
        if current.sides[0] and _starts_statement(separator, piece, current):
            aside = any(t.type in ("WHERE", "FOR") for t in separator) or (
                current.aside and not any(t.type == "BREAK" for t in separator)
            )
            statements.append(Statement(aside=aside or _recalls_function(piece)))
        elif current.sides[-1] and piece[0].type != "EQUALS":
            current.sides[-1] += _between(separator, current.sides[-1], piece)
        sides = statements[-1].sides
        for token in piece:
            if token.type != "EQUALS":
                sides[-1].append(token)
            elif sides[-1]:
                sides.append([])
    if sum(len(statement.sides) for statement in statements) > MAX_SIDES:
        raise Unreadable(f"An answer may have at most {MAX_SIDES} steps.", tokens[-1].at)
    last = statements[-1].sides
    if len(last) > 1 and not last[-1]:
        last[-1].append(Token("BAD", "Something is missing after this =.", tokens[-1].at))
    for statement in statements:
        statement.sides = [_without_space(side) for side in statement.sides if side]
    return [s for i, s in enumerate(statements) if s.sides and not (i and _gives_range(s))]


def _recalls_function(piece: list[Token]) -> bool:
    """As in "..., σ(z) = 1/(1 + e^-z)"."""
    return [token.type for token in piece[:5]] == ["FUNCTION", "OPEN", "NAME", "CLOSE", "EQUALS"]


def _gives_range(statement: Statement) -> bool:
    """As in "..., k = 1, ..., K", which says nothing that the shapes do not."""
    last = statement.sides[-1]
    return (
        bool(statement.subject)
        and last[0].type == "NUMBER"
        and any(t.type == "DOTS" for t in last[1:3])
    )


def _without_space(side: list[Token]) -> list[Token]:
    """Drop a closing remark such as ∈ ℝ^D."""
    texts = [token.text for token in side]
    for i in range(1, len(side)):
        if texts[i : i + 2] == ["in", "R"] and texts[:i].count("{") == texts[:i].count("}"):
            return side[:i]
    return side


def _unboxed(tokens: list[Token]) -> list[Token]:
    r"""Drop brackets round a whole equation, as in \boxed{b = -θ}: they are no indicator."""
    out: list[Token] = []
    for separator, piece in _pieces(tokens):
        depths = list(accumulate((t.type == "OPEN") - (t.type == "CLOSE") for t in piece))
        layers = min((d for t, d in zip(piece, depths, strict=True) if t.text == "="), default=0)
        whole = (
            layers > 0
            and all(token.text in ("{", "(", "[") for token in piece[:layers])
            and min(depths[layers - 1 : -layers], default=0) == layers
            and depths[-1] == 0
        )
        continued = bool(out) and out[-1].type in (*_JOINS_LINES, "EQUALS")
        out += separator + (piece[layers:-layers] if whole and not continued else piece)
    return out


def _pieces(tokens: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    """Cut at every separator outside brackets. Each piece comes with the separators before it."""
    pieces: list[tuple[list[Token], list[Token]]] = [([], [])]
    depth = 0
    for token in tokens:
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if token.type == "MODULE" or (token.type == "LINE" if depth > 0 else token.type == "CELL"):
            continue
        if depth <= 0 and token.type in _SEPARATORS:
            if pieces[-1][1]:
                pieces.append(([], []))
            pieces[-1][0].append(token)
        elif depth <= 0 and token.type == "RELATION" and token.text == "=":
            pieces[-1][1].append(Token("EQUALS", "=", token.at))
        else:
            pieces[-1][1].append(token)
    return [piece for piece in pieces if piece[1]]


def _starts_statement(separator: list[Token], piece: list[Token], current: Statement) -> bool:
    if any(token.type in ("BREAK", "WHERE", "FOR") for token in separator):
        return True
    unfinished = not current.sides[-1] or current.sides[-1][-1].type in _JOINS_LINES
    continues = piece[0].type in _JOINS_LINES or piece[0].type == "EQUALS"
    named = bool(current.subject) and any(token.text == current.subject for token in piece)
    return not unfinished and not continues and (named or any(t.type == "EQUALS" for t in piece))


def _between(separator: list[Token], before: list[Token], after: list[Token]) -> list[Token]:
    """What is left of a separator that falls inside a side."""
    kept = [token for token in separator if token.type in ("COMMA", "AND") or token.text == ";"]
    outline = "".join("Σ" if token.type == "BIG" else token.text for token in before[-40:])
    complete = before[-1].type in ENDS_OPERAND and not _OPEN_SUM.search(outline)
    if not kept and complete and after[0].type not in _JOINS_LINES and after[0].text != "{":
        return [Token("BAD", _NEW_LINE, after[0].at)]
    return kept
