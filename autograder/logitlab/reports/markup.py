"""Markdown, LaTeX and code as HTML that holds no script and needs no network."""

import functools
import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
import pygments
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# Longer text is shown as it was typed. Both are in characters.
MAX_TEXT = 50_000
MAX_FORMULA = 5_000

Pictures = Callable[[str], str | None]  # from the address of a picture to a `data:` address

_MATH_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"),
    *("mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext"),
    *("mtr", "munder", "munderover"),
}
_MATH_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop"),
    *("linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace"),
    *("scriptlevel", "stretchy", "width"),
}
_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_PYTHON_LINE = re.compile(r"""(?:"{3}.*?"{3}|'{3}.*?'{3}|[^\n])*+\n""", re.DOTALL)
_SPANS = HtmlFormatter(nowrap=True)


def verbatim(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)


def mathematics(latex: str, block: bool = False) -> Markup:
    """MathML, which browsers typeset themselves. What cannot be converted is shown as typed."""
    # A few nested macros can expand without end.
    mathml = len(latex) <= MAX_FORMULA and not _MACRO.search(latex) and _mathml(latex, block)
    return Markup(mathml) if mathml else Markup("<code>{}</code>").format(latex)


def prose(text: str, pictures: Pictures = lambda address: None, html: bool = False) -> Markup:
    """Markdown. Raw HTML in it stays text, unless `html` lets its harmless tags through."""
    if len(text) > MAX_TEXT:
        return verbatim(text)
    rendered, cleaned = _markdown(text, html)
    return sanitised(rendered, pictures) if "<img" in cleaned else cleaned


def sanitised(html: str, pictures: Pictures = lambda address: None) -> Markup:
    def keep(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value.startswith("data:image/") else pictures(value)
        if attribute == "href" and not value.startswith(("https://", "http://", "mailto:")):
            return None
        return value

    return Markup(
        nh3.clean(
            html.encode(errors="replace").decode(),
            tags=nh3.ALLOWED_TAGS | _MATH_TAGS,
            attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
            attribute_filter=keep,
            url_schemes={"https", "http", "mailto", "data", "attachment"},
        )
    )


def code(source: str, language: str = "python") -> Markup:
    if len(source) > MAX_TEXT:
        return verbatim(source)
    # Lexing is slow, and a class's answers have most of their lines in common.
    text = source.strip("\n") + "\n"
    pieces = _PYTHON_LINE.findall(text) if language == "python" else [text]
    return Markup(f'<pre class="code">{"".join(_coloured(p, language) for p in pieces)}</pre>')


@functools.lru_cache(maxsize=2048)
def _coloured(source: str, language: str) -> str:
    return pygments.highlight(source, _lexer(language), _SPANS)


@functools.lru_cache(maxsize=16)
def _lexer(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return _lexer("text")


@functools.lru_cache(maxsize=1024)
def _mathml(latex: str, block: bool) -> str:
    latex = re.sub(r"(\\(?:begin|end))\{(?:aligned|eqnarray\*?)\}", r"\1{align*}", latex)
    latex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", latex)
    try:
        element = convert_to_element(latex, display="block" if block else "inline")
        xml = tostring(element, encoding="unicode")
    except Exception:  # the converter's errors have no common base
        return ""
    # It spells symbols as character references, which `tostring` has escaped with all the rest.
    return sanitised(xml.replace("&amp;#x", "&#x"))


@functools.lru_cache(maxsize=512)
def _markdown(text: str, html: bool) -> tuple[str, Markup]:
    rendered = _parser(html).render(text)
    return rendered, sanitised(rendered)


@functools.cache
def _parser(html: bool) -> MarkdownIt:
    def typeset(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        return str(mathematics(tokens[index].content, tokens[index].type != "math_inline"))

    parser = MarkdownIt("js-default", {"html": html})
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(rule, typeset)
    return parser
