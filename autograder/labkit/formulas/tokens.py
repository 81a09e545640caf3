"""From text to tokens: one token for each meaning, however it was spelt."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .limits import MAX_CHARACTERS, MAX_TOKENS, Unreadable
from .spellings import COMMANDS, KEYWORDS, PUNCTUATION, WORDS, in_ascii


@dataclass(slots=True)
class Token:
    """A BAD token holds a complaint, which is raised only if its side of the chain is needed."""

    type: str
    text: str
    at: int
    spaced: bool = False


_PIECE = re.compile(
    r"""(?P<space>[^\S\n]+|[$~`]|\#\ [^\n]*|(?i:answer|result):
          |\\\s|\\(?:tag|label|hspace|color|textcolor)\*?\{[^{}]*\}|\\(?:left|right)\.
          |\.astype\(\w+\)|\.(?:float|double|item|flatten|ravel|squeeze)\(\))
      |(?P<line>\n)
      |\\(?P<environment>(?:begin|end)\s*\{[A-Za-z]+)\*?\}(?:(?<=array\})\{[lcr]+\})?
      |\\(?P<command>operatorname(?=\*)|[A-Za-z]+|.)(?:(?<=operatorname)\*)?
      |(?P<choice>(?:np|numpy|torch)\.where)
      |(?P<module>(?:np|numpy|torch|math|scipy)\.(?:linalg\.|special\.|nn\.functional\.)?
          |F\.(?=relu|soft|sigmoid|logsigmoid|one_hot))
      |(?<=[(,\ ])(?:a_)?(?P<bound>min|max)(?=\ ?=[^=])
      |(?P<number>(?:\d+\.\d+|\d+\.(?![.\w*^])|\d+|(?<![\w)\]}])\.\d+)(?:[eE]-?\d+)?)
      |\.(?P<method>T|t\(\)
          |(?:dot|matmul|mm|mv|sum|prod|mean|transpose|norm|pow|exp|log|sqrt|clip|clamp)(?=\()
          |(?:sigmoid|relu|square|abs|log1p|inverse|diag)(?=\(\)))
      |(?P<word>[A-Za-z]+)
      |(?P<mark>\.\.\.?|<=>|==>|\*\*|\|\||[<>!=:]=|[=-]>|\.[*/^]|.)""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_COMPOUND = re.compile(
    r"log1p|f_softmax|one_hot|vector_norm|(?:zeros|ones)_like|r_(?=\[)|lambda_(?![\w{])"
)
_FULL_STOP = re.compile(r"\.[ $]*(?:$|\n|\\\\|\\\]|\\end)")
_IDENTIFIER = re.compile(r"\w+")
_ACCENT_SUFFIX = re.compile(r"_(tilde|hat|bar)(?![A-Za-z])")
# Short words such as "mu" and "tr" could be products, so only these are found inside longer runs.
_INSIDE = re.compile(
    "|".join(
        sorted(
            [w for w in WORDS if len(w) > 3] + ["exp", "log", "ln", "max", "sum"],
            key=len,
            reverse=True,
        )
    )
    + "|."
)
_LAYOUTS = {"align", "aligned", "equation", "split", "gather", "gathered", "eqnarray", "multline"}
_MATRICES = {"matrix", "pmatrix", "bmatrix", "array"}


def tokenize(answer: str, aliases: Mapping[str, str]) -> list[Token]:
    """`aliases` maps each spelling of a declared name to that name."""
    if len(answer) > MAX_CHARACTERS:
        raise Unreadable(f"An answer may have at most {MAX_CHARACTERS} characters.", MAX_CHARACTERS)
    text, offsets = in_ascii(answer)
    tokens: list[Token] = []
    spaced = False
    for kind, meaning, at in _scan(text, aliases):
        if kind == "SPACE":
            spaced = True
        elif kind == "PRIME" and tokens and _is_index_letter(tokens[-1], aliases):
            tokens[-1].text += "'"  # k' is another index
        elif kind != "SIZE":
            tokens.append(Token(kind, meaning, offsets[at], spaced))
            spaced = False
        if len(tokens) > MAX_TOKENS:
            message = f"An answer may have at most {MAX_TOKENS} symbols. Leave out some steps."
            raise Unreadable(message, offsets[at])
    tokens = _undress(_group_scripts(tokens, aliases))
    for token in tokens:
        if token.type == "NAME":
            token.text = aliases.get(token.text, token.text)
    return tokens


def _is_index_letter(token: Token, aliases: Mapping[str, str]) -> bool:
    return token.type == "NAME" and token.text in set("cdijklmn") and token.text not in aliases


def _scan(text: str, aliases: Mapping[str, str]) -> Iterator[tuple[str, str, int]]:
    at = 0
    while found := _PIECE.match(text, at):
        kind = found.lastgroup or ""
        piece, end = found[kind], found.end()
        if kind == "word":
            whole = _IDENTIFIER.match(text, at)
            if whole and whole[0] in aliases:
                piece, end = whole[0], whole.end()
            elif compound := _COMPOUND.match(text, at):
                piece, end = compound[0], compound.end()
            yield from _words(piece, at, aliases, text.endswith(("_", "_{"), 0, at))
        elif kind == "mark" and (suffix := _ACCENT_SUFFIX.match(text, at)):
            yield "SUFFIX", suffix[1], at
            end = suffix.end()
        elif piece == "~" and (side := _tilde(text, at, aliases)):
            yield side, "tilde", at
        elif kind == "mark" and _FULL_STOP.match(text, at):
            pass
        else:
            yield *_meaning(kind, piece), at
        at = end


def _tilde(text: str, at: int, aliases: Mapping[str, str]) -> str:
    """A ~ is a space in LaTeX, but w~ and (~w) are plain text for a declared w with a tilde."""
    before, after = text[at - 1 : at], text[at + 1 : at + 2]
    if rf"\tilde{{{before}}}" in aliases:
        return "SUFFIX"
    return "ACCENT" if rf"\tilde{{{after}}}" in aliases and before in "([|‖" else ""


def _meaning(kind: str, piece: str) -> tuple[str, str]:
    match kind:
        case "space":
            return "SPACE", ""
        case "module":
            return "MODULE", ""
        case "choice":
            return "FUNCTION", "where"
        case "line":
            return "LINE", ""
        case "number":
            return "NUMBER", piece
        case "method":
            return ("TRANSPOSE", "T") if piece in ("T", "t()") else ("METHOD", WORDS[piece][1])
        case "bound":
            return "KEYWORD", piece
        case "command":
            return COMMANDS.get(piece, ("BAD", f"The command \\{piece} is not known."))
        case "environment":
            edge, name = piece.split("{")
            if name in _LAYOUTS:
                return "SPACE", ""
            if name in _MATRICES or name in ("cases", "dcases"):
                bracket = "matrix" if name in _MATRICES else "cases"
                return ("OPEN" if edge.startswith("begin") else "CLOSE"), bracket
            return "BAD", f"The environment {name} is not known."
    return PUNCTUATION.get(piece, ("BAD", f"The character {piece!r} has no meaning here."))


def _words(
    word: str, at: int, aliases: Mapping[str, str], lowered: bool
) -> Iterator[tuple[str, str, int]]:
    """Split a run of letters: "Xw" is two names, and "ylog" a name and a function."""
    plain = word.lower() if len(word) > 2 and word not in WORDS and word not in KEYWORDS else word
    known = WORDS.get(plain) or KEYWORDS.get(plain)
    if known and word not in aliases and not (lowered and len(word) == 2):
        yield *known, at
        return
    parts = list(_INSIDE.finditer(word))
    strangers = sum(letter not in aliases and letter.islower() for letter in word.rstrip("e"))
    is_word = not lowered and 30 > len(parts) == len(word) > 2 and strangers > 1  # such as "scores"
    if word in aliases or is_word:
        yield "NAME", word, at
    else:
        for part in parts:
            yield *WORDS.get(part[0], ("NAME", part[0])), at + part.start()


def _group_scripts(tokens: list[Token], aliases: Mapping[str, str]) -> list[Token]:
    r"""Put in the braces that x_nd, p^y_n and sum_n=1^N leave out, and split \frac12."""
    tokens = tokens + [Token("END", "", 0)] * 4
    out: list[Token] = []
    i = 0
    while tokens[i].type != "END":
        token, first, second, third = tokens[i : i + 4]
        out.append(token)
        i += 1
        span = 0
        if token.type == "FRAC" and first.type == "NUMBER" and len(first.text) > 1:
            if first.text.isdigit():
                digits = first.text[0], first.text[1:]
                tokens[i : i + 1] = [Token("NUMBER", text, first.at) for text in digits]
        elif token.type == "UNDER" and first.type == "NAME" and not second.spaced:
            bounded = second.text == "=" and len(out) > 1 and out[-2].type == "BIG"
            if _is_index_letter(second, aliases) and third.type != "UNDER":
                span = 2
            elif bounded or (second.type == "UNDER" and first.text in aliases):
                span = 3
        elif token.type == "POWER" and first.type == "NAME" and first.text in aliases:
            span = 3 if second.type == "UNDER" and third.type in ("NAME", "NUMBER") else 0
        if span and tokens[i + span - 1].type != "END":
            out += [Token("OPEN", "{", first.at), *tokens[i : i + span]]
            out.append(Token("CLOSE", "}", out[-1].at))
            i += span
    return out


_ALONE = {"NAME", "SIGN", "TIMES", "NUMBER", "ONES", "FUNCTION", "BIG", "NABLA", "COMMA"}
_ALONE |= {"WHERE", "BREAK", "AND", "FOR", "IF", "ELSE"}


def _undress(tokens: list[Token]) -> list[Token]:
    """Drop fonts and the braces round a single token, and join accents to their letters."""
    out: list[Token] = []
    for token in tokens:
        if token.type == "CLOSE" and token.text == "}":
            if out and out[-1].text == "{":
                out.pop()
                continue
            argument = len(out) > 2 and out[-3].type == "FUNCTION"  # \log{p} y
            if len(out) > 1 and out[-2].text == "{" and out[-1].type in _ALONE and not argument:
                token = out.pop()
                token.spaced = out.pop().spaced
        if token.type == "UNDER" and [t.type for t in out[-3:]] == ["ACCENT", "OPEN", "NAME"]:
            accent = out.pop(-3).text  # \tilde{w_d}
            out[-1].text = f"\\{accent}{{{out[-1].text}}}"
        if token.type == "SUFFIX":
            if out and out[-1].type == "NAME":
                out[-1].text = f"\\{token.text}{{{out[-1].text}}}"
                continue
            token = Token("BAD", "An accent belongs on a letter.", token.at)
        while out and token.type in _ALONE and out[-1].type in ("FONT", "ACCENT"):
            if out[-1].type == "ACCENT" and token.type != "NAME":
                break
            dress = out.pop()
            token.spaced = dress.spaced
            if dress.type == "ACCENT":
                token.text = f"\\{dress.text}{{{token.text}}}"
            elif dress.text == "bold" and token.text == "1":
                token.type = "ONES"
        out.append(token)
    return [token for token in out if token.type != "FONT"]
