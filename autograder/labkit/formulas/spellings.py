"""Every spelling that we know, in LaTeX, Unicode and plain text."""

import re
import unicodedata
from functools import lru_cache

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi "
    "psi omega Gamma Delta Theta Lambda Phi Omega"
)
GREEK = dict(zip("αβγδεζηθκλμνξπρστφχψωΓΔΘΛΦΩ", _GREEK_NAMES.split(), strict=True))
ACCENTS = {
    "tilde": "tilde",
    "widetilde": "tilde",
    "hat": "hat",
    "widehat": "hat",
    "bar": "bar",
    "overline": "bar",
}


def _table(kind: str, **meanings: str) -> dict[str, tuple[str, str]]:
    return {word: (kind, meaning) for meaning, words in meanings.items() for word in words.split()}


def _same(kind: str, meaning: str, words: str) -> dict[str, tuple[str, str]]:
    return dict.fromkeys(words.split(), (kind, meaning))


# Words that mean the same with or without a backslash. Each maps to (kind of token, meaning).
WORDS = {
    **{name: ("NAME", "\\" + name) for name in GREEK.values()},
    **_table(
        "FUNCTION",
        sigma="sigma sigmoid expit logistic sigm sig",
        exp="exp",
        log="log ln",
        log1p="log1p",
        logaddexp="logaddexp",
        softplus="softplus",
        logsigmoid="logsigmoid",
        tanh="tanh",
        cosh="cosh",
        sinh="sinh",
        sech="sech",
        sqrt="sqrt",
        square="square",
        pow="pow power",
        abs="abs",
        sign="sign sgn",
        max="max maximum",
        min="min minimum",
        relu="relu",
        softmax="softmax f_softmax",
        onehot="onehot one_hot",
        diag="diag diagflat",
        trace="trace tr",
        inv="inv inverse",
        pinv="pinv",
        solve="solve",
        transpose="transpose",
        norm="norm vector_norm",
        dot="dot matmul mm mv",
        inner="inner",
        outer="outer",
        multiply="multiply mul",
        mean="mean",
        clip="clip clamp",
        eye="eye identity",
        ones="ones",
        zeros="zeros",
        ones_like="ones_like",
        zeros_like="zeros_like",
        len="len",
        range="range",
        stack="concatenate hstack append cat r_",
        indicator="indicator ind",
    ),
    **_table("BIG", sum="sum Sigma", prod="prod product Pi"),
    **_same("NAME", r"\lambda", "lam lambda_"),
    **_same("NABLA", "nabla", "nabla grad"),
}
# Words that count only when they stand alone.
KEYWORDS = {
    **_same("WHERE", "where", "where with"),
    **_same("BREAK", "so", "so hence thus therefore then let"),
    **_same("AND", "and", "and"),
    **_same("FOR", "for", "for"),
    **_same("IF", "if", "if when"),
    **_same("ELSE", "else", "otherwise else"),
    **_same("RELATION", "in", "in"),
    **_same("NAME", "None", "None newaxis"),
    **_same("NUMBER", "1", "True"),
    **_same("NUMBER", "0", "False"),
    **{word: ("KEYWORD", word) for word in ("axis", "dim", "keepdims", "keepdim", "ord")},
}
DOTS = r"Dots are not read. Write a sum, as in \sum_{d=1}^D, or a slice, as in w[1:]."
COMMANDS = {
    **WORDS,
    **_same("FRAC", "frac", "frac dfrac tfrac cfrac nicefrac"),
    **_same("FRAC", "binom", "binom"),
    **_same("SQRT", "sqrt", "sqrt"),
    **_same("NAME", r"\theta", "vartheta"),
    **_same("NAME", r"\epsilon", "varepsilon"),
    **_same("NAME", r"\phi", "varphi"),
    **_same("NAME", r"\ell", "ell"),
    **_same("NAME", "P", "Pr"),
    **_same("NAME", "T", "top intercal T"),
    **_same("NAME", r"\dagger", "dagger dag"),
    **_same("NAME", r"\partial", "partial"),
    **_same("NAME", "'", "prime"),
    **_same("TIMES", "·", "cdot cdotp bullet"),
    **_same("TIMES", "*", "times ast star"),
    **_same("TIMES", "⊙", "odot circ"),
    **_same("TIMES", "⊗", "otimes"),
    **_same("TIMES", "/", "div oslash"),
    **_same("OVER", "over", "over"),
    **_same("RELATION", "<", "lt"),
    **_same("RELATION", ">", "gt"),
    **_same("RELATION", "<=", "le leq leqslant"),
    **_same("RELATION", ">=", "ge geq geqslant"),
    **_same("RELATION", "!=", "ne neq"),
    **_same("RELATION", "in", "in"),
    **_same("RELATION", "=", "equiv coloneqq triangleq"),
    **_same("AND", "and", "land wedge"),
    **_same("FOR", "for", "forall"),
    **_same("COLON", ":", "colon"),
    **_same("BAR", "|", "vert lvert rvert mid"),
    **_same("BAR", "‖", "Vert lVert rVert parallel |"),
    **_same("OPEN", "⟨", "langle"),
    **_same("CLOSE", "⟩", "rangle"),
    **_same("OPEN", "[", "lbrack llbracket"),
    **_same("CLOSE", "]", "rbrack rrbracket"),
    **_same("OPEN", r"\{", "lbrace {"),
    **_same("CLOSE", r"\}", "rbrace }"),
    **_same("ROW", "\\\\", "\\ newline cr"),
    **_same("BREAK", "so", "Rightarrow implies Longrightarrow Leftrightarrow Longleftrightarrow"),
    **_same("BREAK", "so", "iff therefore rightarrow to"),
    **_same("DOTS", "...", "dots ldots cdots vdots"),
    **_same("BAD", "Give an exact formula, with = between its steps.", "approx propto sim"),
    **{word: ("ACCENT", accent) for word, accent in ACCENTS.items()},
    **_same("FONT", "bold", "mathbf boldsymbol bm pmb mathbb mathbbm mathds vec bf underline"),
    **_same("FONT", "", "mathrm mathit mathsf mathtt mathcal mathscr operatorname mathop rm it"),
    **_same("FONT", "", "text textrm textbf textit textsf texttt mbox boxed fbox substack sf cal"),
    **_same("SPACE", "", ", ; : ! > ( ) [ ] quad qquad enspace thinspace space nonumber notag"),
    **_same("SPACE", "", "displaystyle textstyle scriptstyle limits nolimits"),
    **_same("SIZE", "", "left right middle big Big bigg Bigg bigl bigr Bigl Bigr"),
    **_same("SIZE", "", "biggl biggr Biggl Biggr"),
}
PUNCTUATION = {
    **{sign: ("SIGN", sign) for sign in "+-"},
    **{times: ("TIMES", times) for times in "*/@·⊙⊗"},
    **{relation: ("RELATION", relation) for relation in ("=", "==", "<", ">", "<=", ">=", "!=")},
    **{bracket: ("OPEN", bracket) for bracket in "([{⟨"},
    **{bracket: ("CLOSE", bracket) for bracket in ")]}⟩"},
    **_same("TIMES", "⊙", ".*"),
    **_same("TIMES", "/", "./"),
    **_same("RELATION", "=", ":="),
    **_same("BREAK", "so", "=> <=> ==> ->"),
    **_same("BAR", "|", "|"),
    **_same("BAR", "‖", "|| ‖"),
    **_same("POWER", "^", "^"),
    **_same("POWER", "**", "** .^"),
    **_same("UNDER", "_", "_"),
    **_same("PRIME", "'", "'"),
    **_same("COMMA", ",", ","),
    **_same("ROW", ";", ";"),
    **_same("COLON", ":", ":"),
    **_same("CELL", "&", "&"),
    **_same("TIMES", "·", "."),
    **_same("DOTS", "...", "... .."),
}
_CHARACTERS = {
    **{letter: f"\\{name} " for letter, name in GREEK.items()},
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("·⋅∙•", "·"),
    **dict.fromkeys("×∗", "*"),
    **dict.fromkeys("∘○◦", "⊙"),
    **dict.fromkeys("÷⁄∕⊘", "/"),
    **dict.fromkeys("′’", "'"),
    **dict.fromkeys("∑Σ", r"\sum "),
    **dict.fromkeys("∏Π", r"\prod "),
    **dict.fromkeys("⇒⟹⇔⟺→∴", "=>"),
    **dict.fromkeys("\u200b\u200c\u200d\u2061\u2062\u2063\ufeff\u20d7", ""),
    **dict(
        zip(
            "∥∣⊤≤≥≠⩽⩾⟦⟧≡≔…⋯",
            [*"‖|T", "<=", ">=", "!=", "<=", ">=", *"[]==", "...", "..."],
            strict=True,
        )
    ),
    **{"√": "sqrt ", "∇": r"\nabla ", "∂": r"\partial ", "∈": r"\in ", "†": r"\dagger "},
    **{"𝟙": r"\mathbb 1", "𝟏": r"\mathbb 1", "ℓ": r"\ell ", "≈": r"\approx ", "∧": r"\land "},
    **{"\u0303": "_tilde ", "\u0302": "_hat ", "\u0304": "_bar ", "\u0305": "_bar "},
}
# Without the r before its quotes, Python turns the \t of "\theta" into a tab, and so on.
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
_LETTERS = re.compile("[A-Za-z]*")


