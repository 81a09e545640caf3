"""Pair the brackets, and settle the tokens whose meaning depends on the brackets round them."""

import re
from collections.abc import Container

from .limits import MAX_NESTING, Unreadable
from .tokens import Token

CLOSER = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩"}
ENDS_OPERAND = {"NAME", "NUMBER", "ONES", "CLOSE", "PRIME", "TRANSPOSE", "PLUS"}
_SUBSCRIPT = r"(?:-?0|i|D(?:-0)?|v\[i\]|v_i)"
_SUBSCRIPTS = re.compile(rf"{_SUBSCRIPT}(?:,{_SUBSCRIPT})?|[^=<>]*:[^=<>]*")


def pair(tokens: list[Token], arrays: Container[str], dimensions: Container[str]) -> list[Token]:
    """The tokens of one side, with bars made into brackets and w[1:] told from C[1 - z]."""
    out: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        inside = out[opened[-1]].text if opened else ""
        last = out[-1].type if out else ""
        kind, text = token.type, token.text
        if kind == "BAD":
            raise Unreadable(text, token.at)
        if kind == "BAR" and [t.type for t in out[-4:]] == ["BIG", "UNDER", "OPEN", "NAME"]:
            kind, text = "COLON", ":"
        elif kind == "COMMA" and last == "DOTS":
            continue
        elif kind == "BAR":
            kind = "CLOSE" if inside == text and last in ENDS_OPERAND else "OPEN"
        elif kind == "SIGN" and text == "+" and last in ("POWER", "UNDER"):
            kind = "PLUS"  # as in X^+ and (z)_+
        elif text == "*" and last == "POWER":
            kind = "PLUS"  # as in the label w^*
        elif text == "·" and [t.type for t in out[-2:]] == ["UNDER", "OPEN"]:
            kind, text = "COLON", ":"  # as in the column P_{·k}
        elif kind == "CELL" and inside == "matrix":
            kind, text = "COMMA", ","
        elif inside == "cases" and kind in ("IF", "FOR", "COMMA", "CELL"):
            if last == "CELL":
                continue
            kind = "CELL"
        elif kind == "CELL":
            continue  # alignment
        if (kind, last) in (("ELSE", "CELL"), ("CLOSE", "ROW"), ("DOTS", "COMMA")):
            out.pop()

        if kind == "OPEN":
            opened.append(len(out))
            if len(opened) > MAX_NESTING:
                raise Unreadable(f"Brackets may nest at most {MAX_NESTING} deep.", token.at)
        elif kind == "CLOSE":
            if not opened:
                raise Unreadable(f"This {text} closes nothing.", token.at)
            if inside == "|" and opened[1:] and _is_probability(out, opened[-2]):
                out[opened.pop()].type = "GIVEN"
                inside = out[opened[-1]].text
            start = opened.pop()
            if CLOSER.get(inside, inside) != text:
                raise _unclosed(out[start])
            if text == "]" and _is_index(out, start, arrays, dimensions):
                out[start].type = "INDEX"
        out.append(Token(kind, text, token.at, token.spaced))
    if opened:
        raise _unclosed(out[opened[-1]])
    return out


def _unclosed(token: Token) -> Unreadable:
    return Unreadable(f"This {token.text} is never closed.", token.at)


def _is_probability(tokens: list[Token], start: int) -> bool:
    """In P(y | x), the bar has no partner."""
    return start > 0 and tokens[start - 1].text in ("p", "P") and tokens[start].text in "(["


def _is_index(
    tokens: list[Token], start: int, arrays: Container[str], dimensions: Container[str]
) -> bool:
    if start == 0 or tokens[start - 1].type not in ("NAME", "CLOSE", "TRANSPOSE"):
        return False

    if start > 3 and tokens[start - 4].text == "eye":  # eye(K)[y]
        return True

    def sketch(token: Token) -> str:
        if token.type == "NAME":
            return "v" if token.text in arrays else "D" if token.text in dimensions else "i"
        return "0" if token.type == "NUMBER" else token.text

    return bool(_SUBSCRIPTS.fullmatch("".join(map(sketch, tokens[start + 1 :]))))
