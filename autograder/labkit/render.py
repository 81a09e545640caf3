"""A report as text and as HTML. Everything in a report is escaped on its way into HTML."""

import html
import re
import textwrap
from collections.abc import Callable

from labkit.report import PartMark, Report, Verdict

# A sign goes with each colour, and the tints are translucent so that dark themes work.
_LOOKS: dict[str, tuple[str, str, str]] = {
    Verdict.RIGHT: ("✓", "passes", "#009e73"),
    Verdict.WRONG: ("✗", "is not right yet", "#d55e00"),
    Verdict.NOT_ATTEMPTED: ("○", "is not attempted", "#888888"),
    Verdict.WAITING: ("○", "is waiting for another function", "#888888"),
    Verdict.UNREADABLE: ("?", "is unreadable", "#e69f00"),
}
_PRE = "margin:0;padding:0;background:none;border:0;white-space:pre;overflow-x:auto"


def as_text(report: Report) -> str:
    sign, words, _ = _LOOKS[report.verdict]
    lines = [f"As read: {report.typeset}"] if report.typeset else []
    lines += [_checklist(report), _problem(report), textwrap.indent(report.where, "    ")]
    for label, value in _example_rows(report):
        lines.append(f"  {label:>10}  " + value.replace("\n", "\n" + " " * 14))
    lines += [f"Hint: {report.hint}" if report.hint else "", *report.notes]
    body = textwrap.indent("\n".join(filter(None, lines)), "  ")
    return f"{sign} {report.exercise} {words}\n{body}".rstrip()


def _for_mathjax(latex: str) -> str:
    return f"\\(\\displaystyle {html.escape(latex)}\\)"


def as_html(report: Report, typeset: Callable[[str], str] = _for_mathjax) -> str:
    sign, words, colour = _LOOKS[report.verdict]
    blocks = [f"<strong>{sign} {sentence(f'`{report.exercise}` {words}')}</strong>"]
    if report.typeset:
        blocks.append(f"As read: {typeset(report.typeset)}")
    blocks += [sentence(_checklist(report)), sentence(_problem(report)), _pre(report.where)]
    if rows := _example_rows(report):
        cells = "".join(f"<span>{html.escape(label)}</span>{_pre(value)}" for label, value in rows)
        grid = "display:grid;grid-template-columns:auto minmax(0,1fr);gap:.2em 1em"
        blocks.append(f'<div style="{grid};align-items:baseline">{cells}</div>')
    if report.hint:
        blocks.append(f"<strong>Hint.</strong> {sentence(report.hint)}")
    blocks += [sentence(note) for note in report.notes]
    body = "".join(f'<div style="margin:.35em 0">{block}</div>' for block in blocks if block)
    box = f"border-left:4px solid {colour};background:{colour}14;padding:.25em .9em;max-width:52em"
    return f'<div style="{box}">{body}</div>'


def as_bundle(report: Report) -> dict[str, str]:
    return {"text/plain": as_text(report), "text/html": as_html(report)}


def _checklist(report: Report) -> str:
    def sign(part: PartMark) -> str:
        return {0.0: "✗", 1.0: "✓"}.get(part.credit, "½")

    if len(report.parts) < 2 or report.verdict not in (Verdict.RIGHT, Verdict.WRONG):
        return ""
    return " · ".join(f"{sign(part)} {part.name}" for part in report.parts)


def _problem(report: Report) -> str:
    failed = next((part for part in report.parts if part.credit < 1), None)
    if failed and report.problem and _checklist(report):
        return f"On “{failed.name}”: {report.problem}"
    return report.problem


def _example_rows(report: Report) -> list[tuple[str, str]]:
    if (example := report.example) is None:
        return []
    rows = [*example.inputs.items(), ("expected", example.expected), ("yours", example.actual)]
    return [(label, value) for label, value in rows if value]


def _pre(text: str) -> str:
    return f'<pre style="{_PRE}">{html.escape(text)}</pre>' if text else ""


def sentence(text: str) -> str:
    """Plain text as HTML, with what stands between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))