def in_ascii(answer: str) -> tuple[str, list[int]]:
    """Respell Unicode as LaTeX, and give the offset in `answer` of each new character."""
    pieces: list[str] = []
    script = ""  # the run of raised or lowered characters that is open
    # Backslashes doubled for an ordinary string, and then typed into a raw one.
    doubled = "\\" not in answer.replace("\\\\", "") and re.search(r"\\[a-z]{3}", answer)
    spare = {pair.start() for pair in re.finditer(r"\\\\", answer)} if doubled else set()
    for at, character in enumerate(answer):
        piece, level = character, ""
        if at in spare:
            piece = ""
        elif character in _ESCAPES:
            rest = _LETTERS.match(answer, at + 1)
            command = _ESCAPES[character] + (rest[0] if rest else "")
            if len(command) > 2 and (command in COMMANDS or command == "begin"):
                piece = "\\" + command[0]
        elif not character.isascii():
            piece, level = _respell(character)
        if level != script:
            pieces[-1:] = [last + "}" * bool(script) for last in pieces[-1:]]
            piece = (level + "{") * bool(level) + piece
            script = level
        pieces.append(piece)
    offsets = [at for at, piece in enumerate(pieces) for _ in piece]
    return "".join(pieces) + "}" * bool(script), [*offsets, len(answer) - 1]


@lru_cache(maxsize=1024)
def _respell(character: str) -> tuple[str, str]:
    if character in _CHARACTERS:
        return _CHARACTERS[character], ""
    form = unicodedata.decomposition(character).partition(" ")[0]
    plain = "".join(_CHARACTERS.get(c, c) for c in unicodedata.normalize("NFKD", character))
    if form == "<fraction>":
        return f"({plain})", ""
    return plain, {"<super>": "^", "<sub>": "_"}.get(form, "")
